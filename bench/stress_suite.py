"""stress_suite.py TRILACE: how time and memory grow from 100,000 triangles to ten times as many.

Exits with 1 if either grows twenty-fold on any of the stress meshes.
"""

import os
import pathlib
import subprocess
import sys
import tempfile

GENERATOR = pathlib.Path(__file__).resolve().parent.parent / "tests/stress/make_stress.py"
SIZES = 100_000, 1_000_000
JOBS = (
    ["optimize"],
    ["strip"],
    ["strip", "--cache", "none"],
    ["pack"],
    ["simplify", "--ratio", "0.1"],
)


def cost(command: list[str]) -> tuple[float, float]:
    """Processor seconds and peak megabytes."""
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
    if status != 0:
        sys.exit(f"failed: {' '.join(command)}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main(trilace: str) -> int:
    worst = 0.0
    print(f"{'':12}" + "".join(f"{' '.join(job):>32}" for job in JOBS))
    with tempfile.TemporaryDirectory() as scratch:
        folders = [pathlib.Path(scratch, str(size)) for size in SIZES]
        for folder, size in zip(folders, SIZES):
            generate = [sys.executable, str(GENERATOR), str(folder), "--size", str(size)]
            subprocess.run(generate, check=True, stdout=subprocess.DEVNULL)
        for mesh in sorted(folders[0].iterdir()):
            line = f"{mesh.stem:12}"
            for job in JOBS:
                output = "out.lace" if job == ["pack"] else "out.ply"
                flags = [f"{scratch}/{output}", "-f", "-q", "-j", "1"]
                small, large = (cost([trilace, *job, str(f / mesh.name), *flags]) for f in folders)
                time, memory = large[0] / small[0], large[1] / small[1]
                worst = max(worst, time, memory)
                line += f"  {large[0]:5.2f} s {time:4.1f}x {large[1]:5.0f} MB {memory:4.1f}x  "
            print(line, flush=True)
    print(f"The most that either grew is {worst:.1f}x.")
    return int(worst >= 20)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
