import type { PerspectiveCamera, Scene } from "three";
import { Box3, Sphere, Vector3, WebGLRenderer } from "three";

import { byId, control, startTask } from "../dom.ts";
import type { Drawing } from "../worker/answers.ts";
import { Camera, type Frame } from "./camera.ts";
import { depthAt } from "./depth_probe.ts";
import { followGestures } from "./gestures.ts";
import { Marks } from "./marks.ts";

/** What one side shows. */
export interface Pane {
  scene: Scene;
  render(renderer: WebGLRenderer, lens: PerspectiveCamera, hasWireframe: boolean): void;
  mark?(marks: Marks): void;
  /** Hears of a click, as a ray in the unit sphere. */
  pick?(origin: Vector3, direction: Vector3): void;
}

function openRenderer(canvas: HTMLCanvasElement) {
  const context = canvas.getContext("webgl2", {
    alpha: false,
    antialias: true,
    preserveDrawingBuffer: true,
  });
  if (!context) return undefined;
  const renderer = new WebGLRenderer({ canvas, context });
  renderer.autoClear = false;
  return renderer;
}

/** The picture: one or two panes, and the camera that they share. */
export class Stage {
  readonly camera = new Camera();
  /** Absent in a browser without WebGL2, where jobs still run. */
  readonly renderer = openRenderer(byId("picture"));
  readonly #pen = byId<HTMLCanvasElement>("marks").getContext("2d")!;
  #panes: (Pane | undefined)[] = [undefined];
  #frames: Frame[] = [];
  #outline: ArrayLike<number> = [];
  /** In place of the outline, while a clip moves the mesh. */
  #reach?: number[];
  /** The pixel whose surface the camera's target is level with, and the camera then. */
  #focused = "";
  #isDue = false;

  constructor() {
    followGestures(byId("marks"), this);
    new ResizeObserver(() => this.#layOut()).observe(byId("viewport"));
    byId("picture").addEventListener("webglcontextrestored", () => this.redraw());
    byId("fit").onclick = () => this.fit();
    byId("wireframe").onchange = () => this.redraw();
    byId("z-up").onchange = () => {
      this.camera.isZUp = control("z-up").checked;
      this.fit();
    };
  }

  /** Starts on another mesh. */
  frame({ outline, toViewer, isZUp }: Drawing) {
    this.#outline = outline;
    this.#reach = undefined;
    control("z-up").checked = isZUp !== 0;
    this.camera.lookFrom(new Vector3().fromArray(toViewer), isZUp !== 0);
    this.camera.isFitted = true;
    this.show([undefined]);
  }

  /** A pane that is absent is left empty. */
  show(panes: (Pane | undefined)[]) {
    this.#panes = panes;
    this.#focused = "";
    this.#layOut();
  }

  frameAt(x: number, y: number) {
    return this.#frames.findLast((frame) => x >= frame.x && y >= frame.y) ?? this.#frames[0];
  }

  /** Where a clip takes the mesh, or nothing if it is at rest. */
  setReach(points?: number[]) {
    this.#reach = points;
    if (this.camera.isFitted) this.fit();
  }

  /** To the whole mesh, or to the points of a part. */
  fit(part?: number[]) {
    const points = part ?? this.#reach;
    const sphere = points
      ? new Box3().setFromArray(points).getBoundingSphere(new Sphere())
      : new Sphere(new Vector3(), 1);
    this.camera.fit(this.#frames[0], points ?? this.#outline, sphere);
    this.camera.isFitted = !part;
    this.redraw();
  }

  /** Towards the surface in that pixel, which the eye then never passes. */
  zoom(factor: number, x: number, y: number) {
    const { camera, renderer } = this;
    const frame = this.frameAt(x, y);
    const scene = this.#panes[this.#frames.indexOf(frame)]?.scene;
    const state = () => String([x, y, ...camera.eye()]);
    if (renderer && scene && this.#focused !== state()) {
      camera.focus(depthAt(renderer, scene, camera.lensFor(frame), frame, x, y) ?? camera.distance);
    }
    camera.zoom(frame, factor, x, y);
    this.#focused = state();
    this.redraw();
  }

  pick(x: number, y: number) {
    const frame = this.frameAt(x, y);
    const direction = this.camera.directionTo(frame, x, y).normalize();
    this.#panes[this.#frames.indexOf(frame)]?.pick?.(this.camera.eye(), direction);
  }

  redraw() {
    if (this.#isDue) return;
    this.#isDue = true;
    const finish = startTask();
    requestAnimationFrame(() => {
      this.#isDue = false;
      try {
        if (this.renderer) this.#draw(this.renderer);
      } finally {
        finish();
      }
    });
  }

  #layOut() {
    const { clientWidth, clientHeight } = byId("viewport");
    const count = this.#panes.length;
    const isStacked = clientHeight > clientWidth;
    const width = Math.max(1, clientWidth / (isStacked ? 1 : count));
    const height = Math.max(1, clientHeight / (isStacked ? count : 1));
    byId("viewport").classList.toggle("stacked", isStacked);
    this.#frames = this.#panes.map((_, i) =>
      isStacked ? { x: 0, y: i * height, width, height } : { x: i * width, y: 0, width, height },
    );
    if (this.camera.isFitted) this.fit();
    this.redraw();
  }

  #draw(renderer: WebGLRenderer) {
    const pen = this.#pen;
    const { clientWidth, clientHeight } = byId("viewport");
    if (clientWidth * clientHeight === 0) return;
    // A phone's further pixels cost much and show little.
    const ratio = Math.min(devicePixelRatio, 2);
    const [width, height] = [clientWidth, clientHeight].map((side) => Math.floor(side * ratio));
    if (pen.canvas.width !== width || pen.canvas.height !== height) {
      renderer.setDrawingBufferSize(clientWidth, clientHeight, ratio);
      Object.assign(pen.canvas, { width, height });
    }
    renderer.setClearColor(getComputedStyle(document.body).getPropertyValue("--backdrop").trim());
    renderer.clear();
    pen.setTransform(ratio, 0, 0, ratio, 0, 0);
    pen.clearRect(0, 0, clientWidth, clientHeight);
    for (const [i, frame] of this.#frames.entries()) {
      const [pane, lens] = [this.#panes[i], this.camera.lensFor(frame)];
      renderer.setViewport(
        frame.x,
        clientHeight - frame.y - frame.height,
        frame.width,
        frame.height,
      );
      pane?.render(renderer, lens, control("wireframe").checked);
      pen.save();
      pen.beginPath();
      pen.rect(frame.x, frame.y, frame.width, frame.height);
      pen.clip();
      pane?.mark?.(new Marks(pen, lens, frame));
      pen.restore();
    }
  }
}
