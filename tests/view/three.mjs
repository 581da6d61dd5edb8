// three.js in a page of its own, which loads the test's folder from a server on the loopback
// interface, and the comparison of its pictures.

import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import path from "node:path";
import process from "node:process";
import { after } from "node:test";
import { fileURLToPath } from "node:url";

import { browser } from "./browser.mjs";
import { folder, reportLater, startFolder } from "./files.mjs";

const here = path.dirname(fileURLToPath(import.meta.url));
const imports = {
  three: "/code/node_modules/three/build/three.module.js",
  "three/addons/": "/code/node_modules/three/examples/jsm/",
};

/** Whatever a model links, the page asks no other host. */
const policy = "default-src 'self' 'unsafe-inline' 'unsafe-eval' blob: data:";

const server = createServer((request, response) => {
  response.setHeader("Cache-Control", "no-store");
  const name = path.posix.normalize(decodeURIComponent(request.url));
  const file = name.startsWith("/code/") ? path.join(here, name.slice(6)) : path.join(folder, name);
  if (name === "/") {
    response.setHeader("Content-Security-Policy", policy);
    response.setHeader("Content-Type", "text/html");
    response.end(`<script type="importmap">${JSON.stringify({ imports })}</script>`);
  } else if (existsSync(file)) {
    if (/\.m?js$/.test(file)) response.setHeader("Content-Type", "text/javascript");
    response.end(readFileSync(file));
  } else response.writeHead(404).end();
});
await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
after(() => server.close());

const page = await browser.newPage();
await page.goto(`http://127.0.0.1:${server.address().port}/`);
const stage = await page.evaluateHandle(() => import("/code/three_stage.mjs"));

/** Calls a function of three_stage.mjs. */
export const call = (name, ...values) =>
  stage.evaluate((module, [own, given]) => module[own](...given), [name, values]);

/** A pixel differs unless one of the other picture's 3 × 3 round it is within so many levels. */
const mostLevels = 8;
/** Two pictures differ if more than this share of the pixels that either covers do. */
export const mostShare = 0.005;

const backdrop = [0x12, 0x15, 0x1b];

/** The share of the covered pixels that differ. */
function difference(a, b) {
  const { width, height } = a;
  const isNear = (p, i, q, k) =>
    Math.abs(p[4 * i] - q[4 * k]) <= mostLevels &&
    Math.abs(p[4 * i + 1] - q[4 * k + 1]) <= mostLevels &&
    Math.abs(p[4 * i + 2] - q[4 * k + 2]) <= mostLevels;
  const steps = [0, -1, 1].flatMap((down) => [0, -1, 1].map((across) => down * width + across));
  const isIn = (p, i, q) => steps.some((step) => isNear(p, i, q, i + step));
  let [covered, differing] = [0, 0];
  for (let i = 0; i < width * height; i++) {
    if (isNear(a.data, i, backdrop, 0) && isNear(b.data, i, backdrop, 0)) continue;
    covered++;
    if (!isIn(a.data, i, b.data) || !isIn(b.data, i, a.data)) differing++;
  }
  assert.ok(covered > (width * height) / 200, "next to nothing is drawn");
  return differing / covered;
}

/** If PICTURES names a folder, it gets them, one below the other. */
async function keep(name, pictures) {
  if (!process.env.PICTURES) return;
  const file = path.resolve(startFolder, process.env.PICTURES, name.replaceAll("/", "_"));
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(`${file}.png`, await call("stackedPng", pictures));
}

const isGltf = (name) => /\.gl(b|tf)$/.test(name);

/** Compares other files with one, from above its front and from below its back. */
export async function judgeOf(source, size = { side: 48 }) {
  const directions = [
    [0.35, 0.45, 1],
    [-1, -0.3, -0.8],
  ];
  const setting = { bounds: await call("boundsOf", source), directions, ...size };
  const known = new Map();
  /** What `lost` names is taken out of both, and all else must look the same. */
  return async (name, lost = []) => {
    // PLYLoader reads only faces.
    if (name.endsWith(".ply")) lost = [...lost, "lines", "points"];
    const options = { ...setting, lost, isMatte: !isGltf(source) || !isGltf(name) };
    const key = JSON.stringify(options);
    if (!known.has(key)) known.set(key, await call("draw", source, options));
    const pictures = [known.get(key), await call("draw", name, options)];
    await keep(name, pictures);
    return difference(...pictures);
  };
}

/** What a report names, less the details in brackets. */
const lossesOf = ({ not_kept: lost = [] }) => lost.map((loss) => loss.replace(/ \(.*/, ""));

/** PLYLoader reads neither strips nor the material of each face. */
function isDrawable(name) {
  if (!name.endsWith(".ply")) return !name.endsWith(".lace");
  const header = readFileSync(name, "latin1").split("end_header")[0];
  return !header.includes("element tristrips") && header.split("TextureFile").length <= 2;
}

export const everyTrip = [
  ...["convert", "optimize", "strip"].flatMap((verb) =>
    ["glb", "gltf", "obj", "ply"].map((format) => [verb, format]),
  ),
  ["pack", "lace"],
];

/** The files of one trip, each with all that was not kept on the way to it. */
async function travel(source, [verb, format], home) {
  const there = `${source}.${verb}.${format}`;
  const stops = [{ name: there, lost: lossesOf(await reportLater(verb, source, there)) }];
  if (isGltf(`.${home}`) && isGltf(there)) return stops;
  const back = `${there}.${format === home ? "glb" : home}`;
  const lost = [...stops[0].lost, ...lossesOf(await reportLater("convert", there, back))];
  return [...stops, { name: back, lost }];
}

/**
 * Takes a file to other formats, and from each back to its own, or else to glTF. Gives how far each
 * result differs. A file that three.js misreads has a `reference` to stand for it.
 */
export async function roundTrips(source, trips, { size, reference } = {}) {
  const own = path.extname(source).slice(1);
  // They are made one by one, ahead of the drawing.
  let turn = Promise.resolve();
  const journeys = trips.map(
    (trip) => (turn = turn.then(() => travel(source, trip, reference ? "glb" : own))),
  );
  const allMade = Promise.allSettled(journeys);
  try {
    const judge = await judgeOf(reference ?? source, size);
    const results = [];
    for (const journey of journeys) {
      for (const { name, lost } of await journey) {
        // In its own format, a misread file keeps its words.
        if (!isDrawable(name) || (reference && name.endsWith(`.${own}`))) continue;
        results.push({ name, lost, share: await judge(name, lost) });
      }
    }
    return results;
  } finally {
    await allMade;
  }
}

const compressions = [
  ["--quantize"],
  ["--quantize", "--compress", "meshopt"],
  ["--position-bits", "14", "--compress", "meshopt-khr", "--cache", "none"],
];

/** How far a glTF file differs once it is quantized and compressed, at rest and in mid-clip. */
export async function compressedCopies(source, size) {
  const results = [];
  for (const pose of [{}, { clipShare: 0.43 }]) {
    const judge = await judgeOf(source, { ...size, ...pose });
    for (const [i, flags] of compressions.entries()) {
      const name = `${source}.${i}${pose.clipShare ? ".posed" : ""}.glb`;
      await reportLater("optimize", source, name, ...flags);
      results.push({ name, lost: [], share: await judge(name) });
    }
  }
  return results;
}

export function assertAlike(results, most = mostShare) {
  const failures = results.filter(({ share }) => share > most);
  const lines = failures.map(
    ({ name, share, lost }) => `${name}: ${(100 * share).toFixed(1)}% differ; not kept: ${lost}`,
  );
  assert.ok(results.length > 0 && failures.length === 0, lines.join("\n"));
}
