import { Activity } from "./activity.ts";
import type { Asset } from "./asset.ts";
import { byId, control, fillList, fillSelect, showCommand } from "./dom.ts";
import { type Chosen, followFileInput } from "./file_input.ts";
import { FileSet, isPs1Model, withCompanions } from "./file_set.ts";
import { type Scan, scan } from "./gallery/collections.ts";
import type { Collection } from "./gallery/finds.ts";
import { Gallery } from "./gallery/gallery.ts";
import { textOf } from "./paths.ts";
import type { Watch } from "./pipeline.ts";
import { drawingOf } from "./side.ts";
import { counted, messageOf } from "./words.ts";
import { Workbench } from "./workbench.ts";
import { saveFiles, unzipped } from "./zip.ts";

/** Work that is slow or may fail. It gives the step that changes the page. */
type Opening = (watch: Watch) => Promise<() => void>;

/** Which screen shows, and opening files. */
export class App {
  readonly #activity = new Activity("open-progress");
  readonly #gallery = new Gallery(() => this.workbench);
  #workbench?: Workbench;
  /** The last mesh that was tried, which may have failed for want of a companion. */
  #asset?: Asset;
  #scan?: Scan;
  #galleryTitle = "";

  constructor() {
    followFileInput((chosen) => this.open(async (watch) => this.#openChosen(await chosen, watch)));
    byId("dismiss").onclick = () => (byId("notice").hidden = true);
    byId("to-gallery").onclick = () => this.#showScreen("gallery", this.#galleryTitle);
  }

  get workbench() {
    return (this.#workbench ??= new Workbench());
  }

  /** A failure leaves the page as it was, with a message. */
  async open(opening: Opening) {
    byId("notice").hidden = true;
    this.#gallery.closeDetail();
    try {
      const show = await this.#activity.run("opening", opening);
      if (typeof show !== "string") show();
    } catch (problem) {
      byId("notice-text").textContent = messageOf(problem);
      byId("notice").hidden = false;
    }
    if (!document.body.dataset.screen) this.showStart();
  }

  showStart() {
    this.#showScreen("start", "trilace");
  }

  async openAsset(asset: Asset, watch: Watch, set?: FileSet, mesh?: string) {
    this.#asset = asset;
    const show = await this.workbench.prepare(asset, watch);
    return () => {
      this.#showScreen("bench", asset.title);
      if (set) this.#offerOthers(set, mesh!);
      show();
      byId("marks").focus({ preventScroll: true });
    };
  }

  showGallery(collection: Collection, title: string, resumes = false) {
    this.#galleryTitle = title;
    byId("to-gallery").hidden = false;
    this.#showScreen("gallery", title);
    this.#gallery.show(collection, resumes);
  }

  #showScreen(screen: string, title: string) {
    if (screen !== "bench") {
      this.#workbench?.close();
      this.#asset = screen === "start" ? this.#asset : undefined;
    }
    document.body.dataset.screen = screen;
    document.title = screen === "start" ? title : `${title} – trilace`;
    byId("title").textContent = title;
  }

  async #openChosen(chosen: Chosen, watch: Watch) {
    if (chosen.size === 0) throw new Error("That folder has no files.");
    const completed = this.#asset && withCompanions(this.#asset, chosen);
    if (completed) return this.openAsset(completed, watch);
    const set = await FileSet.of(await unzipped(chosen, watch));
    const [mesh] = set.meshes;
    if (mesh === undefined) return this.#openScan(set, watch);
    // Offered at once, so that one bad file does not hide the rest.
    if (set.meshes.length > 1) this.#offerOthers(set, mesh);
    return this.openAsset(set.assetOf(mesh), watch, set, mesh);
  }

  #offerOthers(set: FileSet, mesh: string) {
    fillSelect(
      "meshes",
      set.meshes.map((path, i) => [String(i), textOf(path)]),
      String(set.meshes.indexOf(mesh)),
    );
    byId("meshes").hidden = set.meshes.length < 2;
    byId("meshes").oninput = () => {
      const other = set.meshes[Number(control("meshes").value)];
      void this.open((watch) => this.openAsset(set.assetOf(other), watch, set, other));
    };
    byId("scan-all").hidden = set.files.size < 2 || !set.meshes.some(isPs1Model);
    byId("scan-all").onclick = () => this.open((watch) => this.#openScan(set, watch));
  }

  async #openScan(set: FileSet, watch: Watch) {
    const found = await scan(set.files, set.roots, watch).catch(async (problem) => {
      if (messageOf(problem) || watch.signal?.aborted) throw problem;
      // The reader says why a lone file is no mesh.
      const [first] = set.roots;
      const why =
        set.files.size === 1 && (await drawingOf(set.assetOf(first), "16").catch(messageOf));
      throw new Error(
        `${why || `None of the ${counted(set.files.size, "file")} is a mesh`}\nNo PlayStation 1 data was found either.`,
      );
    });
    return () => {
      this.#scan?.release();
      this.#scan = found;
      this.showGallery(found, set.roots.map(textOf).join(", "));
      byId("scan-result").hidden = false;
      showCommand("scan-command", found.command);
      fillList("scan-warnings", found.warnings);
      byId("save-finds").onclick = () => saveFiles(found.extracted, found.folder, "extracted.zip");
    };
  }
}
