// trilace as WebAssembly. src/wasm/host.h is the other side of this.

/**
 * Calls an exported function, and returns all that it gave by name.
 * @typedef {(name: string, numbers?: number[], arrays?: Record<string, Uint8Array>) => any} Library
 */

const arrayTypes = { Uint8Array, Uint32Array, Float32Array, Float64Array };

/**
 * @param {BufferSource} wasm
 * @param {(triangles: number) => void} onProgress
 * @returns {Promise<Library>}
 */
export async function loadLibrary(wasm, onProgress) {
  /** @type {Record<string, Uint8Array>} */
  let taken = {};
  /** @type {Record<string, unknown>} */
  let given = {};
  const decoder = new TextDecoder();
  /** @type {(address: number, size?: number) => Uint8Array<ArrayBuffer>} */
  const bytesAt = (address, size) => new Uint8Array(memory.buffer, address >>> 0, size);
  /** @param {number} address */
  const textAt = (address) => decoder.decode(bytesAt(address, bytesAt(address).indexOf(0)));

  /** @type {Record<string, (...numbers: number[]) => unknown>} */
  const host = {
    argument_size: (name) => taken[textAt(name)]?.length ?? 0,
    copy_argument: (name, to, size) => bytesAt(to).set(taken[textAt(name)].subarray(0, size)),
    give_number: (name, value) => (given[textAt(name)] = value),
    give_array(name, type, from, size) {
      const { buffer } = bytesAt(from, size).slice();
      const Type = Reflect.get(arrayTypes, textAt(type));
      given[textAt(name)] = Type ? new Type(buffer) : decoder.decode(buffer);
    },
    report_progress: onProgress,
  };
  // The C library asks for files only to print why it is about to stop.
  const badDescriptor = 8;
  const noFiles = new Proxy({}, { get: () => () => badDescriptor });
  const imports = { host, wasi_snapshot_preview1: noFiles };
  const { exports } = (await WebAssembly.instantiate(wasm, imports)).instance;
  const memory = /** @type {WebAssembly.Memory} */ (exports.memory);

  /** @type {Library} */
  const call = (name, numbers = [], arrays = {}) => {
    [taken, given] = [arrays, {}];
    try {
      /** @type {Function} */ (exports[name])(...numbers);
    } catch (cause) {
      throw new Error("The browser has too little memory for this mesh.", { cause });
    }
    if (given.error) throw new Error(String(given.error));
    return given;
  };
  call("_initialize");
  return call;
}
