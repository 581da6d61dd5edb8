import { MathUtils, type Vector3 } from "three";

import { commandOf, type Source } from "../asset.ts";
import { byId, control, fillTable, showCommand, startTask } from "../dom.ts";
import { dimmed, distinctColor, plainColor } from "../painted/colors.ts";
import { type PaintedModel, paneOf } from "../painted/painted_model.ts";
import { call } from "../pipeline.ts";
import type { Marks } from "../stage/marks.ts";
import { byteSize, counted, grouped, messageOf } from "../words.ts";
import { type Cast, type Cells, noId } from "../worker/answers.ts";
import { paintedModels, type Subject, type View } from "./view.ts";

const mostBoxes = 256;
const slider = control("level");

/** `step` is the least that is to show. */
const decimalsFor = (step: number) => MathUtils.clamp(-Math.floor(Math.log10(step)), 0, 100);

function describeHit({ point, t, mesh, triangle, material }: Cast, radius: number) {
  if (!point) return [["Hit", "nothing"]];
  const decimals = decimalsFor(radius / 1e4);
  return [
    ["Hit", [...point].map((x) => x.toFixed(decimals)).join(", ")],
    ["Distance", t.toFixed(decimals)],
    ["Mesh", mesh],
    ["Triangle", String(triangle)],
    ...(material ? [["Material", material]] : []),
  ];
}

/** The cells of one .lace file, and the last ray into it. */
class CellPicture {
  #ray?: { from: Vector3; to: Vector3; hits: boolean; nodes: Set<number> };

  constructor(
    readonly model: PaintedModel,
    readonly cells: Cells,
    private readonly source: Source,
    private readonly subject: Subject,
  ) {}

  /** Gives the number of colours. */
  paint() {
    const [{ levels, parents }, level] = [this.cells, slider.valueAsNumber];
    const colors = new Int32Array(levels.length);
    let count = 0;
    parents.forEach((parent, node) => {
      if (parent !== noId && levels[parent] <= level) colors[node] = colors[parent];
      else if (levels[node] <= level) colors[node] = distinctColor(count++);
    });
    const shown = colors.map((color, node) =>
      !this.#ray || this.#ray.nodes.has(node) ? color : dimmed(color),
    );
    this.model.paint(
      ({ groups }) =>
        (triangle) =>
          shown[groups[triangle]],
    );
    return count;
  }

  clearRay() {
    this.#ray = undefined;
  }

  async cast(from: Vector3, way: Vector3) {
    const { space, stage, asset } = this.subject;
    // Rounded far below a pixel, so that the command is short.
    const decimals = decimalsFor((stage.camera.distance * space.radius) / 1e6);
    const origin = [...space.toWorld(from)].map((x) => Number(x.toFixed(decimals)));
    const ray = [...origin, ...[...way].map((part) => Number(part.toFixed(7)))];
    const { answer } = await call("first_hit", { ray: new Float64Array(ray) }, this.source);
    const decoded = new Set(answer.decoded);
    const { offsets, stored } = this.cells;
    this.#ray = {
      from,
      to: answer.point
        ? space.fromWorld(answer.point)
        : from.clone().addScaledVector(way, from.length() + 2),
      hits: Boolean(answer.point),
      nodes: new Set([...offsets.keys()].filter((node) => decoded.has(offsets[node]))),
    };
    fillTable("hit", [
      ...describeHit(answer, space.radius),
      ["Decoded", `${grouped(decoded.size)} of ${counted(stored, "cell")}`],
      ["Memory", byteSize(answer.decodedBytes)],
    ]);
    const hasFile = !asset.difference || this.source === asset;
    showCommand(
      "ray-command",
      hasFile ? commandOf("raycast", [this.source.input], [["ray", String(ray)]]) : undefined,
    );
  }

  mark(marks: Marks) {
    if (!this.#ray) return;
    const { from, to, hits, nodes } = this.#ray;
    const corner = (start: number) => this.subject.space.fromWorld(this.cells.boxes, start);
    for (const node of [...nodes].slice(0, mostBoxes))
      marks.box(corner(6 * node), corner(6 * node + 3), "#ffffff90");
    marks.line(from, to, "#fff", 2);
    if (hits) marks.dot(to, "#fff", 5);
  }
}

function showCells(models: PaintedModel[], subject: Subject) {
  const pictures = models.map((model, i) => {
    const [cells] = model.drawing.cells ?? [];
    if (!cells) model.paint(() => () => plainColor);
    return cells && new CellPicture(model, cells, subject.sides[i].source, subject);
  });
  const packed = pictures.filter((picture) => picture !== undefined);
  function repaint(hasRay: boolean) {
    const level = slider.valueAsNumber;
    const count = packed.map((picture) => picture.paint()).at(-1) ?? 0;
    byId("level-count").textContent =
      `Level ${level}: ${counted(count, level === 0 ? "cell" : "inner node")}`;
    byId("cast").hidden = !hasRay;
    subject.stage.redraw();
  }
  const clearRays = () => packed.forEach((picture) => picture.clearRay());
  slider.max = String(
    Math.max(0, ...packed.map(({ cells }) => cells.levels.reduce((a, b) => Math.max(a, b), 0))),
  );
  slider.disabled = slider.max === "0";
  slider.oninput = () => repaint(!byId("cast").hidden);
  byId("clear-ray").onclick = () => {
    clearRays();
    repaint(false);
  };
  repaint(false);

  const pickIn = (picture: CellPicture) => (from: Vector3, way: Vector3) => {
    const isShown = slider.oninput;
    clearRays();
    void picture
      .cast(from, way)
      .catch((problem) => fillTable("hit", [["Failed", messageOf(problem)]]))
      .then(() => isShown === slider.oninput && repaint(true))
      .finally(startTask());
  };
  return {
    panes: pictures.map((picture, i) =>
      picture
        ? paneOf(picture.model, { pick: pickIn(picture), mark: (marks) => picture.mark(marks) })
        : models[i],
    ),
    captions: pictures.map((picture) => (picture ? counted(picture.cells.stored, "cell") : "")),
  };
}

/** The cells of a .lace file, and those that a ray has to decode. */
export const cellsView: View = {
  async prepare(subject) {
    const models = await paintedModels(subject);
    return () => showCells(models, subject);
  },
  // A ray that is under way then changes nothing.
  leave: () => (slider.oninput = null),
};
