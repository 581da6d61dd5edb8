import type { Argument, Asset } from "../asset.ts";
import { deepFolder } from "../asset.ts";
import {
  extensionOf,
  type Files,
  nameOf,
  type Path,
  pathOfUrl,
  resolve,
  textOf,
} from "../paths.ts";
import { grouped } from "../words.ts";

/** As src/render/page/gallery.cpp writes it. */
export interface Find {
  format: string;
  source: string;
  member: string | null;
  offset: number;
  length: number;
  triangles: number;
  missingTextures: string[];
  /** The images that its textures came from, and those of them that are guesses. */
  textures: string[];
  guessedTextures: string[];
  /** An earlier find with the same bytes. */
  duplicateOf: number | null;
  /** The finds that a model has its textures and motions from. */
  companions: number[];
  moves: boolean;
  /** By options of the scan, which the stored model would lack. */
  isPosed: boolean;
  /** These are URLs from the gallery's folder. The first file is the find as it is stored. */
  files: string[];
  /** Either may be empty. */
  picture: string;
  script: string;
}

/** A scan's finds, and the way to their files. */
export interface Collection {
  finds: Find[];
  /** The gallery's folder, from where the commands run. It is empty, or ends in a slash. */
  prefix: Path;
  commandNote: string;
  addressOf(url: string): string;
  /** By their paths from `folder`. */
  filesOf(find: Find, folder: Path): Promise<Files>;
}

export const titleOf = ({ source, member }: Find) => (member ?? source).replace(/^.*\//s, "");
export const originOf = ({ source, member }: Find) =>
  member === null ? source : `${source}: ${member}`;
export const offsetOf = ({ offset }: Find) => `offset ${grouped(offset)}`;
export const fileNameOf = (url: string) => textOf(nameOf(pathOfUrl(url)));
export const modelOf = ({ files }: Find) => files.find((url) => url.endsWith(".glb"));
export const isMotion = ({ format }: Find) => ["tod", "vdf", "ndf"].includes(format);

/** A model's extracted GLB, with what it was made from. */
export async function assetOfFind(collection: Collection, find: Find): Promise<Asset> {
  const { finds, prefix, commandNote } = collection;
  const companions = find.companions
    .map((index) => finds[index])
    .filter(({ files }) => files.length > 0);
  const all = await Promise.all(
    [find, ...companions].map((each) => collection.filesOf(each, resolve(deepFolder, prefix))),
  );
  const pathOf = (url: string) => prefix + pathOfUrl(url);
  const source = { files: new Map(all.flatMap((files) => [...files])), folder: deepFolder };
  const input = pathOf(modelOf(find)!);
  const given = companions.map((each): Argument => [
    isMotion(each) ? "motion" : "textures",
    pathOf(each.files[0]),
  ]);
  const stored = {
    ...source,
    input: pathOf(find.files[0]),
    arguments: given,
    missingTextures: find.missingTextures.length,
  };
  const isStored = extensionOf(stored.input) !== "glb" && !find.isPosed;
  return {
    ...source,
    input,
    arguments: [],
    title: textOf(nameOf(input)),
    opensTextured: true,
    commandNote,
    stored: isStored ? stored : undefined,
  };
}
