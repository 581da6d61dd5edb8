import { byId, control, element, fillTable } from "../dom.ts";
import { pageData } from "../page_data.ts";
import { rgba } from "../painted/colors.ts";
import type { PaintedModel } from "../painted/painted_model.ts";
import { counted, grouped } from "../words.ts";
import { noId } from "../worker/answers.ts";
import { paintedModels, type View } from "./view.ts";

/** Gives the faces by their number of misses, and then those in the list. */
function paintAndCount(model: PaintedModel, palette: number[][]) {
  const solid = palette.map((color) => rgba(color));
  const sheer = palette.map((color) => rgba(color, pageData.colors.listOpacity));
  const counts = [0, 0, 0, 0, 0];
  const hasStrips = model.drawing.strips > 0;
  model.paint(({ misses, strips, matrices }) => (triangle) => {
    const isListed = hasStrips && strips[triangle] === noId;
    counts[misses[triangle]] += matrices.length / 16;
    if (isListed) counts[4] += matrices.length / 16;
    return (isListed ? sheer : solid)[misses[triangle]];
  });
  return counts;
}

function showLegend(models: PaintedModel[]) {
  const { classic, colorBlind } = pageData.colors;
  const palette = control("color-blind").checked ? colorBlind : classic;
  const counts = models.map((model) => paintAndCount(model, palette));
  const keys = palette.map((color, misses) => {
    const swatch = element("i", "swatch");
    swatch.style.background = `rgb(${color.join(" ")})`;
    return element("span", "", swatch, counted(misses, "miss", "misses"));
  });
  if (counts.some((own) => own[4] > 0))
    keys.push(element("span", "", element("i", "swatch sheer"), "In no strip"));
  fillTable(
    "legend",
    keys.map((key, row) => [key, ...counts.map((own) => grouped(own[row]))]),
  );
}

/** Each face in the colour of its cache misses. */
export const missesView: View = {
  async prepare(subject) {
    const models = await paintedModels(subject);
    return () => {
      showLegend(models);
      byId("color-blind").onchange = () => {
        showLegend(models);
        subject.stage.redraw();
      };
      return {
        panes: models,
        captions: models.map(({ drawing }) => `${drawing.acmr.toFixed(3)} misses a triangle`),
      };
    };
  },
};
