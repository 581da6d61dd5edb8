// The two kinds of gallery: the index.html of `scan --extract`, and a scan in the page.

import { commandOf, deepFolder } from "../asset.ts";
import { filesOf, loadScript } from "../page_data.ts";
import { type Files, type Path, pathOfUrl, resolve } from "../paths.ts";
import { runVerb, type Watch } from "../pipeline.ts";
import type { Collection, Find } from "./finds.ts";

/** The page holds no path of the user's, so the browser's address tells where it is. */
export function collectionBeside(finds: Find[]): Collection {
  const isOnDisk = location.protocol === "file:";
  const folder = pathOfUrl(new URL(".", location.href).pathname).replace(/^\/(?=[a-z]:)/i, "");
  return {
    finds,
    prefix: isOnDisk ? folder : "",
    commandNote: isOnDisk ? "In any folder" : "In the gallery's folder",
    addressOf: (url) => `./${url}`,
    filesOf: async (find, where) =>
      find.script ? filesOf(await loadScript(find.script), where) : new Map(),
  };
}

export interface Scan extends Collection {
  /** Its finds' files, without the gallery's own. */
  extracted: Files;
  folder: Path;
  command: string;
  warnings: string[];
  release(): void;
}

/** `paths` are the dropped files and folders. Fails if there is no find. */
export async function scan(files: Files, paths: Path[], watch: Watch): Promise<Scan> {
  let name = "extracted";
  while (paths.includes(name)) name += "_";
  const source = { files, folder: deepFolder, input: "", arguments: [] };
  const operands = paths.map((path): [string, Path] => ["paths", path]);
  const { report, written } = await runVerb(
    "scan",
    [...operands, ["extract", name]],
    source,
    watch,
  );
  const folder = resolve(deepFolder, name);
  const index = written.get(`${folder}/index.html`);
  if (!index) throw new Error(report.errors.join("\n"));
  const data = new DOMParser()
    .parseFromString(await index.text(), "text/html")
    .getElementById("data")!;
  const finds: Find[] = JSON.parse(data.textContent).finds;
  const blobOf = (url: string) => written.get(resolve(folder, pathOfUrl(url)))!;
  const addresses = new Map<string, string>();
  return {
    finds,
    prefix: `${name}/`,
    commandNote: "After the gallery's command, in the same folder",
    addressOf: (url) =>
      addresses.get(url) ?? addresses.set(url, URL.createObjectURL(blobOf(url))).get(url)!,
    filesOf: async (find, where) =>
      new Map(find.files.map((url) => [resolve(where, pathOfUrl(url)), blobOf(url)])),
    extracted: new Map(
      finds
        .flatMap(({ files: urls }) => urls)
        .map((url) => [resolve(folder, pathOfUrl(url)), blobOf(url)]),
    ),
    folder,
    command: commandOf("scan", paths, [["extract", name]]),
    warnings: [...report.errors, ...report.warnings],
    release: () => addresses.forEach((address) => URL.revokeObjectURL(address)),
  };
}
