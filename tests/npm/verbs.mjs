// "trilace/verbs" and the command of the whole npm package in the folder PACKAGE, against the
// native command. `scripts/check-packages npm` runs it.

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import process from "node:process";
import { test } from "node:test";
import { fileURLToPath, pathToFileURL, URL } from "node:url";

import { folder, objLines, sheet, write } from "../view/files.mjs";

const inPackage = (name) => path.join(process.env.PACKAGE, name);
const { load, VerbError } = await import(pathToFileURL(inPackage("verbs.js")));
const verbs = await load();

const inTests = (name) => fileURLToPath(new URL(`../${name}`, import.meta.url));
for (const name of ["io/compressed", "cases/ps1"]) {
  cpSync(inTests(name), `inputs/${path.basename(name)}`, { recursive: true });
}
for (const name of ["keep.glb", "truncated.ply"]) cpSync(inTests(`cases/${name}`), `inputs/${name}`);
cpSync(inTests("npm/red_blue.jpg"), "inputs/photo.jpg");
write("inputs/sheet.obj", objLines(sheet(40)));
write("inputs/photo.mtl", "newmtl photo", "map_Kd photo.jpg");
write("inputs/photo.obj", "mtllib photo.mtl", "usemtl photo", "v 0 0 0", "v 1 0 0", "v 0 1 0",
  "vt 0 0", "vt 1 0", "vt 0 1", "f 1/1 2/2 3/3");

/** Each file below a folder, by its path from there. */
function filesOf(top) {
  const names = readdirSync(top, { recursive: true });
  const files = names.filter((name) => statSync(path.join(top, name)).isFile());
  return new Map(files.map((name) => [name, readFileSync(path.join(top, name))]));
}

function copyOfInputs() {
  const copy = mkdtempSync(path.join(folder, "run-"));
  cpSync(path.join(folder, "inputs"), copy, { recursive: true });
  return copy;
}

function runIn(cwd, program, words, input) {
  const { status, stdout, stderr } = spawnSync(program, words, { cwd, input, encoding: "utf8" });
  return { status, stdout, stderr };
}

function assertSameFiles(actual, expected) {
  assert.deepEqual([...actual.keys()].sort(), [...expected.keys()].sort());
  for (const [name, bytes] of actual) assert.ok(expected.get(name).equals(bytes), name);
}

const untimed = (report) =>
  JSON.parse(JSON.stringify(report, (key, value) => (key.endsWith("seconds") ? 0 : value)));

const capsule = [5, 5, 9, 5, 5, 9, 1, 0, 0, -9];
const ray = [[3.3, 4.1, 5, 0, 0, -1], [-9, 0, 5, 0, 0, 1]];
const rayFlags = ray.map((row) => `--ray=${row}`).join(" ");

// Steps in one folder: a verb with its operands, its options, and the same as flags.
for (const steps of [
  [["optimize keep.glb out.glb"], ["verify keep.glb out.glb"], ["info out.glb"]],
  [["optimize sheet.obj out.gltf", { cache: 12, overdraw: 1.05 }, "--cache=12 --overdraw=1.05"]],
  [["optimize keep.glb keep.glb", { overwrite: true }, "-f"]],
  [
    ["optimize compressed/draco.glb draco.glb"],
    ["optimize compressed/meshopt.glb meshopt.glb"],
    ["convert compressed/patch_ply.drc patch.ply"],
  ],
  [["convert ps1/loose out", { to: "png" }, "--to=png"]],
  [["strip sheet.obj out.h", { target: "psp" }, "--target=psp"]],
  [
    ["pack sheet.obj keep.glb out.lace", { sourceIds: true }, "--source-ids"],
    ["raycast out.lace", { ray, mode: "all" }, `${rayFlags} --mode=all`],
    ["nearest out.lace", { point: [1, 2, 3] }, "--point=1,2,3"],
    ["overlap out.lace", { sphere: [5, 5, 0, 1] }, "--sphere=5,5,0,1"],
    ["nearest out.lace", { point: [1, 2, 3], skipMesh: [0] }, "--point=1,2,3 --skip-mesh=0"],
    ["sweep out.lace", { capsule }, `--capsule=${capsule}`],
    ["convert out.lace out.ply"],
  ],
  [
    ["convert ps1/loose/mixed.tmd out.glb", { textures: "ps1/loose" }, "--textures=ps1/loose"],
    ["convert ps1/loose/depth1.tim out.png"],
    ["convert photo.obj photo.tmd"],
  ],
  [["scan ps1/mode2.cue", { extract: "out" }, "--extract=out"]],
  [
    ["view photo.obj out.png", { show: "textured", size: "64x48" }, "--show=textured --size=64x48"],
    ["view keep.glb out.html"],
  ],
]) {
  test(`${steps.map(([call]) => call).join("; ")}: the command's reports and bytes`, () => {
    const [native, byCommand, onDisk] = [copyOfInputs(), copyOfInputs(), copyOfInputs()];
    const files = filesOf(native);
    process.chdir(onDisk);
    for (const [call, options = {}, flags = ""] of steps) {
      const words = `${call} ${flags} --json`.split(/ +/);
      const [expected, printed] = [
        runIn(native, process.env.TRILACE, words),
        runIn(byCommand, inPackage("command.js"), words),
      ];
      assert.equal(expected.status, 0, expected.stderr);
      assert.deepEqual([printed.status, printed.stderr], [0, expected.stderr]);
      const report = untimed(JSON.parse(expected.stdout));
      assert.deepEqual(untimed(JSON.parse(printed.stdout)), report);
      const [verb, ...operands] = call.split(" ");
      // Warnings spell options in another way.
      const data = (all) => untimed({ ...all, warnings: all.warnings.length });
      assert.deepEqual(data(verbs[verb](...operands, options)), data(report));
      assert.deepEqual(data(verbs[verb](...operands, { ...options, files })), data(report));
    }
    for (const made of [files, filesOf(byCommand), filesOf(onDisk)]) {
      assertSameFiles(made, filesOf(native));
    }
  });
}

test("the command prints what the native one does, and exits as it does", () => {
  const cwd = copyOfInputs();
  for (const [line, input] of [
    ["--help"],
    ["pack --help"],
    ["optimize keep.glb"],
    ["info missing.obj"],
    ["info truncated.ply"],
    ["convert sheet.obj keep.glb"],
    ["verify sheet.obj keep.glb -j 4"],
    ["raycast sheet.obj --rays -", ray.join("\n")],
  ]) {
    const run = (program) => runIn(cwd, program, line.split(" "), input);
    assert.deepEqual(run(inPackage("command.js")), run(process.env.TRILACE));
  }
});

test("a failure throws with its report, and the instance goes on", () => {
  const files = filesOf(path.join(folder, "inputs"));
  assert.throws(() => verbs.convert("sheet.obj", "keep.glb", { files }), /overwrite: true/);
  assert.throws(() => verbs.info("keep.glb", { files: new Map() }), VerbError);
  const damaged = Buffer.from(files.get("photo.jpg").subarray(0, 200));
  const withDamaged = { files: new Map([...files, ["photo.jpg", damaged]]), show: "textured" };
  assert.match(verbs.view("photo.obj", "out.png", withDamaged).warnings.join(), /end of JPEG/);

  const some = new Map(["keep.glb", "truncated.ply"].map((name) => [`in/${name}`, files.get(name)]));
  assert.throws(
    () => verbs.optimize("in", "out", { files: some }),
    ({ report }) => report.errors.length === 1 && some.has("out/keep.glb"),
  );
  assert.equal(verbs.verify("sheet.obj", "keep.glb", { files }).same, false);
});

test("a Map keeps its own names and arrays", () => {
  const bytes = readFileSync(path.join(folder, "inputs/keep.glb"));
  const files = new Map([["./é/../a b.glb", bytes]]);
  verbs.optimize("a b.glb", "é.glb", { files });
  assert.deepEqual([...files.keys()], ["./é/../a b.glb", "é.glb"]);
  assert.equal(files.get("./é/../a b.glb"), bytes);
});

test("what is left out is named", () => {
  const files = new Map([
    ["a.zip", Buffer.from("PK\x03\x04 and more")],
  ]);
  assert.throws(() => verbs.scan("a.zip", { files }), /a\.zip.*libarchive/);
});
