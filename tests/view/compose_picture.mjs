// For scripts/picture: labels before.png and after.png from their reports, and writes both.png.
// page.png is a screenshot of knot.html.

import { readFileSync } from "node:fs";
import process from "node:process";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const source = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
const palette = [...source("src/render/miss_colors.h").matchAll(/\{(\d+, \d+, \d+), 255\}/g)];

function pane(order, heading) {
  const {
    acmr,
    triangles,
    triangles_by_misses: counts,
  } = JSON.parse(readFileSync(`${order}.json`));
  const keys = counts.map((count, misses) => {
    const share = (100 * count) / triangles;
    return `<span><i class="swatch" style="background: rgb(${palette[misses][1]})"></i>${misses}
      ${misses === 1 ? "miss" : "misses"} <em>${share.toFixed(1)}%</em></span>`;
  });
  return `<figure>
    <div><span>${heading}</span><b><em>ACMR</em> ${acmr.toFixed(2)}</b></div>
    <img src="data:image/png;base64,${readFileSync(`${order}.png`, "base64")}">
    <div class="keys">${keys.join("")}</div></figure>`;
}

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ["--disable-lcd-text", "--enable-unsafe-swiftshader"],
});
const page = await browser.newPage({ offline: true });
await page.setContent(`<!doctype html><style>${source("viewer/styles/base.css")}${source("viewer/styles/panels.css")}
  body { display: flex; gap: 1px; width: max-content; height: auto; background: var(--line) }
  figure { margin: 0; background: var(--backdrop); font: 19px "DejaVu Sans" }
  figure div { display: flex; justify-content: space-between; padding: 16px 22px }
  img { display: block; width: 560px; margin: -20px 0; mix-blend-mode: lighten }
  em { color: var(--faint); font-style: normal; font-weight: 400; font-size: 14px }
  .keys, .keys em { font-size: 12.5px }
  </style>${pane("before", "Ring after ring, as exported")}${pane("after", "trilace optimize --cache 16")}`);
await page.locator("body").screenshot({ path: "both.png" });

await page.setViewportSize({ width: 1366, height: 768 });
await page.goto(pathToFileURL("knot.html").href);
await page.click("#job-compress");
await page.waitForSelector("[aria-busy=false] #save:enabled");
await page.screenshot({ path: "page.png" });
await browser.close();
