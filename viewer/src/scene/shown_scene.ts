import type {
  AnimationClip,
  InstancedMesh,
  Texture,
  Light,
  Object3D,
  PerspectiveCamera,
  PointsMaterial,
  SkinnedMesh,
  WebGLRenderer,
} from "three";
import {
  AnimationMixer,
  BufferAttribute,
  Group,
  LoadingManager,
  Mesh,
  MeshBasicMaterial,
  MeshStandardMaterial,
  Scene,
} from "three";
import { type GLTF, GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

import type { Files } from "../paths.ts";
import { instancesOf } from "../stage/instances.ts";
import type { Space } from "../stage/space.ts";
import type { Pane } from "../stage/stage.ts";
import type { Preview } from "../worker/answers.ts";
import { type Document, gatherInstances, isVisible, readDocument } from "./document.ts";
import { Lighting } from "./lighting.ts";
import { drawnIn, makeAdjustable, materialsIn, texturesOf } from "./materials.ts";
import { showSprites, useConsoleBlending } from "./playstation.ts";

const wires = new MeshBasicMaterial({
  color: 0x10131a,
  wireframe: true,
  transparent: true,
  opacity: 0.55,
});

/** Floats far from their origin would jitter on the GPU, so they are drawn from their middle. */
function recenter(mesh: Mesh) {
  const { geometry } = mesh;
  const { center, radius } = geometry.boundingSphere ?? {};
  const isPlain =
    mesh.type === "Mesh" && !("isInstancedMesh" in mesh) && !mesh.morphTargetInfluences;
  if (!isPlain || !center || center.length() < 100 * radius!) return;
  const { position } = geometry.attributes;
  const moved = new Float32Array(3 * position.count);
  for (let i = 0; i < moved.length; i++)
    moved[i] = position.getComponent(Math.floor(i / 3), i % 3) - center.getComponent(i % 3);
  const near = new Mesh(
    geometry.clone().setAttribute("position", new BufferAttribute(moved, 3)),
    mesh.material,
  );
  near.geometry.computeBoundingSphere();
  near.position.copy(center);
  mesh.layers.disableAll();
  mesh.add(near);
}

/** What a file says of how to draw it, where three.js's loader leaves that to its caller. */
function followDocument({ scene, parser }: GLTF, json: Document) {
  scene.traverse((object) => {
    const {
      nodes: node,
      meshes: mesh,
      primitives,
    } = (parser.associations.get(object) ?? {}) as Record<string, number>;
    if (node !== undefined) {
      object.userData.node = node;
      object.visible = isVisible(json.nodes![node]);
    }
    // Lights are made for the file's own units, and the page has its own.
    if ((object as Light).isLight) object.layers.disableAll();
    const drawn = object as Mesh;
    if (!drawn.material) return;
    // A skin's bounds are those of its first pose.
    if ((object as SkinnedMesh).isSkinnedMesh) object.frustumCulled = false;
    if ((drawn.material as PointsMaterial).isPointsMaterial)
      (drawn.material as PointsMaterial).size = 3;
    const primitive = parser.json.meshes[mesh]?.primitives[primitives];
    if (!drawn.isMesh || !primitive || primitive.material !== undefined) return;
    // glTF's default is a rough metal, which suits no scan or CAD part.
    const { vertexColors, flatShading } = drawn.material as MeshStandardMaterial;
    drawn.material = new MeshStandardMaterial({
      color: vertexColors ? 0xffffff : 0xd1d1d1,
      roughness: 0.8,
      vertexColors,
      flatShading,
    });
  });
}

/** A file as an engine would draw it. */
export class ShownScene implements Pane {
  readonly scene = new Scene();
  /** The file's own nodes. */
  readonly model: Object3D;
  readonly clips: AnimationClip[];
  readonly mixer: AnimationMixer;
  readonly #lighting: Lighting;
  readonly #textures: Texture[];
  readonly setLook;
  /** Absent unless a PlayStation model has polygons that blend. */
  readonly setBlendMode;

  private constructor(
    gltf: GLTF,
    space: Space,
    readonly preview: Preview,
    readonly warnings: string[],
  ) {
    this.model = gltf.scene;
    this.clips = gltf.animations;
    this.mixer = new AnimationMixer(this.model);
    showSprites(this.model, 1 / space.radius);
    this.setBlendMode = preview.isPs1 ? useConsoleBlending(this.model) : undefined;
    drawnIn(this.model).forEach(recenter);
    const materials = materialsIn(this.model);
    this.#textures = materials.flatMap(texturesOf).map(([, texture]) => texture);
    this.setLook = makeAdjustable(materials);
    const mirrors = materials.some(
      (each) => each.metalness > 0 || each.roughness < 0.5 || "isMeshPhysicalMaterial" in each,
    );
    this.#lighting = new Lighting(this.scene, mirrors);
    const root = Object.assign(new Group(), { matrix: space.matrix, matrixAutoUpdate: false });
    this.scene.add(root.add(this.model)).updateMatrixWorld(true);
  }

  /** `files` has the images that the GLB links to. */
  static async load(glb: Blob, files: Files, space: Space, preview: Preview) {
    const addresses: string[] = [];
    const addressOf = (blob: Blob) => addresses[addresses.push(URL.createObjectURL(blob)) - 1];
    try {
      const { json, warnings } = await readDocument(glb, files, addressOf);
      const instances = gatherInstances(json);
      const manager = new LoadingManager();
      manager.onError = () =>
        warnings.push("A texture is damaged, or of a kind that this browser does not draw");
      const gltf = await new GLTFLoader(manager).parseAsync(json as never, "");
      followDocument(gltf, json);
      for (const [i, matrices] of instances?.entries() ?? []) {
        for (const mesh of drawnIn(gltf.scene.children[i]).filter(({ isMesh }) => isMesh)) {
          mesh.layers.disableAll();
          mesh.add(...instancesOf(mesh.geometry, mesh.material, matrices));
        }
      }
      return new ShownScene(gltf, space, preview, [
        ...(preview.warnings ?? []).map(({ text }) => text),
        ...warnings,
      ]);
    } finally {
      for (const address of addresses) URL.revokeObjectURL(address);
    }
  }

  render(renderer: WebGLRenderer, lens: PerspectiveCamera, hasWireframe: boolean) {
    this.#lighting.follow(lens);
    renderer.render(this.scene, lens);
    if (!hasWireframe) return;
    this.scene.overrideMaterial = wires;
    renderer.render(this.scene, lens);
    this.scene.overrideMaterial = null;
  }

  dispose() {
    for (const mesh of drawnIn(this.model)) {
      mesh.geometry.dispose();
      (mesh as SkinnedMesh).skeleton?.dispose();
      (mesh as InstancedMesh).dispose?.();
    }
    for (const held of [...materialsIn(this.model), ...this.#textures]) held.dispose();
    for (const { image } of this.#textures) (image as ImageBitmap).close?.();
  }
}
