// The page, in a browser.

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, readFileSync } from "node:fs";
import process from "node:process";
import { test } from "node:test";

import { complaints, page, picture, press, savedStrips, set, settled } from "./browser.mjs";
import { table, text, view, visit } from "./browser.mjs";
import { fourTexels, objLines, paste, report, sheet, write } from "./files.mjs";

const [green, yellow, blueGrey, red] = [
  [56, 184, 88],
  [244, 212, 60],
  [116, 136, 184],
  [228, 52, 48],
];

// Two squares side by side. In this order their triangles miss 3, 1, 2 and 0 times.
const ribbon = (x = 0, y = 0, side = 1) => ({
  points: [
    [0, 0],
    [1, 0],
    [0, 1],
    [1, 1],
    [2, 0],
    [2, 1],
  ].map(([u, v]) => [x + u * side, y + v * side, 0]),
  triangles: [
    [0, 1, 2],
    [2, 1, 3],
    [3, 4, 5],
    [1, 4, 3],
  ],
});
const ribbonColors = ({ at }) => [at(0.15, 0.3), at(0.35, 0.7), at(0.85, 0.7), at(0.65, 0.3)];
const ribbonFile = write("ribbon.obj", objLines(ribbon()));

const column = (rows, index) => Object.values(rows).map((cells) => cells[index]);
const chips = (id) => page.locator(`#${id} li`).allTextContents();
const isNear = (a, b, reach = 3) => a.every((channel, i) => Math.abs(channel - b[i]) <= reach);

async function assertSavedAsCommand(output) {
  const { name, bytes } = await savedStrips();
  paste(`${await text("#strip-command code")} -f`);
  assert.ok(bytes.equals(readFileSync(output ?? name)), await text("#strip-command code"));
}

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

test("each setting gives the figures and the bytes of the command", async () => {
  const lines = objLines(sheet(24));
  for (const [i, line] of ["g a", "usemtl x", "g b", "usemtl y", "usemtl x"].entries()) {
    lines.splice(700 + 170 * i, 0, line);
  }
  await view(write("sheet.obj", lines));
  await assertSavedAsCommand();
  // The first of these runs is stale before it ends.
  await set({ effort: "best", "cache-size": 9, "min-strip": 12, join: "none" }, false);
  await set({ effort: "fast" });
  const options = "--cache 9 --min-strip 12 --join none --effort fast";
  assert.equal(await text("#strip-command code"), `trilace strip sheet.obj sheet.strip ${options}`);
  await assertSavedAsCommand();
  const done = report("strip", "sheet.obj", "sheet.strip", ...options.split(" "));
  const figures = await table("figures");
  const acmrs = [done.acmr_before, done.acmr_after].map((acmr) => acmr.toFixed(3));
  assert.deepEqual(figures["Misses per triangle"], acmrs);
  assert.equal(figures.Strips[1], String(done.strips_after));

  for (const model of ["nvidia", "amd"]) {
    await set({ model });
    const { acmr_before: acmr } = report("optimize", "sheet.obj", "o.ply", "--cache", model);
    assert.equal((await table("figures"))["Misses per triangle"][0], acmr.toFixed(3));
  }
  await set({ join: "restart" });
  assert.ok(await page.isDisabled("#save"));
  paste(await text("#strip-command code"));
  assert.ok(existsSync("sheet.ply"));
});

test("attributes and doubles keep vertices apart, as in the command", async () => {
  const { points, triangles } = sheet(6);
  const names = ["x", "y", "z", "nx", "ny", "nz", "s", "t", "quality"];
  const corners = triangles.flat().map((vertex, i) => {
    const [x, y, z] = points[vertex];
    const [far, tilt, u, quality] = [7, 11, 13, 17].map((step) => Number(i % step === 0));
    return [x + far * 1e-12, y, z, tilt, 0, 1 - tilt, u, 0, quality].join(" ");
  });
  write(
    "soup.ply",
    "ply",
    "format ascii 1.0",
    `element vertex ${corners.length}`,
    names.map((name, i) => `property ${i < 3 ? "double" : "float"} ${name}`),
    `element face ${triangles.length}`,
    "property list uchar int vertex_indices",
    "end_header",
    corners,
    triangles.map((_, t) => `3 ${3 * t} ${3 * t + 1} ${3 * t + 2}`),
  );
  await view("soup.ply");
  await assertSavedAsCommand();
});

test("a mesh past 16-bit indices says why it is not saved", async () => {
  const { triangles } = ribbon();
  const points = Array.from({ length: 65538 }, (_, i) => [i % 3 === 1 ? 1e-3 : 0, i, 0]);
  for (let i = 6; i < points.length; i += 3) triangles.push([i, i + 1, i + 2]);
  await view(write("many.obj", objLines({ points, triangles })));
  assert.match(await text("#save-note"), /65538 vertices are more than the 65536/);
  assert.ok(await page.isDisabled("#save"));
});

test("cells show by level, and a click casts the ray that the command does", async () => {
  const flat = sheet(40, [500000, 5400000, 0]);
  for (const point of flat.points) point[2] = 0;
  write("flat.obj", objLines(flat));
  const { cells } = report("pack", "flat.obj", "flat.lace", "--cell-size", "16", "--source-ids");
  await view("flat.lace");
  const large = ({ counts }) => [...counts].filter(([, pixels]) => pixels > 400);
  assert.equal(await text("#level-count"), `Level 0: ${cells} cells`);
  const whole = await picture();
  assert.equal(large(whole).length, cells);

  const { left, right, top, bottom } = whole.box;
  const stage = await page.locator("#stage").boundingBox();
  await page.mouse.click(left + 0.2 * (right - left), stage.y + bottom - 0.6 * (bottom - top));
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
  await page.mouse.click(5, stage.y + 5);
  await settled();
  assert.deepEqual((await table("hit")).Hit, ["nothing"]);
  await set({ "clear-ray": true, level: 1 });
  const directories = Number((await text("#level-count")).match(/^Level 1: (\d+) director/)[1]);
  assert.ok(directories < cells);
  assert.equal(large(await picture()).length, directories);
  await press("tab-misses");
  assert.equal((await table("figures")).Triangles[1], "3,200");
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
  await press("tab-textured");
  assert.deepEqual(await quarters(), [
    [255, 0, 0],
    [0, 255, 0],
    [0, 0, 51],
    [255, 255, 51],
  ]);
  await set({ "vertex-colors": false });
  assert.deepEqual((await quarters())[2], [0, 0, 255]);
  await set({ textures: false });
  assert.deepEqual((await picture()).at(0.5, 0.5), [255, 255, 255]);
  await set({ wireframe: true });
  assert.ok((await picture()).at(0.5, 0.5)[0] < 200);

  await page.mouse.move(10, 150);
  await page.mouse.down();
  await page.mouse.move(418, 150);
  await page.mouse.up();
  const [r, g, b] = (await quarters())[0];
  assert.ok(r > 150 && g < 40 && b > 120);
  await set({ "back-faces": "plain" });
  assert.ok(isNear((await quarters())[0], [255, 255, 255]));
  await set({ "back-faces": "hidden" });
  assert.equal((await picture()).counts.size, 0);
});

test("names stay text", async () => {
  const hostile = `</script><!--<script>document.title="x"</script><img src=x>@data@`;
  write(
    "names.obj",
    Buffer.from(`usemtl ${hostile}\xE9\n${objLines(ribbon()).join("\n")}\n`, "latin1"),
  );
  const name = `<!--<script>'$(touch ran)" é\\.lace`;
  report("pack", "names.obj", name);
  await view(name);
  assert.equal(await text("h1"), name);
  await page.mouse.click(200, 190);
  await settled();
  assert.deepEqual((await table("hit")).Material, [`0 ${hostile}é`]);
  await press("tab-misses");
  await assertSavedAsCommand(name.replace(".lace", ".strip"));
  assert.ok(!existsSync("ran"));

  copyFileSync(ribbonFile, Buffer.from("-\xFF\n.obj", "latin1"));
  paste("trilace view -- -$'\\377\\n'.obj latin.html");
  await visit("latin.html");
  assert.equal(await text("h1"), "-ÿ\n.obj");
  await assertSavedAsCommand(Buffer.from("-\xFF\n.strip", "latin1"));
});

test("only the shared page loads a script, and only by a plain name", async () => {
  write("finds/readme");
  execFileSync(process.env.WRITE_SHARED_PAGE, [ribbonFile, "shared.html", "finds/7.js"]);
  await visit("shared.html", "#finds/7.js");
  assert.match(complaints.splice(0).join(" "), /^file:\S*\/finds\/7\.js$/);
  assert.equal(await text("h1"), "a find");
  await press("tab-misses");
  assert.deepEqual(ribbonColors(await picture(0, 2)), [red, yellow, blueGrey, green]);

  for (const name of ["finds/../finds/7.js", `${process.cwd()}/finds/7.js`, "data:,1//.js"]) {
    await page.goto("about:blank");
    await visit("shared.html", `#${name}`);
    assert.match(await text("#message"), /Name one in the address/);
  }
  report("view", ribbonFile, "own.html");
  await visit("own.html", "#finds/7.js");
  assert.equal(await text("h1"), ribbonFile);
});

test("an empty mesh and a browser without WebGL2 get a message", async () => {
  await view(write("empty.obj", "v 0 0 0"));
  assert.equal(await page.innerText("#stage"), "This mesh has no triangles.");
  await page.addInitScript(() => (HTMLCanvasElement.prototype.getContext = () => null));
  await view(ribbonFile);
  assert.match(await page.innerText("#stage"), /needs WebGL2/);
});
