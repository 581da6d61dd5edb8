"""Knows which files in the output folder are batch's own, and what they were made from.

Each job has a record, which is written before its files and holds their digests. A file is the
job's only while it has those bytes, and the job is finished only while all do. So a run can stop
anywhere, and a file that the user has put there or edited is never taken for an output.
"""

import contextlib
import hashlib
import json
import tempfile
import uuid
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from .jobs import Outcome, Refusal
from .places import Place


def digest_of(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, default=str).encode()).hexdigest()


@dataclass
class Record:
    key: str = ""
    """Of the inputs and options."""
    files: dict[str, str] = field(default_factory=dict)
    """Digests, by the way from the output folder."""
    owned: list[str] = field(default_factory=list)
    """The others were there already with the right bytes, as a shared texture may be."""
    outcome: dict[str, Any] = field(default_factory=dict)
    survey: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Ledger:
    out: Place
    run: str = field(default_factory=lambda: uuid.uuid4().hex)

    @property
    def folder(self) -> Place:
        return self.out / ".trilace-batch"

    @property
    def staging(self) -> Place:
        return self.folder / f"run-{self.run}"

    @contextlib.contextmanager
    def opened(self) -> Iterator[None]:
        system = self.out.system
        system.makedirs(self.staging.path, exist_ok=True)
        system.pipe_file((self.staging / "open").path, b"")
        try:
            yield
        finally:
            with contextlib.suppress(OSError):
                for path in system.ls(self.staging.path, detail=False):
                    system.rm_file(path)
                system.rmdir(self.staging.path)

    def is_open(self) -> bool:
        self.out.system.invalidate_cache()
        return (self.staging / "open").is_file()

    def _place_of(self, output: str) -> Place:
        return self.folder / f"{digest_of(output)[:32]}.json"

    def record(self, output: str) -> Record:
        try:
            with self._place_of(output).open() as file:
                return Record(**json.load(file))
        except (FileNotFoundError, ValueError, TypeError):
            return Record()

    def finished(self, output: str, key: str) -> Outcome | None:
        record = self.record(output)
        if record.key != key or not all(self._is_intact(record, way) for way in record.files):
            return None
        return Outcome(**record.outcome | {"was_finished": True})

    def _is_intact(self, record: Record, way: str) -> bool:
        return (self.out / way).digest() == record.files[way]

    def clear_if_stale(self, output: str, key: str | None) -> None:
        record = self.record(output)
        if record.key == key or not record.files:
            return
        for way in reversed(record.owned):
            if (self.out / way).is_inside(self.out) and self._is_intact(record, way):
                (self.out / way).remove()
        self._place_of(output).remove()

    def publish(self, output: str, record: Record, files: dict[str, Path], overwrite: bool) -> None:
        """Puts the files in place, in their order, unless one would replace another's."""
        record.files = {way: Place.of(str(file)).digest() or "" for way, file in files.items()}
        taken = {way for way in files if (self.out / way).is_taken()}
        right = {way for way in taken if self._is_intact(record, way)}
        for way in sorted(taken - right):
            if not overwrite or (self.out / way).is_folder():
                raise Refusal(_in_the_way(self.out / way))
        # Read last: another try of this job may be writing, and its record precedes its files.
        earlier = self.record(output).owned
        record.owned = [way for way in files if way not in right or way in earlier]
        with tempfile.TemporaryDirectory() as scratch:
            text = Path(scratch, "record")
            text.write_text(json.dumps(asdict(record)))
            self._place_of(output).write(text, self.staging, overwrite=True)
        for way in (way for way in files if way not in right):
            try:
                (self.out / way).write(files[way], self.staging, overwrite)
            except FileExistsError:
                if not self._is_intact(record, way):
                    self.clear_if_stale(output, None)
                    raise Refusal(_in_the_way(self.out / way)) from None


def _in_the_way(place: Place) -> str:
    cause = "it is a folder" if place.is_folder() else "it already exists; use -f to overwrite it"
    return f"{place}: cannot write: {cause}"
