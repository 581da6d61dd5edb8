#!/usr/bin/env python3
"""Parses the modules that touch files as 32-bit Windows code, with the flags in build/lint.

That finds what most often breaks the builds for Windows and for npm: a POSIX call
outside `os`, a path that is taken for a string, and a `size_t` that is taken for 64 bits.
"""

import concurrent.futures
import json
import os
import pathlib
import re
import shlex
import subprocess
import sys

ROOT = pathlib.Path(__file__).resolve().parent.parent
COMPILER = ["i686-w64-mingw32-g++-posix", "-std=c++20", "-fsyntax-only", "-w"]
LIBRARY_HEADERS = (
    "CLI archive*.h draco fast_float fmt hwy j*.h nlohmann openctm.h png*.h xxhash.h z*.h"
)
HEADERS = ROOT / "build" / "lint" / "library_headers"


def link_headers() -> None:
    """One by one, since their folders also hold the headers of this machine's C library."""
    HEADERS.mkdir(exist_ok=True)
    for folder in "/usr/include", f"/usr/include/{os.uname().machine}-linux-gnu":
        for pattern in LIBRARY_HEADERS.split():
            for header in pathlib.Path(folder).glob(pattern):
                (HEADERS / header.name).unlink(missing_ok=True)
                (HEADERS / header.name).symlink_to(header)


def source_of(unit: str) -> str:
    if "/src/os/" not in unit:
        return f'#include "{unit}"\n'
    files = sorted((ROOT / "src" / "os").rglob("*.cpp"))
    return "".join(f'#include "{f}"\n' for f in files if not f.stem.endswith(("_posix", "_wasm")))


def parses(entry: dict[str, str]) -> bool:
    words = shlex.split(entry["command"])
    flags = [word for word in words if word.startswith(("-D", "-I"))]
    flags += [f"-I{folder}" for flag, folder in zip(words, words[1:]) if flag == "-isystem"]
    command = [*COMPILER, *flags, "-idirafter", str(HEADERS), "-xc++", "-"]
    done = subprocess.run(command, input=source_of(entry["file"]), text=True, check=False)
    return done.returncode == 0


def main() -> bool:
    link_headers()
    entries = json.loads((ROOT / "build" / "lint" / "compile_commands.json").read_text())
    wanted = re.compile(r"/lint/src/(os|formats|scan|render|pipeline|cli)/.*/Unity/")
    units = [entry for entry in entries if wanted.search(entry["file"])]
    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        passed = sum(pool.map(parses, units))
    print(f"{passed} of {len(units)} units parse for 32-bit Windows.")
    return not units or passed < len(units)


if __name__ == "__main__":
    sys.exit(main())
