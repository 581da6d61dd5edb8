"""python_suite.py [MESH...]: batched queries beside trimesh and pyembree, on one thread."""

import functools
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import trilace
import trimesh
from pyembree import mesh_construction, rtcore_scene
from trimesh.ray import ray_triangle

QUERIES = 200_000
# trimesh's own code takes too much time and memory for more.
FEW_QUERIES = 100


def rate(ask: Callable[..., Any], *arrays: Any) -> tuple[float, Any]:
    """Queries per processor second, once the index is built, and the answers."""
    times = []
    for _ in range(3):
        start = time.process_time()
        answers = ask(*arrays)
        times.append(time.process_time() - start)
    return len(arrays[0]) / min(times), answers


def show(query: str, ours: float, peer: str, theirs: float, agrees: Any) -> None:
    print(
        f"  {query:18}{ours:10,.0f}/s  {peer:9}{theirs:10,.0f}/s"
        f"{ours / theirs:10.2f} times, {np.mean(agrees):.2%} agree"
    )


def compare(name: str, shape: Any) -> None:
    random = np.random.default_rng(1)
    targets = random.uniform(shape.bounds[0], shape.bounds[1], (QUERIES, 3))
    directions = trimesh.unitize(random.normal(size=(QUERIES, 3)))
    origins = targets - directions * shape.scale
    points = targets[: QUERIES // 10]
    few = slice(FEW_QUERIES)

    scene = rtcore_scene.EmbreeScene()
    mesh_construction.TriangleMesh(scene, shape.triangles.astype(np.float32))
    caster = ray_triangle.RayMeshIntersector(shape)
    peers = {
        "trimesh": rate(caster.intersects_first, origins[few], directions[few]),
        "pyembree": rate(scene.run, origins.astype(np.float32), directions.astype(np.float32)),
    }
    nearest_rate, (_, distances, _) = rate(shape.nearest.on_surface, points[few])

    print(f"{name}: {len(shape.faces):,} triangles")
    for kind, source in ("as it is", shape), ("packed", trilace.pack(shape, source_ids=True)):
        lace = trilace.open(source)
        ours, hits = rate(functools.partial(lace.first_hit, threads=1), origins, directions)
        for peer, (theirs, faces) in peers.items():
            show(f"rays, {kind}", ours, peer, theirs, faces == hits.triangle[: len(faces)])
        ours, found = rate(functools.partial(lace.nearest, threads=1), points)
        agrees = np.isclose(distances, found.distance[few], atol=shape.scale * 1e-4)
        show(f"nearest, {kind}", ours, "trimesh", nearest_rate, agrees)


if __name__ == "__main__":
    for path in sys.argv[1:]:
        mesh = trilace.load(path)
        compare(path, trimesh.Trimesh(mesh.positions, mesh.triangles, process=False))
    if not sys.argv[1:]:
        compare("torus", trimesh.creation.torus(2, 0.5, 320, 160))
