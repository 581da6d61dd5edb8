"""with_trimesh.py [MESH]: orders a trimesh mesh for the GPU, and measures its walls with rays."""

import sys

import numpy as np
import trilace
import trimesh


def main(paths: list[str]) -> None:
    shape = trimesh.load_mesh(paths[0]) if paths else trimesh.creation.torus(2, 0.5, 96, 48)

    # Anything with `vertices` and `faces` is taken for a mesh.
    ordered = trilace.optimize(shape)
    print(f"ACMR {trilace.analyze(shape).acmr:.2f} -> {trilace.analyze(ordered).acmr:.2f}")
    # With `process`, trimesh would renumber the vertices.
    trimesh.Trimesh(ordered.positions, ordered.triangles, process=False).export("ordered.glb")

    # A ray from each face goes inwards, from just past the face itself.
    hits = trilace.open(shape).first_hit(
        shape.triangles_center, -shape.face_normals, t_min=1e-6 * shape.scale
    )
    print(f"median thickness {np.median(hits.t[hits.hit]):.2f}")


if __name__ == "__main__":
    main(sys.argv[1:])
