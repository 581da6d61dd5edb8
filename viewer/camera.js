import { clamp, dot, vector } from "./space.js";

/**
 * @typedef {import("./payload.js").Vector} Vector
 * @typedef {{x: number, y: number, width: number, height: number}} Frame In CSS pixels.
 */

/** In lengths of a frame's shorter side. */
const focalLength = 1.8;
const quarterTurn = Math.PI / 2;

/** @param {Frame} frame */
export const focalPixels = (frame) => focalLength * Math.min(frame.width, frame.height);

/** Circles a target. Every pane looks through the same one. */
export class Camera {
  /** @type {Vector} */
  target = [0, 0, 0];
  distance = 4;
  yaw = 0.5;
  pitch = 0.35;
  /** Until the user moves it, it follows the size of the panes. */
  isFitted = true;

  /** @param {import("./space.js").Space} space */
  constructor({ centre, halfSides, radius }) {
    const [isFlatInX, isFlatInY, isFlatInZ] = halfSides.map((side) => side < 0.01 * radius);
    const isMap = Math.hypot(centre[0], centre[1]) > 20 * radius;
    this.isZUp = isMap && !isFlatInZ && halfSides[2] === Math.min(...halfSides);
    if (isFlatInZ) [this.yaw, this.pitch] = [0, 0];
    else if (isFlatInX) [this.yaw, this.pitch] = [quarterTurn, 0];
    else if (isFlatInY || this.isZUp) this.pitch = 0.8;
  }

  /** @returns {Vector[]} To the right, up, and towards the viewer. */
  axes() {
    const [sinYaw, cosYaw] = [Math.sin(this.yaw), Math.cos(this.yaw)];
    const [sinPitch, cosPitch] = [Math.sin(this.pitch), Math.cos(this.pitch)];
    return [
      [cosYaw, 0, -sinYaw],
      [-sinYaw * sinPitch, cosPitch, -cosYaw * sinPitch],
      [sinYaw * cosPitch, sinPitch, cosYaw * cosPitch],
    ].map(([x, y, z]) => (this.isZUp ? [x, -z, y] : [x, y, z]));
  }

  eye() {
    const back = this.axes()[2];
    return vector((axis) => this.target[axis] + back[axis] * this.distance);
  }

  /** The nearest and furthest depths that are drawn. */
  range() {
    const toCentre = dot(this.eye(), this.axes()[2]);
    const near = Math.max(toCentre - 1.01, this.distance / 100);
    return [near, Math.max(toCentre + 1.01, 2 * near)];
  }

  /** @returns {(point: Vector) => Vector} To the right, up, and depth. */
  viewer() {
    const [[right, up, back], eye] = [this.axes(), this.eye()];
    return (point) => {
      const offset = vector((axis) => point[axis] - eye[axis]);
      return [dot(offset, right), dot(offset, up), -dot(offset, back)];
    };
  }

  /**
   * The way from the eye through a pixel, at a depth of 1.
   * @param {Frame} frame
   * @param {number} x
   * @param {number} y
   */
  directionTo(frame, x, y) {
    const [right, up, back] = this.axes();
    const across = (x - frame.x - frame.width / 2) / focalPixels(frame);
    const down = (y - frame.y - frame.height / 2) / focalPixels(frame);
    return vector((axis) => right[axis] * across - up[axis] * down - back[axis]);
  }

  /** @type {(across: number, down: number) => void} In pixels. */
  orbit(across, down) {
    this.yaw -= across / 130;
    this.pitch = clamp(this.pitch + down / 130, -quarterTurn, quarterTurn);
    this.isFitted = false;
  }

  /** @type {(frame: Frame, across: number, down: number) => void} */
  pan(frame, across, down) {
    const [right, up] = this.axes();
    const scale = this.distance / focalPixels(frame);
    this.target = vector((i) => this.target[i] + (up[i] * down - right[i] * across) * scale);
    this.isFitted = false;
  }

  /** @type {(frame: Frame, factor: number, x: number, y: number) => void} That pixel stays put. */
  zoom(frame, factor, x, y) {
    const [across, down] = [x - frame.x - frame.width / 2, y - frame.y - frame.height / 2];
    this.pan(frame, -across, -down);
    this.distance = clamp(this.distance / factor, 1e-7, 100);
    this.pan(frame, across, down);
  }

  /**
   * @param {Frame} frame
   * @param {(visit: (point: Vector) => void) => void} forEachPoint
   */
  fit(frame, forEachPoint) {
    const [right, up, back] = this.axes();
    const wide = focalPixels(frame) / (0.45 * frame.width);
    const high = focalPixels(frame) / (0.42 * frame.height);
    // How far back the eye must be for the right, left, top and bottom to clear the mesh.
    const needs = new Float64Array(4).fill(-Infinity);
    forEachPoint((point) => {
      const [x, y, z] = [dot(point, right) * wide, dot(point, up) * high, dot(point, back)];
      needs[0] = Math.max(needs[0], z + x);
      needs[1] = Math.max(needs[1], z - x);
      needs[2] = Math.max(needs[2], z + y);
      needs[3] = Math.max(needs[3], z - y);
    });
    const [x, y] = [(needs[0] - needs[1]) / (2 * wide), (needs[2] - needs[3]) / (2 * high)];
    this.target = vector((axis) => right[axis] * x + up[axis] * y);
    this.distance = Math.max(1.2, (needs[0] + needs[1]) / 2, (needs[2] + needs[3]) / 2);
    this.isFitted = true;
  }
}
