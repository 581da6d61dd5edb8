// Scenes that are drawn by instancing.

import assert from "node:assert/strict";
import { test } from "node:test";

import { choose, isNear, picture, set, table, text, view } from "./browser.mjs";
import { report } from "./files.mjs";
import { Gltf } from "./gltf_writer.mjs";

/**
 * A red square, and `count` instances of one whose strip has so many empty triangles that
 * copies of it would be too large.
 */
function squares(material, count, nodeOf) {
  const gltf = new Gltf();
  const POSITION = [0, 1, 2, 3].map((i) => [i & 1, i >> 1, 0]);
  const NORMAL = POSITION.map(() => [0.6, 0, 0.8]);
  const COLOR_0 = POSITION.map(() => [1, 0, 0]);
  gltf.show([gltf.primitive({ POSITION, COLOR_0 }, [0, 1, 2, 2, 1, 3])]);
  const strip = [0, 1, 2, ...Array(30_000).fill(3)];
  const fields = { mode: 5, material: gltf.add("materials", material) };
  const nodes = Array.from({ length: count }, (_, i) => nodeOf(i));
  gltf.show([gltf.primitive({ POSITION, NORMAL }, strip, fields)], nodes);
  return gltf.save("squares.gltf");
}

test("instances are drawn and counted", async () => {
  const blue = { pbrMetallicRoughness: { baseColorFactor: [0, 0, 1, 1] } };
  // Twenty fill the second square from the left, and twenty mirrored ones the fourth.
  const file = squares(blue, 40, (i) => ({
    translation: [i < 20 ? 1 : 4, (i % 20) / 20, 0],
    scale: [i < 20 ? 1 : -1, 1 / 20, 1],
  }));
  await view(file);
  await set({ "job-none": true, "tab-misses": true });
  assert.match(await text("#size"), /^82 triangles/);
  assert.equal(
    await text("#before-figure"),
    `${report("info", file).acmr.toFixed(3)} misses a triangle`,
  );
  assert.deepEqual((await table("legend"))["3 misses"], ["41"]);
  const painted = await picture();
  assert.deepEqual(painted.at(0.6, 0.5), painted.backdrop);
  assert.notDeepEqual(painted.at(0.9, 0.5), painted.backdrop);
});

test("very many nodes are drawn by instancing, and mirrored ones show their fronts", async () => {
  const gltf = new Gltf();
  const POSITION = [0, 1, 2, 3].map((i) => [i & 1, i >> 1, 0]);
  const material = gltf.add("materials", {
    pbrMetallicRoughness: { baseColorFactor: [0, 0, 1, 1] },
    extensions: { KHR_materials_unlit: {} },
  });
  const nodes = Array.from({ length: 6000 }, (_, i) => ({
    translation: [i % 2 ? 0 : 3, (i >> 1) / 3000, 0],
    scale: [i % 2 ? 1 : -1, 1 / 3000, 1],
  }));
  gltf.show([gltf.primitive({ POSITION }, [0, 1, 2, 2, 1, 3], { material })], nodes);
  await choose(gltf.save("rows.gltf"));
  const { at, backdrop } = await picture(1, 2);
  for (const [i, color] of [[0, 0, 255], backdrop, [0, 0, 255]].entries()) {
    assert.ok(isNear(at((i + 0.5) / 3, 0.5), color), `${i}: ${at((i + 0.5) / 3, 0.5)}`);
  }
});
