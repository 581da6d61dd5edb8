"""The other files that the command may read with an input, as the library names them.

They are fetched with it, and a change to one makes its output stale.
"""

import tempfile
from collections.abc import Iterable
from pathlib import Path

from .. import _native
from .places import Place

PS1_MODELS = ".tmd", ".hmd", ".pmd", ".bff", ".psi", ".pil"
_PS1_IMAGES = ".tim", ".spt", ".vram"
_PS1_MOTIONS = ".tod", ".vdf", ".ndf"
PS1_FILES = *PS1_MODELS, *_PS1_IMAGES, *_PS1_MOTIONS
# The library refuses a longer cue sheet.
_LARGEST_SHEET = 1 << 20


def _is_linked_file(place: Place, folder: Place) -> bool:
    try:
        return place.is_file()
    except PermissionError:
        # Assets often keep paths into their author's home folder.
        if place.is_inside(folder):
            raise
        return False


def _places_of(paths: Iterable[Path], asset: Place, file: Path) -> list[Place]:
    """`paths` were found from `file`, which stands for `asset`."""
    # An absolute path is about a local disk.
    return [
        asset.parent / str(path.relative_to(file.parent) if is_relative else path)
        for path in paths
        if (is_relative := path.is_relative_to(file.parent)) or asset.is_local
    ]


def _neighbors(place: Place) -> list[Place]:
    return [entry for entry, is_folder in place.parent.entries() if not is_folder]


def _in_any_case(place: Place, folder: Place) -> set[Place]:
    """The files below `folder` whose paths differ from the place's only in letter case."""
    found = {folder} if place.is_inside(folder) else set()
    parts = place.way_from(folder).lower().split("/")
    for depth, part in enumerate(parts, 1):
        found = {
            entry
            for parent in found
            for entry, is_folder in parent.entries()
            if entry.name.lower() == part and is_folder == (depth < len(parts))
        }
    return found


def _named_by(asset: Place, file: Path, root: Place | None) -> tuple[set[Place], set[Place]]:
    """The files that are there, and those of them that are material libraries."""
    found: set[Place] = set()
    libraries: set[Place] = set()
    for paths, is_library in _native.linked_files(file, root is None):
        wanted = _places_of(paths, asset, file)
        places = {p for p in wanted if _is_linked_file(p, asset.parent)}
        # On a local disk the library has searched already.
        if not places and not asset.is_local:
            places = {p for each in wanted for p in _in_any_case(each, root or asset.parent)}
        found |= places
        libraries |= places if is_library else set()
    return found, libraries


def _named_by_remote(asset: Place, copy: Path, root: Place | None) -> set[Place]:
    """Fetches the material libraries that the asset names, and then asks again."""
    with tempfile.TemporaryDirectory() as scratch:
        mirror = Path(scratch).resolve()
        file = asset.under(mirror)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.symlink_to(copy)
        found, libraries = _named_by(asset, file, root)
        readable = {p for p in libraries - {asset} if root is None or p.is_inside(root)}
        for library in readable:
            library.copy_to(library.under(mirror))
        return _named_by(asset, file, root)[0] if readable else found


def linked_from(asset: Place, copy: Path, root: Place | None = None) -> list[Place]:
    """What a mesh names, directly or through its material libraries. `copy` has its bytes. With a
    `root`, no library outside that is fetched."""
    if asset.extension in PS1_MODELS:
        others = [n for n in _neighbors(asset) if n != asset]
        # Which model a motion goes to depends on the other models.
        kinds = PS1_FILES if any(n.extension in _PS1_MOTIONS for n in others) else _PS1_IMAGES
        return [n for n in others if n.extension in kinds]
    if asset.is_local:
        return sorted(_named_by(asset, Path(asset.path), root)[0], key=str)
    return sorted(_named_by_remote(asset, copy, root), key=str)


def needed_by(asset: Place) -> list[Place]:
    """The same for any file. One that can name no others is not fetched."""
    if asset.extension != ".mtl" and not _native.format_uses(Path(asset.name))["names_files"]:
        return []
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, "asset")
        if asset.is_local:
            # To the library, a file that cannot be read names nothing. Here that must fail.
            asset.read(1)
        else:
            asset.copy_to(copy)
        return linked_from(asset, copy)


def tracks_of(sheet: Place, outside_files: bool) -> list[Place]:
    """The files of a cue sheet, each by the first of its spellings that is there in any case."""
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch).resolve() / sheet.name
        file.write_bytes(sheet.read(_LARGEST_SHEET))
        entries = _native.linked_files(file, outside_files)
    neighbors = _neighbors(sheet)
    tracks: set[Place] = set()
    for paths, _ in entries:
        for place in _places_of(paths, sheet, file):
            found = [n for n in neighbors if n.path.lower() == place.path.lower()]
            if found := [place] if _is_linked_file(place, sheet.parent) else found:
                tracks.update(found)
                break
    return sorted(tracks, key=str)


def levels_above(file: Path) -> int:
    """At least the number of folders by which what a local mesh names leads upward."""
    paths = (path for paths, _ in _native.linked_files(file, True) for path in paths)
    return max((path.parts.count("..") for path in paths), default=0)
