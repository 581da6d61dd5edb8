import { type InstancedMesh, type Object3D, Vector3 } from "three";

import { drawnIn } from "./materials.ts";

/** About so many of a part's vertices, as they are posed now, in the unit sphere. */
export function pointsOf(part: Object3D, most: number) {
  part.updateMatrixWorld(true);
  const meshes = drawnIn(part).filter(({ layers }) => layers.mask !== 0);
  const [points, point] = [[] as number[], new Vector3()];
  for (const mesh of meshes) {
    if ((mesh as InstancedMesh).isInstancedMesh) {
      (mesh as InstancedMesh).computeBoundingBox();
      const { min, max } = (mesh as InstancedMesh)
        .boundingBox!.clone()
        .applyMatrix4(mesh.matrixWorld);
      for (let bits = 0; bits < 8; bits++)
        points.push((bits & 1 ? max : min).x, (bits & 2 ? max : min).y, (bits & 4 ? max : min).z);
      continue;
    }
    // Primitives may share their vertices, so only the indices tell which are this one's.
    const { index, attributes } = mesh.geometry;
    const { count } = index ?? attributes.position;
    // A part that a clip hides, by a scale of 0, may be parked anywhere.
    if (mesh.matrixWorld.getMaxScaleOnAxis() === 0) continue;
    for (let i = 0; i < count; i += Math.ceil(count / Math.max(most / meshes.length, 12))) {
      const vertex = index ? index.getX(i) : i;
      if (mesh.isMesh) mesh.getVertexPosition(vertex, point);
      else point.fromBufferAttribute(attributes.position, vertex);
      points.push(...point.applyMatrix4(mesh.matrixWorld));
    }
  }
  return points;
}
