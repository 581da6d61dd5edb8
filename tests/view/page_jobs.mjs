// Jobs, their settings, what the page says of them, and the files that they give.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import {
  assertSavedAsCommand,
  choose,
  page,
  picture,
  press,
  set,
  settled,
  table,
  text,
  texts,
  visitApp,
} from "./browser.mjs";
import { caseFile, objLines, sheet, trilace, write } from "./files.mjs";

const wavy = write("wavy.obj", objLines(sheet(24)));
const percent = (before, after) => Math.round(100 * Math.abs(1 - after / before));

test("each job gives the bytes of its command, and says what they gain", async () => {
  await visitApp();
  await choose(wavy);
  const optimized = await assertSavedAsCommand();
  const { acmr_before: before, acmr_after: after } = optimized;
  assert.match(
    await text("#headline"),
    new RegExp(`^${percent(before, after)}% fewer vertex loads`),
  );
  assert.deepEqual((await table("figures"))["Vertex loads"], [
    before.toFixed(3),
    after.toFixed(3),
    `${percent(before, after)}% better`,
  ]);
  assert.deepEqual((await table("figures")).Triangles, ["1,152", "1,152", "same"]);

  await set({
    "job-strip": true,
    "option-cache": "a number…",
    "option-cache-number": 9,
    "option-min_strip": 12,
    "option-effort": "best",
  });
  assert.equal(
    await text("#command code"),
    "trilace strip wavy.obj wavy_strips.ply --cache 9 --min-strip 12 --effort best",
  );
  const stripped = await assertSavedAsCommand();
  assert.equal(await text("#after-figure"), `${stripped.strips_after} strips`);
  await set({ "option-target": "dreamcast" });
  assert.deepEqual((await assertSavedAsCommand()).files, ["wavy_strips.h"]);
  assert.match(await text("#after-figure"), /^\d+ strips$/);

  await set({ "job-simplify": true, "option-ratio": 0.25 });
  assert.equal((await assertSavedAsCommand()).triangles_after, 288);
  assert.match(await text("#headline"), /^75% fewer triangles/);

  await press("job-compress");
  const { bytes_before: given, bytes_after: compressed } = await assertSavedAsCommand();
  assert.ok((await text("#headline")).endsWith(`${(given / compressed).toFixed(1)} times smaller`));

  await press("job-meshlets");
  const { meshlets } = await assertSavedAsCommand();
  assert.match(await text("#headline"), new RegExp(`^${meshlets} meshlets`));

  await press("job-pack");
  assert.equal(await text("#after-figure"), `${(await assertSavedAsCommand()).cells} cell`);
});

test("each meshlet has a colour of its own", async () => {
  const flat = sheet(12);
  for (const point of flat.points) point[2] = 0;
  await choose(write("flat_meshlets.obj", objLines(flat)));
  await set({ "job-meshlets": true, "option-meshlets": "32,40" });
  const colors = [...(await picture(1, 2)).counts.values()].filter((pixels) => pixels > 400);
  assert.equal(colors.length, (await assertSavedAsCommand()).meshlets);
});

test("it saves every format that the command writes", async () => {
  const known = trilace(["convert", wavy, "a.what"], { exits: 2 })
    .stderr.split("are ")[1]
    .trim()
    .split(" ");
  const onlyRead = [".bff", ".ctm", ".drc", ".lace", ".pil", ".pmd", ".psi", ".rsd"];
  await choose(write("small.obj", objLines(sheet(2))));
  await press("job-convert");
  const offered = (await texts("#format option")).map((label) => label.split(":")[0]);
  assert.deepEqual([...offered, ...onlyRead].sort(), known);
  for (const format of offered) {
    await set({ format: format.slice(1) });
    await assertSavedAsCommand();
    assert.equal(await text("#message"), "", format);
  }
});

test("a changed count is explained, a worse figure is marked, and losses show before saving", async () => {
  write(
    "twice.obj",
    "v 0 0 0",
    "v 1 0 0",
    "v 0 1 0",
    "v 0 1 0",
    "v 5 5 5",
    "vt 0 0",
    "f 1/1 2/1 3/1",
    "f 1/1 2/1 4/1",
  );
  await choose("twice.obj");
  await set({ "job-strip": true, format: "strip" });
  const notes = await text("#notes");
  assert.match(notes, /1 vertex equalled another/);
  assert.match(notes, /1 triangle repeated an earlier one/);
  assert.equal(await text("#losses"), "Not kept: UVs.");
  await set({ "job-convert": true, format: "glb" });
  assert.match(await text("#headline .worse"), /times larger$/);
  assert.match((await table("figures"))["File size"][2], /worse$/);
});

test("a bad number is named where it stands, and nothing old is saved", async () => {
  await choose(wavy);
  await press("job-strip");
  for (const bad of ["", "2", "1e9", "1,5"]) {
    await set({ "option-cache": "a number…", "option-cache-number": bad }, false);
    assert.ok(await page.isDisabled("#save"));
    await settled();
    assert.ok(await page.isDisabled("#save"));
    assert.equal(
      await text(".field:has(#option-cache) .problem"),
      `This takes gpu|nvidia|amd|none|3..65536, not '${bad}'`,
    );
    assert.equal((await picture(1, 2)).counts.size, 0);
  }
  // An option that is left empty has its default, and the others still count.
  await set({ "option-cache-number": 24, "option-min_strip": "", "option-join": "none" });
  assert.equal(await text(".field:has(#option-cache) .problem"), "");
  assert.match(await text("#command code"), /--cache 24 --join none$/);
  await assertSavedAsCommand();

  await set({ "cache-size": 1 });
  assert.match(await text("#cache-problem"), /takes 3 to 65536/);
  await set({ "option-effort": "fast" });
  await assertSavedAsCommand();
  await set({ "cache-size": 16 });
});

test("long work shows its progress, and can be cancelled", async () => {
  await choose(write("large.obj", objLines(sheet(150))));
  await set({ "option-effort": "best" }, false);
  await page.waitForFunction(
    () => document.querySelector("#job-progress span").textContent === "Ordering…",
  );
  await page.click("#job-progress button");
  await settled();
  assert.equal(await text("#headline"), "Cancelled");
  assert.ok((await page.isDisabled("#save")) && (await page.isVisible("#run-again")));
  await set({ "option-effort": "fast" });
  await assertSavedAsCommand();
});

test("a glTF document survives whole, and compressed files are read", async () => {
  const compressed = ["hills_draco.glb", "meshopt.glb", "patch_obj.drc"].map(
    (name) => `../io/compressed/${name}`,
  );
  for (const name of ["keep.glb", ...compressed]) {
    write(name.split("/").pop(), readFileSync(caseFile(name)));
    await choose(name.split("/").pop());
    assert.equal(await text("#message"), "");
    await assertSavedAsCommand();
  }
});
