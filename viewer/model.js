import { drawTriangles, makeTable } from "./gpu.js";
import { stepsPerUnit, vector } from "./space.js";

/**
 * @typedef {import("./worker.js").Trace} Trace
 * @typedef {(triangle: number) => number} Painter Gives what `rgba` does.
 */

export const noId = 0xffffffff;

/** @type {(color: number[], opacity?: number) => number} The channels run to 255. */
export const rgba = ([red, green, blue], opacity = 1) =>
  red | (green << 8) | (blue << 16) | (Math.round(255 * opacity) << 24);

/** One order of a mesh, on the GPU. */
export class Model {
  #gl;
  #steps;
  /** @type {WebGLTexture | null} */
  #paint = null;
  #hasSheerFaces = false;

  /**
   * @param {import("./stage.js").Stage} stage
   * @param {Float64Array} positions
   * @param {Trace} trace
   */
  constructor({ gl, space }, positions, trace) {
    this.#gl = gl;
    this.#steps = space.stepsOf(positions);
    this.trace = trace;
    this.size = trace.misses.length;
    this.tables = {
      positions: makeTable(gl, "RGB32I", this.#steps),
      triangles: makeTable(gl, "RGB32UI", trace.triangles),
    };
  }

  /** @param {number} vertex */
  pointOf(vertex) {
    return vector((axis) => this.#steps[3 * vertex + axis] / stepsPerUnit);
  }

  /** @param {number} triangle */
  cornersOf(triangle) {
    return [...this.trace.triangles.subarray(3 * triangle, 3 * triangle + 3)];
  }

  /** @param {Painter} painter */
  paint(painter) {
    const colors = new Uint32Array(this.size);
    this.#hasSheerFaces = false;
    for (let triangle = 0; triangle < colors.length; triangle++) {
      colors[triangle] = painter(triangle);
      this.#hasSheerFaces ||= colors[triangle] >>> 24 < 255;
    }
    this.#gl.deleteTexture(this.#paint);
    this.#paint = makeTable(this.#gl, "RGBA8", new Uint8Array(colors.buffer));
  }

  /**
   * Draws the first `count` triangles in their paint, and a ghost of the rest.
   * @param {import("./gpu.js").Program} program
   */
  drawPainted(program, count = this.size) {
    program.use({ ...this.tables, paint: this.#paint, drawsSheer: false, isGhost: false });
    drawTriangles(this.#gl, 0, count, false);
    program.use({ drawsSheer: true });
    if (this.#hasSheerFaces) drawTriangles(this.#gl, 0, count, true);
    program.use({ isGhost: true });
    drawTriangles(this.#gl, count, this.size, true);
  }

  free() {
    for (const table of [this.#paint, ...Object.values(this.tables)]) this.#gl.deleteTexture(table);
  }
}
