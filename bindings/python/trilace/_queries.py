"""Rays and nearest points, in batches."""

import math
import mmap
import os
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments as check
from . import _native
from ._errors import ArgumentError, warn
from ._mesh import Mesh, MeshLike, native_mesh, wrap_mesh
from ._packing import Packed


@dataclass(frozen=True, eq=False)
class SurfacePoints:
    """Arrays in the shape of the queries. A miss has NaN for its vectors and -1 for its ids."""

    point: NDArray[np.float64]
    normal: NDArray[np.float64]
    """The triangle's own, to its front, of length 1."""
    barycentrics: NDArray[np.float64]
    """The weights of the triangle's three corners."""
    mesh: NDArray[np.int32]
    triangle: NDArray[np.int32]
    material: NDArray[np.int32]

    @cached_property
    def hit(self) -> NDArray[np.bool_]:
        return self.triangle >= 0


@dataclass(frozen=True, eq=False)
class Hits(SurfacePoints):
    t: NDArray[np.float64]
    """In lengths of the direction. Infinite for a miss."""


@dataclass(frozen=True, eq=False)
class AllHits(Hits):
    """A row for each hit, by ray and then by distance."""

    counts: NDArray[np.int64]
    """For each ray. An odd count means that it started inside a closed mesh."""

    @cached_property
    def ray(self) -> NDArray[np.int64]:
        """Each hit's ray, by its flat index."""
        return np.repeat(np.arange(self.counts.size, dtype=np.int64), self.counts.ravel())


@dataclass(frozen=True, eq=False)
class NearestPoints(SurfacePoints):
    distance: NDArray[np.float64]
    """Infinite if nothing is within reach."""


@dataclass(frozen=True)
class Contents:
    meshes: list[str]
    materials: list[str]
    textures: list[str]
    """The paths of those that are not embedded, from the file's folder."""
    triangles: int
    cells: int
    min: tuple[float, float, float]
    max: tuple[float, float, float]
    max_error: float
    grid_steps: list[float]
    source_ids: bool


def _rays(
    origins: ArrayLike, directions: ArrayLike, t_min: ArrayLike, t_max: ArrayLike
) -> NDArray[np.float64]:
    starts, ways = check.vectors("origins", origins), check.vectors("directions", directions)
    near, far = check.numbers("t_min", t_min), check.numbers("t_max", t_max)
    try:
        shape = np.broadcast_shapes(starts.shape[:-1], ways.shape[:-1], near.shape, far.shape)
    except ValueError:
        shapes = f"{starts.shape}, {ways.shape}, {near.shape} and {far.shape}"
        raise ArgumentError(
            f"origins, directions, t_min and t_max do not match: {shapes}"
        ) from None
    rays = np.empty((*shape, 8))
    rays[..., 0:3], rays[..., 3:6], rays[..., 6], rays[..., 7] = starts, ways, near, far
    return rays


def _shaped(columns: tuple[NDArray[Any], ...], queries: NDArray[Any]) -> list[Any]:
    return [column.reshape(queries.shape[:-1] + column.shape[1:]) for column in columns]


class Lace:
    """Meshes that are ready for queries, from `open`. Any number of threads may query at once.

    Origins, directions and points have the shape (..., 3). They broadcast with each other and with
    `t_min` and `t_max`. Both sides of a triangle are hit.
    """

    def __init__(self, native: _native.Lace, borrowed: object = None) -> None:
        self._native = native
        self._borrowed = borrowed

    @cached_property
    def contents(self) -> Contents:
        """This reads the whole file, and checks every checksum."""
        return Contents(**self._native.contents())

    def first_hit(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        *,
        t_min: ArrayLike = 0,
        t_max: ArrayLike = math.inf,
        threads: int = 0,
    ) -> Hits:
        """At equal distance, the lowest mesh and triangle wins."""
        rays = _rays(origins, directions, t_min, t_max)
        return Hits(*_shaped(self._native.first_hit(rays, check.thread_count(threads)), rays))

    def any_hit(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        *,
        t_min: ArrayLike = 0,
        t_max: ArrayLike = math.inf,
        threads: int = 0,
    ) -> NDArray[np.bool_]:
        """Quicker than `first_hit`, for lines of sight."""
        rays = _rays(origins, directions, t_min, t_max)
        return self._native.any_hit(rays, check.thread_count(threads)).reshape(rays.shape[:-1])

    def all_hits(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        *,
        t_min: ArrayLike = 0,
        t_max: ArrayLike = math.inf,
        threads: int = 0,
    ) -> AllHits:
        """Crossing a shared edge or vertex is one hit."""
        rays = _rays(origins, directions, t_min, t_max)
        columns, counts = self._native.all_hits(rays, check.thread_count(threads))
        return AllHits(*columns, counts.reshape(rays.shape[:-1]))

    def nearest(
        self, points: ArrayLike, *, max_distance: float = math.inf, threads: int = 0
    ) -> NearestPoints:
        queries = check.native(check.vectors("points", points), np.float64)
        columns = self._native.nearest(queries, float(max_distance), check.thread_count(threads))
        return NearestPoints(*_shaped(columns, queries))

    def unpack(self, *, threads: int = 0) -> Mesh:
        """Every mesh in its place, one after the other."""
        return wrap_mesh(self._native.unpack(check.thread_count(threads)))


def open(
    source: check.PathLike | Packed | bytes | bytearray | memoryview | mmap.mmap | MeshLike,
    *,
    memory: int = 0,
    outside_files: bool = False,
    threads: int = 0,
) -> Lace:
    """Opens a .lace file or its bytes, reading only the header.

    Any other mesh or mesh file is queried at its own precision, and hits name its own triangles.
    `memory` limits the bytes of decoded cells; 0 is no limit.
    """
    budget, workers = check.count("memory", memory, 2**63), check.thread_count(threads)
    if isinstance(source, str | os.PathLike):
        lace, warnings = _native.open_file(
            check.path_of(source), budget, bool(outside_files), workers
        )
        warn(warnings)
        return Lace(lace)
    if isinstance(source, Packed | bytes | bytearray | memoryview | mmap.mmap):
        view = source.data if isinstance(source, Packed) else memoryview(source)
        # Bytes that could change after their checksum was checked are copied.
        data = np.frombuffer(view if view.readonly and view.c_contiguous else bytes(view), np.uint8)
        return Lace(_native.open_bytes(data, budget), data)
    return Lace(_native.open_mesh(native_mesh(source), budget, workers))
