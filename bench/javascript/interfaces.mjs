// interfaces.mjs PACKAGE FOLDER: times each job from JavaScript, and its peer, on an input that
// ../interfaces/suite.py has prepared. It prints a line of JSON for each.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { performance } from "node:perf_hooks";
import process from "node:process";
import { pathToFileURL, URL } from "node:url";

import { BufferAttribute, BufferGeometry, DoubleSide, Ray, Vector3 } from "three";
import { MeshBVH, SAH } from "three-mesh-bvh";

const [built, folder] = process.argv.slice(2);
const ours = (name) => import(pathToFileURL(path.resolve(built, name)));
const requirePeer = createRequire(new URL("../gltf/", import.meta.url));
const peer = (name) => import(pathToFileURL(requirePeer.resolve(name)));

const bytesOf = (name) => new Uint8Array(readFileSync(path.join(folder, name)));
const positions = new Float32Array(bytesOf("positions").buffer);
const indices = new Uint32Array(bytesOf("indices").buffer);
const rays = new Float64Array(bytesOf("rays").buffer).filter((_, i) => i % 8 < 6);
const sweeps = new Float64Array(bytesOf("sweeps").buffer);
const points = new Float64Array(bytesOf("points").buffer);
const vertices = positions.length / 3;

/** The shortest of the runs that fit in 300 ms, after one in which the engine optimizes the code. */
async function report(jobs, name = "") {
  for (const [job, work] of Object.entries(jobs)) {
    await work();
    let least = Infinity;
    for (const end = performance.now() + 300; performance.now() < end; ) {
      const start = performance.now();
      await work();
      least = Math.min(least, performance.now() - start);
    }
    console.log(JSON.stringify({ interface: "JavaScript", job, seconds: least / 1e3, peer: name }));
  }
}

async function timeArrays() {
  const { order, strip, pack, unpack, open } = await (await ours("index.js")).load();
  const { bytes } = pack(indices, positions);
  const coarse = pack(indices, positions, { bits: 14 }).bytes;
  const preloaded = () => {
    const opened = open(bytes);
    opened.preload();
    return opened;
  };
  const lace = preloaded();
  const ray = new Float64Array([0, 0, 0, 1, 0, 0]);
  const target = lace.raycast(ray);
  await report({
    "order, fast": () => order(indices, vertices, { effort: "fast" }),
    order: () => order(indices, vertices),
    "strip, fast": () => strip(indices, vertices, { effort: "fast" }),
    strip: () => strip(indices, vertices),
    "pack, 14 bits": () => pack(indices, positions, { bits: 14 }),
    pack: () => pack(indices, positions),
    "unpack to draw": () => unpack(coarse),
    preload: () => preloaded().close(),
    "one ray a call"() {
      for (let at = 0; at < rays.length; at += 6) {
        for (let i = 0; i < 6; i++) ray[i] = rays[at + i];
        lace.raycast(ray, undefined, target);
      }
    },
    rays: () => lace.raycast(rays),
    nearest: () => lace.nearest(points),
    "signed distance": () => lace.signedNearest(points),
    sweeps: () => lace.sweep(sweeps),
  });
}

async function timeMeshoptimizer() {
  const { MeshoptEncoder } = await peer("meshoptimizer/encoder");
  await MeshoptEncoder.ready;
  const order = () => MeshoptEncoder.reorderMesh(indices.slice(), true, false);
  await report({ "order, fast": order, order }, "meshoptimizer");
}

async function timeDraco() {
  const draco = requirePeer("draco3dgltf");
  const encoding = await draco.createEncoderModule();
  const mesh = new encoding.Mesh();
  const builder = new encoding.MeshBuilder();
  builder.AddFacesToMesh(mesh, indices.length / 3, indices);
  builder.AddFloatAttribute(mesh, encoding.POSITION, vertices, 3, positions);
  const encoder = new encoding.Encoder();
  encoder.SetSpeedOptions(3, 3);
  encoder.SetAttributeQuantization(encoding.POSITION, 14);
  const encoded = new encoding.DracoInt8Array();
  let size = 0;
  const pack = () => (size = encoder.EncodeMeshToDracoBuffer(mesh, encoded));
  await report({ "pack, 14 bits": pack, pack }, "Draco");

  const bytes = new Int8Array(size).map((_, i) => encoded.GetValue(i));
  const decoding = await draco.createDecoderModule();
  const decoder = new decoding.Decoder();
  const unpack = () => {
    const decoded = new decoding.Mesh();
    if (!decoder.DecodeArrayToMesh(bytes, size, decoded).ok()) throw new Error("Draco failed");
    const count = 3 * decoded.num_faces();
    const floats = 3 * decoded.num_points();
    const at = decoding._malloc(4 * Math.max(count, floats));
    decoder.GetTrianglesUInt32Array(decoded, 4 * count, at);
    decoding.HEAPU32.slice(at / 4, at / 4 + count);
    const attribute = decoder.GetAttribute(decoded, 0);
    decoder.GetAttributeDataArrayForAllPoints(decoded, attribute, decoding.DT_FLOAT32, 4 * floats, at);
    decoding.HEAPF32.slice(at / 4, at / 4 + floats);
    decoding._free(at);
    decoding.destroy(decoded);
  };
  await report({ "unpack to draw": unpack }, "Draco");
}

async function timeThreeMeshBvh() {
  let bvh;
  const preload = () => {
    const geometry = new BufferGeometry().setIndex(new BufferAttribute(indices.slice(), 1));
    geometry.setAttribute("position", new BufferAttribute(positions, 3));
    bvh = new MeshBVH(geometry, { strategy: SAH });
  };
  const [ray, point, target] = [new Ray(), new Vector3(), {}];
  const cast = () => {
    for (let at = 0; at < rays.length; at += 6) {
      ray.origin.fromArray(rays, at);
      ray.direction.fromArray(rays, at + 3);
      bvh.raycastFirst(ray, DoubleSide);
    }
  };
  const nearest = () => {
    for (let at = 0; at < points.length; at += 3) {
      bvh.closestPointToPoint(point.fromArray(points, at), target);
    }
  };
  await report({ preload, "one ray a call": cast, rays: cast, nearest }, "three-mesh-bvh");
}

async function timeVerbs() {
  const verbs = await (await ours("verbs.js")).load();
  const files = () => new Map([["in.glb", glb]]);
  const glb = bytesOf("in.glb");
  const run = (verb, options) => () => verb("in.glb", "out.glb", { files: files(), ...options });
  await report({
    "optimize glTF": run(verbs.optimize),
    "compress glTF": run(verbs.optimize, { quantize: true, compress: "meshopt" }),
    "simplify glTF": run(verbs.simplify, { ratio: 0.1 }),
  });

  const gltfpack = await peer("gltfpack");
  const runPeer = (words) => () =>
    gltfpack.pack(`-kn -km -ke -kv -i in.glb -o out.glb ${words}`.split(" "), {
      read: () => glb,
      write() {},
    });
  const jobs = {
    "optimize glTF": runPeer("-noq"),
    "compress glTF": runPeer("-c"),
    "simplify glTF": runPeer("-si 0.1 -sa -noq"),
  };
  await report(jobs, "gltfpack");
}

for (const time of [timeArrays, timeMeshoptimizer, timeDraco, timeThreeMeshBvh, timeVerbs]) {
  await time();
}
