"""batch_suite.py [COUNT...]: packs a landscape with batch, then joins so many of its tiles."""

import concurrent.futures
import hashlib
import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import trilace

SIDE = 708
TILES_A_SIDE = 2
SMALL_FILES = 500


def write_tile(path: Path, column: int, row: int) -> None:
    """A million triangles over a square kilometre of rough hills."""
    x, y = np.meshgrid(*((np.arange(SIDE + 1) / SIDE + at) * 1000 for at in (column, row)))
    z = 40 * np.sin(x / 170) * np.cos(y / 130) + 0.3 * np.sin(x * y)
    a = (np.arange(SIDE)[:, None] * (SIDE + 1) + np.arange(SIDE)).ravel()
    b, c, d = a + 1, a + SIDE + 2, a + SIDE + 1
    positions = np.stack([x, y, z], axis=-1).reshape(-1, 3).astype(np.float32)
    trilace.save((positions, np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)), path)


def cost(*words: str | Path) -> str:
    """Of `python -m trilace ...`."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "trilace", *words, "--json", "-q"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        report = json.load(process.stdout or sys.exit())
        usage = os.wait4(process.pid, 0)[2]
    if report["errors"]:
        sys.exit(1)
    processor = usage.ru_utime + usage.ru_stime
    times = f"{time.perf_counter() - start:.2f} s, {processor:.2f} s of processor time"
    triangles = report.get("world", report)["triangles"]
    return f"{triangles:,} triangles in {times}, {usage.ru_maxrss / 1024:.0f} MiB"


def main(folder: Path, counts: list[int]) -> None:
    (folder / "tiles").mkdir()
    # Elsewhere, since a child's peak memory starts at its parent's.
    with concurrent.futures.ProcessPoolExecutor(1) as pool:
        for column, row in itertools.product(range(TILES_A_SIDE), repeat=2):
            pool.submit(write_tile, folder / f"tiles/{column}_{row}.ply", column, row).result()
    print("one tile:", cost("pack", folder / "tiles/0_0.ply", folder / "one.lace", "-j", "1"))
    batch = ["batch", "pack", f"{folder}/tiles", "--out", f"{folder}/out", "--world", "world.lace"]
    print("batch:", cost(*batch))
    print("batch again:", cost(*batch))
    (folder / "small").mkdir()
    for number in range(SMALL_FILES):
        trilace.save((np.eye(3) + number, [0, 1, 2]), folder / f"small/{number}.ply")
    print("a triangle a job:", cost(*batch[:2], folder / "small", *batch[3:], "--grid-step=1"))

    # The join copies each tile that it is given, so a few can stand for many.
    tiles = sorted(folder.glob("out/?_?.lace"))
    for count in counts:
        world = folder / "joined.lace"
        used = cost("pack", *itertools.islice(itertools.cycle(tiles), count), world)
        start = time.process_time()
        with world.open("rb") as file:
            hashlib.file_digest(file, "sha256")
        shutil.copyfile(world, folder / "copy")
        print(f"join of {count} tiles, {world.stat().st_size:,} bytes: {used}")
        print(f"  its digest and its copy: {time.process_time() - start:.2f} s of processor time")
        world.unlink()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), [int(word) for word in sys.argv[1:]] or [100, 1000])
