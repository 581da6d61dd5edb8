import { Activity } from "../activity.ts";
import { byId, element } from "../dom.ts";
import { messageOf } from "../words.ts";
import type { Workbench } from "../workbench.ts";
import type { Cards } from "./cards.ts";
import { assetOfFind, type Collection, modelOf, offsetOf, originOf, titleOf } from "./finds.ts";

/** The dialog that shows one find. For a model, the workbench moves into it. */
export class Detail {
  readonly dialog = byId<HTMLDialogElement>("detail");
  readonly #activity = new Activity("detail-progress");
  readonly #bench = byId("bench");

  constructor(private readonly workbench: () => Workbench) {}

  async show(collection: Collection, cards: Cards, index: number) {
    const find = collection.finds[index];
    byId("detail-name").textContent = titleOf(find);
    byId("detail-place").textContent = `${originOf(find)} · ${offsetOf(find)}`;
    byId("detail-files").replaceChildren(cards.linksOf(find));
    if (!this.dialog.open) {
      this.dialog.showModal();
      byId("close").focus();
    }
    this.#clear();
    byId("enlarged").append(cards.imageOf(find));
    if (!modelOf(find)) return;
    try {
      const open = await this.#activity.run("opening", async (watch) =>
        this.workbench().prepare(await assetOfFind(collection, find), watch),
      );
      if (typeof open === "string") return;
      byId("enlarged").replaceChildren(this.#bench);
      open();
    } catch (problem) {
      byId("enlarged").replaceChildren(element("p", "problem", messageOf(problem)));
    }
  }

  close() {
    this.#clear();
    this.dialog.close();
  }

  #clear() {
    this.#activity.stop();
    if (this.dialog.contains(this.#bench)) {
      // Its control may have the focus, and the dialog needs one that stays.
      if (this.#bench.contains(document.activeElement)) byId("close").focus();
      this.workbench().close();
      byId("screens").append(this.#bench);
    }
    byId("enlarged").replaceChildren();
  }
}
