"""The mesh type, and its files."""

import html
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments as check
from . import _native
from ._errors import ArgumentError, BadInputError, Error, losses, warn

VERSION = version("trilace")
RESTART = 0xFFFFFFFF
"""The index that ends one strip and starts the next."""

_SCALAR_TYPES = "<i1", "<u1", "<i2", "<u2", "<i4", "<u4", "<f4", "<f8"
# A notebook keeps its outputs, and stalls on much larger ones.
_MOST_SHOWN_TRIANGLES = 500_000


@dataclass(frozen=True, eq=False)
class Part:
    """One draw: first its strips, with `RESTART` between them, and then its list."""

    material: int
    """In `Mesh.materials`, or -1."""
    triangle_count: int
    strips: NDArray[np.uint32]
    list: NDArray[np.uint32]


class Mesh:
    """Indexed triangles, counter-clockwise from the front, and any lines and points.

    A mesh never changes. It copies the arrays that it is given, and lends its own as read-only
    views. Colours are sRGB, with or without alpha: floats from 0 to 1, `uint16`, or other integers
    up to 255. With no triangles, lines or points, it is a point cloud.
    """

    def __init__(
        self,
        positions: ArrayLike,
        triangles: ArrayLike,
        *,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        lines: ArrayLike | None = None,
        points: ArrayLike | None = None,
    ) -> None:
        rows = check.rows("positions", positions, 3)
        self._native = _native.make_mesh(
            check.native(rows, np.float64),
            bool(np.can_cast(rows.dtype, np.float32)),
            check.indices(triangles, len(rows))[0],
            _attribute("normals", normals, 3),
            _attribute("uvs", uvs, 2),
            _attribute("colors", None if colors is None else _rgba(colors), 4),
            _vertex_numbers("lines", lines, 2, len(rows)),
            _vertex_numbers("points", points, 1, len(rows)),
        )

    @cached_property
    def _contents(self) -> dict[str, Any]:
        return self._native.contents()

    def _if_any(self, name: str) -> NDArray[np.float32] | None:
        values: NDArray[np.float32] = self._contents[name]
        return values if len(values) else None

    @property
    def positions(self) -> NDArray[np.float64]:
        positions: NDArray[np.float64] = self._contents["positions"]
        return positions

    @cached_property
    def triangles(self) -> NDArray[np.uint32]:
        """Of all the parts, in drawing order, with strips unrolled."""
        if len(self.parts) == 1 and not len(self.parts[0].strips):
            return self.parts[0].list
        return self._native.drawn_indices().reshape(-1, 3)

    @cached_property
    def lines(self) -> NDArray[np.uint32]:
        """The two vertices of each line segment."""
        return self._native.line_indices().reshape(-1, 2)

    @cached_property
    def points(self) -> NDArray[np.uint32]:
        """The vertices that are drawn as points: in a point cloud, all of them."""
        return self._native.point_indices()

    @property
    def normals(self) -> NDArray[np.float32] | None:
        return self._if_any("normals")

    @property
    def uvs(self) -> NDArray[np.float32] | None:
        """The origin is the image's lower left corner."""
        return self._if_any("uvs")

    @property
    def colors(self) -> NDArray[np.float32] | None:
        """RGBA in sRGB, from 0 to 1. The linear colours of glTF are converted."""
        return self._if_any("colors")

    @property
    def attributes(self) -> dict[str, NDArray[Any]]:
        """Other data of a file's vertices, by name. Further colours of glTF stay linear."""
        return {
            name: data.view(_SCALAR_TYPES[scalar]).reshape((-1, width) if width > 1 else -1)
            for name, scalar, width, data in self._contents["custom"]
        }

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        return tuple(
            Part(material, count, strips, listed.reshape(-1, 3))
            for material, count, strips, listed in self._contents["parts"]
        )

    @property
    def materials(self) -> tuple[str, ...]:
        """Their names. The mesh keeps the rest of each, for `save` and `pack`."""
        return tuple(self._contents["materials"])

    def to_html(self, title: str = "mesh") -> str:
        """The viewer's page for this mesh, which needs no other file."""
        return self._native.page(title.encode(errors="replace"))

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (VERSION, _native.pickle_mesh(self._native))

    def _triangle_count(self) -> int:
        return sum(part.triangle_count for part in self.parts)

    def __repr__(self) -> str:
        return f"<trilace.Mesh: {self._triangle_count()} triangles, {len(self.positions)} vertices>"

    def _repr_html_(self) -> str:
        cause = "it is too large for a notebook; to_html() gives the page"
        if self._triangle_count() <= _MOST_SHOWN_TRIANGLES:
            try:
                return (
                    '<iframe title="trilace viewer" sandbox="allow-scripts allow-downloads" '
                    'style="width: 100%; height: 600px; border: 0" '
                    f'srcdoc="{html.escape(self.to_html())}"></iframe>'
                )
            except Error as error:
                cause = str(error)
        return f"<pre>{html.escape(f'{self!r} is not shown: {cause}')}</pre>"


class HasFaces(Protocol):
    """Such as a `trimesh.Trimesh`."""

    @property
    def vertices(self) -> ArrayLike: ...
    @property
    def faces(self) -> ArrayLike: ...


MeshLike = Mesh | tuple[ArrayLike, ArrayLike] | HasFaces


def native_mesh(mesh: MeshLike) -> _native.Mesh:
    if isinstance(mesh, Mesh):
        return mesh._native
    if isinstance(mesh, tuple) and len(mesh) == 2:
        return Mesh(*mesh)._native
    if hasattr(mesh, "vertices") and hasattr(mesh, "faces"):
        return Mesh(mesh.vertices, mesh.faces)._native
    raise TypeError(f"expected a Mesh or (positions, triangles), not {type(mesh).__name__}")


def wrap_mesh(native: _native.Mesh) -> Mesh:
    mesh = Mesh.__new__(Mesh)
    mesh._native = native
    return mesh


def _unpickled(written_by: str, data: bytes) -> Mesh:
    if written_by != VERSION:
        raise BadInputError(f"the mesh was pickled by trilace {written_by}, and this is {VERSION}")
    return wrap_mesh(_native.unpickle_mesh(data))


def _attribute(name: str, values: ArrayLike | None, width: int) -> NDArray[np.float32]:
    array = check.native(check.rows(name, [] if values is None else values, width), np.float32)
    if not np.isfinite(array).all():
        raise ArgumentError(f"{name} must be finite")
    return array


def _vertex_numbers(
    name: str, values: ArrayLike | None, width: int, vertex_count: int
) -> NDArray[np.uint32]:
    array = np.asarray([] if values is None else values)
    if array.size:
        shape = (width,) if width > 1 else ()
        if array.ndim == 0 or array.shape[1:] != shape or array.dtype.kind not in "iu":
            raise ArgumentError(f"{name} must be integers, {width} to a row")
        if not 0 <= int(array.min()) <= int(array.max()) < vertex_count:
            raise ArgumentError(f"{name} has an index out of range for {vertex_count} vertices")
    return check.native(array.reshape(-1), np.uint32)


def _rgba(colors: ArrayLike) -> NDArray[np.float32]:
    given = check.rows("colors", colors, 4, 3)
    rgba = np.ones((len(given), 4), np.float32)
    if given.dtype.kind == "f":
        rgba[:, : given.shape[1]] = given
        return rgba
    full = 65535 if given.dtype.type is np.uint16 else 255
    if given.size and not 0 <= int(given.min()) <= int(given.max()) <= full:
        raise ArgumentError(f"colors that are integers must be from 0 to {full}")
    rgba[:, : given.shape[1]] = given / np.float32(full)
    return rgba


def load(path: check.PathLike, *, outside_files: bool = False, threads: int = 0) -> Mesh:
    """Reads any format that the command does. A glTF file gives its default scene, flattened."""
    native, warnings = _native.load(
        check.path_of(path), bool(outside_files), check.thread_count(threads)
    )
    warn(warnings)
    return wrap_mesh(native)


def save(
    mesh: MeshLike,
    path: check.PathLike,
    *,
    overwrite: bool = False,
    encoding: Literal["binary", "ascii", "big_endian"] | None = None,
    outside_files: bool = False,
) -> list[Path]:
    """Writes the format that the extension names, and returns the files, the main one last.

    A warning names what the format cannot hold. On failure nothing is left or changed.
    """
    target = check.path_of(path)
    paths, not_kept = _native.save(
        native_mesh(mesh),
        target,
        bool(overwrite),
        None if encoding is None else check.choice("encoding", encoding, _native.Encoding),
        bool(outside_files),
    )
    warn(losses(target, not_kept))
    return paths
