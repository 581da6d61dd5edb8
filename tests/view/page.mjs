// The pages that hold a mesh.

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, readFileSync } from "node:fs";
import process from "node:process";
import { test } from "node:test";

import {
  assertSavedAsCommand,
  download,
  isFirefox,
  page,
  picture,
  press,
  set,
  settled,
  table,
  text,
  view,
  visit,
} from "./browser.mjs";
import { fourTexels, objLines, paste, report, write } from "./files.mjs";
import { blueGrey, green, red, ribbon, ribbonColors, ribbonFile, yellow } from "./ribbon.mjs";

test("names stay text", async () => {
  const hostile = `</script><!--<script>document.title="x"</script><img src=x>@data@`;
  write(
    "names.obj",
    Buffer.from(`usemtl ${hostile}\xE9\n${objLines(ribbon()).join("\n")}\n`, "latin1"),
  );
  const name = `<!--<script>'$(touch ran)" é\\.lace`;
  report("pack", "names.obj", name);
  await view(name);
  assert.equal(await text("h1"), name);
  await page.keyboard.press("Enter");
  await settled();
  assert.deepEqual((await table("hit")).Material, [`0 ${hostile}é`]);
  await set({ "job-strip": true, format: "strip" });
  paste(await text("#command code"));
  assert.ok(existsSync(name.replace(".lace", "_strips.strip")) && !existsSync("ran"));

  copyFileSync(ribbonFile, Buffer.from("-\xFF\n.obj", "latin1"));
  paste("trilace view -- -$'\\377\\n'.obj latin.html");
  await visit("latin.html");
  assert.equal(await text("h1"), "-ÿ\n.obj");
  paste(await text("#command code"));
  assert.ok(
    readFileSync(await download("save")).equals(
      readFileSync(Buffer.from("-\xFF\n_optimized.obj", "latin1")),
    ),
  );
});

test("only the shared page loads a script, and only by a plain name", async () => {
  write("finds/readme");
  execFileSync(process.env.WRITE_SHARED_PAGE, [ribbonFile, "shared.html", "finds/7.js"]);
  await visit("shared.html", "#finds/7.js");
  assert.equal(await text("h1"), "a find");
  await press("tab-misses");
  assert.deepEqual(ribbonColors(await picture(0, 2)), [red, yellow, blueGrey, green]);

  for (const name of ["finds/../finds/7.js", `${process.cwd()}/finds/7.js`, "data:,1//.js"]) {
    await page.goto("about:blank");
    await visit("shared.html", `#${name}`);
    assert.match(await text("#notice"), /Name one in the address/);
  }
  report("view", ribbonFile, "own.html");
  await visit("own.html", "#finds/7.js");
  assert.equal(await text("h1"), ribbonFile);
});

test("a page holds a mesh's companions, also those that a full path names", async () => {
  write("held/maps/four.bmp", fourTexels);
  const quad = [...objLines(ribbon()).slice(0, 4), "vt 0 0", "f 1/1 2/1 3/1"];
  write("held/a.obj", "mtllib a.mtl", "usemtl m", quad);
  write("held/a.mtl", "newmtl m", "map_Kd maps/four.bmp");
  await view("held/a.obj");
  assert.deepEqual((await assertSavedAsCommand("held")).saved, [
    "a_optimized.mtl",
    "a_optimized.obj",
    "maps/four.bmp",
  ]);

  write("held/a.mtl", "newmtl m", "Kd 1 1 1", "map_Kd -clamp on D:\\work\\maps\\four.bmp");
  await view("held/a.obj");
  assert.match(await text("#command-note"), /with the paths in them cut short/);
  assert.ok(await page.isHidden("#command"));
  const [r, g] = (await picture(0, 2)).at(0.2, 0.2);
  assert.ok(r > 200 && g < 70);
});

test(
  "it works in a notebook's sandboxed frame",
  { skip: isFirefox && "Playwright cannot see into one" },
  async () => {
    report("view", ribbonFile, "inner.html");
    const escaped = readFileSync("inner.html", "utf8")
      .replaceAll("&", "&amp;")
      .replaceAll('"', "&quot;");
    write(
      "notebook.html",
      `<meta charset="utf-8"><iframe sandbox="allow-scripts allow-downloads" width="900" srcdoc="${escaped}"></iframe>`,
    );
    await page.goto(`file://${process.cwd()}/notebook.html`);
    const frame = page.frameLocator("iframe");
    await frame.locator("#save:enabled").waitFor();
    await frame.locator("#tab-textured").click();
    await frame.locator("[aria-busy=false] [data-view=textured]").waitFor();
    assert.equal(await frame.locator("#message").textContent(), "");
  },
);

test("without WebGL2 the page says so, and jobs still run", async () => {
  await page.addInitScript(() => {
    const own = HTMLCanvasElement.prototype.getContext;
    HTMLCanvasElement.prototype.getContext = function (kind) {
      return kind === "2d" ? own.call(this, kind) : null;
    };
  });
  await view(ribbonFile);
  assert.match(await text("#message"), /no WebGL2/);
  await assertSavedAsCommand();
});
