// Runs Khronos's validator on each file named, prints its errors, and exits 1 if there are any.
// With --missing-images, an image file that cannot be read is no error.

import { readFile } from "node:fs/promises";
import path from "node:path";
import process from "node:process";
import validator from "gltf-validator";

const names = process.argv.slice(2);
const imagesMayBeMissing = names.includes("--missing-images");

for (const file of names.filter((name) => !name.startsWith("--"))) {
  const report = await validator.validateBytes(new Uint8Array(await readFile(file)), {
    maxIssues: 0,
    externalResourceFunction: async (uri) =>
      new Uint8Array(await readFile(path.resolve(path.dirname(file), decodeURIComponent(uri)))),
  });
  for (const { severity, code, pointer = "", message } of report.issues.messages) {
    const isExcused = imagesMayBeMissing && code === "IO_ERROR" && pointer.startsWith("/images/");
    if (severity !== 0 || isExcused) continue;
    process.stderr.write(`${file}: ${pointer}: ${code}: ${message}\n`);
    process.exitCode = 1;
  }
}
