// Writes small glTF files.

import { Buffer } from "node:buffer";

import { write } from "./files.mjs";

export class Gltf {
  json = { asset: { version: "2.0" }, scene: 0, scenes: [{ nodes: [] }] };
  #data = Buffer.alloc(0);

  add(kind, item) {
    return (this.json[kind] ??= []).push(item) - 1;
  }

  #accessor(values, fields) {
    const view = { buffer: 0, byteOffset: this.#data.length, byteLength: values.byteLength };
    this.#data = Buffer.concat([this.#data, Buffer.from(values.buffer)]);
    return this.add("accessors", { bufferView: this.add("bufferViews", view), ...fields });
  }

  floats(rows) {
    const extreme = (pick) => rows[0].map((_, i) => Math.fround(pick(...rows.map((r) => r[i]))));
    return this.#accessor(new Float32Array(rows.flat()), {
      componentType: 5126,
      count: rows.length,
      type: rows[0].length === 1 ? "SCALAR" : `VEC${rows[0].length}`,
      min: extreme(Math.min),
      max: extreme(Math.max),
    });
  }

  /** `attributes` are rows of numbers, by name. */
  primitive(attributes, indices, fields = {}) {
    const entries = Object.entries(attributes).map(([name, rows]) => [name, this.floats(rows)]);
    const type = { componentType: 5125, count: indices.length, type: "SCALAR" };
    const list = this.#accessor(new Uint32Array(indices), type);
    return { attributes: Object.fromEntries(entries), indices: list, ...fields };
  }

  texture(uri, sampler = {}) {
    const [source, own] = [this.add("images", { uri }), this.add("samplers", sampler)];
    return this.add("textures", { source, sampler: own });
  }

  /** Places one mesh with each of the nodes. */
  show(primitives, nodes = [{}]) {
    const mesh = this.add("meshes", { primitives });
    for (const node of nodes) this.json.scenes[0].nodes.push(this.add("nodes", { mesh, ...node }));
  }

  save(name) {
    const uri = `data:application/octet-stream;base64,${this.#data.toString("base64")}`;
    const buffers = [{ byteLength: this.#data.length, uri }];
    const extensionsUsed = [...new Set(JSON.stringify(this.json).match(/(KHR|EXT)_\w+/g))];
    const used = extensionsUsed.length > 0 ? { extensionsUsed } : {};
    return write(name, JSON.stringify({ ...this.json, ...used, buffers }));
  }
}
