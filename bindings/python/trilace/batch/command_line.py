"""Parses, runs and reports."""

import argparse
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from .. import _native
from .._command import COMMAND
from .._options import OPTIONS
from .cluster import connected
from .jobs import Plan, Settings, message_of
from .ledger import Ledger
from .places import Place
from .run import Report, run, stale_outputs
from .steps import Steps

_VERBS = "optimize", "strip", "simplify", "pack", "scan"
_OWN_OPTIONS = {"overwrite", "extract", "to"}
# What --world works out for each tile.
_TILE_OPTIONS = {"finest_step", "neighbor", "neighbors"}
_PATH_OPTIONS = "--textures", "--motion"


class _PassOn(argparse.Action):
    def __call__(self, _: Any, given: argparse.Namespace, value: Any, name: Any = None) -> None:
        given.passed.append((name, value if self.nargs is None else None))


def _add_options_of(verb: str, parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(f"as in `trilace {verb}`")
    for option in OPTIONS[verb]:
        if option.is_operand or option.name in _OWN_OPTIONS | _TILE_OPTIONS:
            continue
        flag = "--" + option.name.replace("_", "-")
        value = option.value_name
        shape: dict[str, Any] = {"metavar": value} if value else {"nargs": 0}
        group.add_argument(flag, action=_PassOn, help=option.help.replace("%", "%%"), **shape)


def _parser(verb: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "python -m trilace batch",
        usage="%(prog)s VERB INPUT... --out DIR [options]",
        description="Runs one verb over many files. Outputs that are finished are skipped.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("verb", choices=_VERBS, metavar="VERB", help=", ".join(_VERBS))
    add("inputs", nargs="+", metavar="INPUT", help="Files, folders or patterns, as paths or URLs")
    add("--out", required=True, metavar="DIR", help="The folder to write, as a path or URL")
    add("--scheduler", metavar="ADDRESS", help="A Dask scheduler (default: this machine alone)")
    add("-j", "--threads", type=int, default=0, metavar="N", help="Cores to use on this machine")
    add("-f", "--force", action="store_true", help="Replace outputs that batch did not write")
    add("-q", "--quiet", action="store_true", help="Print only errors and losses")
    add("--json", action="store_true", help="Print the report as one JSON object")
    if verb == "pack":
        add("--world", metavar="NAME.lace", help="Pack tiles that meet, and join them in DIR")
    elif verb in ("optimize", "strip", "simplify"):
        add("--to", metavar="EXTENSION", help="The format to write (default: each file's own)")
    if verb:
        _add_options_of(verb, parser)
    parser.set_defaults(passed=[], world=None, to="lace" if verb == "pack" else None)
    return parser


def _is_written(extension: str) -> bool:
    return _native.format_uses(Path("mesh" + extension))["is_written"]


def _settings(parser: argparse.ArgumentParser, given: argparse.Namespace) -> Settings:
    extension = given.to and "." + given.to.removeprefix(".")
    if given.verb != "pack" and extension and not _is_written(extension):
        parser.error(f"--to: {given.verb} cannot write {extension}")
    if not 0 <= given.threads <= 1024:
        parser.error("-j takes 0 to 1024")
    if not given.out or not all(given.inputs):
        parser.error("a path is empty")
    if given.world is not None and not re.fullmatch(r"[^/]+\.lace", given.world, re.IGNORECASE):
        parser.error("--world takes a name that ends in .lace, with no folder")
    passed = dict(item for item in given.passed if item[0] not in _PATH_OPTIONS)
    if given.world and "--bits" in passed:
        parser.error("--bits gives each tile a grid of its own; use --grid-step or --max-error")
    paths = tuple((name, Place.of(text)) for name, text in given.passed if name in _PATH_OPTIONS)
    for name, place in paths:
        if not place.is_taken():
            parser.error(f"{name}: there is no {place}")
    options = (name if value is None else f"{name}={value}" for name, value in passed.items())
    return Settings(given.verb, Place.of(given.out), tuple(options), paths, extension, given.force)


def _check_usage(parser: argparse.ArgumentParser, plan: Plan, world: str | None) -> None:
    """Before any job starts. The command judges options before it reads a file."""
    settings = plan.settings
    if world and any(
        settings.out / world in (settings.out / j.output, j.source) for j in plan.jobs
    ):
        parser.error(f"--world: a tile is called {world} too")
    extension = settings.extension or (settings.out / plan.jobs[0].output).extension
    is_written = _is_written(extension)
    output = "out.lace" if settings.verb == "pack" else f"out{extension if is_written else '.ply'}"
    with tempfile.TemporaryDirectory() as empty:
        words = [str(COMMAND), settings.verb, *settings.options, "in.ply", output]
        probe = subprocess.run(words, cwd=empty, capture_output=True, text=True, errors="replace")
    if probe.returncode == 2:
        cause = probe.stderr.partition("\n")[0]
        parser.error(cause.removeprefix("trilace: ").removeprefix(f"{output}: "))


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def _print(report: Report, given: argparse.Namespace) -> None:
    problems = [f"warning: {line}" for line in (report.losses if given.quiet else report.warnings)]
    stale = [f"{output}: stale; it is left as an earlier run made it" for output in report.stale]
    for problem in problems + report.errors + stale:
        print(f"trilace: {_printable(problem)}", file=sys.stderr)
    facts = {key: value for key, value in asdict(report).items() if value is not None}
    del facts["losses"]
    lines = [f"{report.done} done, {report.skipped} finished already, {report.failed} failed"]
    if given.verb == "scan":
        facts["hits"] = [hit for result in facts["results"] for hit in result.pop("hits", [])]
        lines.append(f"found {len(facts['hits'])}")
    lines += [line for line in report.losses if line not in report.warnings]
    if report.grid_step:
        lines.append(f"grid step {report.grid_step!r}")
    if report.world:
        lines.append("{output}: {triangles:,} triangles in {bytes:,} bytes".format(**report.world))
    if given.json:
        print(json.dumps(facts, indent=2))
    elif not given.quiet:
        print(*map(_printable, lines), sep="\n")


def _run(parser: argparse.ArgumentParser, given: argparse.Namespace, report: Report) -> None:
    settings = _settings(parser, given)
    plan = Plan(given.inputs, settings)
    report.warnings, report.errors, report.failed = plan.warnings, plan.errors, len(plan.errors)
    report.losses = list(plan.warnings)
    ledger = Ledger(settings.out)
    if not plan.jobs:
        report.stale = stale_outputs(plan, ledger, [given.world] if given.world else [])
        return
    _check_usage(parser, plan, given.world)
    cores = given.threads or os.cpu_count() or 1
    if given.scheduler is None:
        settings = replace(settings, threads=max(cores // len(plan.jobs), 1))
    with ledger.opened(), connected(given.scheduler, cores, given.quiet) as cluster:
        run(plan, Steps(settings, ledger), cluster, given.world, report)


def main(arguments: Sequence[str]) -> int:
    """Takes the words that follow `batch`, and returns the exit code."""
    parser = _parser(next((word for word in arguments if word in _VERBS), None))
    given = parser.parse_intermixed_args(arguments)
    report = Report()
    try:
        _run(parser, given, report)
    except KeyboardInterrupt:
        print("trilace: interrupted; the same command goes on from here", file=sys.stderr)
        return 128 + signal.SIGINT
    # Dask and each file system have exceptions of their own.
    except Exception as error:
        report.errors.append(message_of(error, "batch"))
    _print(report, given)
    return 1 if report.errors else 0
