"""Inputs that nothing was tuned on, each in the forms that the drivers take."""

import tarfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import trilace
import trimesh
from numpy.typing import NDArray
from scenes_suite import write_glb

ROOT = Path(__file__).resolve().parents[2]
RAYS = 50_000
RAYS_FOR_EACH_POINT = 10
CAPSULE_SIZE = 0.01


class Input(NamedTuple):
    name: str
    folder: Path
    """It has in.obj, in.glb, in.lace, the raw arrays, and the queries as CSV."""
    positions: NDArray[Any]
    triangles: NDArray[Any]
    rays: NDArray[Any]
    sweeps: NDArray[Any]


def prepare(name: str, source: Path, folder: Path) -> Input:
    folder = folder / name.replace(" ", "_")
    folder.mkdir()
    # By way of GLB, the OBJ gets its own copies of the textures.
    trilace.run("convert", source, folder / "in.glb")
    trilace.run("convert", folder / "in.glb", folder / "in.obj")
    trilace.run("pack", source, folder / "in.lace")

    # Jobs on arrays take one draw, with the vertices at one position joined.
    mesh = trilace.load(source)
    corners = mesh.positions.astype(np.float32)
    _, firsts, ids = np.unique(corners, axis=0, return_index=True, return_inverse=True)
    positions = corners[np.sort(firsts)]
    triangles = np.argsort(np.argsort(firsts)).astype(np.uint32)[ids][mesh.triangles]
    positions.tofile(folder / "positions")
    triangles.tofile(folder / "indices")

    random = np.random.default_rng(1)
    low, high = positions.min(axis=0), positions.max(axis=0)
    rays = np.zeros((RAYS, 8))
    rays[:, :3] = random.uniform(low, high, (RAYS, 3))
    rays[:, 3:6] = trimesh.unitize(random.normal(size=(RAYS, 3)))
    rays[:, 7] = np.inf
    points, ways = np.split(rays[: RAYS // RAYS_FOR_EACH_POINT, :6], 2, axis=1)
    radius = np.full((len(points), 1), CAPSULE_SIZE * np.linalg.norm(high - low))
    sweeps = np.hstack([points, points + radius * [0, 2, 0], radius, 10 * radius * ways])
    for stem, rows in ("rays", rays), ("points", points), ("sweeps", sweeps):
        rows.tofile(folder / stem)
        np.savetxt(folder / f"{stem}.csv", rows[:, :6] if rows is rays else rows, "%.9g", ",")
    return Input(name, folder, positions, triangles, rays, sweeps)


def default_sources(samples: Path, folder: Path) -> dict[str, Path]:
    """`samples` has Debian's assimp-testmodels and libcgal-demo, unpacked."""
    usual = folder / "data/meshes/refined_elephant.off"
    with tarfile.open(samples / "usr/share/doc/libcgal-dev/data.tar.gz") as archive:
        archive.extract(usual.relative_to(folder).as_posix(), folder, filter="data")

    one = trimesh.load_mesh(usual, process=False)
    copies = []
    for k in range(10):
        place = trimesh.transformations.rotation_matrix(k, [0, 1, 0])
        place[:3, 3] = one.scale * np.array([k % 4, 0, k // 4]) * 0.7
        copies.append(one.copy().apply_transform(place))
    trilace.save(trimesh.util.concatenate(copies), folder / "ten.ply")

    write_glb(folder / "parts.glb", 7500)
    return {
        "tiny": samples / "usr/share/assimp/models/OBJ/spider.obj",
        "usual": usual,
        "ten times": folder / "ten.ply",
        "many parts": folder / "parts.glb",
    }
