import { type PerspectiveCamera, Vector3 } from "three";

import { focalPixels, type Frame } from "./camera.ts";

/** Dots and lines over one pane, which nothing hides. */
export class Marks {
  constructor(
    private readonly pen: CanvasRenderingContext2D,
    private readonly lens: PerspectiveCamera,
    private readonly frame: Frame,
  ) {}

  /** To the right, up, and depth. */
  #seen(point: Vector3) {
    const seen = point.clone().applyMatrix4(this.lens.matrixWorldInverse);
    return seen.setZ(-seen.z);
  }

  #pixelOf(seen: Vector3): [number, number] {
    const { x, y, width, height } = this.frame;
    const scale = focalPixels(this.frame) / seen.z;
    return [x + width / 2 + seen.x * scale, y + height / 2 - seen.y * scale];
  }

  dot(point: Vector3, color: string, radius: number) {
    const seen = this.#seen(point);
    if (seen.z < this.lens.near) return;
    const pen = Object.assign(this.pen, { fillStyle: color, strokeStyle: "#000", lineWidth: 1 });
    pen.beginPath();
    pen.arc(...this.#pixelOf(seen), radius, 0, 2 * Math.PI);
    pen.fill();
    pen.stroke();
  }

  line(from: Vector3, to: Vector3, color: string, width: number) {
    const { near } = this.lens;
    const [close, far] = [from, to].map((end) => this.#seen(end)).sort((a, b) => a.z - b.z);
    if (far.z <= near) return;
    if (close.z < near) close.lerp(far, (near - close.z) / (far.z - close.z));
    const pen = Object.assign(this.pen, { strokeStyle: color, lineWidth: width });
    pen.beginPath();
    pen.moveTo(...this.#pixelOf(close));
    pen.lineTo(...this.#pixelOf(far));
    pen.stroke();
  }

  box(low: Vector3, high: Vector3, color: string) {
    const corner = (bits: number) =>
      new Vector3((bits & 1 ? high : low).x, (bits & 2 ? high : low).y, (bits & 4 ? high : low).z);
    for (let bits = 0; bits < 8; bits++) {
      for (const bit of [1, 2, 4]) {
        if (!(bits & bit)) this.line(corner(bits), corner(bits | bit), color, 1);
      }
    }
  }
}
