// What the calls of src/wasm/page give. A list with no items is absent.

type Texts = { text: string }[];

/** One mesh, with the arrays of `DrawTrace` in src/jobs/draw_trace.h. */
export interface TracedMesh {
  positions: Float64Array;
  /** The least and the greatest corner. */
  box: Float64Array;
  /** Of its instances, column by column. */
  matrices: Float64Array;
  triangles: Uint32Array;
  misses: Uint8Array;
  strips: Uint32Array;
  cached: Uint32Array;
  loads: Uint32Array;
  /** Each triangle's cell or meshlet, or empty. */
  groups: Uint32Array;
}

/** As `CellList` in src/pack/cell_list.h. */
export interface Cells {
  boxes: Float64Array;
  offsets: Float64Array;
  levels: Uint32Array;
  parents: Uint32Array;
  stored: number;
}

export interface Drawing {
  meshes?: TracedMesh[];
  bounds: Float64Array;
  /** Where the camera starts. */
  toViewer: Float64Array;
  isZUp: number;
  /** The points that the camera has to see, in the unit sphere. */
  outline: Float32Array;
  /** These three count each instance. */
  triangles: number;
  strips: number;
  acmr: number;
  hasLooks: number;
  /** Whether some of its textures are files of their own. */
  linksImages: number;
  isPs1: number;
  cells?: [Cells];
  warnings?: Texts;
}

/** A rectangle of video memory. */
export interface Block {
  x: number;
  y: number;
  width: number;
  height: number;
  bits: number;
  halfwords: Uint16Array;
}

export interface Preview {
  warnings?: Texts;
  isPs1?: number;
  missingTextures?: number;
  images?: Block[];
  cluts?: Block[];
}

export interface Cast {
  /** The offsets of the cells. */
  decoded: Float64Array;
  decodedBytes: number;
  /** On a miss, this and the rest are absent. */
  point?: Float64Array;
  t: number;
  triangle: number;
  mesh: string;
  material?: string;
}

export interface Answers {
  list_verbs: { json: string };
  file_kinds: { kinds: string };
  run_verb: { json: string; text?: string; meshlets?: [Drawing]; links?: { path: string }[] };
  draw: Drawing;
  preview: Preview;
  first_hit: Cast;
  vram_picture: { width: number; pixels: Uint8ClampedArray<ArrayBuffer> };
}

/** The id of nothing. */
export const noId = 0xffffffff;
