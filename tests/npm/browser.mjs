// The example in the README of the npm package in the folder PACKAGE, run in CHROMIUM.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import process from "node:process";
import { test } from "node:test";
import { URL } from "node:url";

const { chromium } = createRequire(new URL("../view/", import.meta.url))("playwright-core");
const inPackage = (name) => path.join(process.env.PACKAGE, name);

test("the README's example prints what it says", async (context) => {
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
  context.after(() => browser.close());
  const page = await browser.newPage({ offline: true });
  const example = readFileSync(inPackage("README.md"), "utf8").match(/```js\n(.*?)```/s)[1];
  const body = `<script type="importmap">{"imports": {"trilace": "./index.js"}}</script>
    <script type="module">${example}</script>`;
  // Every request is answered here, so none leaves the browser.
  await page.route("**", (route) => {
    const name = path.basename(new URL(route.request().url()).pathname);
    return route.fulfill(name ? { path: inPackage(name) } : { body, contentType: "text/html" });
  });
  const printed = page.waitForEvent("console");
  await page.goto("http://trilace.invalid/");
  assert.equal((await printed).text(), example.match(/\/\/ (.*)/)[1]);
});
