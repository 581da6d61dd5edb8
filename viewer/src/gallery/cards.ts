import { element } from "../dom.ts";
import { counted, grouped } from "../words.ts";
import {
  type Collection,
  fileNameOf,
  type Find,
  isMotion,
  modelOf,
  offsetOf,
  originOf,
  titleOf,
} from "./finds.ts";

/** Its lines break after a slash. */
const breakable = (path: string) =>
  path.split(/(?<=\/)/).flatMap((step) => [step, element("wbr", "")]);

const foldedList = (kind: string, summary: string, lines: string[]) =>
  element(
    "details",
    kind,
    element("summary", "", summary),
    ...lines.map((line) => element("p", "", ...breakable(line))),
  );

function textureListOf({ textures, guessedTextures }: Find) {
  const guesses = guessedTextures.length > 0 ? `, ${grouped(guessedTextures.length)} guessed` : "";
  const lines = textures.map((name) =>
    guessedTextures.includes(name) ? `${name} (a guess)` : name,
  );
  return foldedList(
    guesses ? "guessed" : "sure",
    `Textures from ${counted(textures.length, "image")}${guesses}`,
    lines,
  );
}

/** Makes the elements that stand for a collection's finds. */
export class Cards {
  /** For each motion and image, the models that use it. */
  readonly #users = new Map<number, number[]>();

  constructor(
    private readonly collection: Collection,
    private readonly open: (index: number) => void,
  ) {
    for (const [model, { companions }] of collection.finds.entries()) {
      for (const index of companions)
        this.#users.set(index, [...(this.#users.get(index) ?? []), model]);
    }
  }

  imageOf(find: Find) {
    const image = element("img", {
      alt: titleOf(find),
      loading: "lazy",
      className: modelOf(find) ? "" : "texels",
    });
    // Sharp squares suit an image that is enlarged, and would drop texels of one that is shrunk.
    image.addEventListener("load", () => {
      const fits = image.naturalWidth <= image.width && image.naturalHeight <= image.height;
      image.classList.toggle("crisp", fits && !modelOf(find));
    });
    image.src = this.collection.addressOf(find.picture);
    return image;
  }

  /** An SPT may give a hundred pictures. */
  linksOf({ files }: Find) {
    const mostUnfolded = 5;
    const linkOf = (url: string) => {
      const name = fileNameOf(url);
      return element(
        "a",
        { href: this.collection.addressOf(url), download: name, title: name },
        name.replace(/^.*?(\.\d+)?(\.\w+)$/, "$1$2"),
      );
    };
    const links = element("p", "links", ...files.map(linkOf));
    return files.length <= mostUnfolded
      ? links
      : element("details", "", element("summary", "", counted(files.length, "file")), links);
  }

  #linkToFind(index: number, child: Node | string) {
    const link = element("a", { href: `#find=${index}` }, child);
    link.onclick = (event) => {
      // A scan in the page has no address of its own.
      if ((event.ctrlKey || event.metaKey || event.shiftKey) && !("extracted" in this.collection))
        return;
      event.preventDefault();
      this.open(index);
    };
    return link;
  }

  /** A motion shows the model that it moves. */
  #previewOf(index: number) {
    const find = this.collection.finds[index];
    const shown = isMotion(find) ? this.#users.get(index)?.[0] : index;
    const pictured = shown === undefined ? undefined : this.collection.finds[shown];
    if (pictured?.picture) return this.#linkToFind(shown!, this.imageOf(pictured));
    const reason = isMotion(find) ? "A motion that fits no model here" : "No picture";
    return element("div", "", find.files.length === 0 ? "Not extracted" : reason);
  }

  #remarksOf(index: number) {
    const { finds } = this.collection;
    const find = finds[index];
    const remarks: HTMLElement[] = [];
    for (const model of isMotion(find) ? (this.#users.get(index) ?? []).slice(0, 5) : []) {
      remarks.push(
        element(
          "p",
          "moved",
          "Moves ",
          this.#linkToFind(model, fileNameOf(modelOf(finds[model])!)),
        ),
      );
    }
    if (find.duplicateOf !== null) {
      const original = finds[find.duplicateOf];
      remarks.push(
        element(
          "p",
          "repeat",
          ...breakable(`Repeats ${originOf(original)}, ${offsetOf(original)}`),
        ),
      );
    }
    if (find.textures.length > 0) remarks.push(textureListOf(find));
    const missing = find.missingTextures;
    if (missing.length > 0)
      remarks.push(foldedList("missing", counted(missing.length, "missing texture"), missing));
    return remarks;
  }

  cardOf(index: number) {
    const find = this.collection.finds[index];
    const measure = element(
      "p",
      "measure",
      find.triangles > 0
        ? counted(find.triangles, "triangle")
        : isMotion(find)
          ? "A motion"
          : "\xA0",
    );
    const preview = this.#previewOf(index);
    preview.className = isMotion(find) ? "preview motion" : "preview";
    const image = preview.querySelector<HTMLImageElement>(".texels");
    if (image)
      image.onload = () => (measure.textContent = `${image.naturalWidth} × ${image.naturalHeight}`);
    if (find.moves) preview.append(element("span", "badge", "▶ Moves"));
    const facts = element(
      "div",
      "facts",
      element("h2", "", titleOf(find), element("span", "format", find.format.toUpperCase())),
      measure,
      element("p", "origin", ...breakable(originOf(find))),
      element("p", "", `${offsetOf(find)} · ${counted(find.length, "byte")}`),
      this.linksOf(find),
      ...this.#remarksOf(index),
    );
    return element("li", "", preview, facts);
  }
}
