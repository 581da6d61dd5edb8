// The npm package in the folder PACKAGE, against the command.

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readFileSync } from "node:fs";
import path from "node:path";
import process from "node:process";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { objLines, report, sheet, trilace, write } from "../view/files.mjs";

const inPackage = (name) => path.join(process.env.PACKAGE, name);
const { load, NONE, RESTART } = await import(pathToFileURL(inPackage("index.js")));
const { order, strip, pack, unpack, open } = await load();

const { points, triangles } = sheet(14);
const positions = new Float32Array(points.flat());
const indices = new Uint16Array(triangles.flat());
const rounded = points.map((point) => point.map(Math.fround));
const mesh = write("sheet.obj", objLines({ points: rounded, triangles }));

/** The indices of a PLY that the command writes, by the sheet's own numbers. */
function indicesFrom(verb, ...options) {
  report(verb, mesh, "out.ply", "--encoding", "ascii", ...options);
  const lines = readFileSync("out.ply", "utf8").split("end_header\n")[1].trim().split("\n");
  const numbers = lines.map((line) => line.split(" ").map(Number));
  const own = numbers.splice(0, points.length).map(([x, y]) => y * 15 + x);
  return numbers.flatMap((row) => row.slice(1).map((index) => own[index] ?? RESTART));
}

test("order gives the command's order", () => {
  assert.deepEqual([...order(indices, points.length)], indicesFrom("optimize"));
  for (const [cache, effort] of [["nvidia", "fast"], ["amd", "best"], [9, "normal"]]) {
    const expected = indicesFrom("optimize", `--cache=${cache}`, `--effort=${effort}`);
    assert.deepEqual([...order(indices, points.length, { cache, effort })], expected);
  }
});

test("strip gives the command's strips", () => {
  for (const [options, words] of [
    [{}, []],
    [{ cache: "none", join: "degenerate" }, ["--cache=none", "--join=degenerate"]],
    [{ cache: 8, effort: "fast", minStrip: 6 }, ["--cache=8", "--effort=fast", "--min-strip=6"]],
    [{ maxStrip: 9, swaps: false }, ["--max-strip=9", "--swaps=no"]],
  ]) {
    const strips = strip(indices, points.length, options);
    assert.deepEqual([...strips.indices, ...strips.list], indicesFrom("strip", ...words));
  }
  const untidy = [0, 1, 2, 1, 2, 0, 2, 0, 1, 1, 1, 2];
  const { duplicatesRemoved, degeneratesRemoved } = strip(untidy, 3);
  assert.deepEqual([duplicatesRemoved, degeneratesRemoved], [2, 1]);
  assert.equal(strip(untidy, 3, { keepDuplicates: true }).duplicatesRemoved, 0);
});

test("pack gives the command's bytes", () => {
  for (const [options, words] of [
    [{}, []],
    [{ maxError: 0.01, sourceIds: true }, ["--max-error=0.01", "--source-ids"]],
    [{ gridStep: 0.125, cellSize: 4 }, ["--grid-step=0.125", "--cell-size=4"]],
    [{ bits: 12 }, ["--bits=12"]],
  ]) {
    report("pack", mesh, "packed.lace", ...words);
    const packed = pack(indices, positions, { ...options, name: "sheet" });
    assert.deepEqual(Buffer.from(packed.bytes), readFileSync("packed.lace"));
    assert.equal(packed.triangles, triangles.length);
  }
});

test("plain numbers keep their precision", () => {
  const far = [1e9, 0, 0, 1e9 + 0.5, 0, 0, 1e9, 0.5, 0];
  const lace = open(pack([0, 1, 2], far).bytes);
  const pair = [1e9 + 0.2, 0.2, 1, 0, 0, -1, 1e9 + 0.4, 0.2, 1, 0, 0, -1];
  assert.deepEqual([...lace.raycastAny(pair)], [1, 0]);
});

const rays = Array.from({ length: 60 }, (_, i) => [i / 3 - 2, i / 5, 0.15, 1, 0.1, -i / 999]);

test("rays hit what the command's do", () => {
  report("pack", mesh, "sheet.lace");
  const lace = open(readFileSync("sheet.lace"), { memory: 1 << 16 });
  const file = write("rays.txt", rays.map((ray) => [...ray, 12].join(" ")));
  const limits = { tMin: 2, tMax: 12 };
  for (const [mode, cast] of [["first", lace.raycast], ["all", lace.raycastAll]]) {
    const words = ["--rays", file, "--t-min=2", "--mode", mode, "--barycentrics"];
    const printed = report("raycast", "sheet.lace", ...words).rows;
    const expected = printed.filter((row) => row.hit || mode === "first");
    const hits = cast(rays.flat(), limits);
    assert.ok(printed.some((row) => row.hit) && printed.some((row) => !row.hit));
    const column = (names, miss) =>
      expected.flatMap((row) => names.map((name) => (row[name] ?? miss) + 0));
    for (const [field, names, miss] of [
      ["ray", ["ray"]],
      ["t", ["t"], Infinity],
      ["point", ["x", "y", "z"], 0],
      ["normal", ["nx", "ny", "nz"], 0],
      ["barycentrics", ["b0", "b1", "b2"], 0],
      ...["mesh", "triangle", "material"].map((name) => [name, [name], NONE]),
    ]) {
      assert.deepEqual(Array.from(hits[field], (value) => value + 0), column(names, miss), field);
    }
    if (mode !== "first") continue;
    assert.deepEqual([...lace.raycastAny(rays.flat(), limits)], column(["hit"]).map(Number));
  }
  lace.close();
  lace.close();
  assert.throws(() => lace.raycast(rays[0]), /closed/);
});

test("a view into a larger buffer is taken as it is, and left alone", () => {
  const buffer = new Uint32Array([7, ...indices, 7]);
  assert.deepEqual(order(buffer.subarray(1, -1), points.length), order(indices, points.length));
  assert.deepEqual([...buffer], [7, ...indices, 7]);
  assert.equal(order([], 0).length, 0);
});

test("bad arguments throw, and the instance goes on", () => {
  const lace = open(pack(indices, positions).bytes.buffer);
  for (const [call, message] of [
    [() => order([0, 1, 3], 3), /out of range/],
    [() => order([0, 1], 3), /multiple of 3/],
    [() => order([0, 1, 2 ** 32 + 2], 3), /indices\[2\] must be a whole number/],
    [() => order([0, 1, 1.5], 3), /indices\[2\]/],
    [() => order([0, 1, 2]), /vertexCount must be .*, not undefined/],
    [() => order([0, 1, 2], 3, { cache: 2 }), /cache/],
    [() => strip([0, 1, 2], 3, { efort: "best" }), /one of cache, effort.*"efort"/],
    [() => strip([0, 1, 3], 3), /out of range/],
    [() => pack([0, 1, points.length], positions), /out of range/],
    [() => pack([0, 1, 2], points), /positions\[0\] must be a number, not Array/],
    [() => pack([0, 1, 2], [0, 0, 0, 1, 0, 0, NaN, 1, 0]), /finite/],
    [() => open("sheet.lace"), /bytes must be an ArrayBuffer/],
    [() => lace.raycast([0, 0, 0]), /no multiple of 6/],
    [() => lace.raycast([0, 0, 0, NaN, 0, 0]), /direction/],
  ]) {
    assert.throws(call, message);
  }
  assert.deepEqual([...lace.raycastAny([1, 1, 1, 0, 0, -1])], [1]);
});

test("a ray may have any number of hits", () => {
  const layers = Array.from({ length: 1500 }, (_, z) => [0, 0, z, 4, 0, z, 0, 4, z]).flat();
  const indices = Array.from({ length: 4500 }, (_, i) => i);
  const hits = open(pack(indices, layers).bytes).raycastAll([9, 9, -1, 0, 0, 1, 1, 1, -1, 0, 0, 1]);
  assert.deepEqual(hits.ray, new Uint32Array(1500).fill(1));
  assert.equal(hits.t.at(-1), 1500);
});

test("a damaged file throws the command's message", () => {
  const cut = Buffer.from(pack(indices, positions).bytes.subarray(0, -9));
  const { stderr } = trilace(["info", write("cut.lace", cut)], { exits: 1 });
  const message = stderr.trim().replace("trilace: cut.lace", "packed data");
  assert.throws(() => open(cut), { message });
});

test("unpack gives each material's triangles, in cache order", () => {
  const corner = (i) => `${i + 1}/${i + 1}`;
  const faces = triangles.map((each, i) => `usemtl m${i % 2}\nf ${each.map(corner).join(" ")}`);
  const far = points.map(([x, y, z]) => `v ${x + 1e8 + 0.5} ${y} ${z}\nvt ${x / 16} ${y / 16}`);
  write("far.mtl", ["newmtl m0", "newmtl m1"]);
  report("pack", write("far.obj", ["mtllib far.mtl", ...far, ...faces]), "far.lace");
  const arrays = unpack(readFileSync("far.lace"));
  assert.deepEqual([arrays.materials, arrays.normals], [["m0", "m1"], undefined]);
  const sheetNumberOf = (vertex) => {
    const [x, y] = [0, 1].map((k) => arrays.positions[3 * vertex + k] + arrays.origin[k]);
    assert.ok(Math.abs(x - 1e8 - 0.5 - 16 * arrays.uvs[2 * vertex]) < 0.05);
    assert.ok(Math.abs(y - 16 * arrays.uvs[2 * vertex + 1]) < 0.05);
    return Math.round(y) * 15 + Math.round(x - 1e8 - 0.5);
  };
  const nameOf = ([a, b, c]) => [`${a},${b},${c}`, `${b},${c},${a}`, `${c},${a},${b}`].sort()[0];
  for (const { start, count, materialIndex } of arrays.groups) {
    const own = [...arrays.indices.subarray(start, start + count)].map(sheetNumberOf);
    const drawn = Array.from({ length: count / 3 }, (_, i) => own.slice(3 * i, 3 * i + 3));
    const expected = triangles.filter((_, i) => i % 2 === materialIndex);
    assert.deepEqual(drawn.map(nameOf).sort(), expected.map(nameOf).sort());
  }

  const plain = unpack(pack(indices, positions).bytes, { cache: 16 });
  assert.deepEqual([plain.materials, plain.origin], [[null], [0, 0, 0]]);
  const loaded = [];
  for (const index of plain.indices) if (!loaded.slice(-16).includes(index)) loaded.push(index);
  assert.ok(loaded.length < 0.75 * triangles.length);
});

test("the query module gives the same answers", async () => {
  const small = await (await import(pathToFileURL(inPackage("query.js")))).load();
  const { bytes } = pack(indices, positions);
  const [own, other] = [small.open(bytes), open(bytes)];
  assert.ok(own.preload());
  const point = [3.2, 4.1, 1];
  const capsule = [...point, 3.2, 4.1, -1, 2];
  const queries = {
    raycast: rays.flat(),
    raycastAll: rays.flat(),
    raycastAny: rays.flat(),
    raycastSmall: rays.flat(),
    nearest: point,
    signedNearest: point,
    windingNumber: point,
    contains: point,
    overlappingBox: [0, 0, -9, 4, 4, 9],
    overlappingSphere: [...point, 5],
    sweep: [...capsule, 0, 0, -9],
    contacts: capsule,
    penetration: capsule,
    names: undefined,
    bounds: undefined,
  };
  for (const [name, rows] of Object.entries(queries)) {
    assert.deepEqual(own[name](rows), other[name](rows), name);
  }
});

test("closed files and failed calls leave no memory behind", async (context) => {
  const instantiate = context.mock.method(WebAssembly, "instantiate");
  const fresh = await load(readFileSync(inPackage("trilace.wasm")));
  const { memory } = (await instantiate.mock.calls[0].result).instance.exports;
  const outOfRange = new Uint32Array(3000).fill(9);
  const sizeAfter = (rounds) => {
    for (let i = 0; i < rounds; i++) {
      const lace = fresh.open(fresh.pack(indices, positions).bytes);
      lace.raycastAll(rays.flat());
      fresh.unpack(fresh.pack(indices, positions).bytes, { effort: "fast" });
      const world = fresh.createWorld();
      world.add(lace);
      world.remove(world.add(lace));
      lace.filtered({ skipMeshes: [0] }).close();
      lace.close();
      world.close();
      fresh.strip(indices, points.length, { effort: "fast" });
      assert.throws(() => fresh.order(outOfRange, 3), /out of range/);
    }
    return memory.buffer.byteLength;
  };
  assert.equal(sizeAfter(10), sizeAfter(200));
});
