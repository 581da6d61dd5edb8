// `trilace view` as far as no browser is needed.

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  writeFileSync,
} from "node:fs";
import path from "node:path";
import { test } from "node:test";

import {
  caseFile,
  folder,
  fourTexels,
  objLines,
  paste,
  report,
  sheet,
  trilace,
  write,
} from "./files.mjs";
import { Gltf } from "./gltf_writer.mjs";

/** What a page holds: how its mesh is read, and its files by their paths. */
function payloadOf(page) {
  const { about, files } = JSON.parse(
    readFileSync(page, "utf8").match(/id="data">(.*?)<\/script>/s)[1],
  ).payload;
  const decoded = Object.entries(files).map(([name, text]) => [
    decodeURIComponent(name),
    Buffer.from(text, "base64"),
  ]);
  return { ...about, files: Object.fromEntries(decoded) };
}

const mesh = write("sheet.obj", objLines(sheet(3)));

function viewWithOpener(script, input = mesh) {
  mkdirSync("temporary $x", { recursive: true });
  if (script) chmodSync(write("bin/xdg-open", "#!/bin/sh", script), 0o755);
  const env = { PATH: path.resolve(script ? "bin" : "none"), TMPDIR: path.resolve("temporary $x") };
  return trilace(["view", input, "--json"], { env, exits: existsSync(input) ? 0 : 1 });
}

test("an existing page is kept unless -f is given", () => {
  write("kept.html", "mine");
  trilace(["view", mesh, "kept.html"], { exits: 1 });
  assert.equal(readFileSync("kept.html", "utf8"), "mine\n");
  assert.equal(report("view", mesh, "kept.html").triangles, 18);
  assert.match(readFileSync("kept.html", "utf8"), /^<!doctype html>/);
});

test("bad usage and bad input leave nothing", () => {
  trilace(["view"], { exits: 2 });
  trilace(["view", "--app", mesh, "bad.html"], { exits: 2 });
  trilace(["view", "--app", "bad.png"], { exits: 2 });
  trilace(["view", mesh, "other.obj"], { exits: 2 });
  trilace(["view", mesh, "bad.html", "third.html"], { exits: 2 });
  trilace(["view", write("bad.obj", "f 1 2 3"), "bad.html"], { exits: 1 });
  report("pack", mesh, "good.lace");
  const bytes = readFileSync("good.lace");
  bytes[bytes.length >> 1] ^= 1;
  const { stderr } = trilace(["view", write("bad.lace", bytes), "bad.html"], { exits: 1 });
  assert.match(stderr, /bad\.lace: byte \d+/);
  assert.ok(!existsSync("bad.html") && !existsSync("other.obj"));
  viewWithOpener("exit 0", "absent.obj");
  assert.deepEqual(readdirSync("temporary $x"), []);
});

test("a page holds a prototype once, and refuses more instances than it can draw", () => {
  const forest = (count) => {
    const gltf = new Gltf();
    const { points, triangles } = sheet(50);
    const TRANSLATION = gltf.floats(Array.from({ length: count }, (_, i) => [60 * i, 0, 0]));
    const extensions = { EXT_mesh_gpu_instancing: { attributes: { TRANSLATION } } };
    gltf.show([gltf.primitive({ POSITION: points }, triangles.flat())], [{ extensions }]);
    return gltf.save("forest.gltf");
  };
  const { triangles, bytes } = report("view", forest(10_000), "forest.html");
  assert.equal(triangles, 50_000_000);
  assert.ok(bytes < report("view", mesh, "one.html").bytes + 1_000_000);
  report("pack", "forest.gltf", "forest.lace");
  assert.equal(report("view", "forest.lace", "forest.html").triangles, triangles);
  const { stderr } = trilace(["view", forest(40_001), "more.html"], { exits: 1 });
  assert.match(stderr, /200005000 triangles of instances are more than the 200000000/);
});

test("with no OUT, a private page goes to the opener", () => {
  const { stdout, stderr } = viewWithOpener(`printf '%s|' "$@" >opened`);
  const [page] = JSON.parse(stdout).files;
  assert.equal(stderr, "");
  assert.equal(readFileSync("opened", "utf8"), `${page}|`);
  assert.ok(page.startsWith(path.join(folder, "temporary $x")) && statSync(page).size > 0);
  assert.equal(statSync(path.dirname(page)).mode & 0o777, 0o700);
});

test("an opener that is missing or fails is a warning, and the page stays", () => {
  for (const script of ["", "exit 3"]) {
    const { stdout, stderr } = viewWithOpener(script);
    assert.match(stderr, /warning: .*view\.html: cannot open it with xdg-open/);
    assert.ok(existsSync(JSON.parse(stdout).files[0]));
  }
});

test("the bytes are the same for any number of threads", () => {
  for (const threads of ["1", "3"]) report("view", mesh, `${threads}.html`, "-j", threads);
  assert.ok(readFileSync("1.html").equals(readFileSync("3.html")));
});

test("only images are copied in, and from outside the folder only when allowed", () => {
  const holds = (bytes) =>
    Object.values(payloadOf("t.html").files).some((file) => file.includes(bytes));
  const secret = Buffer.from("a file that is no image");
  const image = readFileSync(new URL("cases/viewer/quad.png", import.meta.url));
  write("outside.png", image);
  write("asset/secret.png", secret);
  const textured = (texture) => {
    write("asset/t.mtl", "newmtl m", `map_Kd ${texture}`);
    return write(
      "asset/t.obj",
      "mtllib t.mtl",
      "usemtl m",
      objLines(sheet(1)),
      "vt 0 0",
      "f 1/1 2/1 3/1",
    );
  };

  const refusal = trilace(["view", textured("../outside.png"), "t.html"], { exits: 1 }).stderr;
  assert.match(refusal, /outside\.png.*--outside-files/);
  assert.ok(!existsSync("t.html"));
  report("view", "asset/t.obj", "t.html", "--outside-files");
  assert.ok(holds(image));

  assert.match(trilace(["view", textured("secret.png"), "t.html", "-f"]).stderr, /is no image/);
  assert.ok(!holds(secret));
  write("asset/.env", secret);
  report("view", write("asset/e.obj", "mtllib .env", objLines(sheet(1))), "t.html");
  assert.ok(!holds(secret));
  const gltf = JSON.parse(readFileSync(new URL("cases/gltf/morph_weight.gltf", import.meta.url)));
  gltf.buffers.push({ uri: ".env", byteLength: 1 });
  report("view", write("asset/e.gltf", JSON.stringify(gltf)), "t.html");
  assert.ok(!holds(secret));
});

test("a page does not tell where its files were", () => {
  const heldFor = (...words) => {
    report("view", ...words, path.resolve("shared.html"), "-f");
    const payload = payloadOf("shared.html");
    for (const bytes of [readFileSync("shared.html"), ...Object.values(payload.files)]) {
      assert.ok(
        !bytes.includes(path.basename(folder)) && !bytes.includes("someone"),
        String(words),
      );
    }
    return payload;
  };
  const obj = write("someone/kit/a.obj", "mtllib a.mtl", "usemtl m", objLines(sheet(1)));
  write("someone/kit/a.mtl", "newmtl m", "map_Kd bark.png");
  write("someone/kit/bark.png", fourTexels);
  for (const typed of [obj, path.resolve(obj)]) {
    assert.deepEqual(Object.keys(heldFor(typed).files), ["a.mtl", "a.obj", "bark.png"]);
  }
  const lines = {
    "map_Kd C:\\Users\\someone else\\bark.png": "map_Kd bark.png",
    "map_Kd D:/someone/x.png": "map_Kd x.png",
    "bump maps/../../../someone/t.png": "bump t.png",
    "#/home/someone/a.blend": "#a.blend",
    "# Source=/mnt/someone/a.blend by me": "# Source=a.blend by me",
    "# (\\\\someone\\share\\a.max)": "# (a.max)",
  };
  for (const [line, cut] of Object.entries(lines)) {
    write("someone/kit/a.mtl", "newmtl m", line);
    const { files } = heldFor(obj);
    assert.equal(String(files["a.mtl"]), `newmtl m\n${cut}\n`);
    assert.ok(files["a.obj"].equals(readFileSync(obj)));
    assert.equal("bark.png" in files, line.endsWith("bark.png"));
  }
  const header = Buffer.from("x\0C:\\someone\\a.stl".padEnd(80, "\0"));
  report("convert", mesh, "someone/a.stl");
  write("someone/a.stl", Buffer.concat([header, readFileSync("someone/a.stl").subarray(80)]));
  report("verify", mesh, write("held.stl", heldFor("someone/a.stl").files["a.stl"]));

  const gltf = JSON.parse(readFileSync(new URL("cases/gltf/morph_weight.gltf", import.meta.url)));
  const extras = {
    "/home/someone/key": "made from /Users/someone/a b.blend by me",
    node: "/World/geo/a",
  };
  const images = [{ uri: "file:///home/someone/a%20b.png" }, { uri: "C%3A%5Csomeone%5Cc.png" }];
  write("someone/a.gltf", JSON.stringify({ ...gltf, extras, images }));
  const held = JSON.parse(heldFor("someone/a.gltf").files["a.gltf"]);
  assert.deepEqual(held.extras, { key: "made from a b.blend by me", node: "/World/geo/a" });
  assert.deepEqual(held.images, [{ uri: "a%20b.png" }, { uri: "c.png" }]);
  report("convert", "someone/a.gltf", "someone/a.glb");
  report("verify", "someone/a.glb", write("held.glb", heldFor("someone/a.glb").files["a.glb"]));

  write("someone/kit/a.mtl", "newmtl m", "map_Kd /home/someone/s.png", "bump ../someone/t.png");
  report("pack", obj, "someone/kit/a.lace");
  writeFileSync("embedded.lace", heldFor("someone/kit/a.lace").files["a.lace"]);
  report("convert", "embedded.lace", "embedded.obj");
  assert.match(readFileSync("embedded.mtl", "utf8"), /^map_Kd s\.png\nbump t\.png$/m);
});

test("a PlayStation model brings only the images that it uses", () => {
  const loose = (name) => readFileSync(caseFile(`ps1/loose/${name}`));
  const model = write("someone/ps1/mixed.tmd", loose("mixed.tmd"));
  const images = [0, 1, 2, 3].map((depth) =>
    write(`someone/maps/depth${depth}.tim`, loose(`depth${depth}.tim`)),
  );
  const used = report("info", model, "--textures", "someone/maps").textures;
  assert.ok(used.length > 0 && used.length < images.length);
  report("view", model, "ps1.html", "--textures", path.resolve("someone/maps"));
  const { files, arguments: given } = payloadOf("ps1.html");
  assert.deepEqual(Object.keys(files), [...used.map((name) => `../maps/${name}`), "mixed.tmd"]);
  assert.deepEqual(given, [["textures", "../maps"]]);

  write(
    "someone/game.dat",
    Buffer.concat([Buffer.from("a diary"), ...images.map((name) => readFileSync(name))]),
  );
  report("view", model, "ps1.html", "--textures", "someone/game.dat");
  assert.deepEqual(Object.keys(payloadOf("ps1.html").files), ["mixed.glb"]);
});

test("a copy of a mesh keeps its doubles, or says that it does not", () => {
  const lines = ["v 500000.001 5400000 0", "v 9000000.002 1 0", "v 0.003 0 7", "f 1 2 3"];
  const viewPiped = (...more) => {
    const far = write("far.obj", more, lines);
    return paste(
      `rm -f pipe.obj; mkfifo pipe.obj; cat ${far} >pipe.obj & trilace view -qf pipe.obj far.html 2>&1`,
    );
  };
  assert.equal(viewPiped(), "");
  report("verify", "far.obj", write("far.ply", payloadOf("far.html").files["pipe.ply"]));
  assert.match(viewPiped("usemtl m"), /does not keep double precision/);
  assert.match(payloadOf("far.html").losses.join(), /double precision/);
});
