"""Files and folders on any file system that fsspec knows."""

import contextlib
import hashlib
import os
import posixpath
import shutil
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import fsspec


@dataclass(frozen=True)
class Place:
    system: Any
    path: str

    @staticmethod
    def of(text: str) -> "Place":
        if "://" in text:
            place = Place(*fsspec.core.url_to_fs(text))
            if not place.is_local:
                return place
            text = place.path
        # A linked file's companions are those beside the link, so only folders are resolved.
        folder, name = (text, "") if os.path.isdir(text) else os.path.split(text)
        return Place(fsspec.filesystem("file"), os.path.realpath(folder)) / name

    def __str__(self) -> str:
        return self.path if self.is_local else str(self.system.unstrip_protocol(self.path))

    def __truediv__(self, way: str) -> "Place":
        # HTTP's paths keep their scheme.
        scheme, mark, path = self.path.rpartition("://")
        return Place(self.system, scheme + mark + posixpath.normpath(posixpath.join(path, way)))

    @property
    def is_local(self) -> bool:
        return isinstance(self.system, fsspec.get_filesystem_class("file"))

    @property
    def parent(self) -> "Place":
        return self / ".."

    @property
    def name(self) -> str:
        return posixpath.basename(self.path)

    @property
    def extension(self) -> str:
        return posixpath.splitext(self.path)[1].lower()

    def is_file(self) -> bool:
        return bool(self.system.isfile(self.path))

    def is_folder(self) -> bool:
        return bool(self.system.isdir(self.path))

    def is_taken(self) -> bool:
        return os.path.lexists(self.path) if self.is_local else bool(self.system.exists(self.path))

    def is_inside(self, folder: "Place") -> bool:
        path = os.path.realpath(self.path) if self.is_local else self.path
        return self.system == folder.system and f"{path}/".startswith(folder.path.rstrip("/") + "/")

    def way_from(self, folder: "Place") -> str:
        return posixpath.relpath("/" + self.path, "/" + folder.path)

    def entries(self) -> Iterator[tuple["Place", bool]]:
        """Files and folders, and which are folders. Not hidden ones, or links to folders."""
        for entry in sorted(self.system.ls(self.path, detail=True), key=lambda row: row["name"]):
            place = Place(self.system, entry["name"].rstrip("/"))
            if place.name.startswith(".") or place == self:
                continue
            if entry["type"] == "directory" and not entry.get("islink"):
                yield place, True
            elif entry["type"] == "file" or place.is_file():
                yield place, False

    def open(self) -> IO[bytes]:
        file: IO[bytes] = self.system.open(self.path, "rb")
        return file

    def digest(self) -> str | None:
        """Of the bytes, if it is a file."""
        if not self.is_file():
            return None
        total = hashlib.sha256()
        with self.open() as file:
            while block := file.read(1 << 22):
                total.update(block)
        return total.hexdigest()

    def under(self, root: Path) -> Path:
        """Its path in a local copy of the file system. No name leads out of `root`."""
        return root / posixpath.normpath("/" + self.path.lstrip("/")).lstrip("/")

    def copy_to(self, file: Path) -> None:
        file.parent.mkdir(parents=True, exist_ok=True)
        self.system.get_file(self.path, str(file))

    def remove(self) -> None:
        with contextlib.suppress(FileNotFoundError):
            self.system.rm_file(self.path)

    def write(self, file: Path, staging: "Place", overwrite: bool) -> None:
        """Becomes a copy of `file`, which passes through `staging` so that no part shows alone."""
        staged = staging / uuid.uuid4().hex
        self.system.makedirs(self.parent.path, exist_ok=True)
        try:
            if not self.is_local:
                self.system.put_file(str(file), staged.path)
                self.system.mv(staged.path, self.path)
                return
            shutil.copyfile(file, staged.path)
            (os.replace if overwrite else _rename_if_free)(staged.path, self.path)
        finally:
            if staged.is_taken():
                staged.remove()


def _rename_if_free(old: str, new: str) -> None:
    try:
        os.link(old, new)
    except FileExistsError:
        raise
    except OSError:
        # Some file systems have no links.
        shutil.move(old, new)
