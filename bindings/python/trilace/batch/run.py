"""One run, from its plan to its report."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from . import world
from .claims import Claims, Conflict
from .cluster import Cluster
from .drafts import Draft, Drafted
from .jobs import Job, Outcome, Plan, message_of
from .ledger import Ledger, Record
from .steps import Reading, Steps

_ACTIVITIES = {
    "optimize": "ordering",
    "strip": "stripping",
    "simplify": "simplifying",
    "pack": "packing",
    "scan": "scanning",
}
_MOST_RENAMINGS = 4


@dataclass
class Report:
    done: int = 0
    skipped: int = 0
    """Finished by an earlier run."""
    failed: int = 0
    stale: list[str] = field(default_factory=list)
    """Outputs of an earlier run that this one could not bring up to date, and left alone."""
    results: list[dict[str, Any]] = field(default_factory=list)
    grid_step: float | None = None
    """If one was agreed."""
    world: dict[str, Any] | None = None
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    losses: list[str] = field(default_factory=list)
    """What was lost or left out, which a quiet run says in place of the warnings."""

    def add_messages(self, outcome: Outcome) -> None:
        self.warnings += outcome.warnings
        self.errors += outcome.errors
        self.losses += outcome.facts.pop("losses", outcome.warnings)

    def add(self, outcome: Outcome) -> None:
        self.add_messages(outcome)
        self.failed += bool(outcome.errors)
        self.skipped += outcome.was_finished
        self.done += not outcome.errors and not outcome.was_finished
        if not outcome.errors or "hits" in outcome.facts:
            self.results.append(outcome.facts | {"skipped": outcome.was_finished})


def run(plan: Plan, steps: Steps, cluster: Cluster, world_name: str | None, report: Report) -> None:
    jobs, ledger = plan.jobs, steps.ledger
    sets_grid = any(o.startswith(("--grid-step=", "--max-error=")) for o in steps.settings.options)
    if world_name and not sets_grid:
        outcomes = cluster.map("surveying", steps.survey, jobs)
        # A failed tile's earlier bounds still count, or its neighbors would be packed again.
        failed = [job.output for job, outcome in zip(jobs, outcomes) if outcome.errors]
        absent = [r.survey for r in _earlier(plan, ledger, failed) if "bounds" in r.survey]
        surveyed = [outcome for outcome in outcomes if not outcome.errors]
        surveys = [outcome.facts for outcome in surveyed]
        report.grid_step = world.agree_step(surveys + absent)
        steps = steps.with_options(f"--finest-step={report.grid_step!r}")
        for outcome, survey in zip(surveyed, world.with_neighbors(surveys, absent)):
            outcome.facts = survey
    else:
        outcomes = cluster.map("reading", steps.read, jobs)
    readings = {job: outcome.facts for job, outcome in zip(jobs, outcomes) if not outcome.errors}

    unread = plan.missed + [j.source for j, o in zip(jobs, outcomes) if not isinstance(o, Reading)]
    claims = Claims(
        ledger,
        steps.settings.overwrite,
        outputs=[job.output for job in jobs] + ([world_name] if world_name else []),
        inputs=[place.identity for place in unread]
        + [name for outcome in outcomes if isinstance(outcome, Reading) for name in outcome.inputs],
        unread=unread,
    )
    results = dict(zip(jobs, outcomes)) | _make(readings, steps, cluster, claims)
    for outcome in results.values():
        report.add(outcome)
    # A scan that has hits has published them, in spite of its errors.
    failed = [job.output for job, o in results.items() if o.errors and "hits" not in o.facts]
    if world_name:
        _join(jobs, readings, steps, claims, world_name, report)
        failed += [] if report.world else [world_name]
    report.stale = stale_outputs(plan, ledger, failed)


def _make(
    readings: dict[Job, dict[str, Any]], steps: Steps, cluster: Cluster, claims: Claims
) -> dict[Job, Outcome]:
    """A job with companions or parts is published only once the names of all are known."""
    jobs = list(readings)
    are_free = [claims.is_free(job.output) for job in jobs]
    activity = _ACTIVITIES[steps.settings.verb]
    made = dict(zip(jobs, cluster.map(activity, steps.make, jobs, [*readings.values()], are_free)))
    avoided = {job: Conflict("") for job in jobs}
    for renamings in range(_MOST_RENAMINGS + 1):
        drafts = _drafts_of(made)
        conflicts = claims.settle(list(drafts.values())) if drafts else {}
        again = []
        for job in (job for job in drafts if job.output in conflicts):
            new, old = conflicts[job.output], avoided[job]
            made[job] = Outcome(errors=[new.message])
            if renamings < _MOST_RENAMINGS and (
                new.reserved - old.reserved or new.foreign - old.foreign
            ):
                avoided[job] = Conflict("", new.reserved | old.reserved, new.foreign | old.foreign)
                again.append(job)
        if not again:
            break
        more = [readings[job] for job in again], [avoided[job] for job in again]
        remade = cluster.map("renaming", steps.make_around, again, *more)
        made |= {job: outcome for job, outcome in zip(again, remade) if not outcome.errors}
    drafts = _drafts_of(made)
    published = cluster.map("publishing", steps.publish, list(drafts), list(drafts.values()))
    return made | {job: outcome for job, outcome in zip(drafts, published) if outcome.errors}


def _drafts_of(made: dict[Job, Outcome]) -> dict[Job, Draft]:
    return {job: o.draft for job, o in made.items() if isinstance(o, Drafted) and o.draft}


def _join(
    tiles: Sequence[Job],
    readings: dict[Job, dict[str, Any]],
    steps: Steps,
    claims: Claims,
    name: str,
    report: Report,
) -> None:
    place = steps.settings.out / name
    if report.errors:
        report.errors.append(f"{place}: not joined, since tiles would be missing")
        return
    key = world.world_key(steps, tiles, [readings[tile] for tile in tiles])
    try:
        outcome = world.join(steps, claims, tiles, name, key)
    # Each file system has exceptions of its own.
    except Exception as error:
        outcome = Outcome(errors=[message_of(error, place)])
    report.add_messages(outcome)
    if not outcome.errors:
        report.world = outcome.facts | {"skipped": outcome.was_finished}


def _earlier(plan: Plan, ledger: Ledger, outputs: Sequence[str]) -> list[Record]:
    """The records of those outputs, and of the inputs that the plan has missed."""
    if not outputs and not plan.missed:
        return []
    # What keeps a record from being read has failed its job too, and is reported there.
    records = ledger.records(errors=[])
    planned = {ledger.name_of(job.output) for job in plan.jobs}
    missed = tuple(f"{str(place).rstrip('/')}/" for place in plan.missed)
    names = [name for name in map(ledger.name_of, outputs) if name in records]
    names += [
        name
        for name, record in records.items()
        if name not in planned and f"{record.fact('input')}/".startswith(missed)
        if record.fact("input")
    ]
    return [records[name] for name in names]


def stale_outputs(plan: Plan, ledger: Ledger, failed: Sequence[str]) -> list[str]:
    stale = []
    for record in _earlier(plan, ledger, failed):
        # One that cannot be looked up is taken to be there.
        is_present = True
        with contextlib.suppress(Exception):
            is_present = ledger.is_present(record)
        if is_present:
            stale.append(record.fact("output"))
    return sorted(stale)
