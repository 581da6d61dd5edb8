// trilace as WebAssembly. src/wasm/page/host.h is the other side of this.

import type { Disk } from "../../../bindings/npm/disk.js";
import { importsFor } from "../../../bindings/npm/system.js";
import { pathOfBytes } from "../paths.ts";

const arrayTypes = {
  Uint8Array,
  Uint8ClampedArray,
  Uint16Array,
  Uint32Array,
  Float32Array,
  Float64Array,
};

export interface Listener {
  onStage(stage: string, total: number): void;
  onProgress(amount: number): void;
}

/** Runs an exported function in an instance of its own, which leaves no memory taken. */
export async function callLibrary(
  module: WebAssembly.Module,
  name: string,
  taken: Record<string, Uint8Array>,
  disk: Disk,
  listener: Listener,
) {
  const answer: Record<string, unknown> = {};
  const buffers: ArrayBuffer[] = [];
  let target = [answer];
  const decoder = new TextDecoder();
  const memory = () => (exports.memory as WebAssembly.Memory).buffer;
  // An address over 2 GB arrives as a negative number.
  const bytesAt = (address: number, size?: number) => new Uint8Array(memory(), address >>> 0, size);
  const textAt = (address: number) => decoder.decode(bytesAt(address, bytesAt(address).indexOf(0)));

  function valueOf(type: string, bytes: Uint8Array<ArrayBuffer>) {
    if (type === "text") return decoder.decode(bytes);
    if (type === "path") return pathOfBytes(bytes);
    buffers.push(bytes.slice().buffer);
    return new arrayTypes[type as keyof typeof arrayTypes](buffers.at(-1)!);
  }

  const host: Record<string, (...numbers: number[]) => unknown> = {
    argument_size: (key) => taken[textAt(key)]?.length ?? 0,
    copy_argument: (key, to, size) => bytesAt(to).set(taken[textAt(key)].subarray(0, size)),
    give_number: (key, value) => (target[0][textAt(key)] = value),
    give_array: (key, type, from, size) =>
      (target[0][textAt(key)] = valueOf(textAt(type), bytesAt(from, size))),
    begin_item(list) {
      const item = {};
      ((target[0][textAt(list)] ??= []) as object[]).push(item);
      target = [item, ...target];
    },
    end_item: () => target.shift(),
    report_stage: (stage, total) => listener.onStage(textAt(stage), total),
    report_progress: listener.onProgress,
  };
  const imports = importsFor(memory, disk);
  Object.assign(imports.host, host);
  const { exports } = await WebAssembly.instantiate(module, imports);
  try {
    for (const each of ["_initialize", name]) (exports[each] as () => void)();
  } catch (cause) {
    // An exception of C++ that gets this far is `bad_alloc`. A trap is a fault.
    const isTrap = cause instanceof Error;
    throw new Error(
      isTrap
        ? `trilace has failed: ${cause.message}`
        : "The page has too little memory for this. The command has more.",
      { cause },
    );
  }
  if (answer.error) throw new Error(String(answer.error));
  return { answer, buffers };
}
