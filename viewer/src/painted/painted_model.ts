import type { PerspectiveCamera, WebGLRenderer } from "three";
import {
  BufferAttribute,
  BufferGeometry,
  DataTexture,
  Matrix4,
  Scene,
  Sphere,
  Vector3,
} from "three";

import { instancesOf } from "../stage/instances.ts";
import { Space } from "../stage/space.ts";
import type { Pane } from "../stage/stage.ts";
import type { Drawing, TracedMesh } from "../worker/answers.ts";
import { paintedMaterials, rowLength } from "./material.ts";

/** Gives what `rgba` does. `first` is the number of the mesh's first triangle in the whole. */
export type Painter = (mesh: TracedMesh, first: number) => (triangle: number) => number;

/** Three corners for each triangle, in the mesh's own unit sphere. */
function cornersOf({ positions, triangles }: TracedMesh, { center, radius }: Space) {
  const corners = new Float32Array(3 * triangles.length);
  for (let i = 0; i < triangles.length; i++) {
    const from = 3 * triangles[i];
    corners[3 * i] = (positions[from] - center.x) / radius;
    corners[3 * i + 1] = (positions[from + 1] - center.y) / radius;
    corners[3 * i + 2] = (positions[from + 2] - center.z) / radius;
  }
  return new BufferAttribute(corners, 3);
}

class PaintedMesh {
  readonly size: number;
  readonly geometry = new BufferGeometry();
  readonly colors: Uint32Array;
  readonly uniforms;
  readonly materials;
  readonly objects;
  hasSheerFaces = false;

  constructor(
    readonly trace: TracedMesh,
    readonly first: number,
    space: Space,
  ) {
    this.size = trace.misses.length;
    const rows = Math.ceil(this.size / rowLength);
    this.colors = new Uint32Array(rows * rowLength);
    this.uniforms = {
      paint: { value: new DataTexture(new Uint8Array(this.colors.buffer), rowLength, rows) },
      drawn: { value: this.size },
      hasWireframe: { value: false },
      pixelRatio: { value: 1 },
    };
    this.materials = paintedMaterials(this.uniforms);
    const own = new Space(trace.box);
    this.geometry.setAttribute("position", cornersOf(trace, own));
    this.geometry.boundingSphere = new Sphere(new Vector3(), 1);
    for (const material of [0, 1]) this.geometry.addGroup(0, Infinity, material);
    const fromOwn = new Matrix4()
      .makeScale(own.radius, own.radius, own.radius)
      .setPosition(own.center);
    const matrices = Array.from({ length: trace.matrices.length / 16 }, (_, i) =>
      new Matrix4()
        .fromArray(trace.matrices, 16 * i)
        .multiply(fromOwn)
        .premultiply(space.matrix),
    );
    this.objects = instancesOf(this.geometry, this.materials, matrices);
  }
}

/** A drawing on the GPU, with a colour for each triangle. */
export class PaintedModel implements Pane {
  readonly scene = new Scene();
  /** Triangles, with each instanced mesh counted once. */
  readonly size: number = 0;
  readonly #meshes: PaintedMesh[] = [];

  constructor(
    readonly drawing: Drawing,
    private readonly space: Space,
  ) {
    for (const trace of drawing.meshes ?? []) {
      if (trace.misses.length === 0) continue;
      const mesh = new PaintedMesh(trace, this.size, space);
      this.#meshes.push(mesh);
      this.scene.add(...mesh.objects);
      this.size += mesh.size;
    }
  }

  paint(painter: Painter) {
    for (const mesh of this.#meshes) {
      const colorOf = painter(mesh.trace, mesh.first);
      let leastAlpha = 255;
      for (let triangle = 0; triangle < mesh.size; triangle++) {
        mesh.colors[triangle] = colorOf(triangle);
        leastAlpha = Math.min(leastAlpha, mesh.colors[triangle] >>> 24);
      }
      mesh.hasSheerFaces = leastAlpha < 255;
      mesh.uniforms.paint.value.needsUpdate = true;
    }
    this.drawFirst(this.size);
  }

  /** The rest are ghosts. */
  drawFirst(count: number) {
    for (const { uniforms, materials, first, size, hasSheerFaces } of this.#meshes) {
      uniforms.drawn.value = count - first;
      materials[1].visible = hasSheerFaces || count < first + size;
    }
  }

  /** A triangle's mesh, its number there, and where the first instance has that mesh's vertices. */
  locate(triangle: number) {
    const { trace, first } = this.#meshes.findLast((mesh) => mesh.first <= triangle)!;
    const matrix = new Matrix4().fromArray(trace.matrices).premultiply(this.space.matrix);
    const pointOf = (vertex: number) =>
      new Vector3().fromArray(trace.positions, 3 * vertex).applyMatrix4(matrix);
    return { trace, triangle: triangle - first, pointOf };
  }

  render(renderer: WebGLRenderer, lens: PerspectiveCamera, hasWireframe: boolean) {
    for (const { uniforms } of this.#meshes) {
      uniforms.hasWireframe.value = hasWireframe;
      uniforms.pixelRatio.value = renderer.getPixelRatio();
    }
    renderer.render(this.scene, lens);
  }

  dispose() {
    for (const { geometry, uniforms, materials } of this.#meshes) {
      for (const held of [geometry, uniforms.paint.value, ...materials]) held.dispose();
    }
  }
}

/** The model's pane, with marks or picking of a view's own. */
export const paneOf = (model: PaintedModel, more: Partial<Pane>): Pane => ({
  scene: model.scene,
  render: model.render.bind(model),
  ...more,
});
