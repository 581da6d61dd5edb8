import { byId, control, element } from "../dom.ts";
import { pageData } from "../page_data.ts";
import { distinctColor, fromHsl, rgba } from "../painted/colors.ts";
import { type PaintedModel, paneOf } from "../painted/painted_model.ts";
import type { Marks } from "../stage/marks.ts";
import type { Stage } from "../stage/stage.ts";
import { counted, grouped } from "../words.ts";
import { noId } from "../worker/answers.ts";
import { Player } from "./player.ts";
import { paintedModels, type View } from "./view.ts";

const mostChips = 64;
const mostDots = 2048;
const orderColors = Array.from({ length: 256 }, (_, i) =>
  fromHsl(0.62 - i / 1400, 0.4, 0.3 + i / 520),
);
const player = new Player("play");
const slider = control("replay");

/** The last of so many triangles, and what the cache then holds, the newest first. */
function stateAfter(model: PaintedModel, count: number, most: number) {
  const { trace, triangle, pointOf } = model.locate(count - 1);
  const [oldest, end] = trace.cached.subarray(2 * triangle);
  const corners = [...trace.triangles.subarray(3 * triangle, 3 * triangle + 3)];
  const cache = [...trace.loads.subarray(Math.max(oldest, end - most), end)]
    .reverse()
    .map((vertex, age) => ({
      vertex,
      use: age < trace.misses[triangle] ? "loaded" : corners.includes(vertex) ? "hit" : "held",
    }));
  return { corners, cache, pointOf };
}

function paint(model: PaintedModel) {
  const listColor = rgba([225, 228, 235], pageData.colors.listOpacity);
  const hasStrips = model.drawing.strips > 0;
  model.paint(({ strips }, first) => (triangle) => {
    if (!hasStrips)
      return orderColors[Math.floor(((first + triangle) / model.size) * orderColors.length)];
    return strips[triangle] === noId ? listColor : distinctColor(strips[triangle]);
  });
}

/** Both sides end together with the shorter one, and are then shown whole. */
const isAtEnd = () => slider.value === slider.max;

function mark(model: PaintedModel, marks: Marks) {
  if (slider.valueAsNumber === 0 || isAtEnd()) return;
  const { corners, cache, pointOf } = stateAfter(model, slider.valueAsNumber, mostDots);
  corners.forEach((corner, i) =>
    marks.line(pointOf(corner), pointOf(corners[(i + 1) % 3]), "#fff", 2),
  );
  const style = getComputedStyle(document.body);
  for (const { vertex, use } of cache.reverse())
    marks.dot(pointOf(vertex), style.getPropertyValue(`--${use}`), 3.5);
}

function showStep(models: PaintedModel[], stage: Stage) {
  const count = slider.valueAsNumber;
  byId("step").textContent = `${grouped(count)} of ${counted(Number(slider.max), "triangle")}`;
  for (const [i, id] of ["cache-before", "cache-after"].entries()) {
    const model = models.at(i);
    model?.drawFirst(isAtEnd() ? model.size : count);
    const cache = model && count > 0 ? stateAfter(model, count, mostChips + 1).cache : [];
    const chips = cache.map(({ vertex, use }, age) =>
      age < mostChips ? element("li", use, String(vertex)) : element("li", "", "…"),
    );
    byId(id).replaceChildren(...chips);
  }
  stage.redraw();
}

function offerReplay(models: PaintedModel[], stage: Stage) {
  const total = Math.min(...models.map(({ size }) => size));
  player.pause();
  if (slider.max !== String(total)) {
    slider.max = String(total);
    slider.value = slider.max;
    control("speed").value = total > 100_000 ? "30000" : total > 2000 ? "300" : "30";
  }
  const stepBy = (change: number) => () => {
    player.pause();
    slider.valueAsNumber += change;
    showStep(models, stage);
  };
  slider.oninput = stepBy(0);
  byId("step-back").onclick = stepBy(-1);
  byId("step-on").onclick = stepBy(1);
  let position = 0;
  player.follow(
    () => (position = isAtEnd() ? 0 : slider.valueAsNumber),
    (seconds) => {
      position += seconds * Number(control("speed").value);
      slider.valueAsNumber = Math.floor(position);
      showStep(models, stage);
      return position < total;
    },
  );
  showStep(models, stage);
}

/** Each strip in its own colour, and a replay of the drawing. */
export const stripsView: View = {
  async prepare(subject) {
    const models = await paintedModels(subject);
    return () => {
      models.forEach(paint);
      offerReplay(models, subject.stage);
      return {
        panes: models.map((model) => paneOf(model, { mark: (marks) => mark(model, marks) })),
        captions: models.map(({ drawing }) =>
          drawing.strips > 0 ? counted(drawing.strips, "strip") : "a list, dark to light",
        ),
      };
    };
  },
  leave: () => player.pause(),
};
