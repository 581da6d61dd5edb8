import { counted, element, grouped } from "./dom.js";

/**
 * @typedef {object} Find As src/render/gallery.cpp writes it.
 * @property {string} format
 * @property {string} source
 * @property {string | null} member
 * @property {number} offset
 * @property {number} length
 * @property {number} triangles
 * @property {string[]} missingTextures
 * @property {string[]} textures The images that its textures came from.
 * @property {string[]} guessedTextures Some of those.
 * @property {number | null} duplicateOf An earlier find with the same bytes.
 * @property {string[]} files These and the next two are relative URLs.
 * @property {string} picture Empty if it has none.
 * @property {string} viewer Empty for an image, and in a build without the viewer.
 */

/** @param {Find} find */
export const nameOf = ({ source, member }) => (member ?? source).replace(/^.*\//s, "");

/** @param {Find} find */
export const originOf = ({ source, member }) => (member === null ? source : `${source}: ${member}`);

/** @param {Find} find */
export const offsetOf = ({ offset }) => `offset ${grouped(offset)}`;

/** @type {(url: string, ...children: (Node | string)[]) => HTMLElement} */
function linkTo(url, ...children) {
  const link = element("a", "", ...children);
  link.setAttribute("href", url);
  return link;
}

/** @param {string} path Its lines should break after a slash. */
const breakable = (path) => path.split(/(?<=\/)/).flatMap((step) => [step, element("wbr", "")]);

/** @param {Find} find A model of lines or sprites has no triangles either. */
const isImage = ({ triangles, files }) =>
  triangles === 0 && !files.some((url) => url.endsWith(".glb"));

/** @param {Find} find */
export function imageOf(find) {
  const image = new Image();
  image.alt = nameOf(find);
  image.loading = "lazy";
  if (isImage(find)) {
    image.className = "texels";
    // Sharp squares suit an image that is enlarged, and would drop texels of one that is shrunk.
    image.addEventListener("load", () => {
      const fits = image.naturalWidth <= image.width && image.naturalHeight <= image.height;
      image.classList.toggle("crisp", fits);
    });
  }
  image.src = find.picture;
  return image;
}

/** @param {Find} find */
function reasonForNoPicture({ files, format }) {
  if (files.length === 0) return "Not extracted";
  return format === "tod" ? "A motion" : "No picture";
}

/** @type {(kind: string, summary: string, lines: string[]) => HTMLElement} */
const foldedList = (kind, summary, lines) =>
  element(
    "details",
    kind,
    element("summary", "", summary),
    ...lines.map((line) => element("p", "", ...breakable(line))),
  );

/** @param {Find} find */
function textureListOf({ textures, guessedTextures }) {
  const guesses = guessedTextures.length > 0 ? `, ${grouped(guessedTextures.length)} guessed` : "";
  const lines = textures.map((name) => (guessedTextures.includes(name) ? `${name} (a guess)` : name));
  const summary = `Textures from ${counted(textures.length, "image")}${guesses}`;
  return foldedList(guesses ? "guessed" : "sure", summary, lines);
}

/** @param {Find} find An SPT may give a hundred pictures. */
function fileLinksOf({ files }) {
  const mostUnfolded = 5;
  const links = element("p", "", ...files.map((url) => linkTo(url, url.replace(/^.*\./, "."))));
  if (files.length <= mostUnfolded) return links;
  return element("details", "", element("summary", "", counted(files.length, "file")), links);
}

/** @type {(find: Find, original: Find | undefined, enlarge: () => void) => HTMLElement} */
export function cardOf(find, original, enlarge) {
  const measure = element("p", "measure");
  const bytes = counted(find.length, "byte");
  measure.textContent = find.triangles > 0 ? counted(find.triangles, "triangle") : "\xA0";
  let preview = element("div", "", reasonForNoPicture(find));
  if (find.picture) {
    const image = imageOf(find);
    if (isImage(find)) {
      image.onload = () => (measure.textContent = `${image.naturalWidth} × ${image.naturalHeight}`);
    }
    preview = linkTo(find.viewer || find.picture, image);
    preview.onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      enlarge();
    };
  }
  preview.className = "preview";

  const facts = element(
    "div",
    "facts",
    element("h2", "", nameOf(find), element("span", "format", find.format.toUpperCase())),
    measure,
    element("p", "origin", ...breakable(originOf(find))),
    element("p", "", `${offsetOf(find)} · ${bytes}`),
    fileLinksOf(find),
  );
  if (original) {
    const place = `Repeats ${originOf(original)}, ${offsetOf(original)}`;
    facts.append(element("p", "repeat", ...breakable(place)));
  }
  if (find.textures.length > 0) facts.append(textureListOf(find));
  if (find.missingTextures.length > 0) {
    const summary = counted(find.missingTextures.length, "missing texture");
    facts.append(foldedList("missing", summary, find.missingTextures));
  }
  return element("li", "", preview, facts);
}
