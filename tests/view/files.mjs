// Runs the command in a folder of its own, and writes meshes there.

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { execFile, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

export const startFolder = process.cwd();
export const folder = mkdtempSync(path.join(tmpdir(), "trilace-view-test-"));
process.on("exit", () => rmSync(folder, { recursive: true }));
const command = path.resolve(process.env.TRILACE);
process.chdir(folder);

export function trilace(words, { exits = 0, env = process.env } = {}) {
  const done = spawnSync(command, words, { env, encoding: "utf8" });
  assert.equal(done.status, exits, done.stderr);
  return done;
}

export const report = (...words) => JSON.parse(trilace([...words, "-f", "--json"]).stdout);

/** The same, while the test goes on. */
export const reportLater = async (...words) =>
  JSON.parse((await promisify(execFile)(command, [...words, "-f", "--json"])).stdout);

/** Runs a line as a user who pastes it would, and returns what it prints. */
export function paste(line) {
  const env = { PATH: `${path.dirname(command)}:${process.env.PATH}` };
  const done = spawnSync("bash", ["-c", line], { env, encoding: "utf8" });
  assert.equal(done.status, 0, `${line}: ${done.stderr}`);
  return done.stdout;
}

export function write(name, ...lines) {
  mkdirSync(path.dirname(name), { recursive: true });
  writeFileSync(name, Buffer.isBuffer(lines[0]) ? lines[0] : `${lines.flat().join("\n")}\n`);
  return name;
}

/** The points and the triangles of a wavy sheet of side × side squares. */
export function sheet(side, origin = [0, 0, 0]) {
  const [points, triangles] = [[], []];
  for (let y = 0; y <= side; y++) {
    for (let x = 0; x <= side; x++) {
      points.push([x, y, Math.sin(x + y) / 10].map((value, axis) => value + origin[axis]));
      const [a, c] = [y * (side + 1) + x, (y + 1) * (side + 1) + x];
      if (x < side && y < side) triangles.push([a, a + 1, c], [c, a + 1, c + 1]);
    }
  }
  return { points, triangles };
}

export const objLines = ({ points, triangles }) => [
  ...points.map((point) => `v ${point.join(" ")}`),
  ...triangles.map((corners) => `f ${corners.map((corner) => corner + 1).join(" ")}`),
];

/** A BMP of 2 × 2 texels: red and green below, blue and white above. */
export const fourTexels = Buffer.from(
  "424d46000000000000003600000028000000020000000200000001001800" +
    "000000001000000000000000000000000000000000000000" +
    "0000ff00ff000000ff0000ffffff0000",
  "hex",
);

/** A file of tests/cases. */
export const caseFile = (name) => fileURLToPath(new URL(`../cases/${name}`, import.meta.url));
