"""Finds PlayStation 1 data."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from . import _arguments as check
from . import _native
from ._errors import Error, warn


@dataclass(frozen=True)
class Find:
    source: Path
    member: str | None
    """The path inside a disc or archive."""
    offset: int
    """From the start of the member, or else of the source."""
    length: int
    format: Literal["tmd", "hmd", "pmd", "tim", "tod", "bff", "psi", "spt"]
    triangles: int
    files: list[Path]
    """What was extracted: the find as it is stored, then its .glb or .png files."""
    missing_textures: list[str]
    textures: list[str]
    """The images that its .glb took textures from."""
    guessed_textures: list[str]
    duplicate_of: int | None
    """The index of the first find with the same bytes."""
    flaw: str | None
    """What is wrong with it, if only a lenient scan finds it."""


class ScanError(Error):
    """Some files could not be read or written. `finds` is what all the others gave."""

    finds: list[Find]


def scan(
    paths: check.PathLike | Iterable[check.PathLike],
    *,
    extract: check.PathLike | None = None,
    overwrite: bool = False,
    outside_files: bool = False,
    lenient: bool = False,
    threads: int = 0,
) -> list[Find]:
    """Searches files, folders, archives and disc images, and writes each find into `extract`."""
    rows, warnings, errors = _native.scan(
        check.paths_of(paths),
        None if extract is None else check.path_of(extract),
        bool(overwrite),
        bool(outside_files),
        bool(lenient),
        check.thread_count(threads),
    )
    warn(warnings)
    finds = [Find(*row) for row in rows]
    if errors:
        error = ScanError("\n".join(errors))
        error.finds = finds
        raise error
    return finds
