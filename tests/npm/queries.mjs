// The npm package's filters, capsules, inside tests and worlds, on cubes whose answers are known.
// Then the query module, against the whole one.

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readFileSync } from "node:fs";
import path from "node:path";
import process from "node:process";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { report, sheet, write } from "../view/files.mjs";

const fromPackage = (name) => import(pathToFileURL(path.join(process.env.PACKAGE, name)));
const { load, NONE } = await fromPackage("index.js");
const { createWorld, open, openMeshes, pack } = await load();

const indices = [..."021123456576014154263367042246135375"].map(Number);
const cube = (name, z) => ({
  name,
  indices,
  positions: [0, 1, 2, 3, 4, 5, 6, 7].flatMap((i) => [i & 1, (i >> 1) & 1, (i >> 2) + z]),
});
const cubes = openMeshes([cube("low", 0), cube("high", 3)]);
const down = [0.25, 0.5, 6, 0, 0, -1];
/** A quarter turn about z that leaves a cube over the unit square. */
const turned = (z) => [0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 1, 0, z, 1];

function assertNear(found, expected) {
  for (const [name, values] of Object.entries(expected)) {
    const rounded = Array.from(found[name], (value) => Math.round(value * 1e5) / 1e5 + 0);
    assert.deepEqual(rounded, values, name);
  }
}

test("a target is filled again, by one ray or by many, while the memory grows", () => {
  const target = cubes.raycast([9, 9, 9, 1, 0, 0]);
  const many = new Float32Array(Array.from({ length: 30000 }, () => down).flat());
  assert.ok(cubes.raycast(many).t.every((t) => t === 2));
  assert.equal(cubes.raycast(down, { tMin: 2.5 }, target), target);
  assert.deepEqual(target, cubes.raycast(down, { tMin: 2.5 }));
  assertNear(target, { t: [3], point: [0.25, 0.5, 3], normal: [0, 0, -1], mesh: [1] });
  assert.deepEqual([...cubes.raycastAny([0.5, 0.5, 1, 0, 0, 0], {}, new Uint8Array([7]))], [0]);
});

test("small hits have the details of whole ones", () => {
  const rays = [...down, 9, 9, 9, 1, 0, 0];
  const small = cubes.raycastSmall(rays);
  assertNear(small, { t: [2, Infinity], mesh: [1, NONE], triangle: [2, NONE] });
  assert.deepEqual(cubes.details(rays, small), cubes.raycast(rays));
});

test("filters take names and numbers, and outlive their file", () => {
  write("two.mtl", "newmtl stone", "newmtl glass");
  const corners = [0, 1].flatMap((z) => [`v 0 0 ${z}`, `v 2 0 ${z}`, `v 0 2 ${z}`]);
  write("two.obj", "mtllib two.mtl", corners, "usemtl stone", "f 1 2 3", "usemtl glass", "f 4 5 6");
  report("pack", "two.obj", "two.lace");
  const lace = open(readFileSync("two.lace"), { adapts: false });
  assert.deepEqual(lace.names().materials, ["stone", "glass"]);
  const copies = [["glass"], new Set([1]), [0, 1]].map((skipMaterials) =>
    lace.filtered({ skipMaterials }),
  );
  lace.close();
  // This would take the bytes' place, had they been freed.
  assert.throws(() => open(readFileSync("two.lace").fill(0)), /packed data/);
  assert.deepEqual(copies.map((copy) => copy.raycast(down).t[0]), [6, 6, Infinity]);
  assertNear(cubes.filtered({ skipMeshes: ["high"] }).raycastAll(down), { t: [5, 6] });
  assertNear(cubes.filtered({ cull: "back" }).raycastAll(down), { t: [2, 5] });
});

test("after preload, queries decode nothing", () => {
  const lace = open(pack(indices, cube("", 0).positions).bytes);
  assert.equal(lace.cacheUse().cellsDecoded, 0);
  assert.ok(lace.preload(lace.bounds()) && lace.preload());
  const before = lace.cacheUse();
  assertNear(lace.raycast(down), { t: [5] });
  assert.ok(before.bytes > 0);
  assert.deepEqual(lace.cacheUse(), before);
});

function assertQueries(subject, z) {
  const points = [0.5, 0.5, z + 0.75, 0.5, 0.5, z + 1.5];
  assertNear(subject.nearest(points, { maxDistance: 0.3 }), { distance: [0.25, Infinity] });
  assertNear(subject.signedNearest(points), { distance: [-0.25, 0.5], normal: [0, 0, 1, 0, 0, 1] });
  assert.deepEqual([...subject.contains(points)], [1, 0]);
  assert.deepEqual(Array.from(subject.windingNumber(points), (n) => Math.round(n) + 0), [1, 0]);
  const tops = subject.overlappingSphere([9, 9, 9, 1, 0.5, 0.5, z + 1.5, 0.51]);
  assertNear(tops, { query: [1, 1], triangle: [2, 3] });
  assert.ok(tops.corners.every((value, i) => i % 3 < 2 || value === z + 1));
  assertNear(subject.overlappingBox([0.4, 0.4, z - 1, 0.6, 0.6, z]), { triangle: [0, 1] });

  const clear = [0.5, 0.5, z + 2, 0.5, 0.5, z + 2.5, 0.25];
  const sunk = [0.5, 0.5, z + 1.125, 0.5, 0.5, z + 2, 0.25];
  const hits = subject.sweep([...clear, 0, 0, -3, ...clear, 9, 0, 0, ...sunk, 0, 0, -1]);
  assertNear(hits, { t: [0.25, Infinity, 0], startsInContact: [0, 0, 1], mesh: [0, NONE, 0] });
  assertNear(subject.sweep([...clear, 0, 0, -3]), { point: [0.5, 0.5, z + 1], normal: [0, 0, 1] });
  const both = [...clear, ...sunk];
  assertNear(subject.penetration(both), { depth: [0, 0.125], direction: [0, 0, 0, 0, 0, 1] });
  assertNear(subject.contacts(both), { query: [1, 1], depth: [0.125, 0.125], triangle: [2, 3] });
}

test("points, regions and capsules find a cube, in a file and in a world", () => {
  assertQueries(cubes, 0);
  const world = createWorld();
  world.add(cubes, turned(-20));
  assertQueries(world, -20);
});

test("instances move, switch and go", () => {
  const world = createWorld();
  const crate = open(pack(indices, cube("", 0).positions).bytes);
  const [level, lift] = [world.add(cubes), world.add(crate, undefined, { layers: 2 })];
  world.add(crate, turned(5), { enabled: false });
  crate.close();
  world.move(lift, new Float32Array(turned(4.5)));
  assert.deepEqual([...world.transform(lift)], turned(4.5));
  assertNear(world.raycast(down), { t: [0.5], instance: [lift] });
  assertNear(world.raycast(down, { ignore: lift }), { t: [2], instance: [level] });
  assertNear(world.raycastAll(down, { layers: 2 }), { t: [0.5, 1.5], instance: [lift, lift] });
  assert.deepEqual([...world.containing([0.5, 0.5, 5, 0.5, 0.5, 2])], [lift, NONE]);
  const snapshot = world.copy();
  world.setEnabled(lift, false);
  world.setLayers(level, 4);
  assert.deepEqual([...world.raycastAny(down, { layers: 3 })], [0]);
  world.remove(lift);
  assert.equal(world.size(), 2);
  assert.throws(() => world.move(lift, turned(0)), /no instance 1/);
  world.close();
  assert.throws(() => world.raycast(down), /the world is closed/);
  assertNear(snapshot.raycast(down), { t: [0.5] });
});

test("bad arguments throw", async () => {
  const world = createWorld();
  const other = await load();
  for (const [call, message] of [
    [() => cubes.raycast([0, 0, "1", 0, 0, 1]), /rays\[2\] must be a number/],
    [() => cubes.raycast(down, { tMax: "9" }), /tMax must be a number/],
    [() => cubes.raycast(down, { layers: 1 }), /one of tMin, tMax, not "layers"/],
    [() => cubes.raycast([...down, ...down], {}, cubes.raycast(down)), /target must be/],
    [() => cubes.raycast(down, {}, cubes.raycastSmall(down)), /target must be/],
    [() => cubes.raycast([NaN, 0, 0, 0, 0, 1]), /^Error: ray 0: .*finite/],
    [() => cubes.contains([0, 0, 0], { tMax: 1 }), /no options/],
    [() => cubes.sweep(down), /no multiple of 10/],
    [() => cubes.contacts([0, 0, 0, 0, 0, 0, -1]), /capsule 0: .*radius/],
    [() => cubes.preload([...down, ...down]), /six numbers/],
    [() => cubes.filtered({ skipMeshes: "low" }), /a list of names or numbers/],
    [() => cubes.filtered({ skipMeshes: ["roof"] }), /meshes is named "roof"/],
    [() => cubes.filtered({ cull: "front" }), /one of none, back/],
    [() => openMeshes([{ indices, positions: [0, 0, 0] }]), /mesh 0: .*out of range/],
    [() => other.createWorld().add(cubes), /the same load/],
    [() => world.add(cubes, [1, 0, 0]), /16 numbers/],
    [() => world.add(cubes, turned(0).map((x, i) => (i === 1 ? 2 : x))), /all axes alike/],
  ]) {
    assert.throws(call, message);
  }
  assert.equal(world.size(), 0);
});

const small = await (await fromPackage("query.js")).load();

/** An open sheet in two materials and several cells, among instances of a cube. */
function packScene() {
  const { points, triangles } = sheet(20);
  const scene = { asset: { version: "2.0" }, buffers: [], bufferViews: [], accessors: [] };
  const accessor = (array, componentType, type, width) => {
    const { byteLength } = array;
    const digits = Buffer.from(array.buffer).toString("base64");
    const uri = `data:application/octet-stream;base64,${digits}`;
    const buffer = scene.buffers.push({ uri, byteLength }) - 1;
    const bufferView = scene.bufferViews.push({ buffer, byteLength }) - 1;
    const count = array.length / width;
    return scene.accessors.push({ bufferView, componentType, type, count }) - 1;
  };
  const primitive = (positions, corners, material) => ({
    attributes: { POSITION: accessor(new Float32Array(positions), 5126, "VEC3", 3) },
    indices: accessor(new Uint32Array(corners), 5125, "SCALAR", 1),
    material,
  });
  const halves = [triangles.slice(0, 333), triangles.slice(333)];
  scene.materials = [{ name: "stone" }, { name: "glass", alphaMode: "BLEND" }];
  scene.meshes = [
    { primitives: halves.map((half, i) => primitive(points.flat(), half.flat(), i)) },
    { primitives: [primitive(cube("", 0).positions, indices, 0)] },
  ];
  scene.nodes = [
    { name: "floor", mesh: 0 },
    { name: "roof", mesh: 0, translation: [0, 0, 4] },
    { name: "box", mesh: 1, scale: [9, 9, 9], rotation: [0, 0, 0.6, 0.8], translation: [9, 2, -3] },
    { name: "mirrored", mesh: 1, scale: [-6, 6, 6], translation: [19, 12, -1] },
  ];
  scene.scenes = [{ nodes: [0, 1, 2, 3] }];
  write("scene.gltf", JSON.stringify(scene));
  report("pack", "scene.gltf", "scene.lace", "--source-ids", "--cell-size=6");
  return readFileSync("scene.lace");
}
const scene = packScene();

const spotAt = (i) => [(i * 7.31) % 21, (i * 3.77) % 21, (i % 9) - 2.9];
const spots = Array.from({ length: 80 }, (_, i) => spotAt(i));
const heading = (i) => [Math.sin(i), Math.cos(3 * i), i % 2 ? 1 : -1];
const rays = spots.flatMap((spot, i) => [...spot, ...heading(i)]);
const capsules = spots.map((spot, i) => [...spot, ...spot.map((x, k) => x + heading(i)[k]), 0.7]);
const rowsOf = {
  raycast: rays,
  raycastAny: rays,
  raycastAll: rays,
  raycastSmall: rays,
  nearest: spots.flat(),
  signedNearest: spots.flat(),
  windingNumber: spots.flat(),
  contains: spots.flat(),
  // These find more than the first guess has room for.
  overlappingBox: spots.flatMap((spot) => [...spot, ...spot.map((x) => x + 4)]),
  overlappingSphere: spots.flatMap((spot) => [...spot, 3]),
  sweep: capsules.flatMap((capsule, i) => [...capsule, ...heading(i + 1).map((x) => 5 * x)]),
  contacts: capsules.flat(),
  penetration: capsules.flat(),
};

function assertSameAnswers(own, other) {
  for (const [name, rows] of Object.entries(rowsOf)) {
    for (const some of [rows, rows.slice(0, rows.length / spots.length), []]) {
      assert.deepEqual(own[name](some), other[name](some), name);
    }
  }
  assert.deepEqual(own.details(rays, own.raycastSmall(rays)), other.raycast(rays));
  for (const [name, options] of [
    ["raycastAll", { tMin: 1, tMax: 5 }],
    ["signedNearest", { maxDistance: 0.5 }],
  ]) {
    assert.deepEqual(own[name](rowsOf[name], options), other[name](rowsOf[name], options), name);
  }
}

test("the query module answers every query as the whole one does", () => {
  const [own, other] = [small.open(scene), open(scene)];
  const rest = ["details", "preload", "filtered", "names", "bounds", "cacheUse", "close"];
  assert.deepEqual(Object.keys(other).sort(), [...Object.keys(rowsOf), ...rest].sort());
  assert.deepEqual([own.names(), own.bounds()], [other.names(), other.bounds()]);
  assert.deepEqual(own.names().materials, ["stone", "glass"]);
  assert.ok(other.preload());
  assertSameAnswers(own, other);
  for (const filter of [{ skipMaterials: ["glass"] }, { skipMeshes: [3, 1], cull: "back" }]) {
    assertSameAnswers(own.filtered(filter), other.filtered(filter));
  }
});

test("the query module preloads cells, if its memory has room", () => {
  const lace = small.open(scene);
  assert.ok(lace.preload([0, 0, 0, 1, 1, 1]));
  const { cells } = lace.cacheUse();
  assert.ok(lace.preload());
  const whole = lace.cacheUse();
  assert.ok(cells > 0 && whole.cells > cells && whole.fastTierBytes === 0);
  const hits = lace.raycast(rays);
  assert.deepEqual(lace.cacheUse(), whole);
  assert.ok(small.open(scene, { memory: whole.bytes }).preload());
  const tight = small.open(scene, { memory: whole.bytes >> 1 });
  assert.ok(!tight.preload());
  assert.deepEqual(tight.raycast(rays), hits);
});

test("the query module fails as the whole one does", () => {
  const messageOf = (call) => {
    try {
      call();
    } catch (error) {
      return error.message;
    }
    return assert.fail("it did not throw");
  };
  const damaged = scene.map((byte, i) => (i === scene.length >> 1 ? ~byte : byte));
  const endingInNaN = (name) => (from) => from(scene)[name]([...rowsOf[name].slice(0, -1), NaN]);
  for (const call of [
    ...Object.keys(rowsOf).map(endingInNaN),
    (from) => from(scene).preload([1, 1, 1, 0, 0, 0]),
    (from) => from(scene.subarray(0, 99)),
    (from) => from(damaged).preload(),
  ]) {
    assert.equal(messageOf(() => call(small.open)), messageOf(() => call(open)));
  }
});
