// The camera.

import assert from "node:assert/strict";
import { test } from "node:test";

import { choose, isFirefox, isNear, page, picture, press, set, view } from "./browser.mjs";
import { objLines, write } from "./files.mjs";
import { Gltf } from "./gltf_writer.mjs";
import { ribbon, ribbonFile } from "./ribbon.mjs";

const span = (box) => box.right - box.left;

test("mouse and keys move both panes", async () => {
  await view(ribbonFile);
  const stage = await page.locator("#viewport").boundingBox();
  const [x, y] = [stage.x + 100, stage.y + 150];
  const { box: fitted } = await picture(0, 2);
  async function boxAfter(gesture) {
    await gesture();
    const { box } = await picture(0, 2);
    assert.ok(isNear(Object.values((await picture(1, 2)).box), Object.values(box), 1));
    return box;
  }
  async function drag(button, across) {
    await page.mouse.move(x, y);
    await page.mouse.down({ button });
    await page.mouse.move(x + across, y);
    await page.mouse.up({ button });
  }

  const key = (name) => () => page.keyboard.press(name);

  assert.equal((await boxAfter(() => drag("right", 30))).left, fitted.left + 30);
  assert.equal((await boxAfter(key("Shift+ArrowDown"))).top, fitted.top + 20);
  assert.deepEqual(await boxAfter(key("f")), fitted);
  assert.ok(Math.abs(span(await boxAfter(key("-"))) - 0.8 * span(fitted)) <= 2);
  assert.ok(span(await boxAfter(() => page.mouse.wheel(0, 300))) < 0.6 * span(fitted));
  assert.deepEqual(await boxAfter(() => press("fit")), fitted);
  assert.ok(span(await boxAfter(() => drag("left", 140))) < 0.7 * span(fitted));
  assert.notDeepEqual(await boxAfter(key("ArrowUp")), fitted);
});

test("two fingers zoom", { skip: isFirefox && "Playwright has no touch there" }, async () => {
  await view(ribbonFile);
  const stage = await page.locator("#viewport").boundingBox();
  const device = await page.context().newCDPSession(page);
  const { box: fitted } = await picture(0, 2);
  for (const [type, xs] of [
    ["touchStart", [50, 170]],
    ["touchMove", [80, 140]],
    ["touchEnd", []],
  ]) {
    const touchPoints = xs.map((x, id) => ({ x: stage.x + x, y: stage.y + 140, id }));
    await device.send("Input.dispatchTouchEvent", { type, touchPoints });
  }
  assert.ok(Math.abs(span((await picture(0, 2)).box) - span(fitted) / 2) <= 2);
});

test("the camera's keys work only while the picture has the focus", async () => {
  await choose(ribbonFile);
  const { box } = await picture(0, 2);
  for (const id of ["#fit", "#wireframe", "#save", "#option-overdraw"]) {
    await page.focus(id);
    for (const key of ["ArrowUp", "-"]) await page.keyboard.press(key);
    assert.deepEqual((await picture(0, 2)).box, box, id);
  }
});

test("zooming never passes through the surface", async () => {
  // A red square lies well in front of the middle, and a blue one behind it.
  const square = (z, color) => ["0 0", "4 0", "4 4", "0 4"].map((xy) => `v ${xy} ${z} ${color}`);
  await choose(
    write("layers.obj", square(1, "1 0 0"), square(-1, "0 0 1"), "f 1 2 3 4", "f 5 6 7 8"),
  );
  await set({ "job-none": true, light: "none" });
  const stage = await page.locator("#viewport").boundingBox();
  for (const zoom of [() => page.mouse.wheel(0, -900), () => page.keyboard.press("+")]) {
    await press("fit");
    await page.mouse.move(stage.x + stage.width / 2, stage.y + stage.height / 2);
    await page.focus("#marks");
    for (let i = 0; i < 16; i++) await zoom();
    const { at, box, width } = await picture();
    assert.ok(isNear(at(0.5, 0.5), [255, 0, 0], 12), String(at(0.5, 0.5)));
    assert.equal(span(box), width - 1);
  }
});

test("a flat model opens from its front, whichever way that faces", async () => {
  const planes = [
    (u, v) => [v, u, 0],
    (u, v) => [0, v, u],
    (u, v) => [u, 0, v],
    (u, v) => [u, v, -2 * u],
  ];
  for (const plane of planes) {
    const corners = [
      [0, 0],
      [1, 0],
      [1, 1],
      [0, 1],
    ].map(([u, v]) => `v ${plane(u, v).join(" ")} 0 1 0`);
    await choose(write("flat_side.obj", corners, "f 1 2 3 4"));
    await set({ "back-faces": "marked" });
    const [red, green] = (await picture(0, 2)).at(0.5, 0.5);
    assert.ok(green > 200 && red < 30, String(plane));
  }
});

test("map coordinates give the picture that small ones do", async () => {
  /** In both kinds of view. */
  async function picturesOf(file) {
    await choose(file);
    await set({ "job-none": true, "tab-misses": true });
    const pictures = [(await picture()).data];
    await press("tab-textured");
    await page.focus("#marks");
    for (const key of ["ArrowLeft", "ArrowUp", "-"]) await page.keyboard.press(key);
    return [...pictures, (await picture()).data];
  }
  const differing = (a, b) => a.filter((value, i) => Math.abs(value - b[i]) > 2).length;
  const asObj = (mesh) => write("map.obj", objLines(mesh));
  function asGltf({ points, triangles }) {
    const gltf = new Gltf();
    gltf.show([gltf.primitive({ POSITION: points }, triangles.flat())]);
    return gltf.save("map.gltf");
  }
  for (const [fileOf, side] of [
    [asObj, 0.03],
    [asGltf, 1],
  ]) {
    const near = await picturesOf(fileOf(ribbon()));
    const far = await picturesOf(fileOf(ribbon(500000 + side, 5400000 + side, side)));
    for (const i of [0, 1]) assert.ok(differing(near[i], far[i]) < 30, `${side} ${i}`);
  }
});
