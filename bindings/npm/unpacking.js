// A .lace file as the arrays of a three.js `BufferGeometry`. It needs `withTemporaries`.

import { putOrderOptions } from "./calls.js";
import { open, openLaces } from "./laces.js";
import { structs } from "./native.js";

/** @typedef {import("./native.js").Native} Native */
/** @typedef {import("./index.js").Unpacked} Unpacked */

/** @type {(native: Native, made: Record<string, number>, names: string[]) => Unpacked} */
function copyOf(native, made, names) {
  /** @type {(address: number, size: number) => Float32Array<ArrayBuffer>} */
  const floats = (address, size) =>
    new Float32Array(native.buffer, address, size * made.vertexCount).slice();
  const draws = native.copyOfIndices(made.draws, 3 * made.drawCount);
  const rows = Array.from({ length: made.drawCount }, (_, i) => draws.subarray(3 * i, 3 * i + 3));
  return {
    indices: native.copyOfIndices(made.indices, made.indexCount),
    positions: floats(made.positions, 3),
    normals: made.normals ? floats(made.normals, 3) : undefined,
    uvs: made.uvs ? floats(made.uvs, 2) : undefined,
    colors: made.colors ? floats(made.colors, 4) : undefined,
    groups: rows.map(([start, count], materialIndex) => ({ start, count, materialIndex })),
    materials: rows.map(([, , material]) => names[material] ?? null),
    origin: [made.x, made.y, made.z],
  };
}

/** @type {(native: Native, ...given: Parameters<import("./index.js").Trilace["unpack"]>) => Unpacked} */
export function unpack(native, bytes, options = {}) {
  const struct = putOrderOptions(native, options, "fast");
  const lace = open(native, bytes);
  try {
    const { materials } = lace.names();
    const result = native.putStruct(structs.unpacked);
    native.call("trilace_unpack", Number(openLaces.get(lace)?.address()), result, struct);
    const made = native.getStruct(structs.unpacked, result);
    const copy = copyOf(native, made, materials);
    native.invoke("trilace_free", made.block);
    return copy;
  } finally {
    lace.close();
  }
}
