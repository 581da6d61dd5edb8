import { Activity } from "./activity.ts";
import type { Asset } from "./asset.ts";
import { byId, control, fillList, fillSelect, showCommand } from "./dom.ts";
import { type Chosen, followFileInput } from "./file_input.ts";
import { addCompanions, FileSet } from "./file_set.ts";
import { type Scan, scan } from "./gallery/collections.ts";
import type { Collection } from "./gallery/finds.ts";
import { Gallery } from "./gallery/gallery.ts";
import { nameOf, type Path, textOf } from "./paths.ts";
import type { Watch } from "./pipeline.ts";
import { drawingOf } from "./side.ts";
import { counted, messageOf } from "./words.ts";
import { Workbench } from "./workbench.ts";
import { saveFiles, unzipped } from "./zip.ts";

/** Work that is slow or may fail. It gives the step that changes the page. */
type Opening = (watch: Watch) => Promise<() => void>;

/** A mesh, and the set that it was chosen from. */
interface Choice {
  asset: Asset;
  set?: FileSet;
  mesh?: Path;
}

/** Which screen shows, and opening files. */
export class App {
  readonly #activity = new Activity("open-progress");
  readonly #gallery = new Gallery(() => this.workbench);
  #workbench?: Workbench;
  #shown?: Choice;
  /** The one that the notice is about. It may have failed for want of a companion. */
  #failed?: Choice & { complaint: string };
  #scan?: Scan;
  #galleryTitle = "";

  constructor() {
    followFileInput((chosen) => {
      const failed = this.#failed;
      void this.open(async (watch) => this.#openChosen(await chosen, failed, watch));
    });
    byId("dismiss").onclick = () => this.#dismiss();
    byId("to-gallery").onclick = () => this.#showScreen("gallery", this.#galleryTitle);
  }

  get workbench() {
    return (this.#workbench ??= new Workbench());
  }

  /** A failure leaves the page as it was, with a message. */
  async open(opening: Opening) {
    this.#dismiss();
    this.#gallery.closeDetail();
    try {
      const show = await this.#activity.run("opening", opening);
      if (typeof show !== "string") show();
    } catch (problem) {
      byId("notice-text").textContent = messageOf(problem);
      byId("notice").hidden = false;
      this.#offerOthers("notice-", this.#failed);
    }
    this.#offerOthers("", this.#shown);
    if (!document.body.dataset.screen) this.showStart();
  }

  showStart() {
    this.#showScreen("start", "trilace");
  }

  async openMesh(choice: Choice, watch: Watch) {
    const show = await this.workbench.prepare(choice.asset, watch).catch((problem) => {
      if (!watch.signal?.aborted) this.#failed = { ...choice, complaint: messageOf(problem) };
      throw problem;
    });
    return () => {
      this.#showScreen("bench", choice.asset.title);
      this.#shown = choice;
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

  #dismiss() {
    this.#failed = undefined;
    byId("notice").hidden = true;
  }

  #showScreen(screen: string, title: string) {
    if (screen !== "bench") this.#workbench?.close();
    this.#shown = undefined;
    document.body.dataset.screen = screen;
    document.title = screen === "start" ? title : `${title} – trilace`;
    byId("title").textContent = title;
  }

  async #openChosen(
    chosen: Chosen,
    failed: (Choice & { complaint: string }) | undefined,
    watch: Watch,
  ) {
    if (chosen.size === 0) throw new Error("That folder has no files.");
    const isAskedFor = (path: Path) => failed?.complaint.includes(textOf(nameOf(path)));
    const owner = [...chosen.keys()].some(isAskedFor) ? failed : this.#shown;
    if (owner && (await addCompanions(owner.asset, chosen, failed?.complaint)))
      return this.openMesh(owner, watch);
    const set = await FileSet.of(await unzipped(chosen, watch));
    const [mesh] = set.meshes;
    return mesh === undefined
      ? this.#openScan(set, watch)
      : this.openMesh({ asset: set.assetOf(mesh), set, mesh }, watch);
  }

  /** The heading has these controls, and so has the notice, so that one bad file hides no other. */
  #offerOthers(prefix: string, { set, mesh }: Partial<Choice> = {}) {
    const [list, scanAll] = [`${prefix}meshes`, byId(`${prefix}scan-all`)];
    byId(list).hidden = (set?.meshes.length ?? 0) < 2;
    scanAll.hidden = !set?.isWorthScanning;
    if (!set) return;
    fillSelect(
      list,
      set.meshes.map((path, i) => [String(i), textOf(path)]),
      String(set.meshes.indexOf(mesh!)),
    );
    byId(list).oninput = () => {
      const other = set.meshes[Number(control(list).value)];
      void this.open((watch) =>
        this.openMesh({ asset: set.assetOf(other), set, mesh: other }, watch),
      );
    };
    scanAll.onclick = () => this.open((watch) => this.#openScan(set, watch));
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
