"""Triangle meshes that are cheap to draw, store and query."""

from . import verbs
from ._answers import AllHits, Contacts, Hits, NearestPoints, Overlaps, Penetrations, SweepHits
from ._errors import ArgumentError, BadInputError, Error, FileError, TooLargeError, TrilaceWarning
from ._lace import CacheUse, Contents, Lace
from ._lace import open as open
from ._mesh import RESTART, Mesh, MeshLike, Part, load, save
from ._mesh import VERSION as _VERSION
from ._ordering import (
    Analysis,
    Meshlets,
    StripOptions,
    Strips,
    analyze,
    build_meshlets,
    make_strips,
    optimize,
    order_triangles,
    order_vertices,
    strip,
)
from ._packing import Packed, PackOptions, PackReport, pack, pack_files
from ._queries import Queries
from ._running import IncompleteError, Report, run
from ._scanning import Find, ScanError, scan
from ._simplifying import Simplified, SimplifyOptions, simplify
from ._world import DynamicWorld, WorldView

__version__ = _VERSION

# Without `open`, so that `import *` does not hide the built-in one.
__all__ = [
    "RESTART",
    "AllHits",
    "Analysis",
    "ArgumentError",
    "BadInputError",
    "CacheUse",
    "Contacts",
    "Contents",
    "DynamicWorld",
    "Error",
    "FileError",
    "Find",
    "Hits",
    "IncompleteError",
    "Lace",
    "Mesh",
    "MeshLike",
    "Meshlets",
    "NearestPoints",
    "Overlaps",
    "PackOptions",
    "PackReport",
    "Packed",
    "Part",
    "Penetrations",
    "Queries",
    "Report",
    "ScanError",
    "Simplified",
    "SimplifyOptions",
    "StripOptions",
    "Strips",
    "SweepHits",
    "TooLargeError",
    "TrilaceWarning",
    "WorldView",
    "analyze",
    "build_meshlets",
    "load",
    "make_strips",
    "optimize",
    "order_triangles",
    "order_vertices",
    "pack",
    "pack_files",
    "run",
    "save",
    "scan",
    "simplify",
    "strip",
    "verbs",
]
