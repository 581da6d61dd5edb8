// The npm package, on the C interface.

import { bytesOf } from "./arguments.js";
import { order, pack, strip } from "./calls.js";
import { open, openMeshes } from "./laces.js";
import { Native, readBeside } from "./native.js";
import { unpack } from "./unpacking.js";
import { createWorld } from "./worlds.js";

/** Ends one strip and starts the next. */
export const RESTART = 0xffffffff;
/** In answers: no mesh, triangle, material or instance. */
export const NONE = 0xffffffff;

/** @typedef {"fast" | "normal" | "best"} Effort */

/**
 * @typedef {object} OrderOptions
 * @property {"gpu" | "nvidia" | "amd" | number} [cache] A model, or the entries in a FIFO.
 *   "gpu" is for unknown hardware.
 * @property {Effort} [effort] Time for quality.
 */

/**
 * @typedef {object} StripOptions
 * @property {"gpu" | "nvidia" | "amd" | number | "none"} [cache] A model, or the entries in a FIFO;
 *   "none" asks for the fewest indices.
 * @property {Effort} [effort] Time for quality.
 * @property {number} [minStrip] Strips of fewer triangles go to `list`.
 * @property {"restart" | "degenerate"} [join] Puts `RESTART` between strips, or stitches them.
 * @property {boolean} [keepDuplicates] Keeps later copies of a triangle.
 * @property {number} [maxStrip] The most indices in one strip; 0 is no limit.
 * @property {boolean} [swaps] Whether a strip may turn by a degenerate triangle.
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
 * @property {boolean} [sourceIds] Hits name the triangle's number in the input.
 * @property {string} [name] The mesh's, in the file.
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
 * Every mesh of a file in its place. Attributes that the file lacks are undefined.
 * @typedef {object} Unpacked
 * @property {Uint32Array<ArrayBuffer>} indices In cache order, so not numbered as hits are.
 * @property {Float32Array<ArrayBuffer>} positions Three for each vertex, relative to `origin`.
 * @property {Float32Array<ArrayBuffer> | undefined} normals
 * @property {Float32Array<ArrayBuffer> | undefined} uvs Two each, from an image's lower left.
 * @property {Float32Array<ArrayBuffer> | undefined} colors Linear RGBA.
 * @property {{start: number, count: number, materialIndex: number}[]} groups One for each draw.
 * @property {(string | null)[]} materials The name for each `materialIndex`, or null for none.
 * @property {[number, number, number]} origin Zero, unless floats would be too coarse without it.
 */

/**
 * @typedef {object} OpenOptions
 * @property {number} [memory] The bytes that decoded cells and the fast tier may take; 0 is no
 *   limit.
 * @property {boolean} [adapts] With false, only `preload` builds the fast tier.
 */

/**
 * @typedef {object} Mesh
 * @property {ArrayLike<number>} indices Three for each triangle.
 * @property {ArrayLike<number>} positions Three numbers for each vertex.
 * @property {string} [name]
 */

/**
 * What queries pass through.
 * @typedef {object} QueryFilter
 * @property {Iterable<string | number>} [skipMaterials] Names or numbers. `NONE` stands for
 *   triangles without a material.
 * @property {Iterable<string | number>} [skipMeshes] Names or numbers.
 * @property {"none" | "back"} [cull] With "back", rays and sweeps skip back faces.
 */

/** @typedef {{meshes: string[], materials: string[]}} Names By number. */
/** @typedef {Record<"bytes" | "cells" | "cellsDecoded" | "fastTierBytes", number>} CacheUse */

/**
 * @typedef {object} NearestOptions
 * @property {number} [maxDistance] Skips further triangles.
 */

/**
 * @typedef {object} RayOptions
 * @property {number} [tMin] Skips nearer hits.
 * @property {number} [tMax] Skips further hits.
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
 * @typedef {object} TriangleIds
 * @property {Uint32Array<ArrayBuffer>} mesh `NONE` if nothing was found.
 * @property {Uint32Array<ArrayBuffer>} triangle
 * @property {Uint32Array<ArrayBuffer>} material
 */

/** @typedef {TriangleIds & {t: Float32Array<ArrayBuffer>}} SmallHits */
/** @typedef {Omit<Hits, "ray" | "t"> & {distance: Float64Array<ArrayBuffer>}} NearestPoints */
/** @typedef {{query: Uint32Array<ArrayBuffer>}} Listed The number of each answer's query. */
/** @typedef {TriangleIds & Listed & {corners: Float64Array<ArrayBuffer>}} Overlaps Nine each. */

/**
 * @typedef {object} Contact
 * @property {Float64Array<ArrayBuffer>} t From 0 to 1, or Infinity if it meets nothing.
 * @property {Float64Array<ArrayBuffer>} point On the triangle.
 * @property {Float64Array<ArrayBuffer>} normal From the triangle towards the capsule.
 * @property {Uint8Array<ArrayBuffer>} startsInContact 1 if it touched before it moved.
 * @typedef {TriangleIds & Contact} SweepHits
 */

/**
 * Moving the capsule by `depth` times `direction` frees it.
 * @typedef {object} FreeingMove
 * @property {Float64Array<ArrayBuffer>} depth 0 if it is free.
 * @property {Float64Array<ArrayBuffer>} direction Of length 1.
 * @property {Float64Array<ArrayBuffer>} point On the triangle.
 * @typedef {TriangleIds & FreeingMove} Penetrations
 */

/**
 * A query with one answer for each row of numbers. `target` is what the same query gave before, for
 * as many rows: it is filled again and returned, in place of new arrays.
 * @template Options, Answers
 * @typedef {(rows: ArrayLike<number>, options?: Options, target?: Answers) => Answers} OneEach
 */

/**
 * A query with any number of answers for each row of numbers.
 * @template Options, Answers
 * @typedef {(rows: ArrayLike<number>, options?: Options) => Answers} ListEach
 */

/**
 * A ray is an origin and a direction; a box its least and greatest corners; a sphere a centre and a
 * radius; a capsule its two ends and a radius; and a sweep a capsule and its motion.
 * @template Options What every query takes.
 * @template Own What every triangle that is found comes with.
 * @typedef {object} Queries
 * @property {OneEach<RayOptions & Options, Hits & Own>} raycast The first hit of each ray. A miss
 *   has a `t` of Infinity, and `NONE` as its triangle.
 * @property {OneEach<RayOptions & Options, Uint8Array<ArrayBuffer>>} raycastAny 1 for each ray that
 *   hits anything, else 0.
 * @property {ListEach<RayOptions & Options, Hits & Own>} raycastAll Every hit, by ray and then by
 *   distance.
 * @property {OneEach<NearestOptions & Options, NearestPoints & Own>} nearest To each point.
 * @property {OneEach<NearestOptions & Options, NearestPoints & Own>} signedNearest The same, with a
 *   negative distance inside.
 * @property {ListEach<Options, Overlaps & Own>} overlappingBox The triangles that each box meets.
 * @property {ListEach<Options, Overlaps & Own>} overlappingSphere The same for each sphere.
 * @property {OneEach<Options, SweepHits & Own>} sweep The first contact of each moving capsule.
 * @property {ListEach<Options, Penetrations & Listed & Own>} contacts Each triangle that a capsule
 *   overlaps, with the move that frees it of that one.
 * @property {OneEach<Options, Penetrations & Own>} penetration One move that frees it of them all.
 * @property {OneEach<Options, Float64Array<ArrayBuffer>>} windingNumber 1 for a point inside a
 *   closed mesh and 0 outside, more where parts overlap, and in between near a hole.
 * @property {OneEach<Options, Uint8Array<ArrayBuffer>>} contains 1 for each point inside, else 0.
 */

/**
 * @typedef {object} LaceMethods
 * @property {OneEach<RayOptions, SmallHits>} raycastSmall Quicker than `raycast`, where the
 *   triangle and the distance are enough.
 * @property {(rays: ArrayLike<number>, hits: SmallHits, options?: RayOptions) => Hits} details What
 *   `raycast` would have given.
 * @property {(region?: ArrayLike<number>) => boolean} preload Builds the fast tier for the whole
 *   file, or for a box. False if `memory` had no room for all of it.
 * @property {(filter: QueryFilter) => Lace} filtered A copy that shares the file, and whose queries
 *   obey this filter in place of any other.
 * @property {() => Names} names
 * @property {() => Float64Array<ArrayBuffer>} bounds A box that holds every triangle.
 * @property {() => CacheUse} cacheUse
 * @property {() => void} close Frees its memory now, and not when it is collected. Its filtered
 *   copies and its instances go on working.
 */

/** @typedef {Queries<{}, {}> & LaceMethods} Lace An open .lace file, or meshes. */

/**
 * @typedef {object} InstanceOptions
 * @property {number} [layers] A bit for each layer that it is in; 1 by default.
 * @property {boolean} [enabled]
 */

/**
 * The instances that one query sees.
 * @typedef {object} InstanceFilter
 * @property {number} [layers] Those in any of these layers.
 * @property {number} [ignore] But not this one, such as the asker's own body.
 */

/**
 * A matrix is 16 numbers, column by column: a rotation, one positive scale and a translation.
 * @typedef {object} WorldMethods
 * @property {(lace: Lace, matrix?: ArrayLike<number>, options?: InstanceOptions) => number} add
 *   Returns the new instance.
 * @property {(instance: number, matrix: ArrayLike<number>) => void} move
 * @property {(instance: number, enabled: boolean) => void} setEnabled
 * @property {(instance: number, layers: number) => void} setLayers
 * @property {(instance: number) => void} remove
 * @property {(instance: number) => Float64Array<ArrayBuffer>} transform Its matrix.
 * @property {() => number} size Its instances, with those that are switched off.
 * @property {OneEach<InstanceFilter, Uint32Array<ArrayBuffer>>} containing The lowest instance that
 *   contains each point, or `NONE`.
 * @property {() => DynamicWorld} copy A snapshot that shares the files.
 * @property {() => void} close Frees its memory now, and not when it is collected.
 */

/**
 * Open files as instances that move.
 * @typedef {Queries<InstanceFilter, {instance: Uint32Array<ArrayBuffer>}> & WorldMethods}
 *   DynamicWorld
 */

/**
 * No function keeps an array that it is given, or changes any but a target. An option that is left
 * out has the command's default, which the types of "trilace/verbs" state.
 * @typedef {object} Trilace
 * @property {(indices: ArrayLike<number>, vertexCount: number, options?: OrderOptions) =>
 *   Uint32Array<ArrayBuffer>} order The same triangles, ordered for the vertex cache.
 * @property {(indices: ArrayLike<number>, vertexCount: number, options?: StripOptions) => Strips}
 *   strip Strips that draw the same triangles.
 * @property {(indices: ArrayLike<number>, positions: ArrayLike<number>, options?: PackOptions) =>
 *   Packed} pack Compresses triangles with their spatial index. A position is three numbers.
 * @property {(bytes: ArrayBufferLike | ArrayBufferView, options?: OrderOptions) => Unpacked} unpack
 *   Decodes a .lace file for drawing. Since a page waits for it, `effort` is "fast" by default.
 * @property {(bytes: ArrayBufferLike | ArrayBufferView, options?: OpenOptions) => Lace} open Opens
 *   a .lace file, and decodes nothing yet.
 * @property {(meshes: Mesh[], options?: OpenOptions) => Lace} openMeshes Makes meshes that are not
 *   packed ready for queries. Hits name a triangle by its number in its mesh.
 * @property {() => DynamicWorld} createWorld
 */

/**
 * Starts an instance of the library, with memory of its own.
 * @param {ArrayBufferLike | ArrayBufferView} [wasm] trilace.wasm, if it is not beside this file.
 * @returns {Promise<Trilace>}
 */
export async function load(wasm) {
  const code = wasm ?? (await readBeside(new URL("./trilace.wasm", import.meta.url)));
  const native = await Native.load(bytesOf("wasm", code).slice());
  return {
    order: (...given) => native.withTemporaries(() => order(native, ...given)),
    strip: (...given) => native.withTemporaries(() => strip(native, ...given)),
    pack: (...given) => native.withTemporaries(() => pack(native, ...given)),
    unpack: (...given) => native.withTemporaries(() => unpack(native, ...given)),
    open: (...given) => native.withTemporaries(() => open(native, ...given)),
    openMeshes: (...given) => native.withTemporaries(() => openMeshes(native, ...given)),
    createWorld: () => createWorld(native),
  };
}
