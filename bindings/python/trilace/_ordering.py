"""Triangle orders and strips, of whole meshes and of bare index arrays."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments as check
from . import _native
from ._mesh import Mesh, MeshLike, native_mesh, wrap_mesh
from ._options import arguments_of

Effort = Literal["fast", "normal", "best"]
Cache = Literal["gpu", "nvidia", "amd"] | int


class StripOptions(TypedDict, total=False):
    """As the options of `trilace strip`. A cache of `None` asks for the fewest indices."""

    cache: Cache | None
    effort: Effort
    min_strip: int
    max_strip: int
    join: Literal["restart", "degenerate", "none"]
    swaps: bool
    keep_duplicates: bool


class Strips(NamedTuple):
    indices: NDArray[np.uint32]
    """With `RESTART` between strips, unless they are stitched."""
    list: NDArray[np.uint32]
    """The triangles that `min_strip` kept out of them."""


class Meshlets(NamedTuple):
    """Buffers for a mesh shader, laid out as meshoptimizer's are."""

    meshlets: NDArray[np.void]
    """With `vertex_offset`, `triangle_offset`, `vertex_count` and `triangle_count`."""
    vertices: NDArray[np.uint32]
    triangles: NDArray[np.uint8]
    bounds: NDArray[np.void]
    """With `center`, `radius`, `cone_apex`, `cone_axis` and `cone_cutoff`."""


_MESHLET = np.dtype(
    [
        (name, np.uint32)
        for name in ("vertex_offset", "triangle_offset", "vertex_count", "triangle_count")
    ]
)
_MESHLET_BOUNDS = np.dtype(
    [
        ("center", np.float32, (3,)),
        ("radius", np.float32),
        ("cone_apex", np.float32, (3,)),
        ("cone_axis", np.float32, (3,)),
        ("cone_cutoff", np.float32),
        ("cone_axis_s8", np.int8, (3,)),
        ("cone_cutoff_s8", np.int8),
    ]
)


@dataclass(frozen=True)
class Analysis:
    """The figures of `trilace info`, under its names. `acmr` is for a FIFO of 16."""

    triangles: int
    lines: int
    points: int
    vertices: int
    unused_vertices: int
    min: tuple[float, float, float]
    max: tuple[float, float, float]
    degenerate_triangles: int
    duplicate_triangles: int
    non_manifold_edges: int
    flipped_edges: int
    border_edges: int
    strips: int
    indices_per_triangle: float
    acmr: float
    acmr_nvidia: float
    acmr_amd: float
    acmr_nvidia_measured: float
    acmr_amd_measured: float
    misses_per_vertex: float
    overdraw: float
    overfetch: float


def _optimize_options(**options: object) -> _native.OptimizeOptions:
    return _native.OptimizeOptions(arguments_of("optimize", options))


def _strip_options(options: StripOptions) -> _native.StripOptions:
    return _native.StripOptions(arguments_of("strip", options, only=StripOptions.__annotations__))


def analyze(mesh: MeshLike, *, threads: int = 0) -> Analysis:
    """Counts, bounds, defects, and what drawing the mesh costs."""
    return Analysis(**native_mesh(mesh).analyze(check.thread_count(threads)))


def optimize(
    mesh: MeshLike,
    *,
    cache: Cache | Literal["none"] | None = None,
    effort: Effort | None = None,
    overdraw: float | None = None,
    threads: int = 0,
) -> Mesh:
    """Joins equal vertices, and orders the triangles for the cache and the vertices by first use.

    `overdraw`, such as 1.05, also cuts overdraw, for at most that factor on the cache misses.
    """
    options = _optimize_options(cache=cache, effort=effort, overdraw=overdraw)
    return wrap_mesh(_native.optimize(native_mesh(mesh), options, check.thread_count(threads)))


def strip(mesh: MeshLike, *, threads: int = 0, **options: Unpack[StripOptions]) -> Mesh:
    """Makes strips of each of the mesh's parts, without degenerate and duplicate triangles."""
    return wrap_mesh(
        _native.strip(native_mesh(mesh), _strip_options(options), check.thread_count(threads))
    )


def order_triangles(
    triangles: ArrayLike,
    vertex_count: int | None = None,
    *,
    cache: Cache | None = None,
    effort: Effort | None = None,
    threads: int = 0,
) -> NDArray[np.uint32]:
    """The same rows of three, in an order for the cache. The vertices keep their numbers."""
    return _native.order_triangles(
        *check.indices(triangles, vertex_count),
        _optimize_options(cache=cache, effort=effort),
        check.thread_count(threads),
    ).reshape(-1, 3)


def make_strips(
    triangles: ArrayLike,
    vertex_count: int | None = None,
    *,
    threads: int = 0,
    **options: Unpack[StripOptions],
) -> Strips:
    """Strips that draw these triangles. The vertices keep their numbers."""
    strips, listed = _native.make_strips(
        *check.indices(triangles, vertex_count),
        _strip_options(options),
        check.thread_count(threads),
    )
    return Strips(strips, listed.reshape(-1, 3))


def build_meshlets(
    triangles: ArrayLike,
    positions: ArrayLike,
    *,
    max_vertices: int = 64,
    max_triangles: int = 126,
    effort: Effort | None = None,
    threads: int = 0,
) -> Meshlets:
    """Cuts triangles into meshlets, each with a bounding sphere and a normal cone."""
    points = check.native(check.rows("positions", positions, 3), np.float32)
    meshlets, vertices, corners, bounds = _native.build_meshlets(
        check.indices(triangles, len(points))[0],
        points,
        check.count("max_vertices", max_vertices, 256, 3),
        check.count("max_triangles", max_triangles, 512, 1),
        _optimize_options(effort=effort),
        check.thread_count(threads),
    )
    return Meshlets(
        np.frombuffer(meshlets, _MESHLET), vertices, corners, np.frombuffer(bounds, _MESHLET_BOUNDS)
    )


def order_vertices(
    triangles: ArrayLike, vertex_count: int | None = None
) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    """Numbers vertices by first use. Returns the triangles, and each new vertex's old number."""
    renumbered, sources = _native.order_vertices(*check.indices(triangles, vertex_count))
    return renumbered.reshape(-1, 3), sources
