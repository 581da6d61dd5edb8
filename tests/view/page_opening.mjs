// Opening and dropping files.

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { execFileSync } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";

import {
  assertSavedAsCommand,
  choose,
  complaints,
  isFirefox,
  page,
  picture,
  press,
  set,
  settled,
  text,
  texts,
  view,
  visitApp,
} from "./browser.mjs";
import { caseFile, fourTexels, objLines, report, sheet, trilace, write } from "./files.mjs";
import { ribbonFile } from "./ribbon.mjs";

const quad = ["v 0 0 0", "v 1 0 0", "v 1 1 0", "v 0 1 0", "vt 0 0", "f 1/1 2/1 3/1 4/1"];
write("kit/models/red.obj", "mtllib red.mtl", "usemtl m", quad);
write("kit/models/red.mtl", "newmtl m", "Kd 1 1 1", "map_Kd -clamp on ../maps/four.bmp");
write("kit/maps/four.bmp", fourTexels);
write("kit/more/sheet.obj", objLines(sheet(2)));
const redAtCenter = async () => {
  const [red, green] = (await picture(0, 2)).at(0.5, 0.5);
  return red > 200 && green < 70;
};

async function drop(...names) {
  const files = names.map((name) => [path.basename(name), [...readFileSync(name)]]);
  await page.evaluate((all) => {
    const dataTransfer = new DataTransfer();
    for (const [name, bytes] of all)
      dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    document.body.dispatchEvent(
      new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }),
    );
  }, files);
  await settled();
}

test("the app is one small page with no mesh", async () => {
  await visitApp();
  assert.ok(statSync("app.html").size < 8e6);
  assert.ok(await page.isVisible("#start"));
});

test("a page with a mesh takes dropped files, and their companions later", async () => {
  await view(ribbonFile);
  await drop("kit/models/red.obj");
  assert.equal(await text("h1"), "red.obj");
  assert.match(await text("#warnings"), /red\.mtl/);
  await drop("kit/models/red.mtl");
  assert.match(await text("#warnings"), /four\.bmp is not found/);
  assert.ok(!(await redAtCenter()));
  await drop("kit/maps/four.bmp");
  assert.equal(await text("#warnings"), "");
  assert.ok(await redAtCenter());
});

test(
  "a folder offers its meshes, which may link to all of it",
  { skip: isFirefox && "Playwright cannot choose one" },
  async () => {
    await choose("kit");
    assert.deepEqual(await texts("#meshes option"), ["kit/models/red.obj", "kit/more/sheet.obj"]);
    assert.ok(await redAtCenter());
    await assertSavedAsCommand("kit/models");
    await set({ meshes: 1 });
    assert.match(await text("#size"), /^8 triangles/);
  },
);

test("a folder is dropped whole", { skip: isFirefox && "Playwright cannot drop one" }, async () => {
  await visitApp();
  const device = await page.context().newCDPSession(page);
  const data = { items: [], files: [path.resolve("kit")], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"])
    await device.send("Input.dispatchDragEvent", { type, x: 99, y: 99, data });
  await page.waitForSelector("#save:enabled, #notice:not([hidden])");
  assert.equal(await text("#notice-text"), "");
  assert.ok(await redAtCenter());
});

test("a zip opens as a folder, unless it is damaged", async () => {
  execFileSync("python3", ["-m", "zipfile", "-c", "kit.zip", "kit/models", "kit/maps"]);
  await choose("kit.zip");
  assert.ok(await redAtCenter());
  const bytes = readFileSync("kit.zip");
  bytes[bytes.indexOf("models/red.obj") + 20] ^= 1;
  await choose(write("bad.zip", bytes));
  assert.match(await text("#notice-text"), /^bad\.zip: cannot unzip it/);
  // Firefox logs the stream's failure too.
  assert.ok(complaints.splice(0).every((complaint) => complaint.includes("CRC32")));
});

test("a bad file gives the command's message, and leaves the page usable", async () => {
  await choose(ribbonFile);
  for (const name of [
    write("truncated.ply", readFileSync(caseFile("truncated.ply"))),
    write("a.blend", "BLENDER"),
  ]) {
    await choose(name);
    const { stderr } = trilace(["info", name], { exits: name.endsWith("ply") ? 1 : 2 });
    assert.equal(
      (await text("#notice-text")).split("\n")[0],
      stderr.replace("trilace: ", "").trim(),
    );
    assert.equal(await text("h1"), ribbonFile);
  }
  await press("dismiss");
  await press("job-strip");
  await assertSavedAsCommand();
});

test("points and lines are drawn, and a file with nothing opens", async () => {
  await choose(write("lines.obj", "v 0 0 0", "v 1 0 0", "v 1 1 0", "l 1 2 3"));
  const { box, width } = await picture();
  assert.ok(box.right - box.left > width / 4);
  await choose(write("nothing.obj", "# empty"));
  assert.match(await text("#warnings"), /there are no triangles/);
  assert.equal(await text("#message"), "");
});

test("a mesh that lacks its buffer opens once that is dropped, and a failure takes no other's files", async () => {
  report("convert", ribbonFile, "ribbon.gltf");
  await drop("ribbon.gltf");
  assert.match(await text("#notice-text"), /ribbon\.bin/);
  await drop("ribbon.bin");
  assert.equal(await text("h1"), "ribbon.gltf");

  await drop("kit/models/red.obj", "kit/models/red.mtl");
  await drop("truncated.ply");
  await drop("kit/maps/four.bmp");
  assert.ok(await redAtCenter());
});

test("a folder's entries are read where a browser gives no handles", async () => {
  const obj = readFileSync(ribbonFile, "utf8");
  await page.evaluate((bytes) => {
    const file = {
      isFile: true,
      name: "in.obj",
      fullPath: "/top/in.obj",
      file: (give) => give(new File([bytes], "in.obj")),
    };
    const batches = [[file], []];
    const folder = {
      isDirectory: true,
      createReader: () => ({ readEntries: (give) => give(batches.shift()) }),
    };
    const dataTransfer = { types: ["Files"], items: [{ webkitGetAsEntry: () => folder }] };
    dispatchEvent(Object.assign(new Event("drop"), { dataTransfer }));
  }, obj);
  await settled();
  assert.equal(await text("h1"), "in.obj");
});

test("OpenCTM is read", async () => {
  const words = (...values) => new Uint32Array(values).buffer;
  const raw = [
    "OCTM",
    words(5),
    "RAW\0",
    words(3, 1, 0, 0, 0, 0),
    "INDX",
    words(0, 1, 2),
    "VERT",
    new Float32Array([0, 0, 0, 1, 0, 0, 0, 1, 0]).buffer,
  ];
  await choose(write("raw.ctm", Buffer.concat(raw.map((part) => Buffer.from(part)))));
  assert.equal(await text("h1"), "raw.ctm");
  await assertSavedAsCommand();
});
