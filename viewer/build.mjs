// node build.mjs WASM PAGE: joins the page into one file, for src/render/page to fill in.

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import process from "node:process";
import { fileURLToPath, URL } from "node:url";
import { gzipSync } from "node:zlib";

import { buildSync } from "esbuild";

const [wasm, page] = process.argv.slice(2);
const beside = (name) => fileURLToPath(new URL(name, import.meta.url));

function bundle(entry) {
  const options = { bundle: true, minify: true, write: false, legalComments: "none" };
  const target = ["chrome120", "firefox128", "safari17"];
  const built = buildSync({ entryPoints: [beside(entry)], target, ...options });
  return built.outputFiles[0].text;
}

const licenses = ["three", "@zip.js/zip.js"].map((name) =>
  [name, readFileSync(beside(`node_modules/${name}/LICENSE`), "utf8")].join("\n"),
);
const parts = {
  styles: bundle("styles/page.css"),
  wasm: gzipSync(readFileSync(wasm), { level: 9 }).toString("base64"),
  worker: bundle("src/worker/worker.ts"),
  main: bundle("src/main.ts"),
  licenses: licenses.join("\n"),
};
const text = readFileSync(beside("page.html"), "utf8").replace(
  /\/\* (\w+) \*\//g,
  (_, name) => parts[name],
);
// A page that has not changed starts no new build of the library.
if (!existsSync(page) || readFileSync(page, "utf8") !== text) writeFileSync(page, text);
