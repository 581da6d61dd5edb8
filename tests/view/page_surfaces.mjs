// Cells, textures, motion and parts.

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { test } from "node:test";

import {
  choose,
  isNear,
  page,
  picture,
  set,
  settled,
  table,
  text,
  texts,
  view,
} from "./browser.mjs";
import { fourTexels, objLines, paste, report, sheet, write } from "./files.mjs";
import { Gltf } from "./gltf_writer.mjs";

test("cells show by level, and a click casts the ray that the command does", async () => {
  const flat = sheet(40, [500000, 5400000, 0]);
  for (const point of flat.points) point[2] = 0;
  write("flat.obj", objLines(flat));
  const { cells } = report("pack", "flat.obj", "flat.lace", "--cell-size", "16", "--source-ids");
  await view("flat.lace");
  const large = ({ counts }) => [...counts].filter(([, pixels]) => pixels > 1000);
  assert.equal(await text("#level-count"), `Level 0: ${cells} cells`);
  const whole = await picture();
  assert.equal(large(whole).length, cells);

  const { left, right, top, bottom } = whole.box;
  const stage = await page.locator("#viewport").boundingBox();
  await page.mouse.click(
    stage.x + left + 0.2 * (right - left),
    stage.y + bottom - 0.6 * (bottom - top),
  );
  const lit = await picture();
  assert.deepEqual(lit.at(0.2, 0.6), whole.at(0.2, 0.6));
  assert.ok(Math.max(...lit.at(0.9, 0.1)) < 90);
  const hit = await table("hit");
  assert.deepEqual(hit.Decoded, [`1 of ${cells} cells`]);
  const point = hit.Hit[0].split(", ").map(Number);
  assert.ok(isNear(point, [500008, 5400024, 0], 0.5), hit.Hit[0]);
  const [row] = JSON.parse(paste(`${await text("#ray-command code")} --json`)).rows;
  assert.ok(isNear(point, [row.x, row.y, row.z], 0.001));
  assert.deepEqual(hit.Triangle, [String(row.triangle)]);

  await page.keyboard.press("Enter");
  await settled();
  assert.equal((await table("hit")).Hit[0], "500020.000, 5400020.000, 0.000");
  await page.mouse.click(stage.x + 5, stage.y + 60);
  await settled();
  assert.deepEqual((await table("hit")).Hit, ["nothing"]);
  await set({ "clear-ray": true, level: 1 });
  const nodes = Number((await text("#level-count")).match(/^Level 1: (\d+) inner node/)[1]);
  assert.ok(nodes < cells);
  assert.equal(large(await picture()).length, nodes);
});

test("textures, vertex colours, back faces and edges show", async () => {
  write("art/four.bmp", fourTexels);
  write("quad.mtl", "newmtl m", "Kd 1 1 1", "map_Kd -clamp on art/four.bmp");
  const corners = ["0 0", "1 0", "1 1", "0 1"];
  write(
    "quad.obj",
    "mtllib quad.mtl",
    "usemtl m",
    corners.map((xy) => `v ${xy} 0 1 1 0.2`),
    corners.map((uv) => `vt ${uv}`),
    "f 1/1 2/2 3/3 4/4",
  );
  await view("quad.obj");
  const quarters = async () => {
    const { at } = await picture();
    return [at(0.2, 0.1), at(0.8, 0.1), at(0.2, 0.9), at(0.8, 0.9)];
  };
  await set({ "job-none": true, light: "none" });
  const colors = [
    [255, 0, 0],
    [0, 255, 0],
    [0, 0, 51],
    [255, 255, 51],
  ];
  assert.ok(isNear((await quarters()).flat(), colors.flat()), String(await quarters()));
  await set({ "vertex-colors": false });
  assert.ok(isNear((await quarters())[2], [0, 0, 255]));
  await set({ textures: false });
  assert.ok(isNear((await picture()).at(0.5, 0.5), [255, 255, 255]));
  await set({ wireframe: true });
  const wired = await picture();
  assert.ok([0.49, 0.495, 0.5, 0.505, 0.51].some((share) => wired.at(share, 0.5)[0] < 220));
  await set({ wireframe: false, "tab-textures": true });
  assert.equal(await text("#images b"), "Base colour, 2 × 2");

  await set({ "tab-textured": true, "back-faces": "marked" });
  await page.mouse.move(300, 250);
  await page.mouse.down();
  await page.mouse.move(708, 250);
  await page.mouse.up();
  const [r, g, b] = (await quarters())[0];
  assert.ok(r > 150 && g < 40 && b > 120);
  await set({ "back-faces": "plain" });
  assert.ok(isNear((await quarters())[0], [255, 255, 255]));
  await set({ "back-faces": "culled" });
  assert.equal((await picture()).counts.size, 0);
});

test("a second UV set, its transform, mirroring and emission show", async () => {
  write("four.bmp", fourTexels);
  // Two triangles, their UVs, and as much of zeros.
  const corners = [0, 0, 1, 0, 1, 1, 0, 0, 1, 1, 0, 1];
  const positions = corners.flatMap((x, i) => (i % 2 ? [x, 0] : [x]));
  const data = Buffer.from(new Float32Array([...positions, ...corners]).buffer);
  const accessor = { componentType: 5126, count: 6, type: "VEC2" };
  const transform = { offset: [1, 1], scale: [1, -1] };
  const texture = { index: 0, texCoord: 1, extensions: { KHR_texture_transform: transform } };
  const asset = {
    asset: { version: "2.0" },
    buffers: [{ byteLength: data.length, uri: `data:;base64,${data.toString("base64")}` }],
    bufferViews: [{ buffer: 0, byteLength: data.length }],
    accessors: [
      { ...accessor, bufferView: 0, type: "VEC3", min: [0, 0, 0], max: [1, 1, 0] },
      accessor,
      { ...accessor, bufferView: 0, byteOffset: 72 },
    ],
    extensionsUsed: ["KHR_texture_transform"],
    images: [{ uri: "four.bmp" }],
    samplers: [{ wrapS: 33648, magFilter: 9728 }],
    textures: [{ source: 0, sampler: 0 }],
    materials: [
      {
        pbrMetallicRoughness: { baseColorTexture: texture, metallicFactor: 0 },
        emissiveFactor: [0, 0, 0.2159],
      },
    ],
    meshes: [
      { primitives: [{ attributes: { POSITION: 0, TEXCOORD_0: 1, TEXCOORD_1: 2 }, material: 0 }] },
    ],
  };
  write("mirrored.gltf", JSON.stringify(asset));
  report("pack", "mirrored.gltf", "mirrored.lace");
  for (const file of ["mirrored.gltf", "mirrored.lace"]) {
    await choose(file, "four.bmp");
    await set({ "job-none": true, "tab-textured": true, textures: true, light: "none" });
    const { at } = await picture();
    assert.ok(isNear(at(0.2, 0.1), [0, 255, 128]), `${file}: ${at(0.2, 0.1)}`);
    assert.ok(isNear(at(0.8, 0.1), [255, 0, 128]), `${file}: ${at(0.8, 0.1)}`);
  }
});

/** A red square that a clip lifts, and a green one that a morph target lowers. */
function movingSquares() {
  const gltf = new Gltf();
  const square = (x) => [0, 1, 2, 3].map((i) => [x + (i & 1), i >> 1, 0]);
  const indices = [0, 1, 2, 2, 1, 3];
  const colored = (x, color, fields) =>
    gltf.primitive({ POSITION: square(x), COLOR_0: Array(4).fill(color) }, indices, fields);
  gltf.show([colored(0, [1, 0, 0])], [{ name: "red" }]);
  const targets = [
    {
      POSITION: gltf.floats([
        [0, 0, 0],
        [0, 0, 0],
        [0, -0.5, 0],
        [0, -0.5, 0],
      ]),
    },
  ];
  gltf.show([colored(2, [0, 1, 0], { targets })], [{ name: "green" }]);
  gltf.json.meshes[1].extras = { targetNames: ["squat"] };
  const sampler = {
    input: gltf.floats([[0], [2]]),
    output: gltf.floats([
      [0, 0, 0],
      [0, 1, 0],
    ]),
  };
  gltf.add("animations", {
    name: "rise",
    samplers: [sampler],
    channels: [{ sampler: 0, target: { node: 0, path: "translation" } }],
  });
  return gltf.save("moving.gltf");
}

/** The channel that is brightest at shares of the box round a pane's picture, or -1 for nothing. */
async function channelsAt(pane, ...places) {
  const { at } = await picture(pane, 2);
  return places.map((place) => at(...place).findIndex((value) => value > 150));
}

test("clips and morph weights move both sides", async () => {
  await choose(movingSquares());
  await set({ "job-compress": true, "vertex-colors": true });
  assert.deepEqual(await texts("#clip option"), ["At rest", "rise"]);
  await set({ time: 0.5 });
  assert.equal(await text("#seconds"), "1.00 of 2.00 s");
  for (const pane of [0, 1]) {
    assert.deepEqual(
      await channelsAt(pane, [0.1, 0.9], [0.1, 0.2], [0.9, 0.6], [0.9, 0.9]),
      [0, -1, 1, -1],
    );
  }
  await set({ "play-clip": true }, false);
  await page.waitForFunction(() => document.getElementById("time").valueAsNumber > 0.52);
  await set({ clip: "" });

  assert.deepEqual(await texts("#morphs label"), ["squat"]);
  await page.locator("#morphs input").fill("1");
  for (const pane of [0, 1])
    assert.deepEqual(await channelsAt(pane, [0.1, 0.2], [0.9, 0.4], [0.9, 0.6]), [0, 1, -1]);
});

test("a part is hidden on both sides, and the camera fits to another", async () => {
  assert.deepEqual(await texts("#parts label"), ["red", "green"]);
  await page.locator("#parts input").nth(1).uncheck();
  for (const pane of [0, 1])
    assert.deepEqual(await channelsAt(pane, [0.1, 0.2], [0.9, 0.2]), [0, 0]);
  await page.getByLabel("Fit to red").click();
  const { box, width } = await picture(0, 2);
  assert.ok(box.right - box.left > 0.7 * width && box.left > 0);
});
