import type { BufferGeometry, Material } from "three";
import { InstancedMesh, Matrix4, Mesh } from "three";

const mirror = new Matrix4().makeScale(-1, 1, 1);

/** Draws the geometry at each matrix, in at most two calls. */
export function instancesOf(
  geometry: BufferGeometry,
  material: Material | Material[],
  matrices: Matrix4[],
) {
  const place = (mesh: Mesh, matrix: Matrix4) =>
    Object.assign(mesh, { matrix, matrixAutoUpdate: false, frustumCulled: false });
  if (matrices.length === 1) return [place(new Mesh(geometry, material), matrices[0])];
  // three.js turns faces over for a mirrored object, but not for a mirrored instance.
  return [new Matrix4(), mirror].flatMap((own) => {
    const some = matrices.filter((matrix) => matrix.determinant() < 0 === (own === mirror));
    if (some.length === 0) return [];
    const mesh = new InstancedMesh(geometry, material, some.length);
    some.forEach((matrix, i) => mesh.setMatrixAt(i, own.clone().multiply(matrix)));
    return [place(mesh, own.clone())];
  });
}
