// The examples in the README of the npm package in the folder PACKAGE, run in CHROMIUM.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import process from "node:process";
import { test } from "node:test";
import { fileURLToPath, URL } from "node:url";

const { chromium } = createRequire(new URL("../view/", import.meta.url))("playwright-core");
const inPackage = (name) => path.join(process.env.PACKAGE, name);

const readme = readFileSync(inPackage("README.md"), "utf8");
const imports = { trilace: "./index.js", "trilace/verbs": "./verbs.js", three: "./three.module.js" };
const three = fileURLToPath(new URL("../view/node_modules/three/build/", import.meta.url));
const level = fileURLToPath(new URL("../cases/keep.glb", import.meta.url));

for (const [, example] of readme.matchAll(/```js\n(.*?)```/gs)) {
  test(`the example with ${example.split("\n\n")[1].split("\n")[0]} prints what it says`, async (context) => {
    const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
    context.after(() => browser.close());
    const page = await browser.newPage({ offline: true });
    const body = `<script type="importmap">${JSON.stringify({ imports })}</script>
      <script type="module">${example}</script>`;
    const asked = [];
    // Every request is answered here, so none leaves the browser.
    await page.route("**", (route) => {
      const name = path.basename(new URL(route.request().url()).pathname);
      asked.push(name);
      if (!name) return route.fulfill({ body, contentType: "text/html" });
      if (name.startsWith("three.")) return route.fulfill({ path: three + name });
      return route.fulfill({ path: name === "level.glb" ? level : inPackage(name) });
    });
    const printed = page.waitForEvent("console");
    await page.goto("http://trilace.invalid/");
    assert.equal((await printed).text(), example.match(/\/\/ (.*)/)[1]);
    const module = example.includes("trilace/verbs") ? "verbs.wasm" : "trilace.wasm";
    assert.deepEqual(asked.filter((name) => name.endsWith(".wasm")), [module]);
  });
}
