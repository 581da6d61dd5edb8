// Settings, and the file that they give.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";

import { assertSavedAsCommand, page, set, table, text, view } from "./browser.mjs";
import { objLines, paste, report, sheet, write } from "./files.mjs";
import { ribbon } from "./ribbon.mjs";

test("each setting gives the figures and the bytes of the command", async () => {
  const lines = objLines(sheet(24));
  for (const [i, line] of ["g a", "usemtl x", "g b", "usemtl y", "usemtl x"].entries()) {
    lines.splice(700 + 170 * i, 0, line);
  }
  await view(write("sheet.obj", lines));
  await assertSavedAsCommand();
  // A run that is stale before it ends loses its worker.
  const stopped = page.workers()[1].waitForEvent("close");
  await set({ effort: "best", "cache-size": 9, "min-strip": 12, join: "none" }, false);
  await set({ effort: "fast" });
  await stopped;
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
    const acmr = report("info", "sheet.obj")[`acmr_${model}`];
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
