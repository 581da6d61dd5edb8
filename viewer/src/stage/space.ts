import { Matrix4, Vector3 } from "three";

/**
 * Maps a mesh's world into the unit sphere. three.js multiplies matrices in doubles, so no large
 * coordinate reaches the GPU, and a map does not jitter.
 */
export class Space {
  readonly center: Vector3;
  readonly radius: number;
  readonly size: Vector3;
  readonly matrix: Matrix4;

  /** The least corner, and then the greatest. */
  constructor(bounds: Float64Array) {
    const [low, high] = [0, 3].map((start) =>
      new Vector3().fromArray(bounds, start).multiplyScalar(0.5),
    );
    this.center = low.clone().add(high);
    const halves = high.sub(low);
    this.radius = Math.hypot(...halves) || 1;
    this.size = halves.multiplyScalar(2);
    const scale = 1 / this.radius;
    this.matrix = new Matrix4()
      .makeScale(scale, scale, scale)
      .setPosition(this.center.clone().multiplyScalar(-scale));
  }

  fromWorld(numbers: ArrayLike<number>, start = 0) {
    return new Vector3().fromArray(numbers, start).sub(this.center).divideScalar(this.radius);
  }

  toWorld(point: Vector3) {
    return point.clone().multiplyScalar(this.radius).add(this.center);
  }
}
