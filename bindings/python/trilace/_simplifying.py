"""Fewer triangles, with a measured error."""

from typing import NamedTuple, TypedDict, Unpack

from . import _arguments as check
from . import _native
from ._mesh import Mesh, MeshLike, native_mesh, wrap_mesh
from ._options import arguments_of
from ._ordering import Effort


class SimplifyOptions(TypedDict, total=False):
    """As the options of `trilace simplify`. Give at least one of the first three."""

    ratio: float | None
    triangles: int | None
    max_error: float | None
    keep_vertices: bool
    lock_borders: bool
    effort: Effort


class Simplified(NamedTuple):
    mesh: Mesh
    max_error: float
    """No point of either mesh is further than this from the other."""
    rms_error: float


def simplify(mesh: MeshLike, *, threads: int = 0, **options: Unpack[SimplifyOptions]) -> Simplified:
    """Leaves fewer triangles, and stops at the first goal that it reaches."""
    arguments = arguments_of("simplify", options, only=SimplifyOptions.__annotations__)
    made, max_error, rms_error = _native.simplify(
        native_mesh(mesh), _native.SimplifyOptions(arguments), check.thread_count(threads)
    )
    return Simplified(wrap_mesh(made), max_error, rms_error)
