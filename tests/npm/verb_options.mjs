// The JavaScript side of "trilace/verbs", with the program RUN_VERB in place of verbs.wasm, which
// takes too long to build here. verbs.mjs tests the two together.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import process from "node:process";
import { test } from "node:test";
import { fileURLToPath, URL } from "node:url";
import { TextEncoder } from "node:util";

import { findDisk, importsFor } from "../../bindings/npm/system.js";
import { camelCase, readCall, spellMessages } from "../../bindings/npm/verb_options.js";
import { objLines, report, sheet, write } from "../view/files.mjs";

const inSources = (name) => fileURLToPath(new URL(`../../${name}`, import.meta.url));
const printed = (program, ...words) => spawnSync(program, words, { encoding: "utf8" }).stdout;
const table = JSON.parse(printed(process.env.RUN_VERB));
const mesh = write("sheet.obj", objLines(sheet(4)));

function run(name, ...given) {
  const { pairs } = readCall(table, table.verbs.find((verb) => verb.name === name), given);
  const words = pairs.map((pair) => pair.join("="));
  const result = JSON.parse(printed(process.env.RUN_VERB, "disk", name, ...words));
  spellMessages(table, result);
  return result;
}

test("each type of option means what the command's flag does", () => {
  run("strip", mesh, "a.ply", { cache: "none", swaps: false, maxStrip: 7, encoding: "ascii" });
  report("strip", mesh, "b.ply", "--cache=none", "--swaps=no", "--max-strip=7", "--encoding=ascii");
  assert.deepEqual(readFileSync("a.ply"), readFileSync("b.ply"));
  run("pack", mesh, "a.lace", { maxError: 1e-2, sourceIds: true, memory: "1G", bits: undefined });
  report("pack", mesh, "b.lace", "--max-error=0.01", "--source-ids");
  assert.deepEqual(readFileSync("a.lace"), readFileSync("b.lace"));
  const { rows } = report("nearest", mesh, "--point=1,2,3", "--point=-1,0.5,0");
  assert.deepEqual(run("nearest", mesh, { point: [[1, 2, 3], [-1, 0.5, 0]] }).rows, rows);
  assert.deepEqual(run("nearest", mesh, { point: new Float32Array([1, 2, 3]) }).rows, [rows[0]]);
});

test("a value of the wrong kind is a TypeError", () => {
  for (const [given, message] of [
    [[mesh, "c.ply", { cache: true }], /cache must be number \| "gpu"/],
    [[mesh, "c.ply", { effort: "quick" }], /effort must be "fast" \| /],
    [[mesh, "c.ply", { split: 1 }], /split must be boolean/],
    [[mesh, "c.ply", { batch_vertices: 9 }], /batchVertices.*not "batch_vertices"/],
    [[mesh, "c.ply", { files: {} }], /files must be a Map/],
    [[mesh, "c.ply", "d.ply"], /too many operands/],
    [[new Uint8Array(3), "c.ply"], /input must be string, not Uint8Array/],
  ]) {
    assert.throws(() => run("optimize", ...given), { name: "TypeError", message });
  }
});

test("messages name options as JavaScript does", () => {
  assert.match(run("convert", mesh, write("taken.ply", "")).errors[0], /overwrite: true/);
  assert.match(run("pack", mesh, "c.lace", { uvBits: 2 }).errors[0], /^uvBits: takes 6\.\.23/);
});

test("the types have every verb and option", () => {
  const script = inSources("bindings/npm/write_types.mjs");
  const types = printed(process.execPath, script, write("table.json", JSON.stringify(table)));
  for (const { name, options } of table.verbs) {
    assert.ok(types.includes(`  ${camelCase(name)}(`), name);
    for (const option of options.filter(({ operand }) => !operand)) {
      assert.match(types, new RegExp(`  ${camelCase(option.name)}\\?: [^ ;]`));
    }
  }
});

test("the host has all that the C++ asks of it", async () => {
  const files = ["src/os/system_wasm.cpp", "src/render/page/host_template.cpp"];
  const source = files.map((file) => readFileSync(inSources(file), "utf8")).join("");
  const names = (pattern) => Array.from(source.matchAll(pattern), ([, name]) => name);
  const disk = await findDisk();
  const { host } = importsFor(() => new ArrayBuffer(0), disk);
  assert.deepEqual(new Set(Object.keys(host)), new Set(names(/TRILACE_WASM_IMPORT\((\w+)\)/g)));
  const missing = new TextEncoder().encode("no/such/file");
  for (const name of names(/\bask\("(\w+)"/g).filter((name) => name !== "truncateOutput")) {
    try {
      disk.ask(name, missing, missing);
    } catch (error) {
      assert.equal(error.code, "ENOENT", `${name}: ${error}`);
    }
  }
});
