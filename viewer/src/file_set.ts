import { type Asset, deepFolder } from "./asset.ts";
import type { Chosen } from "./file_input.ts";
import { extensionOf, type Files, folderOf, nameOf, type Path, resolve, textOf } from "./paths.ts";
import { call } from "./pipeline.ts";

const images = ["png", "jpg", "jpeg", "webp", "avif", "bmp", "gif", "tga", "ktx2"];
const ps1Companions = ["tim", "spt", "vram", "tod", "vdf", "ndf"];

/** What may be dropped after a mesh of each format, to go with it. */
const companions: Record<string, string[]> = {
  obj: ["mtl"],
  gltf: ["bin"],
  rsd: ["ply", "mat", "grp", ...ps1Companions],
  ...Object.fromEntries(
    ["tmd", "hmd", "pmd", "bff", "psi", "pil"].map((name) => [name, ps1Companions]),
  ),
};

export const isPs1Model = (path: Path) => companions[extensionOf(path)]?.includes("tim") ?? false;

/** The files that the user has opened, and the meshes among them. */
export class FileSet {
  private constructor(
    readonly files: Files,
    /** The outermost files and folders. */
    readonly roots: Path[],
    /** From the outermost, and then by name. */
    readonly meshes: Path[],
  ) {}

  static async of(chosen: Chosen) {
    const depth = (path: Path) => path.split("/").length;
    const paths = [...chosen.keys()].sort(
      (a, b) => depth(a) - depth(b) || a.localeCompare(b, "en", { numeric: true }),
    );
    const files = new Map(paths.map((path) => [resolve(deepFolder, path), chosen.get(path)!]));
    const source = { files, folder: deepFolder, input: "", arguments: [] };
    const { answer } = await call(
      "find_meshes",
      { paths: paths.map((path) => `${path}\0`).join("") },
      source,
    );
    const roots = new Set(paths.map((path) => path.split("/")[0]));
    return new FileSet(
      files,
      [...roots],
      Array.from(answer.meshes, (place) => paths[place]),
    );
  }

  /** A mesh may link to any file of the folder that it came in. */
  assetOf(mesh: Path): Asset {
    const stepsToRoot = mesh.split("/").length - 2;
    return {
      title: textOf(nameOf(mesh)),
      files: this.files,
      folder: resolve(deepFolder, folderOf(mesh)),
      input: nameOf(mesh),
      arguments:
        stepsToRoot > 0 && !isPs1Model(mesh)
          ? [["root", Array(stepsToRoot).fill("..").join("/")]]
          : [],
    };
  }
}

/** The asset with these files beside it, if they all are of kinds that it may lack. */
export function withCompanions(asset: Asset, chosen: Chosen): Asset | undefined {
  const kinds = [...images, ...(companions[extensionOf(asset.input)] ?? [])];
  if (asset.whyCopied || ![...chosen.keys()].every((path) => kinds.includes(extensionOf(path))))
    return undefined;
  const added = Array.from(chosen, ([path, blob]): [Path, Blob] => [
    resolve(asset.folder, path),
    blob,
  ]);
  return { ...asset, files: new Map([...asset.files, ...added]) };
}
