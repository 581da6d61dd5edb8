import {
  BlobReader,
  BlobWriter,
  configure,
  ZipReader,
  ZipWriter,
} from "@zip.js/zip.js/lib/zip-core-custom.js";

import { download, startTask } from "./dom.ts";
import type { Chosen } from "./file_input.ts";
import {
  extensionOf,
  type Files,
  nameOf,
  type Path,
  pathOfText,
  resolve,
  stemOf,
  textOf,
} from "./paths.ts";
import type { Watch } from "./pipeline.ts";
import { byteSize, messageOf } from "./words.ts";

configure({ useWebWorkers: false });

/** Several discs. */
const mostUnzippedBytes = 4e9;

/** Downloads one file as it is, or several as a zip of their paths from `folder`. */
export async function saveFiles(files: Files, folder: Path, zipName: Path) {
  if (files.size === 1) {
    const [[path, blob]] = files;
    return download(textOf(nameOf(path)), blob);
  }
  const finish = startTask();
  try {
    const zip = new ZipWriter(new BlobWriter(), { level: 0 });
    for (const [path, blob] of files)
      await zip.add(textOf(path.slice(folder.length + 1)), new BlobReader(blob));
    download(textOf(zipName), await zip.close());
  } finally {
    finish();
  }
}

async function unzip(zip: Blob, folder: Path, { signal, onProgress }: Watch) {
  const entries = await new ZipReader(new BlobReader(zip)).getEntries();
  const total = entries.reduce((sum, entry) => sum + entry.uncompressedSize, 0);
  if (total > mostUnzippedBytes)
    throw new Error(`it holds over ${byteSize(mostUnzippedBytes)}, the limit`);
  const members: Chosen = new Map();
  let done = 0;
  for (const entry of entries) {
    // macOS adds hidden files.
    if (entry.directory || /(^|\/)\./.test(resolve("/", entry.filename))) continue;
    const onprogress = async (bytes: number) =>
      onProgress?.(
        "unzipping",
        (done + (bytes * entry.uncompressedSize) / entry.compressedSize) / total,
      );
    const blob = await entry.getData(new BlobWriter(), {
      checkSignature: true,
      signal,
      onprogress,
    });
    members.set(folder + resolve("/", pathOfText(entry.filename)), blob);
    done += entry.uncompressedSize;
  }
  return members;
}

/** A zip that is opened alone becomes a folder of its name. */
export async function unzipped(chosen: Chosen, watch: Watch) {
  const [[path, blob]] = chosen;
  if (chosen.size > 1 || extensionOf(path) !== "zip") return chosen;
  return unzip(blob, stemOf(path), watch).catch((problem) => {
    throw new Error(`${textOf(path)}: cannot unzip it: ${messageOf(problem)}`);
  });
}
