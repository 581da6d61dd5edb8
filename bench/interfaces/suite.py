"""suite.py [--json] [--only INTERFACE] [MESH...]: every job through every interface, worst first.

A figure is our time over the peer's, on one thread. An interface with no peer of its own for a job
is held to the native one, and where there is none, to our own time from C++. The gap is the worst
figure over the one that the job is allowed. Some jobs are allowed more than 1, since they spend
time on a better result: docs/benchmarks.md has what they gain.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import trilace
from command_jobs import time_command
from inputs import ROOT, Input, default_sources, prepare
from python_jobs import time_python
from timing import Timing

BUILD = ROOT / "build"
# What the other suites must reach. A verb at its default effort is allowed what its main step is,
# and any other job 1.
ALLOWED = {
    "read OBJ": 1 / 4,
    "order, fast": 0.45,
    "order": 3.8,
    "strip, fast": 0.3,
    "strip": 7.4,
    "overdraw": 15,
    "meshlets": 3,
    "simplify": 30,
    "pack, 14 bits": 1 / 1.5,
    "preload": 1.5,
    "one ray a call": 1 / 1.1,
    "rays": 1 / 1.3,
    "optimize glTF": 3.8,
    "simplify glTF": 30,
}
# Over native code, where an interface has no peer of its own.
OVERHEAD = {"C": 1.1, "Python": 1.25, "JavaScript": 2}


class Row(NamedTuple):
    interface: str
    job: str
    peer: str
    seconds: list[float]
    ratios: list[float]
    allowed: float

    def gap(self) -> float:
        return max(self.ratios, default=0) / self.allowed


def time_program(*words: object) -> Iterator[Timing]:
    lines = subprocess.check_output(list(map(str, words)), text=True).splitlines()
    return (Timing(**json.loads(line)) for line in lines)


DRIVERS: dict[str, Callable[[Input], Iterable[Timing]]] = {
    "native": lambda given: time_program(
        BUILD / "bench/bin/trilace_interfaces_bench", given.folder
    ),
    "python": time_python,
    "javascript": lambda given: time_program(
        "node", ROOT / "bench/javascript/interfaces.mjs", BUILD / "package", given.folder
    ),
    "command": lambda given: time_command(BUILD / "bin/trilace", given),
}


def make_rows(timings: Iterable[Timing]) -> list[Row]:
    """Each job's timings come in the order of the inputs."""
    times: dict[tuple[str, str, bool], list[float]] = {}
    names = {}
    for interface, job, seconds, peer in timings:
        times.setdefault((interface, job, bool(peer)), []).append(seconds)
        names[interface, job, bool(peer)] = peer or f"our {interface}"

    rows = []
    for (interface, job, is_peer), ours in times.items():
        if is_peer:
            continue
        others = [(interface, job, True)]
        if interface in OVERHEAD:
            others += [("C++", job, True), ("C++", job, False)]
        other = next((key for key in others if key in times), None)
        if other is None:
            rows.append(Row(interface, job, "", ours, [], 1))
            continue
        allowed = ALLOWED.get(job, 1) if other[2] else 1
        allowed *= 1 if other[0] == interface else OVERHEAD[interface]
        ratios = [a / b for a, b in zip(ours, times[other])]
        rows.append(Row(interface, job, names[other], ours, ratios, allowed))
    return sorted(rows, key=Row.gap, reverse=True)


def print_table(rows: list[Row], inputs: list[Input]) -> None:
    print("Milliseconds, and time over the peer's")
    sizes = "".join(f"{f'{given.name}: {len(given.triangles):,}':>20}" for given in inputs)
    print(f"{'':48}{sizes}  allowed    gap")
    for row in rows:
        ratios = [f"{ratio:.2f}" for ratio in row.ratios] or [""] * len(inputs)
        cells = "".join(f"{1e3 * s:12.2f}{ratio:>8}" for s, ratio in zip(row.seconds, ratios))
        verdict = f"{row.allowed:9.2f}{row.gap():7.2f}" if row.ratios else ""
        print(f"{row.interface:11}{row.job:21}{row.peer:16}{cells}{verdict}")


def print_json(rows: list[Row]) -> None:
    listed = [
        {
            "name": f"{row.interface}: {row.job}, time over {row.peer}, on the worst input",
            "value": max(row.ratios),
            "must": row.allowed,
            "aim": row.allowed / 2,
            "lower_is_better": True,
        }
        for row in rows
        if row.ratios
    ]
    print(json.dumps({"rows": listed}, indent=2))


def main(folder: Path) -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--only", choices=DRIVERS, action="append")
    parser.add_argument("meshes", nargs="*", type=Path)
    options = parser.parse_args()
    sources = {path.name: path for path in options.meshes}
    sources = sources or default_sources(BUILD / "samples", folder)
    inputs = [prepare(name, path, folder) for name, path in sources.items()]
    timings: list[Timing] = []
    for given in inputs:
        for driver in options.only or DRIVERS:
            print(f"{given.name}: {driver}", file=sys.stderr)
            timings += DRIVERS[driver](given)
    rows = make_rows(timings)
    if options.json:
        print_json(rows)
    else:
        print_table(rows, inputs)


if __name__ == "__main__":
    warnings.simplefilter("ignore", trilace.TrilaceWarning)
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
