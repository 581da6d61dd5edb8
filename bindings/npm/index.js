// The npm package. src/wasm/npm.cpp is the other side of this.

import {
  bytesOf,
  choice,
  count,
  flag,
  indexBytes,
  number,
  rowBytes,
  textBytes,
  withDefaults,
} from "./arguments.js";
import { loadLibrary } from "./library.js";

/** Ends one strip and starts the next. */
export const RESTART = 0xffffffff;
/** In hits: no mesh, triangle or material. */
export const NONE = 0xffffffff;

/** @typedef {"fast" | "normal" | "best"} Effort */

/**
 * @typedef {object} OrderOptions
 * @property {"gpu" | "nvidia" | "amd" | number} [cache] A model, or the entries in a FIFO. The
 *   default, "gpu", is for unknown hardware.
 * @property {Effort} [effort] Time for quality (default "normal").
 */

/**
 * @typedef {object} StripOptions
 * @property {number | "none"} [cache] Entries in the FIFO (default 16); "none" asks for the fewest
 *   indices.
 * @property {Effort} [effort] Time for quality (default "normal").
 * @property {number} [minStrip] Strips of fewer triangles go to `list` (default 0).
 * @property {"restart" | "degenerate"} [join] Puts `RESTART` between strips (default), or stitches
 *   them.
 * @property {boolean} [keepDuplicates] Keeps later copies of a triangle (default false).
 * @property {number} [maxStrip] The most indices in one strip (default 0: no limit).
 * @property {boolean} [swaps] Whether a strip may turn by a degenerate triangle (default true).
 */

/**
 * @typedef {object} Strips
 * @property {Uint32Array<ArrayBuffer>} indices
 * @property {Uint32Array<ArrayBuffer>} list The triangles of short strips. Draw them last.
 * @property {number} degeneratesRemoved
 * @property {number} duplicatesRemoved
 */

/**
 * At most one of `maxError`, `gridStep` and `bits` sets the grid.
 * @typedef {object} PackOptions
 * @property {number} [maxError] No vertex moves further, in the mesh's units.
 * @property {number} [gridStep] Tiles that are packed with one step meet without cracks.
 * @property {number} [bits] 2^this grid points over the longest side, from 8 to 30.
 * @property {number} [cellSize] Larger cells give a smaller file and a slower first query.
 * @property {boolean} [sourceIds] Hits name the triangle's number in the input (default false).
 * @property {string} [name] The mesh's, in the file (default: none).
 */

/**
 * @typedef {object} Packed
 * @property {Uint8Array<ArrayBuffer>} bytes A whole .lace file.
 * @property {number} triangles
 * @property {number} collapsed Of those, the ones that the grid has left without area.
 * @property {number} dropped Left out, since two of their corners are at one position.
 * @property {number} maxError No vertex has moved further.
 */

/**
 * @typedef {object} OpenOptions
 * @property {number} [memory] The bytes that decoded cells may take (default 0: no limit).
 */

/**
 * @typedef {object} RayOptions
 * @property {number} [tMin] Skips nearer hits (default 0).
 * @property {number} [tMax] Skips further hits (default Infinity).
 */

/**
 * One entry for each hit, or three in `point`, `normal` and `barycentrics`.
 * @typedef {object} Hits
 * @property {Uint32Array<ArrayBuffer>} ray The number of the ray.
 * @property {Float64Array<ArrayBuffer>} t The distance, in lengths of the direction.
 * @property {Float64Array<ArrayBuffer>} point
 * @property {Float64Array<ArrayBuffer>} normal The triangle's own, to its front.
 * @property {Float64Array<ArrayBuffer>} barycentrics The weights of the triangle's corners.
 * @property {Uint32Array<ArrayBuffer>} mesh
 * @property {Uint32Array<ArrayBuffer>} triangle In unpacked order, unless packed with `sourceIds`.
 * @property {Uint32Array<ArrayBuffer>} material `NONE` if it has none.
 */

/**
 * An open .lace file. A ray is six numbers: its origin, then its direction.
 * @typedef {object} Lace
 * @property {(rays: ArrayLike<number>, options?: RayOptions) => Hits} raycast The first hit of each
 *   ray. A miss has a `t` of Infinity, and `NONE` as its triangle.
 * @property {(rays: ArrayLike<number>, options?: RayOptions) => Uint8Array<ArrayBuffer>} raycastAny
 *   1 for each ray that hits anything, else 0.
 * @property {(rays: ArrayLike<number>, options?: RayOptions) => Hits} raycastAll Every hit, by ray
 *   and then by distance.
 * @property {() => void} close Frees its memory now, and not when it is collected.
 */

/**
 * No function changes or keeps the arrays that it is given.
 * @typedef {object} Trilace
 * @property {(indices: ArrayLike<number>, vertexCount: number, options?: OrderOptions) =>
 *   Uint32Array<ArrayBuffer>} order The same triangles, ordered for the vertex cache.
 * @property {(indices: ArrayLike<number>, vertexCount: number, options?: StripOptions) => Strips}
 *   strip Strips that draw the same triangles.
 * @property {(indices: ArrayLike<number>, positions: ArrayLike<number>, options?: PackOptions) =>
 *   Packed} pack Compresses triangles with their spatial index. A position is three numbers.
 * @property {(bytes: ArrayBufferLike | ArrayBufferView, options?: OpenOptions) => Lace} open Opens
 *   a .lace file, and decodes nothing yet.
 */

const efforts = ["fast", "normal", "best"];

/**
 * Starts an instance of the library, with memory of its own.
 * @param {ArrayBufferLike | ArrayBufferView} [wasm] trilace.wasm, if it is not beside this file.
 * @returns {Promise<Trilace>}
 */
export async function load(wasm) {
  const code = bytesOf("wasm", wasm ?? (await readOwnModule())).slice();
  const call = untilTrap(await loadLibrary(code, () => {}));
  /** @type {FinalizationRegistry<number>} */
  const forgotten = new FinalizationRegistry((address) => call.free(address));

  return {
    order(indices, vertexCount, options = {}) {
      const { cache, effort } = withDefaults(options, { cache: "gpu", effort: "normal" });
      const models = ["gpu", "nvidia", "amd"];
      const target =
        typeof cache === "number"
          ? [models.length, count("cache", cache)]
          : [choice("cache", cache, models), 16];
      const numbers = [count("vertexCount", vertexCount), ...target];
      numbers.push(choice("effort", effort, efforts));
      return call("order_list", numbers, { indices: indexBytes(indices) }).indices;
    },

    strip(indices, vertexCount, options = {}) {
      const given = withDefaults(options, {
        cache: 16,
        effort: "normal",
        minStrip: 0,
        join: "restart",
        keepDuplicates: false,
        maxStrip: 0,
        swaps: true,
      });
      const numbers = [
        count("vertexCount", vertexCount),
        given.cache === "none" ? 0 : count("cache", given.cache),
        choice("effort", given.effort, efforts),
        count("minStrip", given.minStrip),
        choice("join", given.join, ["restart", "degenerate"]),
        flag("keepDuplicates", given.keepDuplicates),
        count("maxStrip", given.maxStrip),
        flag("swaps", given.swaps),
      ];
      return call("strip_list", numbers, { indices: indexBytes(indices) });
    },

    pack(indices, positions, options = {}) {
      const given = withDefaults(options, {
        maxError: 0,
        gridStep: 0,
        bits: 0,
        cellSize: 0,
        sourceIds: false,
        name: "",
      });
      const numbers = [
        Number(positions instanceof Float32Array),
        number("maxError", given.maxError),
        number("gridStep", given.gridStep),
        count("bits", given.bits),
        number("cellSize", given.cellSize),
        flag("sourceIds", given.sourceIds),
      ];
      return call("pack_list", numbers, {
        indices: indexBytes(indices),
        positions: rowBytes("positions", positions, 3),
        name: textBytes("name", given.name),
      });
    },

    open(bytes, options = {}) {
      const numbers = [count("memory", withDefaults(options, { memory: 0 }).memory)];
      // The methods hold this, so the file stays open for as long as any of them is kept.
      const file = call("open_lace", numbers, { bytes: bytesOf("bytes", bytes) });
      forgotten.register(file, file.lace, file);
      /** @type {(name: string, rays: ArrayLike<number>, options?: RayOptions) => any} */
      const cast = (name, rays, limits = {}) => {
        const { tMin, tMax } = withDefaults(limits, { tMin: 0, tMax: Infinity });
        const arrays = { rays: rowBytes("rays", rays, 6) };
        if (!file.lace) throw new Error("the file is closed");
        return call(name, [file.lace, number("tMin", tMin), number("tMax", tMax)], arrays);
      };
      return {
        raycast: (rays, limits) => cast("first_hits", rays, limits),
        raycastAny: (rays, limits) => cast("any_hits", rays, limits).hits,
        raycastAll: (rays, limits) => cast("all_hits", rays, limits),
        close() {
          if (forgotten.unregister(file)) call.free(file.lace);
          file.lace = 0;
        },
      };
    },
  };
}

/**
 * Running out of memory stops C++ in the middle of its work, so the instance is of no further use.
 * @param {import("./library.js").Library} library
 */
function untilTrap(library) {
  /** @type {Error | undefined} */
  let trap;
  /** @type {import("./library.js").Library} */
  const call = (name, numbers, arrays) => {
    if (trap) throw trap;
    try {
      return library(name, numbers, arrays);
    } catch (error) {
      const { cause } = /** @type {Error} */ (error);
      if (cause) trap = new Error("out of memory; load() starts a new instance", { cause });
      throw trap ?? error;
    }
  };
  /** @param {number} lace */
  const free = (lace) => void (trap || call("close_lace", [lace]));
  return Object.assign(call, { free });
}

/** @returns {Promise<BufferSource>} */
async function readOwnModule() {
  const url = new URL("./trilace.wasm", import.meta.url);
  if (url.protocol === "file:") {
    // In a variable, so that bundlers for the web leave it alone.
    const files = "node:fs/promises";
    return (await import(/* webpackIgnore: true */ /* @vite-ignore */ files)).readFile(url);
  }
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url}: ${response.status} ${response.statusText}`);
  return response.arrayBuffer();
}
