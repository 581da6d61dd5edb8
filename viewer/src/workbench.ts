import { type Asset, withFlags } from "./asset.ts";
import { byId, control, fillList, startTask } from "./dom.ts";
import { JobPanel } from "./jobs/job_panel.ts";
import type { Outcome } from "./jobs/running.ts";
import { extensionOf } from "./paths.ts";
import type { Watch } from "./pipeline.ts";
import { drawingOf, Side } from "./side.ts";
import { Space } from "./stage/space.ts";
import { Stage } from "./stage/stage.ts";
import { cellsView } from "./views/cells.ts";
import { meshletsView } from "./views/meshlets.ts";
import { missesView } from "./views/misses.ts";
import { stripsView } from "./views/strips.ts";
import { texturedView } from "./views/textured.ts";
import { texturesView } from "./views/textures.ts";
import { videoMemoryView } from "./views/video_memory.ts";
import type { Shown, View } from "./views/view.ts";
import { counted, messageOf, rounded } from "./words.ts";
import type { Drawing } from "./worker/answers.ts";

const views: Record<string, View> = {
  textured: texturedView,
  misses: missesView,
  strips: stripsView,
  meshlets: meshletsView,
  cells: cellsView,
  textures: texturesView,
  vram: videoMemoryView,
};
/** These show the input alone. */
const singleViews = ["textures", "vram"];

interface Opened {
  asset: Asset;
  drawing: Drawing;
  space: Space;
  before: Side;
  after?: Side;
  /** Earlier results, of which one is drawn until the next is ready. */
  retired: Side[];
  warnings: Set<string>;
}

/** One mesh: its views, and a job's result beside it. */
export class Workbench {
  readonly #stage = new Stage();
  readonly #jobs: JobPanel;
  #opened?: Opened;
  #view = "textured";
  /** The last that was good. */
  #cacheModel = "16";
  #refreshes = 0;

  constructor() {
    this.#jobs = new JobPanel({
      onChosen: (job) => this.#choose(job?.view ?? this.#view),
      onOutcome: (outcome) => this.#showOutcome(outcome),
    });
    for (const name of Object.keys(views)) byId(`tab-${name}`).onchange = () => this.#choose(name);
    byId("measuring").oninput = () => this.#changeCacheModel();
  }

  /** Reads the mesh. The page changes only when the result is called, so a bad file leaves it as it was. */
  async prepare(asset: Asset, watch: Watch) {
    const cacheModel = this.#cacheModel;
    const [drawing, table] = await Promise.all([
      drawingOf(asset, cacheModel, watch),
      JobPanel.table(),
    ]);
    return () => {
      this.close();
      const space = new Space(drawing.bounds);
      const before = new Side(asset, space, { drawing: [cacheModel, drawing] });
      this.#opened = {
        asset,
        drawing,
        space,
        before,
        retired: [],
        warnings: new Set([
          ...(asset.losses ?? []),
          ...(drawing.warnings ?? []).map(({ text }) => text),
        ]),
      };
      this.#stage.frame(drawing);
      byId("size").textContent =
        `${counted(drawing.triangles, "triangle")} · ${[...space.size].map(rounded).join(" × ")}`;
      const isLooked = asset.opensTextured || drawing.isPs1 !== 0;
      this.#view =
        drawing.cells && !isLooked
          ? "cells"
          : isLooked || drawing.hasLooks || drawing.triangles === 0
            ? "textured"
            : "misses";
      const startsJob = !isLooked && extensionOf(asset.input) !== "lace" && drawing.triangles > 0;
      this.#jobs.start(asset, drawing, table, startsJob ? "optimize" : "");
    };
  }

  close() {
    this.#jobs.stop();
    views[this.#view].leave?.();
    const { before, after, retired = [] } = this.#opened ?? {};
    for (const side of [before, after, ...retired]) side?.dispose();
    this.#opened = undefined;
    this.#stage.show([undefined]);
  }

  #showOutcome(outcome?: Outcome) {
    const opened = this.#opened!;
    if (opened.after) opened.retired.push(opened.after);
    opened.after =
      outcome && new Side(outcome.source, opened.space, { meshlets: outcome.meshlets });
    void this.#refresh();
  }

  #choose(name: string) {
    if (name !== this.#view) views[this.#view].leave?.();
    this.#view = name;
    void this.#refresh();
  }

  #changeCacheModel() {
    const [model, size] = [control("model"), control("cache-size")];
    size.disabled = model.value !== "fifo";
    byId("cache-problem").textContent = size.checkValidity()
      ? ""
      : `This takes ${size.min} to ${size.max}. The colours are still for the last.`;
    if (!size.checkValidity()) return;
    this.#cacheModel = size.disabled ? model.value : String(size.valueAsNumber);
    void this.#refresh();
  }

  /** Leaves a tab that has nothing more to show. */
  #offerTabs({ asset, drawing }: Opened) {
    const view = this.#jobs.job?.view;
    const isOffered: Record<string, boolean | undefined> = {
      meshlets: view === "meshlets",
      cells: view === "cells" || Boolean(drawing.cells),
      textures: drawing.hasLooks !== 0,
      vram: drawing.isPs1 !== 0 || Boolean(asset.stored),
    };
    for (const name of Object.keys(views))
      byId(`tab-${name}`).parentElement!.hidden = isOffered[name] === false;
    if (isOffered[this.#view] === false) {
      views[this.#view].leave?.();
      this.#view = drawing.hasLooks ? "textured" : "misses";
    }
    control(`tab-${this.#view}`).checked = true;
  }

  async #refresh() {
    const opened = this.#opened;
    if (!opened) return;
    const [turn, finish] = [++this.#refreshes, startTask()];
    const isLatest = () => turn === this.#refreshes && opened === this.#opened;
    this.#offerTabs(opened);
    const { asset, space, before, after } = opened;
    const subject = {
      stage: this.#stage,
      asset,
      space,
      sides: after ? [before, after] : [before],
      cacheModel: this.#cacheModel,
    };
    byId("bench").classList.add("loading");
    try {
      const show = await views[this.#view].prepare(subject);
      if (isLatest())
        this.#show(
          opened,
          show(),
          this.#stage.renderer
            ? ""
            : "This browser has no WebGL2, so nothing is drawn. Jobs still run.",
        );
    } catch (problem) {
      if (isLatest()) this.#show(opened, { panes: [] }, messageOf(problem));
    } finally {
      finish();
    }
  }

  #show(
    { warnings, retired }: Opened,
    { panes, captions = [], warnings: more = [] }: Shown,
    message: string,
  ) {
    const isPaired = Boolean(this.#jobs.job) && !singleViews.includes(this.#view);
    const bench = byId("bench");
    bench.dataset.view = this.#view;
    bench.classList.remove("loading");
    bench.classList.toggle("paired", isPaired);
    byId("before-figure").textContent = captions[0] ?? "";
    byId("after-figure").textContent = captions[1] ?? "";
    byId("message").textContent = message;
    for (const warning of more) warnings.add(warning);
    fillList("warnings", [...warnings].map(withFlags));
    byId("warning-count").textContent = counted(warnings.size, "warning");
    byId("warning-box").hidden = warnings.size === 0;
    this.#stage.show(isPaired ? [panes[0], panes[1]] : [panes[0]]);
    for (const side of retired.splice(0)) side.dispose();
  }
}
