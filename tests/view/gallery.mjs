// The index.html of `scan --extract`, a scan in the page, and `view`'s PNG against the page.

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { copyFileSync, readFileSync, renameSync, truncateSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { deflateSync } from "node:zlib";

import {
  assertSavedAsCommand,
  choose,
  contentsOf,
  download,
  isFirefox,
  isNear,
  page,
  picture,
  press,
  set,
  settled,
  text,
  texts,
  view,
  visit,
  visitApp,
} from "./browser.mjs";
import { caseFile, objLines, paste, report, sheet, write } from "./files.mjs";

const loose = (name) => readFileSync(caseFile(`ps1/loose/${name}`));
const cardCount = () => page.locator("#cards li").count();
const dialogIs = (isOpen) =>
  page.waitForFunction((wanted) => document.getElementById("detail").open === wanted, isOpen);

const hostile = `<!--<script>"><img src=x onerror=alert(1)>@data@ #50%25 é.tim`;
write(`loose/${hostile}`, loose("depth0.tim"));
write("loose/ship.dat", Buffer.concat([Buffer.alloc(1001), loose("mixed.tmd")]));
write("loose/ship.tod", loose("turn.tod"));
const [, model] = report("scan", "loose", "--extract", "gallery #1").hits;

async function openModel(css = "a.preview:has(.badge)") {
  await page.click(css);
  await page.waitForSelector("#detail #bench");
  await settled();
}

test("the gallery filters, and keeps names as text", async () => {
  await visit("gallery #1/index.html");
  assert.equal(await text("#find-count"), "3 finds");
  assert.equal(await text(".origin"), `loose/${hostile}`);
  await page.waitForFunction(() => [...document.images].every((image) => image.naturalWidth > 0));
  await page.click("a.preview");
  await page.waitForSelector("#enlarged img.crisp");
  assert.equal(await text("#detail-name"), hostile);
  await page.keyboard.press("Escape");
  await dialogIs(false);

  await set({ "format-tod": true });
  assert.equal(await text("#find-count"), "1 of 3 finds");
  await set({ filter: "SHIP 1001" });
  assert.ok(await page.isVisible("#nothing"));
  await set({ "format-all": true });
  assert.match(await text(".facts"), new RegExp(`TMD${model.triangles} triangles.*offset 1,001`));
  for (const filter of [path.basename(model.files[1]), "moves"]) {
    await set({ filter });
    assert.deepEqual(await texts("#cards .badge"), ["▶ Moves"]);
    assert.equal(await cardCount(), 1);
  }
});

test("Back closes the dialog, and brings the filter back with its cards", async () => {
  await openModel();
  await page.evaluate(() => history.back());
  await dialogIs(false);
  // Playwright loses a page that Firefox brings back from its cache.
  if (isFirefox) await page.reload();
  else await page.goto("about:blank").then(() => page.goBack());
  await page.waitForSelector("#cards li");
  assert.deepEqual([await page.inputValue("#filter"), await cardCount()], ["moves", 1]);
});

test("a motion leads to its model, and Escape works after a drag", async () => {
  await set({ filter: "" });
  await openModel(".moved a");
  assert.equal(await text("#detail-name"), "ship.dat");
  assert.equal((await texts("#clip option")).length, 2);
  const { data } = await picture();
  await page.mouse.move(600, 200);
  await page.mouse.down();
  await page.mouse.move(660, 220);
  await page.mouse.up();
  assert.notDeepEqual((await picture()).data, data);
  await page.keyboard.press("Escape");
  await dialogIs(false);
});

test("the dialog links to a find's files, and its command works where the scan ran", async () => {
  await openModel();
  const links = await page.evaluate(() =>
    Array.from(document.querySelectorAll("#detail-files a"), (link) => link.href),
  );
  assert.deepEqual(
    links.map((link) => fileURLToPath(link)),
    model.files.map((file) => path.resolve(file)),
  );
  await press("job-optimize");
  await assertSavedAsCommand();

  renameSync("gallery #1", "moved");
  await visit("moved/index.html", "#find=1");
  await press("job-optimize");
  await assertSavedAsCommand();
  await page.click("#next");
  await page.waitForSelector("#enlarged img");
  assert.equal(await text("#detail-name"), hostile);
});

test("the gallery makes its cards as they are scrolled to", async () => {
  write("many.dat", Buffer.concat(Array(130).fill(loose("depth0.tim"))));
  await visit(report("scan", "many.dat", "--extract", "many").gallery);
  assert.deepEqual([await text("#find-count"), await cardCount()], ["130 finds", 120]);
  await page.evaluate(() => document.getElementById("end").scrollIntoView());
  await page.waitForSelector("#cards li:nth-child(130)");
});

test("a disc is scanned in the page, with the command's finds and files", async () => {
  const disc = ["mode2.cue", "mode2.bin"];
  for (const name of disc) copyFileSync(caseFile(`ps1/${name}`), name);
  await visitApp();
  await choose(...disc);
  const { hits } = JSON.parse(paste(`${await text("#scan-command code")} --json`));
  assert.equal(await text("#find-count"), `${hits.length} finds`);
  const files = hits
    .flatMap((hit) => hit.files)
    .map((file) => [path.relative("extracted", file), readFileSync(file)]);
  assert.deepEqual(contentsOf(await download("save-finds")), Object.fromEntries(files));

  await set({ "format-tmd": true });
  await openModel("a.preview");
  await set({ "job-convert": true, format: "ply" });
  await assertSavedAsCommand();
});

test("a save state among meshes is scanned on request, and the gallery stays in reach", async () => {
  const memory = Buffer.concat([Buffer.alloc(4096), loose("mixed.tmd"), Buffer.alloc(4096)]);
  write("index.sav", Buffer.concat([Buffer.alloc(64), deflateSync(memory)]));
  await choose("index.sav", write("OTHER.OBJ", "f 1 2 3"));
  await press("notice-scan-all");
  assert.equal(await text("#find-count"), "1 find");
  assert.equal(Object.keys(contentsOf(await download("save-finds"))).length, 2);

  await openModel("a.preview");
  await page.keyboard.press("Escape");
  await dialogIs(false);
  await choose(write("own.obj", objLines(sheet(1))));
  await page.evaluate(
    () => new Promise((done) => addEventListener("popstate", done, history.forward())),
  );
  assert.ok((await page.isHidden("#detail")) && (await page.isEnabled("#save")));
  await press("to-gallery");
  assert.equal(await cardCount(), 1);
});

test("a disc too large for the page's memory is read in pieces, and its scan can be cancelled", async () => {
  truncateSync(write("huge.dat", loose("mixed.tmd")), 6e9);
  await page.setInputFiles("#choose-files", "huge.dat");
  await page.waitForFunction(() => document.querySelector("#open-progress progress").value > 0);
  await page.click("#open-progress button");
  await settled();
  assert.ok(await page.isHidden("#notice"));
  assert.equal(await text("h1"), "index.sav, OTHER.OBJ");
});

test("a PNG shows what the page does", async () => {
  const { points, triangles } = sheet(4, [5e5, 4e6, 0]);
  await view(write("terrain.obj", objLines({ points, triangles })));
  const { data, width, height } = await picture(0, 2);
  report("view", "terrain.obj", "terrain.png", "--size", `${width}x${height}`);
  const drawn = await page.evaluate(
    async (bytes) => {
      const bitmap = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
      const pen = new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d");
      pen.drawImage(bitmap, 0, 0);
      return new Uint8Array(pen.getImageData(0, 0, bitmap.width, bitmap.height).data.buffer);
    },
    [...readFileSync("terrain.png")],
  );
  let [covered, different] = [0, 0];
  for (let i = 0; i < data.length; i += 4) {
    const shown = [...data.subarray(i, i + 3)];
    covered += !isNear(shown, data);
    different += !isNear(shown, drawn.subarray(i), 40);
  }
  assert.ok(different < covered / 100, `${different} of ${covered} pixels differ`);
});
