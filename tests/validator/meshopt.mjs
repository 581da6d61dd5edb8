// meshoptimizer's own codec, as the peer of ours.
//
//     node meshopt.mjs decode IN OUT.glb   writes the same document without compression
//     node meshopt.mjs encode IN OUT.glb   compresses each view as its `extras` say
//
// To encode, `extras` has a `mode`, a `stride` and a `version`. With a `filter` and its `bits`, the
// view holds the floats that the filter takes.

import { Buffer } from "node:buffer";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import process from "node:process";
import { MeshoptDecoder, MeshoptEncoder } from "meshoptimizer";

const [verb, input, output] = process.argv.slice(2);
const names = ["EXT_meshopt_compression", "KHR_meshopt_compression"];
const padded = (bytes, fill) => Buffer.concat([bytes, Buffer.alloc(-bytes.length & 3, fill)]);

const file = readFileSync(input);
const isGlb = file.toString("latin1", 0, 4) === "glTF";
const jsonEnd = isGlb ? 20 + file.readUInt32LE(12) : file.length;
const json = JSON.parse(file.subarray(isGlb ? 20 : 0, jsonEnd));

function bytesOf({ buffer, byteOffset = 0, byteLength }) {
  const { uri } = json.buffers[buffer];
  let bytes = file.subarray(jsonEnd + 8);
  if (uri?.startsWith("data:")) bytes = Buffer.from(uri.split(",")[1], "base64");
  else if (uri) bytes = readFileSync(path.join(path.dirname(input), decodeURIComponent(uri)));
  return Uint8Array.from(bytes.subarray(byteOffset, byteOffset + byteLength));
}

const chunks = [];
let size = 0;
function add(bytes) {
  const place = { buffer: 0, byteOffset: size, byteLength: bytes.length };
  size += chunks[chunks.push(padded(bytes, 0)) - 1].length;
  return place;
}

function decode(view) {
  const name = names.find((each) => view.extensions?.[each]);
  if (!name) return add(bytesOf(view));
  const { count, byteStride, mode, filter } = view.extensions[name];
  const stream = bytesOf(view.extensions[name]);
  if (name === names[0] && (stream[0] === 0xa1 || filter === "COLOR")) {
    throw new Error(`${name} has neither version 1 nor the colour filter`);
  }
  const data = new Uint8Array(count * byteStride);
  MeshoptDecoder.decodeGltfBuffer(data, count, byteStride, stream, mode, filter);
  if (data.length !== view.byteLength) throw new Error("a view has another length than its data");
  return { ...add(data), extensions: undefined };
}

const filters = { OCTAHEDRAL: "Oct", QUATERNION: "Quat", EXPONENTIAL: "Exp", COLOR: "Color" };
let plainSize = 0;

function encode(view) {
  const { mode, stride, version, filter, bits } = view.extras;
  let data = bytesOf(view);
  if (filter) {
    const count = data.length / (filter === "EXPONENTIAL" ? stride : 16);
    const encodeFilter = MeshoptEncoder[`encodeFilter${filters[filter]}`];
    data = encodeFilter(new Float32Array(data.buffer), count, stride, bits);
  }
  const count = data.length / stride;
  const stream =
    mode === "ATTRIBUTES"
      ? MeshoptEncoder.encodeVertexBufferLevel(data, count, stride, 3, version)
      : MeshoptEncoder.encodeGltfBuffer(data, count, stride, mode);
  const extension = { ...add(stream), byteStride: stride, count, mode, filter };
  const place = { buffer: 1, byteOffset: plainSize, byteLength: data.length };
  plainSize += (data.length + 3) & ~3;
  return { ...place, extensions: { [names[1]]: extension } };
}

await Promise.all([MeshoptDecoder.ready, MeshoptEncoder.ready]);
const change = verb === "decode" ? decode : encode;
json.bufferViews = json.bufferViews.map((view) => ({ ...view, ...change(view) }));
json.buffers = [{ byteLength: size }];
if (verb === "encode") json.buffers.push({ byteLength: plainSize });
for (const key of ["extensionsUsed", "extensionsRequired"]) {
  const list = (json[key] ?? []).filter((name) => !names.includes(name));
  if (verb === "encode") list.push(names[1]);
  json[key] = list.length > 0 ? list : undefined;
}

const words = (...values) => Buffer.from(new Uint32Array(values).buffer);
const text = padded(Buffer.from(JSON.stringify(json)), " ");
const start = [Buffer.from("glTF"), words(2, 28 + text.length + size, text.length)];
const rest = [Buffer.from("JSON"), text, words(size), Buffer.from("BIN\0"), ...chunks];
writeFileSync(output, Buffer.concat([...start, ...rest]));
