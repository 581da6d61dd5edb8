import type { Material, Mesh, PerspectiveCamera, Scene, WebGLRenderer } from "three";
import { MeshDepthMaterial, NoBlending, RGBADepthPacking, WebGLRenderTarget } from "three";

import type { Frame } from "./camera.ts";

const target = new WebGLRenderTarget(1, 1);
/** By a material's `side`, so that a face which is culled hides nothing. */
const depthMaterials = ([0, 1, 2] as const).map(
  (side) => new MeshDepthMaterial({ depthPacking: RGBADepthPacking, blending: NoBlending, side }),
);

/**
 * How far along the view the surface in a pixel lies, if there is one. The GPU draws that one
 * pixel, so skins, morphs and a million triangles need no work here.
 */
export function depthAt(
  renderer: WebGLRenderer,
  scene: Scene,
  lens: PerspectiveCamera,
  frame: Frame,
  x: number,
  y: number,
) {
  const own = new Map<Mesh, Material | Material[]>();
  scene.traverseVisible((object) => {
    const mesh = object as Mesh;
    if (!mesh.material) return;
    own.set(mesh, mesh.material);
    mesh.material = depthMaterials[[mesh.material].flat()[0].side];
  });
  lens.setViewOffset(frame.width, frame.height, x - frame.x - 0.5, y - frame.y - 0.5, 1, 1);
  renderer.setRenderTarget(target);
  renderer.setClearColor(0, 0);
  renderer.clear();
  renderer.render(scene, lens);
  const bytes = new Uint8Array(4);
  renderer.readRenderTargetPixels(target, 0, 0, 1, 1, bytes);
  renderer.setRenderTarget(null);
  for (const [mesh, material] of own) mesh.material = material;

  const stored = bytes.reduce((sum, byte, i) => sum + byte / 256 ** (i + 1), 0);
  if (stored === 0) return undefined;
  return (lens.near * lens.far) / (lens.far - stored * (lens.far - lens.near));
}
