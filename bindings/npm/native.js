// Calls the C interface, as WebAssembly exports it.

const types = { i32: Int32Array, u32: Uint32Array, u64: BigUint64Array, f64: Float64Array };

/** @typedef {{size: number, fields: Record<string, [offset: number, type: keyof types]>}} Layout */

/**
 * Lays out a struct as C does. Pointers and `size_t` are "u32".
 * @param {Record<string, keyof types>} members
 * @returns {Layout}
 */
function layoutOf(members) {
  /** @type {Layout} */
  const layout = { size: 0, fields: {} };
  for (const [name, type] of Object.entries(members)) {
    const size = types[type].BYTES_PER_ELEMENT;
    layout.fields[name] = [Math.ceil(layout.size / size) * size, type];
    layout.size = layout.fields[name][0] + size;
  }
  return layout;
}

export const structs = {
  bytes: layoutOf({ data: "u32", size: "u32" }),
  orderOptions: layoutOf({ cache: "i32", effort: "i32" }),
  stripOptions: layoutOf({
    cache: "i32",
    effort: "i32",
    join: "i32",
    minStrip: "u32",
    maxStrip: "u32",
    keepDuplicates: "i32",
    forbidSwaps: "i32",
  }),
  stripCounts: layoutOf({
    stripIndices: "u32",
    listIndices: "u32",
    degeneratesRemoved: "u32",
    duplicatesRemoved: "u32",
  }),
  packOptions: layoutOf({
    maxError: "f64",
    gridStep: "f64",
    cellSize: "f64",
    bits: "u32",
    sourceIds: "i32",
    normalBits: "u32",
    uvBits: "u32",
  }),
  mesh: layoutOf({
    indices: "u32",
    indexCount: "u32",
    vertexCount: "u32",
    positions: "u32",
    positionStride: "u32",
    hasDoubles: "i32",
    normals: "u32",
    normalStride: "u32",
    uvs: "u32",
    uvStride: "u32",
    colors: "u32",
    colorStride: "u32",
    name: "u32",
  }),
  packed: layoutOf({
    bytes: "u32",
    size: "u32",
    triangles: "u64",
    collapsed: "u64",
    dropped: "u64",
    maxError: "f64",
  }),
  unpacked: layoutOf({
    x: "f64",
    y: "f64",
    z: "f64",
    indices: "u32",
    indexCount: "u32",
    vertexCount: "u32",
    positions: "u32",
    normals: "u32",
    uvs: "u32",
    colors: "u32",
    draws: "u32",
    drawCount: "u32",
    block: "u32",
  }),
  openOptions: layoutOf({ memory: "u32", neverAdapts: "i32" }),
  names: layoutOf({
    meshes: "u32",
    meshCount: "u32",
    materials: "u32",
    materialCount: "u32",
    block: "u32",
  }),
  cacheUse: layoutOf({ bytes: "u64", cells: "u64", cellsDecoded: "u64", fastTierBytes: "u64" }),
  filter: layoutOf({
    skipMaterials: "u32",
    skipMaterialsCount: "u32",
    skipMeshes: "u32",
    skipMeshesCount: "u32",
    cull: "i32",
    acceptsTriangle: "u32",
    acceptsHit: "u32",
    user: "u32",
  }),
};

/** Where a `trilace_context` has its message. */
const messageOffset = 12;
/** Enough for a hundred rays and their hits. */
const scratchBytes = 16384;

/** @param {ArrayBuffer} buffer */
const viewsOf = (buffer) => ({
  f64: new Float64Array(buffer),
  f32: new Float32Array(buffer),
  u32: new Uint32Array(buffer),
  u8: new Uint8Array(buffer),
});

/**
 * The name is not written out, so that bundlers for the web leave it alone.
 * @type {(name: string) => Promise<any>}
 */
export function importFromNode(name) {
  const specifier = "node:".concat(name);
  return import(/* webpackIgnore: true */ /* @vite-ignore */ specifier);
}

/**
 * A file of the package, from the disk or the web.
 * @type {(url: URL) => Promise<BufferSource>}
 */
export async function readBeside(url) {
  if (url.protocol === "file:") return (await importFromNode("fs/promises")).readFile(url);
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url}: ${response.status} ${response.statusText}`);
  return response.arrayBuffer();
}

/** The small module's C library asks for files only to print why it is about to stop. */
function noFiles() {
  const badDescriptor = 8;
  return { wasi_snapshot_preview1: new Proxy({}, { get: () => () => badDescriptor }) };
}

/** One instance of a module. Memory that a call allocates lasts until that call ends. */
export class Native {
  /** @type {Record<string, any>} */
  #exports;
  /** @type {number[]} */
  #temporaries = [];
  /** @type {Error | undefined} */
  #trap;
  #views = viewsOf(new ArrayBuffer(0));
  /** The `trilace_status` of the last call. */
  status = 0;

  /**
   * @param {BufferSource} wasm
   * @param {(memory: () => ArrayBuffer) => Record<string, any>} importsFor
   */
  static async load(wasm, importsFor = noFiles) {
    const imports = importsFor(() => Object(instance.exports.memory).buffer);
    /** @type {{instance: WebAssembly.Instance}} */
    const { instance } = await WebAssembly.instantiate(wasm, imports);
    return new Native(instance.exports);
  }

  /** @param {Record<string, any>} exports */
  constructor(exports) {
    this.#exports = exports;
    exports._initialize();
    this.context = this.invoke("trilace_create_context", 1);
    /** Any call may use it, and none keeps it. */
    this.scratch = this.allocate(scratchBytes);
    /** A `trilace_instance_filter`, which each query of a world sets. */
    this.instanceFilter = this.allocate(8);
  }

  get isUsable() {
    return !this.#trap;
  }

  /**
   * Running out of memory stops C++ in mid-call, so the instance is of no further use.
   * @type {(exported: Function, ...numbers: number[]) => number}
   */
  run(exported, ...numbers) {
    if (this.#trap) throw this.#trap;
    try {
      return exported(...numbers) >>> 0;
    } catch (cause) {
      throw (this.#trap = new Error("out of memory; load() starts a new instance", { cause }));
    }
  }

  /** @type {(name: string, ...numbers: number[]) => number} */
  invoke(name, ...numbers) {
    return this.run(this.#exports[name], ...numbers);
  }

  /**
   * A function for `run`, with its first arguments.
   * @type {(name: string, ...numbers: number[]) => Function}
   */
  bound(name, ...numbers) {
    return this.#exports[name].bind(undefined, ...numbers);
  }

  /**
   * Throws the context's message, unless the status is 0.
   * @param {number} status
   */
  check(status) {
    if (status !== 0) throw new Error(this.text(this.context + messageOffset));
  }

  /**
   * Calls a function whose last parameter is a context. Returns its error, if it fails.
   * @type {(name: string, ...numbers: number[]) => Error | undefined}
   */
  attempt(name, ...numbers) {
    this.status = this.invoke(name, ...numbers, this.context);
    return this.status === 0 ? undefined : new Error(this.text(this.context + messageOffset));
  }

  /** @type {(name: string, ...numbers: number[]) => void} */
  call(name, ...numbers) {
    const error = this.attempt(name, ...numbers);
    if (error) throw error;
  }

  /**
   * Calls a function whose first parameter gets an address, and returns that.
   * @type {(name: string, ...numbers: number[]) => number}
   */
  create(name, ...numbers) {
    this.call(name, this.scratch, ...numbers);
    return this.views().u32[this.scratch >>> 2];
  }

  /** @type {<T>(work: () => T) => T} */
  withTemporaries(work) {
    const first = this.#temporaries.length;
    try {
      return work();
    } finally {
      for (const address of this.#temporaries.splice(first)) {
        if (this.isUsable) this.invoke("free", address);
      }
    }
  }

  /**
   * The caller frees it.
   * @param {number} size
   */
  allocate(size) {
    const address = size < 2 ** 32 ? this.invoke("malloc", Math.max(size, 1)) : 0;
    if (!address) throw new Error("out of memory");
    return address;
  }

  /** @param {number} size */
  temporary(size) {
    const address = this.allocate(size);
    this.#temporaries.push(address);
    return address;
  }

  /**
   * The scratch memory, if that is enough.
   * @param {number} size
   */
  borrow(size) {
    return size <= scratchBytes ? this.scratch : this.allocate(size);
  }

  /** @param {number} address */
  giveBack(address) {
    if (address !== this.scratch && this.isUsable) this.invoke("free", address);
  }

  /** Of the whole memory, and valid until the next call. */
  views() {
    // Growing the memory leaves the old views empty.
    if (this.#views.f64.length === 0) this.#views = viewsOf(this.buffer);
    return this.#views;
  }

  /** @returns {ArrayBuffer} Valid until the next call, which may grow the memory. */
  get buffer() {
    return this.#exports.memory.buffer;
  }

  /** @type {(address: number, size: number) => Uint8Array<ArrayBuffer>} */
  bytes(address, size) {
    return new Uint8Array(this.buffer, address, size);
  }

  /** @type {(address: number, count: number) => Uint32Array<ArrayBuffer>} */
  copyOfIndices(address, count) {
    return new Uint32Array(this.buffer, address, count).slice();
  }

  /** @type {(address: number, count: number) => Float64Array<ArrayBuffer>} */
  copyOfDoubles(address, count) {
    return new Float64Array(this.buffer, address, count).slice();
  }

  /** @param {number} address Of a C string. */
  text(address) {
    const { u8 } = this.views();
    return new TextDecoder().decode(u8.subarray(address, u8.indexOf(0, address)));
  }

  /** @param {Uint8Array} bytes */
  putBytes(bytes) {
    const address = this.temporary(bytes.length);
    this.bytes(address, bytes.length).set(bytes);
    return address;
  }

  /**
   * Members that are left out are 0, which asks for the library's default.
   * @type {(layout: Layout, list: Record<string, number | undefined>[]) => number}
   */
  putStructs({ size, fields }, list) {
    const address = this.putBytes(new Uint8Array(size * list.length));
    list.forEach((values, i) => {
      for (const [name, value] of Object.entries(values)) {
        const [offset, type] = fields[name];
        if (value) new types[type](this.buffer, address + size * i + offset, 1)[0] = value;
      }
    });
    return address;
  }

  /** @type {(layout: Layout, values?: Record<string, number | undefined>) => number} */
  putStruct(layout, values = {}) {
    return this.putStructs(layout, [values]);
  }

  /** @type {(layout: Layout, address: number) => Record<string, number>} */
  getStruct({ fields }, address) {
    return Object.fromEntries(
      Object.entries(fields).map(([name, [offset, type]]) => [
        name,
        Number(new types[type](this.buffer, address + offset, 1)[0]),
      ]),
    );
  }
}
