import { type Asset, deepFolder } from "./asset.ts";
import type { Chosen } from "./file_input.ts";
import { extensionOf, type Files, folderOf, nameOf, type Path, resolve, textOf } from "./paths.ts";
import { call } from "./pipeline.ts";

/** What a mesh of any format may name, and no scan has a use for. */
const linkedKinds = ["png", "jpg", "jpeg", "webp", "avif", "bmp", "gif", "tga", "ktx2", "mtl"];

/** As `give_kinds` in src/wasm/page/verbs.cpp. */
async function kindsOf(files: Files) {
  const paths = Array.from(files.keys(), (path) => `${path}\0`).join("");
  const { answer } = await call(
    "file_kinds",
    { paths },
    { files, folder: "/", input: "", arguments: [] },
  );
  return [...answer.kinds];
}

/** The files that the user has opened, and the meshes among them. */
export class FileSet {
  private constructor(
    readonly files: Files,
    /** The outermost files and folders. */
    readonly roots: Path[],
    /** From the outermost, and then by name. */
    readonly meshes: Path[],
    private readonly ps1Models: Path[],
    /** Whether some files are of no kind that a mesh names, or are the PlayStation's. */
    readonly isWorthScanning: boolean,
  ) {}

  static async of(chosen: Chosen) {
    const depth = (path: Path) => path.split("/").length;
    const { compare } = new Intl.Collator("en", { numeric: true });
    const paths = [...chosen.keys()].sort((a, b) => depth(a) - depth(b) || compare(a, b));
    const files = new Map(paths.map((path) => [resolve(deepFolder, path), chosen.get(path)!]));
    const kinds = await kindsOf(files);
    const ofKinds = (wanted: string) => paths.filter((_, i) => wanted.includes(kinds[i]));
    const roots = new Set(paths.map((path) => path.split("/")[0]));
    const others = ofKinds("pc-").filter((path) => !linkedKinds.includes(extensionOf(path)));
    return new FileSet(
      files,
      [...roots],
      ofKinds("mp"),
      ofKinds("p"),
      paths.length > 1 && others.length > 0,
    );
  }

  /** A mesh may link to any file of the folder that it came in. */
  assetOf(mesh: Path): Asset {
    const stepsToRoot = mesh.split("/").length - 2;
    const needsRoot = stepsToRoot > 0 && !this.ps1Models.includes(mesh);
    return {
      title: textOf(nameOf(mesh)),
      files: this.files,
      folder: resolve(deepFolder, folderOf(mesh)),
      input: nameOf(mesh),
      arguments: needsRoot ? [["root", Array(stepsToRoot).fill("..").join("/")]] : [],
    };
  }
}

/**
 * Puts the files beside the asset, and so in its set too, if it may lack them all. `complaint` is
 * why it could not be read.
 */
export async function addCompanions(asset: Asset, chosen: Chosen, complaint = "") {
  const added: Files = new Map(
    Array.from(chosen, ([path, blob]) => [resolve(asset.folder, path), blob]),
  );
  const input = resolve(asset.folder, asset.input);
  const [own, ...kinds] = await kindsOf(new Map([[input, asset.files.get(input)!], ...added]));
  const belongs = (path: Path, i: number) =>
    linkedKinds.includes(extensionOf(path)) ||
    (own === "p" && kinds[i] === "c") ||
    (kinds[i] === "-" && complaint.includes(textOf(nameOf(path))));
  if (added.has(input) || ![...added.keys()].every(belongs)) return false;
  for (const [path, blob] of added) asset.files.set(path, blob);
  return true;
}
