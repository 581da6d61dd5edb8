// Ordering and packing, as calls of the C interface. All need `withTemporaries`.

import {
  bytesOf,
  checked,
  choice,
  count,
  cString,
  doubles,
  fifoSize,
  flag,
  indexBytes,
  number,
} from "./arguments.js";
import { structs } from "./native.js";

/** @typedef {import("./native.js").Native} Native */
/** @typedef {import("./index.js").Trilace} Trilace */
/** @typedef {import("./index.js").Strips} Strips */
/** @typedef {import("./index.js").Packed} Packed */
/** @typedef {(name: string, value: any) => number} Check */

// The C interface numbers the models from 0 down.
const models = ["gpu", "nvidia", "amd"];
const noCache = -3;
const stripModels = { gpu: -4, nvidia: -1, amd: -2, none: noCache };

/** @type {Check} */
const effort = (name, value) => choice(name, value, ["normal", "fast", "best"]);
/** @type {Check} */
const join = (name, value) => choice(name, value, ["restart", "degenerate"]);
/** @type {Check} */
const listCache = (name, value) =>
  typeof value === "number" ? fifoSize(name, value) : -choice(name, value, models);
/** @type {Check} */
const stripCache = (name, value) => {
  if (typeof value === "number") return value === 0 ? noCache : fifoSize(name, value);
  return Object.values(stripModels)[choice(name, value, Object.keys(stripModels))];
};

/** @type {(native: Native, options: import("./index.js").OrderOptions, usualEffort?: string) => number} */
export const putOrderOptions = (native, options, usualEffort = "normal") =>
  native.putStruct(structs.orderOptions, {
    effort: effort("effort", usualEffort),
    ...checked(options, { cache: listCache, effort }),
  });

/** @type {(native: Native, ...given: Parameters<Trilace["order"]>) => Uint32Array<ArrayBuffer>} */
export function order(native, indices, vertexCount, options = {}) {
  const struct = putOrderOptions(native, options);
  const vertices = count("vertexCount", vertexCount);
  const list = native.putBytes(indexBytes(indices));
  native.call("trilace_order_triangles32", list, indices.length, vertices, struct);
  return native.copyOfIndices(list, indices.length);
}

/** @type {(native: Native, ...given: Parameters<Trilace["strip"]>) => Strips} */
export function strip(native, indices, vertexCount, options = {}) {
  const { swaps, ...given } = checked(options, {
    cache: stripCache,
    effort,
    minStrip: count,
    join,
    keepDuplicates: flag,
    maxStrip: count,
    swaps: flag,
  });
  const vertices = count("vertexCount", vertexCount);
  const list = native.putBytes(indexBytes(indices));
  const capacity = native.invoke("trilace_strip_bound", indices.length);
  const output = native.temporary(4 * capacity);
  const counts = native.putStruct(structs.stripCounts);
  const struct = native.putStruct(structs.stripOptions, { ...given, forbidSwaps: +(swaps === 0) });
  const input = [list, indices.length, vertices];
  native.call("trilace_make_strips32", output, capacity, counts, ...input, struct);
  const made = native.getStruct(structs.stripCounts, counts);
  return {
    indices: native.copyOfIndices(output, made.stripIndices),
    list: native.copyOfIndices(output + 4 * made.stripIndices, made.listIndices),
    degeneratesRemoved: made.degeneratesRemoved,
    duplicatesRemoved: made.duplicatesRemoved,
  };
}

/**
 * Of a `trilace_mesh`.
 * @type {(native: Native, mesh: import("./index.js").Mesh) => Record<string, number>}
 */
export function meshMembers(native, { indices, positions, name }) {
  const isFloat = positions instanceof Float32Array && positions.length % 3 === 0;
  const numbers = isFloat ? positions : doubles("positions", positions, 3);
  return {
    indices: native.putBytes(indexBytes(indices)),
    indexCount: indices.length,
    vertexCount: numbers.length / 3,
    positions: native.putBytes(bytesOf("positions", numbers)),
    hasDoubles: Number(!isFloat),
    name: name === undefined ? 0 : native.putBytes(cString("name", name)),
  };
}

/** @type {(native: Native, ...given: Parameters<Trilace["pack"]>) => Packed} */
export function pack(native, indices, positions, options = {}) {
  const { name, ...given } = checked(options, {
    maxError: number,
    gridStep: number,
    bits: count,
    cellSize: number,
    sourceIds: flag,
    name: (option, value) => native.putBytes(cString(option, value)),
  });
  const members = meshMembers(native, { indices, positions });
  const mesh = native.putStruct(structs.mesh, { ...members, name });
  const result = native.putStruct(structs.packed);
  native.call("trilace_pack_mesh", result, mesh, native.putStruct(structs.packOptions, given));
  const made = native.getStruct(structs.packed, result);
  const bytes = native.bytes(made.bytes, made.size).slice();
  native.invoke("trilace_free", made.bytes);
  const { triangles, collapsed, dropped, maxError } = made;
  return { bytes, triangles, collapsed, dropped, maxError };
}
