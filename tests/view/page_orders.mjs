// Misses and strips.

import assert from "node:assert/strict";
import { test } from "node:test";

import { choose, isNear, page, picture, press, set, table, text, view } from "./browser.mjs";
import { objLines, report, sheet, write } from "./files.mjs";
import { blueGrey, green, red, ribbon, ribbonColors, ribbonFile, yellow } from "./ribbon.mjs";

const apart = [...objLines(ribbon()), "v 3 0 0", "v 4 0 0", "v 4 1 0", "f 7 8 9"];
const column = (rows, index) => Object.values(rows).map((cells) => cells[index]);
const chips = (id) => page.locator(`#${id} li`).allTextContents();

test("faces have the colours of their misses", async () => {
  await view(ribbonFile);
  await set({ "job-strip": true, "tab-misses": true });
  assert.deepEqual(ribbonColors(await picture(0, 2)), [red, yellow, blueGrey, green]);
  // One strip misses 3, 1, 1 and 1 times.
  assert.deepEqual(ribbonColors(await picture(1, 2)).sort(), [red, yellow, yellow, yellow].sort());
  assert.deepEqual(column(await table("legend"), 0), ["1", "1", "1", "1"]);
  assert.deepEqual(column(await table("legend"), 1), ["0", "3", "0", "1"]);

  await set({ "color-blind": true });
  const others = ribbonColors(await picture(0, 2)).map(String);
  assert.equal(new Set([...others, ...[red, yellow, blueGrey, green].map(String)]).size, 8);
  await set({ "color-blind": false, "cache-size": 3 });
  assert.deepEqual(ribbonColors(await picture(0, 2)), [red, yellow, blueGrey, blueGrey]);
});

test("faces in no strip are sheer, with an outline", async () => {
  await choose(write("apart.obj", apart));
  await set({ "job-strip": true, format: "glb", "option-min_strip": 2, "tab-misses": true });
  assert.deepEqual((await table("legend"))["In no strip"], ["0", "1"]);
  const after = await picture(1, 2);
  assert.ok(
    isNear(
      after.at(0.95, 0.3),
      red.map((channel, i) => channel / 4 + after.backdrop[i] * 0.75),
    ),
  );
});

test("the vendors' models give the command's figures", async () => {
  await choose(write("vendors.obj", objLines(sheet(20))));
  for (const model of ["nvidia", "amd"]) {
    await set({ model });
    assert.equal(
      await text("#before-figure"),
      `${report("info", "vendors.obj")[`acmr_${model}`].toFixed(3)} misses a triangle`,
    );
  }
});

test("the replay draws in order, and shows the cache", async () => {
  await view(ribbonFile);
  await set({ "cache-size": 3, "job-strip": true });
  assert.equal(new Set(ribbonColors(await picture(1, 2)).map(String)).size, 1);
  await set({ replay: 2 });
  assert.deepEqual(await chips("cache-before"), ["3", "2", "1"]);
  const isDrawn = ribbonColors(await picture(0, 2)).map((color) => Math.max(...color) > 60);
  assert.deepEqual(isDrawn, [true, true, false, false]);
  await press("step-on");
  assert.deepEqual(await chips("cache-before"), ["5", "4", "3"]);
  assert.deepEqual(await page.locator("#cache-before .hit").allTextContents(), ["3"]);
  await press("step-back");
  assert.equal(await text("#step"), "2 of 4 triangles");
  await set({ speed: 300, play: true });
  await page.waitForFunction(() => document.getElementById("replay").value === "4");

  await choose("apart.obj");
  await press("job-strip");
  const { at } = await picture(1, 2);
  assert.deepEqual(at(0.1, 0.3), at(0.4, 0.7));
  assert.ok(!isNear(at(0.1, 0.3), at(0.95, 0.3), 40));
});

test("the replay ends with the shorter side", async () => {
  await choose("vendors.obj");
  await set({ "job-simplify": true, "option-ratio": 0.25, "tab-strips": true });
  assert.equal(await text("#step"), "200 of 200 triangles");
  await set({ replay: 199, speed: 30000, play: true });
  await page.waitForFunction(() => document.getElementById("play").textContent === "Play");
  assert.equal(await text("#step"), "200 of 200 triangles");
});
