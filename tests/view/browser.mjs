// One browser for all tests of the page: Chromium, or Firefox if FIREFOX names it. Any error in its
// console, and any request, fails a test.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import path from "node:path";
import process from "node:process";
import { after, afterEach } from "node:test";
import { setTimeout } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { chromium, firefox } from "playwright-core";

import { paste, report } from "./files.mjs";

export const isFirefox = Boolean(process.env.FIREFOX);
const downloads = path.resolve("downloads");
mkdirSync(downloads);

export const browser = await (isFirefox
  ? firefox.launch({
      channel: "moz-firefox",
      executablePath: process.env.FIREFOX,
      headless: false,
      downloadsPath: downloads,
      firefoxUserPrefs: {
        "webgl.force-enabled": true,
        "browser.download.folderList": 2,
        "browser.download.dir": downloads,
        "browser.download.alwaysOpenPanel": false,
      },
    })
  : chromium.launch({
      executablePath: process.env.CHROMIUM,
      args: ["--enable-unsafe-swiftshader", "--disable-quic"],
    }));
after(() => browser.close());

/** Wide enough for both panels, and small, since the tests have no GPU. */
export const viewport = { width: 1208, height: 400 };
export const page = await browser.newPage({
  viewport,
  ...(isFirefox ? {} : { hasTouch: true, offline: true }),
});
page.setDefaultTimeout(process.env.QUICK ? 5000 : 60_000);
/** Since the test began. One that expects any takes them out. */
export const complaints = [];
/** Those for files of the test's own. */
const requests = [];
page.on("pageerror", (error) => complaints.push(error.message));
page.on("console", (message) => {
  const isAboutSpeed = /GPU stall|willReadFrequently|KHR_parallel_shader_compile/.test(
    message.text(),
  );
  if (!isAboutSpeed) complaints.push(message.text());
});
page.on("request", (request) => {
  if (request.isNavigationRequest() || /^(blob|data):/.test(request.url())) return;
  // A gallery and a shared page load the files beside them.
  if (!request.url().startsWith(pathToFileURL(process.cwd()).href)) complaints.push(request.url());
  else requests.push(request.url());
});
afterEach(() => assert.deepEqual(complaints.splice(0), []));

export const settled = () => page.waitForFunction(() => document.body.ariaBusy === "false");

export async function visit(file, fragment = "") {
  await page.goto(pathToFileURL(file).href + fragment);
  await settled();
}

let pages = 0;
/** The page that `view` writes for a mesh. */
export async function view(mesh, ...options) {
  report("view", mesh, `${++pages}.html`, ...options);
  requests.length = 0;
  await visit(`${pages}.html`);
  assert.deepEqual(requests, []);
}

export async function visitApp() {
  if (!existsSync("app.html")) report("view", "--app", "app.html");
  await visit("app.html");
}

/** Gives files, or one folder, to the page that is showing. */
export async function choose(...paths) {
  const isFolder = statSync(paths[0]).isDirectory();
  await page.setInputFiles(
    isFolder ? "#choose-folder" : "#choose-files",
    paths.map((name) => path.resolve(name)),
  );
  await settled();
}

/** Sets controls by their ids as input does, with none of the waiting for them to stand still. */
export async function set(values, waits = true) {
  for (const entry of Object.entries(values)) {
    await page.evaluate(([id, value]) => {
      const control = document.getElementById(id);
      if (control.disabled || !control.checkVisibility()) throw new Error(`${id} is not offered`);
      if (typeof value !== "boolean") {
        control.value = value;
        control.dispatchEvent(new Event("input", { bubbles: true }));
      } else if (control.checked !== value) control.click();
    }, entry);
    if (waits && entry[0].startsWith("tab-")) await settled();
  }
  if (waits) await settled();
}

export const press = (id) => set({ [id]: true });

export const text = (css) => page.evaluate((own) => document.querySelector(own).textContent, css);
export const texts = (css) =>
  page.evaluate(
    (own) => Array.from(document.querySelectorAll(own), (each) => each.textContent),
    css,
  );

/** A table's cells, by the heading of their row. */
export const table = (id) =>
  page.evaluate((body) => {
    const rows = [...document.getElementById(body).rows].filter(({ cells }) => cells.length > 1);
    const all = rows.map((row) => [...row.cells].map((cell) => cell.textContent));
    return Object.fromEntries(all.map(([heading, ...cells]) => [heading, cells]));
  }, id);

/** Presses a button, and gives the path of what it downloads. */
export async function download(id) {
  for (const name of readdirSync(downloads))
    rmSync(path.join(downloads, name), { recursive: true });
  if (!isFirefox) {
    const [file] = await Promise.all([page.waitForEvent("download"), press(id)]);
    await file.saveAs(path.join(downloads, file.suggestedFilename()));
    return path.join(downloads, file.suggestedFilename());
  }
  // Playwright hears of no download from Debian's Firefox.
  await press(id);
  for (let tries = 0; tries < 500; tries++) {
    const files = readdirSync(downloads).map((name) => path.join(downloads, name));
    const isWhole =
      files.length === 1 &&
      !files[0].endsWith(".part") &&
      statSync(files[0], { throwIfNoEntry: false })?.size > 0;
    if (isWhole) return files[0];
    await setTimeout(20);
  }
  assert.fail("nothing was downloaded");
}

/** The files of a download, by name. A zip is read by Python's module. */
export function contentsOf(file) {
  if (!file.endsWith(".zip")) return { [path.basename(file)]: readFileSync(file) };
  const folder = `${file}.files`;
  execFileSync("python3", ["-m", "zipfile", "-e", file, folder]);
  const names = readdirSync(folder, { recursive: true }).filter((name) =>
    statSync(path.join(folder, name)).isFile(),
  );
  return Object.fromEntries(names.map((name) => [name, readFileSync(path.join(folder, name))]));
}

/** Saves the result, runs the command that the page shows, and compares their files. Gives its report. */
export async function assertSavedAsCommand(folder = ".") {
  const saved = contentsOf(await download("save"));
  const command = await text("#command code");
  const done = JSON.parse(paste(`cd '${folder}' && ${command} --json`));
  const written = done.files ?? Object.keys(saved);
  assert.deepEqual(
    written.filter((name) => !saved[name]),
    [],
    command,
  );
  for (const [name, bytes] of Object.entries(saved))
    assert.ok(bytes.equals(readFileSync(path.join(folder, name))), `${name}: ${command}`);
  for (const name of written) rmSync(path.join(folder, name));
  return { ...done, saved: Object.keys(saved).sort() };
}

export const isNear = (a, b, reach = 3) =>
  a.every((channel, i) => Math.abs(channel - b[i]) <= reach);

/** What one of so many panes shows: the box round the mesh, and colours at shares of that box. */
export async function picture(pane = 0, panes = 1) {
  await settled();
  const { width, height, data } = await page.evaluate(
    ([index, count]) => {
      const source = document.getElementById("picture");
      const [width, height] = [Math.floor(source.width / count), source.height];
      const pen = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
      pen.drawImage(source, -index * width, 0);
      const { data } = pen.getImageData(0, 0, width, height);
      return { width, height, data: new Uint8Array(data.buffer) };
    },
    [pane, panes],
  );
  const pixel = (x, y) => [...data.subarray(4 * (y * width + x), 4 * (y * width + x) + 3)];
  const backdrop = [0x12, 0x15, 0x1b];
  const box = { left: width, right: -1, top: height, bottom: -1 };
  const counts = new Map();
  for (let i = 0; i < width * height; i++) {
    if (backdrop.every((channel, k) => data[4 * i + k] === channel)) continue;
    const [x, y] = [i % width, Math.floor(i / width)];
    [box.left, box.right] = [Math.min(box.left, x), Math.max(box.right, x)];
    [box.top, box.bottom] = [Math.min(box.top, y), Math.max(box.bottom, y)];
    counts.set(String(pixel(x, y)), (counts.get(String(pixel(x, y))) ?? 0) + 1);
  }
  const at = (across, up) =>
    pixel(
      Math.round(box.left + across * (box.right - box.left)),
      Math.round(box.bottom - up * (box.bottom - box.top)),
    );
  return { width, height, data, box, at, counts, backdrop };
}
