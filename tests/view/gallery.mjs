// The index.html of `scan --extract`, and `view`'s PNG against the page.

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { complaints, isNear, page, picture, set, text, view } from "./browser.mjs";
import { objLines, report, sheet, write } from "./files.mjs";

const loose = (name) => readFileSync(new URL(`../cases/ps1/loose/${name}`, import.meta.url));
const cardCount = () => page.locator("#cards li").count();

async function openGallery(input, folder) {
  const { hits, gallery } = report("scan", input, "--extract", folder);
  await page.goto(pathToFileURL(gallery).href);
  return hits;
}

/** Leaves the test, which may have asked for files in that folder and for nothing else. */
async function leaveGallery(folder) {
  await page.goto("about:blank");
  const start = `${pathToFileURL(folder).href}/`;
  const others = complaints.splice(0).filter((complaint) => !complaint.startsWith(start));
  assert.deepEqual(others, []);
}

test("the gallery filters, opens models and images, and keeps names as text", async () => {
  const hostile = `<!--<script>"><img src=x onerror=alert(1)>@data@ #50%25 é.tim`;
  write(`loose/${hostile}`, loose("depth0.tim"));
  write("loose/ship.dat", Buffer.concat([Buffer.alloc(1001), loose("mixed.tmd")]));
  write("loose/turn.tod", loose("turn.tod"));
  const [, model] = await openGallery("loose", "gallery #1");
  assert.equal(await text("#size"), "3 finds");
  assert.equal(await text(".origin"), `loose/${hostile}`);
  await page.waitForFunction(() => [...document.images].every((image) => image.naturalWidth > 0));
  assert.equal(await page.locator("img").count(), 2);

  await page.click("a.preview");
  await page.waitForSelector("#enlarged img.crisp");
  assert.equal(await text("#detail-name"), hostile);
  await page.keyboard.press("Escape");

  await set({ "format-tod": true }, false);
  assert.deepEqual([await text("#size"), await text(".preview")], ["1 of 3 finds", "A motion"]);
  await set({ filter: "SHIP 1001" }, false);
  assert.ok(await page.isVisible("#nothing"));
  await set({ "format-all": true }, false);
  assert.equal(await cardCount(), 1);
  assert.match(await text(".facts"), new RegExp(`TMD${model.triangles} triangles.*offset 1,001`));
  assert.equal(await page.locator("details p").count(), model.missing_textures.length);

  await page.click("a.preview");
  const viewer = page.frameLocator("iframe");
  await viewer.locator("[data-view=textured] #stage[aria-busy=false]").waitFor();
  assert.equal(await viewer.locator("#size").textContent(), `${model.triangles} triangles`);
  await leaveGallery("gallery #1");
});

test("the gallery makes its cards as they are scrolled to", async () => {
  write("many.dat", Buffer.concat(Array(130).fill(loose("depth0.tim"))));
  await openGallery("many.dat", "many");
  assert.deepEqual([await text("#size"), await cardCount()], ["130 finds", 120]);
  await page.evaluate(() => document.getElementById("end").scrollIntoView());
  await page.waitForSelector("#cards li:nth-child(130)");
  await leaveGallery("many");
});

test("a PNG shows what the page does", async () => {
  const { points, triangles } = sheet(4, [5e5, 4e6, 0]);
  await view(write("terrain.obj", objLines({ points, triangles })));
  const { data } = await picture(0, 2);
  const [width, height] = await page.evaluate(() => {
    const canvas = document.getElementById("picture");
    return [canvas.width / 2, canvas.height];
  });
  report("view", "terrain.obj", "terrain.png", "--size", `${width}x${height}`);
  const drawn = await page.evaluate(
    async (bytes) => {
      const bitmap = await createImageBitmap(new Blob([bytes]));
      const pen = new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d");
      pen.drawImage(bitmap, 0, 0);
      return new Uint8Array(pen.getImageData(0, 0, bitmap.width, bitmap.height).data.buffer);
    },
    new Uint8Array(readFileSync("terrain.png")),
  );
  let [covered, different] = [0, 0];
  for (let i = 0; i < data.length; i += 4) {
    const shown = [...data.subarray(i, i + 3)];
    covered += !isNear(shown, data);
    different += !isNear(shown, drawn.subarray(i), 40);
  }
  assert.ok(different < covered / 100, `${different} of ${covered} pixels differ`);
});
