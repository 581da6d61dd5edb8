// The npm package's smallest entry: it only opens and queries .lace files.

import { bytesOf } from "./arguments.js";
import { open } from "./laces.js";
import { Native, readBeside } from "./native.js";

/** In answers: no mesh, triangle or material. From index.js, it would bring trilace.wasm into a bundle. */
export const NONE = 0xffffffff;

/**
 * Starts an instance of the library, with memory of its own.
 * @param {ArrayBufferLike | ArrayBufferView} [wasm] query.wasm, if it is not beside this file.
 * @returns {Promise<Pick<import("./index.js").Trilace, "open">>}
 */
export async function load(wasm) {
  const code = wasm ?? (await readBeside(new URL("./query.wasm", import.meta.url)));
  const native = await Native.load(bytesOf("wasm", code).slice());
  return { open: (...given) => native.withTemporaries(() => open(native, ...given)) };
}
