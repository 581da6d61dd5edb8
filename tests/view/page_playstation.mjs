// What only PlayStation models have.

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { copyFileSync } from "node:fs";
import { test } from "node:test";

import {
  assertSavedAsCommand,
  choose,
  isNear,
  page,
  picture,
  press,
  set,
  text,
  texts,
  view,
} from "./browser.mjs";
import { caseFile, write } from "./files.mjs";

const words = (...values) => Buffer.from(new Uint32Array(values).buffer);
const halfwords = (...values) => Buffer.from(new Uint16Array(values).buffer);
const rgb15 = (red, green, blue) => red | (green << 5) | (blue << 10);
const stp = 0x8000;

/** Page 10, with 4 bits. Its left texels are colour 1, and its right ones colour 2, of two CLUTs. */
function tim() {
  const clut = (first, second) => [0, first, second, ...Array(13).fill(0)];
  const cluts = halfwords(
    ...clut(rgb15(8, 0, 0) | stp, rgb15(0, 31, 0)),
    ...clut(rgb15(0, 0, 8) | stp, rgb15(31, 31, 0)),
  );
  const pixels = halfwords(...Array(16).fill([0x1111, 0x1111, 0x2222, 0x2222]).flat());
  const block = (x, y, width, height, data) =>
    Buffer.concat([words(12 + data.length), halfwords(x, y, width, height), data]);
  return Buffer.concat([words(0x10, 8), block(0, 480, 16, 2, cluts), block(640, 0, 4, 16, pixels)]);
}

/** A grey square, and in front of it one with that texture, in a blend mode. Neither is lit. */
function tmd(blendMode) {
  const grey = Buffer.concat([
    Buffer.from([5, 3, 1, 0x29, 100, 100, 100, 0x29]),
    halfwords(0, 1, 2, 3),
  ]);
  const uvs = halfwords(0, 480 << 6, 15, 10 | (blendMode << 5), 15 << 8, 0, (15 << 8) | 15, 0);
  const textured = Buffer.concat([
    Buffer.from([9, 7, 1, 0x2f]),
    uvs,
    Buffer.from([128, 128, 128, 0]),
    halfwords(4, 5, 6, 7),
  ]);
  const corners = [1, 0].flatMap((z) =>
    [0, 1, 2, 3].flatMap((i) => [1000 * (i & 1), 1000 * (i >> 1), z, 0]),
  );
  const [table, primitives] = [28, Buffer.concat([grey, textured])];
  return Buffer.concat([
    words(0x41, 0, 1, table + primitives.length, 8, 0, 0, table, 2, 0),
    primitives,
    halfwords(...corners),
  ]);
}

const halves = async () => {
  const { at } = await picture();
  return [at(0.2, 0.5), at(0.8, 0.5)];
};
const assertHalves = async (...colors) =>
  assert.ok(isNear((await halves()).flat(), colors.flat()), String(await halves()));
const [red, green] = [66, [0, 255, 0]];

test("polygons blend as on the console, and only where a texel has the STP bit", async () => {
  write("blend/pane.tim", tim());
  const modes = [
    [(100 + red) / 2, 50, 50],
    [100 + red, 100, 100],
    [100 - red, 100, 100],
    [100 + red / 4, 100, 100],
  ];
  await view(write("blend/pane.tmd", tmd(0)));
  await assertHalves(modes[0], green);
  for (const mode of [1, 2, 3]) {
    await choose(write("blend/pane.tmd", tmd(mode)), "blend/pane.tim");
    await assertHalves(modes[mode], green);
  }
  await set({ "blend-mode": "subtract" });
  await assertHalves(modes[2], green);
  await set({ "blend-mode": "off" });
  await assertHalves([red, 0, 0], green);
});

test("video memory shows a page through each palette, on the model too", async () => {
  const texelAt = (id, x, y) =>
    page.evaluate(
      ([own, ...place]) => [
        ...document
          .getElementById(own)
          .getContext("2d")
          .getImageData(...place, 1, 1).data,
      ],
      [id, x, y],
    );
  await press("tab-vram");
  assert.deepEqual(await texts("#vram-palette option"), ["At 0, 480, in use", "At 0, 481"]);
  // 0x2222 as a colour.
  assert.deepEqual(await texelAt("vram", 643, 8), [16, 140, 66, 255]);
  assert.deepEqual(await texelAt("vram-picture", 12, 8), [...green, 255]);
  await set({ "vram-palette": 481 << 6 });
  assert.deepEqual(await texelAt("vram-picture", 12, 8), [255, 255, 0, 255]);
  await assertHalves([0, 0, red], [255, 255, 0]);
  await press("tab-textured");
  await assertHalves([red, 0, 0], green);
});

test("a page holds the textures and motions that a model uses, and its command names them", async () => {
  write("game/art/pane.tim", tim());
  write("game/models/pane.tmd", tmd(0));
  await view("game/models/pane.tmd", "--textures", "game/art");
  await press("job-convert");
  assert.equal(await text("#command code"), "trilace convert pane.tmd pane.glb --textures=../art");
  await assertSavedAsCommand("game/models");

  for (const name of ["mixed.tmd", "turn.tod"])
    copyFileSync(caseFile(`ps1/loose/${name}`), `game/${name}`);
  await view("game/mixed.tmd", "--motion", "game/turn.tod", "--frame", "1");
  assert.deepEqual(await texts("#clip option"), ["At rest", "turn"]);
  await set({ "job-convert": true, format: "ply" });
  await assertSavedAsCommand("game");
});

test("an HMD is saved as the command strips it", async () => {
  copyFileSync(caseFile("ps1/strips/00040059.hmd"), "model.hmd");
  await choose("model.hmd");
  await set({ "job-strip": true, format: "hmd" });
  await assertSavedAsCommand();
});
