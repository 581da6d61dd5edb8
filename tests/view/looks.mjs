// The small cases, drawn by three.js before and after their round trips, and by `trilace view`.
// Each case goes to each format by one verb, in turn. With EVERY_TRIP set, it goes by all.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import process from "node:process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { isNear, picture, set, view } from "./browser.mjs";
import { report, write } from "./files.mjs";
import { madeCases } from "./made_cases.mjs";
import { assertAlike, call, compressedCopies, everyTrip, judgeOf } from "./three.mjs";
import { mostShare, roundTrips } from "./three.mjs";

cpSync(new URL("cases", import.meta.url), ".", { recursive: true });

const edited = (name, source, from, to) =>
  write(name, readFileSync(source, "utf8").replace(from, to));

/** An OBJ file like `source`, with other statements for its material. */
function repainted(source, ...statements) {
  const name = source.replace(".obj", ".meant.obj");
  write(`${name}.mtl`, "newmtl m", statements);
  const lines = readFileSync(source, "utf8").replace(/^(mtllib|usemtl).*/gm, "");
  return write(name, `mtllib ${name.split("/").pop()}.mtl`, "usemtl m", lines);
}

let corner = 0;
/** For files that three.js takes by the letter: plain ones of what their writers meant. */
const meanings = {
  "obj/artist_path.obj": repainted("obj/artist_path.obj", "map_Kd bark.png"),
  "obj/black_kd.obj": repainted("obj/black_kd.obj", "map_Kd bark.png"),
  "obj/scan_tr_one.obj": repainted("obj/scan_tr_one.obj", "map_Kd bark.png"),
  "obj/nameless_red.obj": repainted("obj/nameless_red.obj", "Kd 1 0 0"),
  "obj/tiled.obj": repainted("obj/tiled.obj", "map_Kd -s 4 4 1 four.png"),
  "obj/unset_normals.obj": "obj/flat_box.obj",
  "obj/polypaint.obj": edited("obj/polypaint.meant.obj", "obj/polypaint.obj", /^v .*/gm, (line) =>
    corner++ < 4 ? `${line} 1 0 0` : `${line} 0 0 1`,
  ),
};

const cases = [
  ...["gltf", "obj", "viewer"]
    .flatMap((folder) => readdirSync(folder).map((name) => `${folder}/${name}`))
    .filter((name) => /\.(glb|gltf|obj|ply)$/.test(name) && !/meant|noglow/.test(name)),
  ...madeCases(),
];

for (const [i, source] of cases.entries()) {
  test(`${source} keeps its look`, async () => {
    const verbs = ["convert", "optimize", "strip"];
    const formats = [i % 2 ? "glb" : "gltf", "obj", "ply"];
    const some = [...formats.map((format, k) => [verbs[(i + k) % 3], format]), ["pack", "lace"]];
    const trips = process.env.EVERY_TRIP ? everyTrip : some;
    assertAlike(await roundTrips(source, trips, { reference: meanings[source] }));
  });
}

test("each kind of fault is seen, unless it is named as not kept", async () => {
  const faults = [
    ["obj/grey128.ply", /128/g, "140"],
    ["obj/white_textured.obj", /vt (\d) (\d)/g, "vt $2 $1"],
    ["obj/flat_box.obj", "f 5", "# f 5"],
    ["obj/red_plain.obj", "f 1/1 2/2 3/3 4/4", "f 4/4 3/3 2/2 1/1"],
    ["obj/glass_vertices.ply", / 100$/gm, " 160", "alpha"],
    ["gltf/clamp_sampler.gltf", /33071/g, "10497", "wrap modes"],
    ["gltf/default_metal.gltf", '"roughnessF', '"metallicFactor": 0, "roughnessF', "metalness"],
    ["viewer/cases.gltf", /"alphaCutoff": 0.1/, '"alphaCutoff": 0.5', "alpha cutoffs"],
  ];
  for (const [source, from, to, loss] of faults) {
    const faulty = edited(source.replace(".", ".faulty."), source, from, to);
    const judge = await judgeOf(source);
    assert.ok((await judge(faulty, ["emission"])) > 4 * mostShare, faulty);
    if (loss) assert.equal(await judge(faulty, [loss]), 0, faulty);
  }
});

/** Gives the colour at shares of the way across and down the box round all that is drawn. */
function samplerOf({ width, height, data }) {
  const [xs, ys] = [new Set(), new Set()];
  for (let i = 0; i < width * height; i++) {
    if (data[4 * i] === data[0] && data[4 * i + 1] === data[1]) continue;
    xs.add(i % width);
    ys.add(Math.floor(i / width));
  }
  const [across, down] = [xs, ys].map((places) => {
    const [first, end] = [Math.min(...places), Math.max(...places) + 1];
    return (share) => Math.floor(first + share * (end - first));
  });
  return (u, v) => {
    const start = 4 * (down(v) * width + across(u));
    return [...data.subarray(start, start + 3)];
  };
}

/** The viewer's cases, each made flat, and what three.js is to draw for it. */
function viewerCase(name) {
  const json = JSON.parse(readFileSync(name));
  json.nodes[0].scale = [1, 1, 0.002];
  const source = write(`${name}.flat.gltf`, JSON.stringify(json));
  // Without its image three.js would light up the whole surface.
  if (name.includes("noglow")) delete json.materials[0].emissiveFactor;
  return [source, write(`${name}.meant.gltf`, JSON.stringify(json))];
}

// A flat case is seen from its front, where a PNG's headlight is as even light is.
const shownCases = ["wrap", "cases", "noglow", "blend"].map((name) => `viewer/${name}.gltf`);
for (const name of [...shownCases, "obj/magnified_texels.gltf"]) {
  test(`the page and a PNG show ${name} as three.js does`, async () => {
    const [source, reference] = viewerCase(name);
    const setting = { directions: [[0, 0, 1]], side: 240, isEven: true, isMatte: true, lost: [] };
    const bounds = await call("boundsOf", reference);
    const expected = samplerOf(await call("draw", reference, { bounds, ...setting }));
    // The pictures differ in size, so they are compared away from the edges of colours.
    const shares = Array.from({ length: 28 }, (_, i) => (i + 1.5) / 30);
    const isPlain = ([u, v]) =>
      [-1, 1].every((x) =>
        [-1, 1].every((y) => isNear(expected(u + x / 100, v + y / 40), expected(u, v), 6)),
      );
    const places = shares.flatMap((u) => shares.map((v) => [u, v])).filter(isPlain);
    assert.ok(places.length > 200, `${places.length}`);

    report("view", source, "shown.png", "--show", "textured", "--size", "420x240");
    await view(source);
    await set({ "job-none": true, "tab-textured": true, light: "none" });
    for (const shown of [await call("readPng", "shown.png"), await picture()].map(samplerOf)) {
      const wrong = places.filter((place) => !isNear(shown(...place), expected(...place), 4));
      assert.deepEqual(wrong, []);
    }
  });
}

test("a quantized and compressed character looks the same, at rest and in mid-clip", async () => {
  const maker = fileURLToPath(new URL("../cli/gltf_models.py", import.meta.url));
  const env = { ...process.env, TRILACE_SAMPLES: "" };
  execFileSync("python3", ["-B", maker, "character.gltf"], { env });
  const size = { side: 64, samples: 2 };
  assertAlike(await compressedCopies("character.gltf", size));
  // The clip shows, or the above would prove nothing of it.
  const still = JSON.parse(readFileSync("character.gltf"));
  write("still.gltf", JSON.stringify({ ...still, animations: [] }));
  const judge = await judgeOf("character.gltf", { ...size, clipShare: 0.43 });
  assert.ok((await judge("still.gltf")) > 20 * mostShare);
});
