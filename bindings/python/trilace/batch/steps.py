"""What a worker does for a job. Each step may run twice, even at the same time."""

import contextlib
import tempfile
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from .. import __version__
from .. import open as open_lace
from .cluster import scratch_folder
from .jobs import Job, Outcome, Refusal, Settings
from .ledger import Ledger, Record, digest_of
from .workshop import Workshop


@dataclass(frozen=True)
class Steps:
    settings: Settings
    ledger: Ledger

    def with_options(self, *options: str) -> "Steps":
        return Steps(replace(self.settings, options=self.settings.options + options), self.ledger)

    @contextlib.contextmanager
    def workshop(self, output: str) -> Iterator[Workshop]:
        if self.settings.version != __version__:
            raise Refusal(f"a worker has trilace {__version__}, not {self.settings.version}")
        if not self.ledger.is_open():
            raise Refusal(f"a worker cannot see {self.settings.out}, which all must share")
        with tempfile.TemporaryDirectory(prefix="trilace-", dir=scratch_folder()) as scratch:
            yield Workshop(Path(scratch), self.settings, output)

    def key_of(self, fingerprint: str) -> str:
        s = self.settings
        return digest_of(fingerprint, s.version, s.verb, s.options, s.given, s.out)

    def read(self, job: Job) -> Outcome:
        with self.workshop(job.output) as shop:
            shop.gather(job)
            return Outcome({"fingerprint": shop.fingerprint()})

    def survey(self, job: Job) -> Outcome:
        """As `read`, and finds the step that the tile would get alone, and its size."""
        with self.workshop(job.output) as shop:
            shop.gather(job)
            facts: dict[str, Any] = {"fingerprint": shop.fingerprint()}
            known = self.ledger.record(job.output).survey
            if known.get("key") == (key := self.key_of(facts["fingerprint"])):
                return Outcome(known)
            if errors := shop.run(job, "--positions-only").errors:
                return Outcome(errors=errors)
            tile = open_lace(shop.output).contents
            side = max(high - low for low, high in zip(tile.min, tile.max))
            reach = max(map(abs, tile.min + tile.max))
            return Outcome(
                facts | {"key": key, "steps": tile.grid_steps[:1], "side": side, "reach": reach}
            )

    def clear(self, job: Job, reading: dict[str, Any]) -> Outcome:
        key = self.key_of(reading["fingerprint"]) if reading else None
        self.ledger.clear_if_stale(job.output, key)
        return Outcome()

    def make(self, job: Job, reading: dict[str, Any]) -> Outcome:
        key = self.key_of(reading["fingerprint"])
        with self.workshop(job.output) as shop:
            if finished := self.ledger.finished(job.output, key):
                return finished
            shop.gather(job)
            outcome = shop.run(job)
            if shop.fingerprint() != reading["fingerprint"]:
                raise Refusal(f"{job.source}: it changed during the run")
            outcome.facts |= {
                "input": str(job.source),
                "output": str(self.settings.out / job.output),
            }
            # A scan keeps what it found before an error, but is not finished.
            if not outcome.errors or self.settings.verb == "scan":
                record = Record(
                    "" if outcome.errors else key, outcome=asdict(outcome), survey=reading
                )
                self.ledger.publish(job.output, record, shop.products(), self.settings.overwrite)
            return outcome
