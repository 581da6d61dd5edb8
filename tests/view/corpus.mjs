// Takes real scenes through every round trip, and prints how far each picture differs. It needs
// minutes, so it is no ctest. Without arguments it takes the scene corpus below TRILACE_SAMPLES.
//
//     TRILACE=build/bin/trilace CHROMIUM=/usr/bin/chromium node tests/view/corpus.mjs [FILE...]

import { cpSync, existsSync, rmSync } from "node:fs";
import path from "node:path";
import process from "node:process";
import { test } from "node:test";

import { startFolder } from "./files.mjs";
import { assertAlike, compressedCopies, everyTrip, roundTrips } from "./three.mjs";

const corpus = [
  ...["garden", "hotel", "ingenuity", "lambo", "pigman"].map((name) => `scenes/${name}.glb`),
  ...["space.glb", "engine.glb", "balloon/scene.gltf"].map((name) => `meshes/original/${name}`),
].map((name) => path.join(process.env.TRILACE_SAMPLES ?? "../shared", name));

for (const given of process.argv.length > 2 ? process.argv.slice(2) : corpus) {
  const file = path.resolve(startFolder, given);
  test(given, { skip: !existsSync(file) && "it is absent" }, async (context) => {
    const own = given.replace(/\W+/g, "_");
    const source = path.join(own, path.basename(file));
    // Only a GLB needs nothing beside it.
    if (file.endsWith(".glb")) cpSync(file, source);
    else cpSync(path.dirname(file), own, { recursive: true });
    // Several samples, since rounding decides the look of a triangle that is smaller than one.
    const size = { side: 96, samples: 4 };
    const results = await roundTrips(source, everyTrip, { size });
    const rounded = /\.gl(b|tf)$/.test(file) ? await compressedCopies(source, size) : [];
    for (const { name, share, lost } of [...results, ...rounded]) {
      context.diagnostic(`${(100 * share).toFixed(2)}% ${path.basename(name)}: ${lost.join(", ")}`);
    }
    rmSync(own, { recursive: true });
    assertAlike(results);
    // A joint that is 0.05 degrees off moves 2% of the samples of a thin limb.
    if (rounded.length > 0) assertAlike(rounded, 0.03);
  });
}
