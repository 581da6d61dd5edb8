// The index.html of `scan --extract`.

import { byId, control, counted, element, grouped } from "./dom.js";
import { cardOf, imageOf, nameOf, offsetOf, originOf } from "./gallery_cards.js";

/** @typedef {import("./gallery_cards.js").Find} Find */

/** Cards are made as the end of the list comes near, so many at a time. */
const cardsAtOnce = 120;

/** @type {Find[]} */
const finds = JSON.parse(byId("data").textContent);
const searchTexts = finds.map((find) => {
  const marks = [
    find.missingTextures.length > 0 ? "missing textures" : "",
    find.guessedTextures.length > 0 ? "guessed textures" : "",
    find.duplicateOf === null ? "" : "repeats",
  ].join(" ");
  const offsets = `${offsetOf(find)} ${find.offset} 0x${find.offset.toString(16)}`;
  return `${originOf(find)} ${find.format} ${offsets} ${marks}`.toLowerCase();
});
const detail = /** @type {HTMLDialogElement} */ (byId("detail"));
let shown = finds;

/** A tab for all finds, whose format is "", and one for each format that there is. */
const tabs = ["", ...[...new Set(finds.map((find) => find.format))].sort()].map((format) => {
  const radio = document.createElement("input");
  Object.assign(radio, { type: "radio", name: "format", id: `format-${format || "all"}` });
  radio.checked = format === "";
  const count = element("small", "");
  byId("formats").append(element("label", "", radio, format.toUpperCase() || "All", count));
  const admits = (/** @type {Find} */ find) => format === "" || find.format === format;
  return { radio, count, admits };
});

/** @param {Find} find */
function enlarge(find) {
  const pictured = shown.filter((other) => other.picture);
  const place = pictured.indexOf(find);
  for (const [id, step] of Object.entries({ previous: -1, next: 1 })) {
    const neighbour = pictured[(place + step + pictured.length) % pictured.length];
    byId(id).onclick = () => enlarge(neighbour);
  }
  byId("detail-name").textContent = nameOf(find);
  byId("detail-place").textContent = `${originOf(find)} · ${offsetOf(find)}`;
  const frame = () =>
    Object.assign(document.createElement("iframe"), { src: find.viewer, title: nameOf(find) });
  byId("enlarged").replaceChildren(find.viewer ? frame() : imageOf(find));
  if (!detail.open) detail.showModal();
}

const endWatcher = new IntersectionObserver(
  (entries) => entries.some((entry) => entry.isIntersecting) && addCards(),
  { root: byId("shelf"), rootMargin: "1000px" },
);

function addCards() {
  const first = byId("cards").childElementCount;
  const more = shown.slice(first, first + cardsAtOnce);
  for (const find of more) {
    const original = find.duplicateOf === null ? undefined : finds[find.duplicateOf];
    byId("cards").append(cardOf(find, original, () => enlarge(find)));
  }
  // Watching anew reports an end that is still in sight.
  endWatcher.disconnect();
  if (first + more.length < shown.length) endWatcher.observe(byId("end"));
}

function applyFilter() {
  const words = control("filter").value.toLowerCase().split(/\s+/);
  const matches = finds.filter((_, i) => words.every((word) => searchTexts[i].includes(word)));
  for (const { radio, count, admits } of tabs) {
    const own = matches.filter(admits);
    count.textContent = grouped(own.length);
    if (radio.checked) shown = own;
  }
  const some = shown.length < finds.length ? `${grouped(shown.length)} of ` : "";
  byId("size").textContent = some + counted(finds.length, "find");
  byId("nothing").hidden = shown.length > 0;
  byId("cards").replaceChildren();
  byId("shelf").scrollTop = 0;
  addCards();
}

byId("filter").oninput = byId("formats").onchange = applyFilter;
byId("close").onclick = () => detail.close();
detail.onclose = () => detail.open || byId("enlarged").replaceChildren();
detail.addEventListener("click", ({ target }) => target === detail && detail.close());
detail.addEventListener("keydown", ({ key }) => {
  if (key === "ArrowLeft") byId("previous").click();
  if (key === "ArrowRight") byId("next").click();
});
applyFilter();
