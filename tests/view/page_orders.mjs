// Misses, strips and the camera.

import assert from "node:assert/strict";
import { test } from "node:test";

import { isNear, page, picture, press, set, table, text, view } from "./browser.mjs";
import { objLines, write } from "./files.mjs";
import { blueGrey, green, red, ribbon, ribbonColors, ribbonFile, yellow } from "./ribbon.mjs";

const column = (rows, index) => Object.values(rows).map((cells) => cells[index]);
const chips = (id) => page.locator(`#${id} li`).allTextContents();

test("faces have the colours of their misses", async () => {
  await view(ribbonFile);
  assert.deepEqual(ribbonColors(await picture(0, 2)), [red, yellow, blueGrey, green]);
  // One strip misses 3, 1, 1 and 1 times.
  assert.deepEqual(ribbonColors(await picture(1, 2)).sort(), [red, yellow, yellow, yellow].sort());
  assert.deepEqual(column(await table("legend"), 0), ["1", "1", "1", "1", "0"]);
  assert.deepEqual(column(await table("legend"), 1), ["0", "3", "0", "1", "0"]);

  await set({ "color-blind": true });
  const others = ribbonColors(await picture(0, 2)).map(String);
  assert.equal(new Set([...others, ...[red, yellow, blueGrey, green].map(String)]).size, 8);
  await set({ "color-blind": false, "cache-size": 3 });
  assert.deepEqual(ribbonColors(await picture(0, 2)), [red, yellow, blueGrey, blueGrey]);
});

test("faces left in the list are sheer, with an outline", async () => {
  await view(ribbonFile);
  await set({ "min-strip": 5 });
  assert.deepEqual((await table("legend"))["Left in the list"], ["0", "4"]);
  const after = await picture(1, 2);
  const sheerRed = red.map((channel, i) => channel / 4 + after.backdrop[i] * 0.75);
  assert.equal(ribbonColors(after).filter((color) => isNear(color, sheerRed)).length, 1);
  assert.ok(Math.max(...after.at(0.5, 0.5)) > 130);
});

test("the replay draws in order, and shows the cache", async () => {
  await view(ribbonFile);
  await set({ "cache-size": 3, "tab-strips": true });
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

  const apart = [...objLines(ribbon()), "v 3 0 0", "v 4 0 0", "v 4 1 0", "f 7 8 9"];
  await view(write("apart.obj", apart));
  await press("tab-strips");
  const { at } = await picture(1, 2);
  assert.deepEqual(at(0.1, 0.3), at(0.4, 0.7));
  assert.ok(!isNear(at(0.1, 0.3), at(0.95, 0.3), 40));
});

test("mouse, touch and keys move both panes", async () => {
  await view(ribbonFile);
  const { box: fitted } = await picture(0, 2);
  const span = (box) => box.right - box.left;
  async function boxAfter(gesture) {
    await gesture();
    const { box } = await picture(0, 2);
    assert.deepEqual((await picture(1, 2)).box, box);
    return box;
  }
  async function drag(button, across) {
    await page.mouse.move(100, 150);
    await page.mouse.down({ button });
    await page.mouse.move(100 + across, 150);
    await page.mouse.up({ button });
  }
  const device = await page.context().newCDPSession(page);
  async function touch(from, to) {
    for (const [type, xs] of [
      ["touchStart", from],
      ["touchMove", to],
      ["touchEnd", []],
    ]) {
      const touchPoints = xs.map((x, id) => ({ x, y: 170, id }));
      await device.send("Input.dispatchTouchEvent", { type, touchPoints });
    }
  }
  const key = (name) => () => page.keyboard.press(name);

  assert.equal((await boxAfter(() => drag("right", 30))).left, fitted.left + 30);
  assert.equal((await boxAfter(key("Shift+ArrowDown"))).top, fitted.top + 20);
  assert.deepEqual(await boxAfter(key("f")), fitted);
  assert.ok(Math.abs(span(await boxAfter(key("-"))) - 0.8 * span(fitted)) <= 2);
  assert.ok(span(await boxAfter(() => page.mouse.wheel(0, 300))) < 0.6 * span(fitted));
  assert.deepEqual(await boxAfter(() => press("fit")), fitted);
  const pinched = await boxAfter(() => touch([50, 170], [80, 140]));
  assert.ok(Math.abs(span(pinched) - span(fitted) / 2) <= 2);
  assert.ok(span(await boxAfter(() => drag("left", 140))) < 0.6 * span(pinched));
  assert.deepEqual(await boxAfter(() => touch([160], [20])), pinched);
  assert.notDeepEqual(await boxAfter(key("ArrowUp")), pinched);
  const edgeOn = await boxAfter(() => press("z-up"));
  assert.ok(edgeOn.bottom - edgeOn.top < 30);
});

test("map coordinates give the picture that small ones do", async () => {
  await view(ribbonFile);
  const { data } = await picture(0, 2);
  await view(write("map.obj", objLines(ribbon(500000.01, 5400000.01, 0.03))));
  assert.deepEqual((await picture(0, 2)).data, data);
  assert.match(await text("#save-note"), /Cannot be saved: \.strip holds floats/);
});
