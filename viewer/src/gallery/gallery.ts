import { byId, control, element } from "../dom.ts";
import { counted, grouped } from "../words.ts";
import type { Workbench } from "../workbench.ts";
import { Cards } from "./cards.ts";
import { Detail } from "./detail.ts";
import { type Collection, fileNameOf, type Find, offsetOf, originOf } from "./finds.ts";

/** Cards are made as the end of the list comes near, so many at a time. */
const cardsAtOnce = 120;

/** All that the browser's history restores. An open dialog is an entry of its own. */
interface Place {
  filter: string;
  /** Empty for all. */
  format: string;
  find?: number;
  /** Which of the page's galleries it is in: 0 for its own, and then each scan. */
  gallery: number;
}

function searchTextOf(find: Find) {
  const marks = [
    find.missingTextures.length > 0 ? "missing textures" : "",
    find.guessedTextures.length > 0 ? "guessed textures" : "",
    find.duplicateOf === null ? "" : "repeats",
    find.moves ? "moves" : "",
  ];
  const offsets = [offsetOf(find), find.offset, `0x${find.offset.toString(16)}`];
  return [originOf(find), find.format, ...find.files.map(fileNameOf), ...offsets, ...marks]
    .join(" ")
    .toLowerCase();
}

/** The cards of a scan's finds, with a filter. */
export class Gallery {
  readonly #detail: Detail;
  readonly #endWatcher = new IntersectionObserver(
    (entries) => entries.some((entry) => entry.isIntersecting) && this.#addCards(),
    { root: byId("shelf"), rootMargin: "1000px" },
  );
  #shown?: { collection: Collection; cards: Cards; searchTexts: string[] };
  #place: Place = { filter: "", format: "", gallery: 0 };
  #matches: number[] = [];
  #number = 0;

  constructor(workbench: () => Workbench) {
    this.#detail = new Detail(workbench);
    const { dialog } = this.#detail;
    byId("filter").oninput = () => this.#goTo({ ...this.#place, filter: control("filter").value });
    // Escape and the button close the dialog as Back does.
    dialog.oncancel = byId("close").onclick = (event: Event) => {
      event.preventDefault();
      history.back();
    };
    dialog.onclose = () => this.#place.find !== undefined && !dialog.open && history.back();
    dialog.onpointerdown = ({ target }) => target === dialog && history.back();
    for (const [id, key, step] of [
      ["previous", "ArrowLeft", -1],
      ["next", "ArrowRight", 1],
    ] as const) {
      byId(id).onclick = () => this.#step(step);
      dialog.addEventListener("keydown", (event) => {
        if (event.key === key && !(event.target as Element).matches("input, select"))
          this.#step(step);
      });
    }
    addEventListener("popstate", () => {
      // Forward may lead to a find of an earlier scan, or from under a mesh that was opened since.
      const isHere =
        history.state?.gallery === this.#number && document.body.dataset.screen === "gallery";
      if (!isHere) history.replaceState({ ...this.#place, find: undefined }, "");
      this.#follow(history.state);
    });
  }

  /** With `resumes`, it takes up the place that the history or the address has. */
  show(collection: Collection, resumes: boolean) {
    const { finds } = collection;
    const cards = new Cards(collection, (find) => this.#goTo({ ...this.#place, find }));
    this.#shown = { collection, cards, searchTexts: finds.map(searchTextOf) };
    const formats = ["", ...[...new Set(finds.map(({ format }) => format))].sort()];
    const tabOf = (format: string) => {
      const radio = element("input", {
        type: "radio",
        name: "format",
        id: `format-${format || "all"}`,
        value: format,
        autocomplete: "off",
      });
      radio.onchange = () => this.#goTo({ ...this.#place, format });
      return element("label", "", radio, format.toUpperCase() || "All", element("small", ""));
    };
    byId("formats").replaceChildren(...formats.map(tabOf));
    const earlier: Place | null = resumes ? history.state : null;
    const addressed = resumes && !earlier ? location.hash.match(/^#find=(\d+)$/)?.[1] : undefined;
    const start = { filter: "", format: "", gallery: resumes ? 0 : ++this.#number };
    history.replaceState(earlier?.gallery === 0 ? earlier : start, "");
    this.#follow(history.state, true);
    if (addressed) this.#goTo({ ...this.#place, find: Number(addressed) });
  }

  closeDetail() {
    if (this.#place.find === undefined) return;
    this.#follow({ ...this.#place, find: undefined });
    history.back();
  }

  #goTo(place: Place) {
    const opensDialog = place.find !== undefined && this.#place.find === undefined;
    history[opensDialog ? "pushState" : "replaceState"](place, "");
    this.#follow(place);
  }

  #follow(place: Place, isNew = false) {
    if (!this.#shown) return;
    const [{ collection, cards }, earlier] = [this.#shown, this.#place];
    this.#place = place;
    if (control("filter").value !== place.filter) control("filter").value = place.filter;
    if (isNew || place.filter !== earlier.filter || place.format !== earlier.format)
      this.#applyFilter();
    const isOpen = place.find !== undefined && collection.finds[place.find]?.picture;
    if (isOpen) void this.#detail.show(collection, cards, place.find!);
    else if (earlier.find !== undefined) this.#detail.close();
  }

  #step(step: number) {
    const pictured = this.#matches.filter((index) => this.#shown!.collection.finds[index].picture);
    const next = pictured.at((pictured.indexOf(this.#place.find!) + step) % pictured.length);
    if (next !== undefined) this.#goTo({ ...this.#place, find: next });
  }

  #applyFilter() {
    const { collection, searchTexts } = this.#shown!;
    const { finds } = collection;
    const words = this.#place.filter.toLowerCase().split(/\s+/);
    const matches = [...finds.keys()].filter((i) =>
      words.every((word) => searchTexts[i].includes(word)),
    );
    const ofFormat = (format: string) =>
      matches.filter((i) => format === "" || finds[i].format === format);
    for (const radio of byId("formats").querySelectorAll("input")) {
      radio.checked = radio.value === this.#place.format;
      radio.parentElement!.querySelector("small")!.textContent = grouped(
        ofFormat(radio.value).length,
      );
    }
    this.#matches = ofFormat(this.#place.format);
    const some = this.#matches.length < finds.length ? `${grouped(this.#matches.length)} of ` : "";
    byId("find-count").textContent = some + counted(finds.length, "find");
    byId("nothing").hidden = this.#matches.length > 0;
    byId("cards").replaceChildren();
    byId("shelf").scrollTop = 0;
    this.#addCards();
  }

  #addCards() {
    const first = byId("cards").childElementCount;
    const more = this.#matches.slice(first, first + cardsAtOnce);
    byId("cards").append(...more.map((index) => this.#shown!.cards.cardOf(index)));
    // Watching anew reports an end that is still in sight.
    this.#endWatcher.disconnect();
    if (first + more.length < this.#matches.length) this.#endWatcher.observe(byId("end"));
  }
}
