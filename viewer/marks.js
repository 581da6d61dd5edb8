import { focalPixels } from "./camera.js";
import { vector } from "./space.js";

/** @typedef {import("./payload.js").Vector} Vector */

/** Dots and lines over one pane, which nothing hides. */
export class Marks {
  #pen;
  #frame;
  #see;
  #near;

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {import("./camera.js").Camera} camera
   * @param {import("./camera.js").Frame} frame
   */
  constructor(pen, camera, frame) {
    this.#pen = pen;
    this.#frame = frame;
    this.#see = camera.viewer();
    this.#near = camera.distance / 100;
  }

  /** @type {(seen: Vector) => [number, number]} */
  #pixelOf([right, up, depth]) {
    const { x, y, width, height } = this.#frame;
    const scale = focalPixels(this.#frame) / depth;
    return [x + width / 2 + right * scale, y + height / 2 - up * scale];
  }

  /** @type {(point: Vector, color: string, radius: number) => void} */
  dot(point, color, radius) {
    const seen = this.#see(point);
    if (seen[2] < this.#near) return;
    const pen = Object.assign(this.#pen, { fillStyle: color, strokeStyle: "#000", lineWidth: 1 });
    pen.beginPath();
    pen.arc(...this.#pixelOf(seen), radius, 0, 2 * Math.PI);
    pen.fill();
    pen.stroke();
  }

  /** @type {(from: Vector, to: Vector, color: string, width: number) => void} */
  line(from, to, color, width) {
    const [close, far] = [from, to].map(this.#see).sort((a, b) => a[2] - b[2]);
    if (far[2] <= this.#near) return;
    const cut = close[2] < this.#near ? (this.#near - close[2]) / (far[2] - close[2]) : 0;
    const pen = Object.assign(this.#pen, { strokeStyle: color, lineWidth: width });
    pen.beginPath();
    pen.moveTo(...this.#pixelOf(vector((i) => close[i] + (far[i] - close[i]) * cut)));
    pen.lineTo(...this.#pixelOf(far));
    pen.stroke();
  }

  /** @type {(low: Vector, high: Vector, color: string) => void} */
  box(low, high, color) {
    const corner = (/** @type {number} */ bits) => vector((i) => ((bits >> i) & 1 ? high : low)[i]);
    for (let bits = 0; bits < 8; bits++) {
      for (const bit of [1, 2, 4]) {
        if (!(bits & bit)) this.line(corner(bits), corner(bits | bit), color, 1);
      }
    }
  }
}
