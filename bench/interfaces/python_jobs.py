"""Each job from Python, beside Open3D where it has the job."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import open3d
import trilace
from inputs import Input
from timing import Timing, best_seconds

Jobs = dict[str, Callable[[], Any]]
# Python's loop costs more than a ray, so only one ray in so many is cast alone.
SINGLE_RAY_STEP = 25


def our_jobs(given: Input) -> Jobs:
    triangles, folder = given.triangles, given.folder
    mesh, read = trilace.Mesh(given.positions, triangles), trilace.load(folder / "in.obj")
    packed = trilace.pack(mesh).data
    coarse = trilace.pack(mesh, bits=14).data
    lace = trilace.open(packed)
    lace.preload()
    origins, ways = given.rays[:, :3].copy(), given.rays[:, 3:6].copy()
    points, tops, radii, motions = np.split(given.sweeps, [3, 6, 7], axis=1)
    points = points.copy()
    singles = list(zip(origins, ways))[::SINGLE_RAY_STEP]
    return {
        "read OBJ": lambda: trilace.load(folder / "in.obj", threads=1),
        "write OBJ": lambda: trilace.save(read, folder / "py.obj", overwrite=True),
        "write GLB": lambda: trilace.save(read, folder / "py.glb", overwrite=True),
        "order, fast": lambda: trilace.order_triangles(triangles, effort="fast", threads=1),
        "order": lambda: trilace.order_triangles(triangles, threads=1),
        "strip, fast": lambda: trilace.make_strips(triangles, effort="fast", threads=1),
        "strip": lambda: trilace.make_strips(triangles, threads=1),
        "meshlets": lambda: trilace.build_meshlets(triangles, given.positions, threads=1),
        "simplify": lambda: trilace.simplify(mesh, ratio=0.1, threads=1),
        "pack, 14 bits": lambda: trilace.pack(mesh, bits=14, threads=1),
        "pack": lambda: trilace.pack(mesh, threads=1),
        "unpack": lambda: trilace.open(coarse).unpack(threads=1),
        "preload": lambda: trilace.open(packed).preload(threads=1),
        "one ray a call": lambda: [lace.first_hit(*ray) for ray in singles],
        "rays": lambda: lace.first_hit(origins, ways, threads=1),
        "nearest": lambda: lace.nearest(points, threads=1),
        "signed distance": lambda: lace.signed_distance(points, threads=1),
        "sweeps": lambda: lace.sweep(points, tops, radii[:, 0], motions, threads=1),
    }


def open3d_jobs(given: Input) -> Jobs:
    rays = open3d.core.Tensor(given.rays[:, :6].astype(np.float32))
    points = open3d.core.Tensor(given.sweeps[:, :3].astype(np.float32))
    singles = [rays[i : i + 1] for i in range(0, len(given.rays), SINGLE_RAY_STEP)]

    def preload() -> Any:
        scene = open3d.t.geometry.RaycastingScene(nthreads=1)
        scene.add_triangles(given.positions, given.triangles)
        scene.cast_rays(singles[0], nthreads=1)
        return scene

    scene = preload()
    return {
        "preload": preload,
        "one ray a call": lambda: [scene.cast_rays(ray, nthreads=1) for ray in singles],
        "rays": lambda: scene.cast_rays(rays, nthreads=1),
        "nearest": lambda: scene.compute_closest_points(points, nthreads=1),
        "signed distance": lambda: scene.compute_signed_distance(points, nthreads=1),
    }


def time_python(given: Input) -> Iterator[Timing]:
    for peer, jobs in ("", our_jobs(given)), ("Open3D", open3d_jobs(given)):
        for job, work in jobs.items():
            share = SINGLE_RAY_STEP if job == "one ray a call" else 1
            yield Timing("Python", job, share * best_seconds(work), peer)
