// Calls the C interface of verbs_c.h, as verbs.wasm exports it.

import { bytesOf, cString } from "./arguments.js";
import { importFromNode, Native, readBeside, structs } from "./native.js";
import { importsFor } from "./system.js";

/** @typedef {Map<string, ArrayBufferLike | ArrayBufferView>} Files */

/** `TRILACE_FILE_ERROR`. */
const fileError = 6;
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/**
 * @param {ArrayBufferLike | ArrayBufferView | undefined} wasm
 * @param {import("./disk.js").Disk | undefined} disk
 * @param {ArrayBufferLike | ArrayBufferView} [page] Without it, Node reads the package's when it is needed.
 */
export async function loadVerbs(wasm, disk, page) {
  const code = wasm ?? (await readBeside(new URL("./verbs.wasm", import.meta.url)));
  const fs = disk && !page ? await importFromNode("fs") : undefined;
  // The name is not written out, so that bundlers for the web leave the page behind.
  const readPage = () =>
    page ? bytesOf("page", page) : (fs?.readFileSync(new URL("page".concat(".html"), import.meta.url)) ?? new Uint8Array());
  return Native.load(bytesOf("wasm", code).slice(), (memory) => importsFor(memory, disk, readPage));
}

/**
 * Calls a function whose first parameter is a `trilace_bytes`, which it may fill even if it fails.
 * @type {(native: Native, name: string, ...numbers: number[]) =>
 *   {bytes: Uint8Array<ArrayBuffer> | undefined, error: Error | undefined}}
 */
function attemptForBytes(native, name, ...numbers) {
  const result = native.putStruct(structs.bytes);
  const error = native.attempt(name, result, ...numbers);
  const { data, size } = native.getStruct(structs.bytes, result);
  const bytes = data ? native.bytes(data, size).slice() : undefined;
  native.invoke("trilace_free", data);
  return { bytes, error };
}

/** @type {(native: Native, name: string, ...numbers: number[]) => Uint8Array<ArrayBuffer>} */
function callForBytes(native, name, ...numbers) {
  const { bytes, error } = attemptForBytes(native, name, ...numbers);
  if (!bytes) throw error;
  return bytes;
}

/** @type {(native: Native) => import("./verb_options.js").Table} */
export function listVerbs(native) {
  const json = native.withTemporaries(() => callForBytes(native, "trilace_list_verbs"));
  return JSON.parse(decoder.decode(json));
}

/**
 * Each path as text, and as the address of its bytes.
 * @type {(native: Native, handle: number) => Map<string, number>}
 */
function listFiles(native, handle) {
  const list = callForBytes(native, "trilace_list_files", handle);
  const address = native.putBytes(list);
  const paths = new Map();
  for (let start = 0, end; (end = list.indexOf(0, start)) >= 0; start = end + 1) {
    paths.set(decoder.decode(list.subarray(start, end)), address + start);
  }
  return paths;
}

/** @type {(a: Uint8Array, b: Uint8Array) => boolean} */
function areEqual(a, b) {
  let i = 0;
  while (i < a.length && a[i] === b[i]) i++;
  return i === a.length && i === b.length;
}

/**
 * Lends `work` a copy of the files, and then makes its changes to the originals.
 * @type {<T>(native: Native, files: Files, work: (handle: number) => T) => T}
 */
function withFiles(native, files, work) {
  const handle = native.invoke("trilace_create_files");
  if (!handle) throw new Error("out of memory");
  try {
    const given = Array.from(files, ([name, data]) => ({
      name,
      path: native.putBytes(cString("a file's name", name)),
      bytes: bytesOf(`files.get("${name}")`, data),
    }));
    for (const { path, bytes } of given) {
      native.withTemporaries(() =>
        native.call("trilace_put_file", handle, path, native.putBytes(bytes), bytes.length),
      );
    }
    const before = listFiles(native, handle);
    const result = work(handle);
    // By the caller's own names, which the list may spell otherwise.
    for (const { name, path, bytes } of given) {
      const { bytes: now, error } = attemptForBytes(native, "trilace_get_file", handle, path);
      if (now && !areEqual(now, bytes)) files.set(name, now);
      if (error && native.status !== fileError) throw error;
      if (error) files.delete(name);
    }
    for (const [name, path] of listFiles(native, handle)) {
      if (before.has(name)) continue;
      files.set(name, callForBytes(native, "trilace_get_file", handle, path));
    }
    return result;
  } finally {
    if (native.isUsable) native.invoke("trilace_destroy_files", handle);
  }
}

/**
 * An array of C strings.
 * @type {(native: Native, texts: string[]) => number}
 */
export function putStrings(native, texts) {
  const addresses = texts.map((text) => native.putBytes(cString("an argument", text)));
  return native.putBytes(bytesOf("addresses", new Uint32Array([...addresses, 0])));
}

/**
 * The report, which has the errors too. With no `files` it uses the system's.
 * @type {(native: Native, verb: string, pairs: string[][], files?: Files) => any}
 */
export function runVerb(native, verb, pairs, files) {
  return native.withTemporaries(() => {
    const name = native.putBytes(cString("verb", verb));
    const call = [name, putStrings(native, pairs.flat()), pairs.length];
    /** @param {number} handle */
    const run = (handle) => callForBytes(native, "trilace_run_verb", ...call, handle);
    return JSON.parse(decoder.decode(files ? withFiles(native, files, run) : run(0)));
  });
}
