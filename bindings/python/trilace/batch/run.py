"""One run, from its plan to its report."""

from dataclasses import dataclass, field
from typing import Any

from . import world
from .cluster import Cluster
from .jobs import Outcome, Plan, Refusal, message_of
from .steps import Steps

_ACTIVITIES = {"optimize": "ordering", "strip": "stripping", "pack": "packing", "scan": "scanning"}


@dataclass
class Report:
    done: int = 0
    skipped: int = 0
    """Finished by an earlier run."""
    failed: int = 0
    results: list[dict[str, Any]] = field(default_factory=list)
    grid_step: float | None = None
    """If one was agreed."""
    world: dict[str, Any] | None = None
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    def add_messages(self, outcome: Outcome) -> None:
        self.warnings += outcome.warnings
        self.errors += outcome.errors

    def add(self, outcome: Outcome) -> None:
        self.add_messages(outcome)
        self.failed += bool(outcome.errors)
        self.skipped += outcome.was_finished
        self.done += not outcome.errors and not outcome.was_finished
        if not outcome.errors or "hits" in outcome.facts:
            self.results.append(outcome.facts | {"skipped": outcome.was_finished})


def run(plan: Plan, steps: Steps, cluster: Cluster, world_name: str | None, report: Report) -> None:
    jobs = plan.jobs
    sets_grid = any(o.startswith(("--grid-step=", "--max-error=")) for o in steps.settings.options)
    if world_name and not sets_grid:
        outcomes = cluster.map("surveying", steps.survey, jobs)
        report.grid_step = world.agree_step([o.facts for o in outcomes if not o.errors])
        steps = steps.with_options(f"--grid-step={report.grid_step!r}")
    else:
        outcomes = cluster.map("reading", steps.read, jobs)
    readings = [outcome.facts for outcome in outcomes]

    # All that is stale goes before anything is made, since jobs can share a texture.
    key = world.world_key(steps, jobs, readings)
    if world_name:
        steps.ledger.clear_if_stale(world_name, key)
    for number, cleared in enumerate(cluster.map("checking", steps.clear, jobs, readings)):
        outcomes[number].errors = outcomes[number].errors or cleared.errors

    sound = [number for number, outcome in enumerate(outcomes) if not outcome.errors]
    activity = _ACTIVITIES[steps.settings.verb]
    made = cluster.map(activity, steps.make, [jobs[n] for n in sound], [readings[n] for n in sound])
    for number, outcome in zip(sound, made):
        outcomes[number] = outcome
    for outcome in outcomes:
        report.add(outcome)
    if world_name:
        _join(plan, steps, world_name, key, report)


def _join(plan: Plan, steps: Steps, name: str, key: str, report: Report) -> None:
    place = steps.settings.out / name
    if report.errors:
        steps.ledger.clear_if_stale(name, None)
        report.errors.append(f"{place}: not joined, since tiles would be missing")
        return
    try:
        outcome = world.join(steps, plan.jobs, name, key)
    except (Refusal, OSError, MemoryError) as error:
        outcome = Outcome(errors=[message_of(error, place)])
    report.add_messages(outcome)
    if not outcome.errors:
        report.world = outcome.facts | {"skipped": outcome.was_finished}
