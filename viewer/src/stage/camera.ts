import { MathUtils, Matrix4, PerspectiveCamera, type Sphere, Vector3 } from "three";

/** A pane, in CSS pixels. */
export interface Frame {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** In lengths of a frame's shorter side, as in src/render/camera.cpp. */
const focalLength = 1.8;
const quarterTurn = Math.PI / 2;
const pixelsPerRadian = 130;
/** Floats hold no finer detail of the unit sphere. */
const leastDistance = 2e-5;
const mostDistance = 100;

export const focalPixels = (frame: Frame) => focalLength * Math.min(frame.width, frame.height);

/** Circles a target in the unit sphere. Every pane looks through the same one. */
export class Camera {
  readonly target = new Vector3();
  distance = 4;
  isZUp = false;
  /** Until the user moves it, it follows the size of the panes. */
  isFitted = true;
  #yaw = 0;
  #pitch = 0;
  readonly #lens = new PerspectiveCamera();

  lookFrom(toViewer: Vector3, isZUp: boolean) {
    const { x, y, z } = isZUp ? new Vector3(toViewer.x, toViewer.z, -toViewer.y) : toViewer;
    const level = Math.hypot(x, z);
    this.isZUp = isZUp;
    this.#yaw = level < 1e-9 ? 0 : Math.atan2(x, z);
    this.#pitch = Math.atan2(y, level);
  }

  /** To the right, up, and towards the viewer. */
  axes() {
    const [sinYaw, cosYaw] = [Math.sin(this.#yaw), Math.cos(this.#yaw)];
    const [sinPitch, cosPitch] = [Math.sin(this.#pitch), Math.cos(this.#pitch)];
    return [
      [cosYaw, 0, -sinYaw],
      [-sinYaw * sinPitch, cosPitch, -cosYaw * sinPitch],
      [sinYaw * cosPitch, sinPitch, cosYaw * cosPitch],
    ].map(([x, y, z]) => (this.isZUp ? new Vector3(x, -z, y) : new Vector3(x, y, z)));
  }

  eye() {
    return this.target.clone().addScaledVector(this.axes()[2], this.distance);
  }

  /** The camera for three.js. There is one, so it lasts until the next call. */
  lensFor(frame: Frame) {
    const [lens, [right, up, back]] = [this.#lens, this.axes()];
    lens.position.copy(this.eye());
    lens.quaternion.setFromRotationMatrix(new Matrix4().makeBasis(right, up, back));
    lens.updateMatrixWorld();
    // A clip may move the mesh out of its sphere.
    const toCenter = lens.position.dot(back);
    lens.near = Math.max(toCenter - 2.5, this.distance / 50);
    lens.far = Math.max(toCenter, 0) + mostDistance;
    lens.fov = MathUtils.radToDeg(2 * Math.atan(frame.height / 2 / focalPixels(frame)));
    lens.aspect = frame.width / frame.height;
    lens.clearViewOffset();
    return lens;
  }

  /** The way from the eye through a pixel, to a depth of 1. */
  directionTo(frame: Frame, x: number, y: number) {
    const [right, up, back] = this.axes();
    const across = (x - frame.x - frame.width / 2) / focalPixels(frame);
    const down = (y - frame.y - frame.height / 2) / focalPixels(frame);
    return right.multiplyScalar(across).addScaledVector(up, -down).sub(back);
  }

  /** In pixels. */
  orbit(across: number, down: number) {
    this.#yaw -= across / pixelsPerRadian;
    this.#pitch = MathUtils.clamp(this.#pitch + down / pixelsPerRadian, -quarterTurn, quarterTurn);
    this.isFitted = false;
  }

  pan(frame: Frame, across: number, down: number) {
    const [right, up] = this.axes();
    const scale = this.distance / focalPixels(frame);
    this.target.addScaledVector(up, down * scale).addScaledVector(right, -across * scale);
    this.isFitted = false;
  }

  /** Moves the target to this depth, and leaves the eye where it is. */
  focus(depth: number) {
    this.target.addScaledVector(this.axes()[2], this.distance - depth);
    this.distance = depth;
  }

  /** Approaches what lies in a pixel at the target's depth, and never reaches it. */
  zoom(frame: Frame, factor: number, x: number, y: number) {
    const [across, down] = [x - frame.x - frame.width / 2, y - frame.y - frame.height / 2];
    this.pan(frame, -across, -down);
    this.distance = MathUtils.clamp(this.distance / factor, leastDistance, mostDistance);
    this.pan(frame, across, down);
  }

  /** Sees all of the points, from outside a sphere round them. */
  fit(frame: Frame, points: ArrayLike<number>, { center, radius }: Sphere) {
    const [right, up, back] = this.axes();
    const wide = focalPixels(frame) / (0.45 * frame.width);
    const high = focalPixels(frame) / (0.42 * frame.height);
    // How far back the eye must be for the right, left, top and bottom to clear the points.
    const needs = new Float64Array(4).fill(points.length > 0 ? -Infinity : 0);
    const point = new Vector3();
    for (let i = 0; i < points.length; i += 3) {
      point.fromArray(points, i).sub(center);
      const [x, y, z] = [point.dot(right) * wide, point.dot(up) * high, point.dot(back)];
      needs[0] = Math.max(needs[0], z + x);
      needs[1] = Math.max(needs[1], z - x);
      needs[2] = Math.max(needs[2], z + y);
      needs[3] = Math.max(needs[3], z - y);
    }
    this.target
      .copy(center)
      .addScaledVector(right, (needs[0] - needs[1]) / (2 * wide))
      .addScaledVector(up, (needs[2] - needs[3]) / (2 * high));
    this.distance = Math.max(
      leastDistance,
      1.2 * radius,
      (needs[0] + needs[1]) / 2,
      (needs[2] + needs[3]) / 2,
    );
  }
}
