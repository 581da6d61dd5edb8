// The page works in a space where the mesh fills the unit sphere. The GPU gets whole numbers, and
// subtracts one near the camera before it rounds to floats, so map coordinates do not jitter.

/** @typedef {import("./payload.js").Vector} Vector */

export const stepsPerUnit = 2 ** 30;

/** @type {(each: (axis: number) => number) => Vector} */
export const vector = (each) => [each(0), each(1), each(2)];

/** @type {(a: Vector, b: Vector) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** @param {number} units */
export const toSteps = (units) =>
  clamp(Math.round(units * stepsPerUnit), 1 - stepsPerUnit, stepsPerUnit - 1);

export class Space {
  /** @param {Float64Array} bounds */
  constructor(bounds) {
    // Halving first keeps the largest doubles finite.
    this.centre = vector((axis) => bounds[axis] / 2 + bounds[axis + 3] / 2);
    this.halfSides = vector((axis) => bounds[axis + 3] / 2 - bounds[axis] / 2);
    this.radius = Math.hypot(...this.halfSides) || 1;
  }

  /** @param {ArrayLike<number>} point */
  fromWorld(point) {
    return vector((axis) => (point[axis] - this.centre[axis]) / this.radius);
  }

  /** @param {Vector} point */
  toWorld(point) {
    return vector((axis) => this.centre[axis] + point[axis] * this.radius);
  }

  /** @param {Float64Array} positions In the world. */
  stepsOf(positions) {
    const steps = new Int32Array(positions.length);
    for (let i = 0; i < steps.length; i++) {
      steps[i] = toSteps((positions[i] - this.centre[i % 3]) / this.radius);
    }
    return steps;
  }
}
