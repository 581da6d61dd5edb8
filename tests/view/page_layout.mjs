// What stays where it is, and stays in sight.

import assert from "node:assert/strict";
import { test } from "node:test";

import { choose, page, press, set, text, texts, viewport, visitApp } from "./browser.mjs";
import { objLines, sheet, write } from "./files.mjs";

const boxOf = (css) => page.locator(css).boundingBox();

test("many warnings show, and move no control", async () => {
  const names = Array.from({ length: 40 }, (_, i) => `m${i}`);
  write(
    "lost.mtl",
    names.flatMap((name) => [`newmtl ${name}`, `map_Kd ${name}.png`]),
  );
  const faces = names.flatMap((name) => [`usemtl ${name}`, "f 1/1 2/1 3/1"]);
  write(
    "lost.obj",
    "mtllib lost.mtl",
    "v 0 0 0",
    "v 1 0 0",
    "v 0 1 0",
    "vt 0 0",
    faces,
    "surf 1 2",
  );
  await visitApp();
  await choose(write("plain.obj", "usemtl m", objLines(sheet(1))));
  const places = () => Promise.all(["#format", "#light", "#viewport"].map(boxOf));
  const plain = await places();
  await choose("lost.obj", "lost.mtl");
  await page.click("#warning-count");
  assert.equal(await text("#warning-count"), "41 warnings");
  assert.match((await texts("#warnings li"))[0], /^lost\.obj: .*surf/);
  assert.deepEqual(await places(), plain);
});

test("the replay's lists move no setting", async () => {
  await choose(write("long.obj", objLines(sheet(12))));
  await set({ "tab-strips": true, "cache-size": 64, replay: 1 });
  const places = () =>
    Promise.all(["#cache-size", "#step-on", "#format", "#cache-after"].map(boxOf));
  const first = await places();
  await set({ replay: 200 });
  assert.equal((await texts("#cache-before li")).length, 64);
  assert.deepEqual(await places(), first);
});

test("a phone has room for the panel either way up, and captions have their own ground", async () => {
  for (const [width, height] of [
    [740, 340],
    [360, 700],
  ]) {
    await page.setViewportSize({ width, height });
    await press("tab-misses");
    assert.ok((await boxOf("#job-panel")).height > 240 && (await boxOf("#viewport")).height > 190);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
    await press("panel-view");
    assert.ok((await page.isVisible("#legend")) && (await page.isHidden("#format")));
    await press("panel-job");
  }
  const ground = await page.evaluate(
    () => getComputedStyle(document.querySelector("#panes p")).backgroundColor,
  );
  assert.equal(ground, "rgb(27, 31, 39)");
  await page.setViewportSize(viewport);
});
