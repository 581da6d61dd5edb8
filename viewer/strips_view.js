import { distinctColor, fromHsl } from "./colors.js";
import { byId, control, counted, element, grouped } from "./dom.js";
import { rgba } from "./model.js";

/** @typedef {import("./model.js").Model} Model */

const mostChips = 64;
const mostDots = 2048;
const orderColors = Array.from({ length: 256 }, (_, i) =>
  fromHsl(0.62 - i / 1400, 0.3 + i / 520, 0.4),
);

/**
 * What the cache holds once so many triangles are drawn, the newest first, and what the last of
 * those did with each entry.
 * @type {(model: Model, count: number, most: number) => {vertex: number, use: string}[]}
 */
function cacheAfter(model, count, most) {
  if (count === 0) return [];
  const { cached, loads, misses } = model.trace;
  const [oldest, end] = cached.subarray(2 * (count - 1));
  const corners = model.cornersOf(count - 1);
  return [...loads.subarray(Math.max(oldest, end - most), end)].reverse().map((vertex, age) => {
    const use = age < misses[count - 1] ? "loaded" : corners.includes(vertex) ? "hit" : "held";
    return { vertex, use };
  });
}

/**
 * Each strip in its own colour, and a replay of the drawing.
 * @param {import("./stage.js").Stage} stage
 * @param {import("./comparison.js").Comparison} comparison
 * @param {import("./payload.js").Kit} kit
 * @returns {import("./stage.js").View}
 */
export function stripsView(stage, comparison, kit) {
  const slider = control("replay");
  const total = stage.model.size;
  slider.value = slider.max = String(total);
  control("speed").value = total > 100_000 ? "30000" : total > 2000 ? "300" : "30";
  const drawnOf = (/** @type {Model} */ model) => Math.min(slider.valueAsNumber, model.size);
  const style = getComputedStyle(document.body);
  let playing = 0;

  /** @param {Model} model */
  function paint(model) {
    const { strips, stripCount } = model.trace;
    const isListed = comparison.leftInList(model);
    const listColor = rgba([225, 228, 235], kit.listOpacity);
    model.paint((triangle) => {
      if (isListed(triangle)) return listColor;
      if (stripCount > 0) return distinctColor(strips[triangle]);
      return orderColors[Math.floor((triangle / model.size) * orderColors.length)];
    });
  }

  function showStep() {
    byId("step").textContent = `${grouped(slider.valueAsNumber)} of ${counted(total, "triangle")}`;
    for (const [pane, model] of comparison.models.entries()) {
      const entries = model ? cacheAfter(model, drawnOf(model), mostChips + 1) : [];
      const chips = entries.map(({ vertex, use }, i) =>
        i < mostChips ? element("li", use, String(vertex)) : element("li", "", "…"),
      );
      byId(pane === 0 ? "cache-before" : "cache-after").replaceChildren(...chips);
    }
    stage.redraw();
  }

  function pause() {
    cancelAnimationFrame(playing);
    playing = 0;
    byId("play").textContent = "Play";
  }

  function play() {
    let position = slider.valueAsNumber % total;
    let then = performance.now();
    const advance = () => {
      const now = performance.now();
      position += ((now - then) / 1000) * Number(control("speed").value);
      then = now;
      slider.valueAsNumber = Math.floor(position);
      showStep();
      if (position >= total || stage.view !== view) pause();
      else playing = requestAnimationFrame(advance);
    };
    byId("play").textContent = "Pause";
    advance();
  }

  /** @param {number} change */
  const stepBy = (change) => () => {
    pause();
    slider.valueAsNumber += change;
    showStep();
  };
  slider.oninput = stepBy(0);
  byId("step-back").onclick = stepBy(-1);
  byId("step-on").onclick = stepBy(1);
  byId("play").onclick = () => (playing ? pause() : play());

  /** @type {import("./stage.js").View} */
  const view = {
    panes: 2,
    program: stage.painted,
    show() {
      comparison.start();
      for (const model of comparison.models) if (model) paint(model);
      byId("order-note").hidden = stage.model.trace.stripCount > 0;
      showStep();
    },
    draw(pane, marks) {
      const model = comparison.models[pane];
      if (!model) return;
      const count = drawnOf(model);
      model.drawPainted(stage.painted, count);
      if (count === 0 || slider.valueAsNumber === total) return;
      const corners = model.cornersOf(count - 1).map((vertex) => model.pointOf(vertex));
      corners.forEach((corner, i) => marks.line(corner, corners[(i + 1) % 3], "#fff", 2));
      for (const { vertex, use } of cacheAfter(model, count, mostDots).reverse()) {
        marks.dot(model.pointOf(vertex), style.getPropertyValue(`--${use}`), 3.5);
      }
    },
  };
  return view;
}
