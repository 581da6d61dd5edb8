import { App } from "./app.ts";
import { collectionBeside } from "./gallery/collections.ts";
import { assetOf, loadScript, pageData } from "./page_data.ts";

const app = new App();
const { payload, finds, isShared } = pageData;
// The files are large, and are held as blobs from here on.
delete pageData.payload;
document.body.setAttribute("aria-busy", "false");

if (finds) {
  app.showGallery(collectionBeside(finds), "Gallery", true);
} else if (payload || (isShared && location.hash)) {
  void app.open(async (watch) =>
    app.openMesh({ asset: assetOf(payload ?? (await loadScript(location.hash.slice(1)))) }, watch),
  );
} else {
  app.showStart();
}
if (isShared && !finds) addEventListener("hashchange", () => location.reload());
