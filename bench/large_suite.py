"""large_suite.py TRILACE FOLDER [MILLIONS...]: packs and queries more than fits in memory.

Generates a terrain of each size (by default 10 and 100 million triangles) in FOLDER, packs it under
a limit, and checks queries under another against the terrain's own heights. It also packs awkward
meshes under the least limit. Exits with 1 if a limit is passed or an answer is wrong.
"""

import array
import csv
import json
import math
import os
import pathlib
import random
import subprocess
import sys
import tempfile
import time
from typing import Any, NamedTuple

GENERATOR = pathlib.Path(__file__).resolve().parent.parent / "tests/stress/make_stress.py"
PACK_LIMIT, QUERY_LIMIT, LEAST_LIMIT = 512, 256, 64
QUERIES = 20_000
AWKWARD = "shuffled", "stadium", "duplicates", "slivers", "soup", "crumbs", "fan", "tangle"


class Terrain:
    """Rough hills over squares of one metre, each cut from its lowest corner to its highest."""

    def __init__(self, triangles: float):
        self.side = math.ceil(math.sqrt(triangles / 2))
        dice = random.Random(1)
        points = range(self.side + 1)
        self.waves = [6 * math.sin(i / 90) + math.sin(i / 13) for i in points]
        self.roughness = [dice.uniform(0, 0.2) for _ in range(100_000 + self.side)]
        self.row_starts = [dice.randrange(100_000) for _ in points]

    def corner(self, x: int, y: int) -> float:
        return self.waves[x] * self.waves[y] + self.roughness[self.row_starts[y] + x]

    def height(self, x: float, y: float) -> float:
        i, k = int(x), int(y)
        u, v = x - i, y - k
        third = self.corner(i + 1, k) if u > v else self.corner(i, k + 1)
        ends = (1 - max(u, v)) * self.corner(i, k) + min(u, v) * self.corner(i + 1, k + 1)
        return ends + abs(u - v) * third

    def write(self, path: pathlib.Path) -> None:
        row = self.side + 1
        with path.open("wb") as out:
            out.write(
                f"ply\nformat binary_{sys.byteorder}_endian 1.0\nelement vertex {row * row}\n"
                "property float x\nproperty float y\nproperty float z\n"
                f"element face {2 * self.side**2}\nproperty list uchar int vertex_indices\n"
                "end_header\n".encode()
            )
            vertices = array.array("f", [x for x in range(row) for _ in range(3)])
            for y, (wave, start) in enumerate(zip(self.waves, self.row_starts)):
                rough = self.roughness[start : start + row]
                vertices[1::3] = array.array("f", [y]) * row
                vertices[2::3] = array.array("f", [w * wave + r for w, r in zip(self.waves, rough)])
                out.write(vertices)
            faces = bytearray(b"\3" * 26 * self.side)
            for y in range(self.side):
                numbers = array.array("i", range(y * row, (y + 2) * row)).tobytes()
                for place, corner in (
                    (1, 0),
                    (5, 1),
                    (9, row + 1),
                    (14, 0),
                    (18, row + 1),
                    (22, row),
                ):
                    for byte in range(4):
                        faces[place + byte :: 26] = numbers[4 * corner + byte :: 4][: self.side]
                out.write(faces)


class Cost(NamedTuple):
    wall: float
    processor: float
    megabytes: float


class Suite:
    def __init__(self, trilace: str, folder: pathlib.Path):
        self.trilace, self.folder = trilace, folder
        self.printed, self.lace = folder / "printed", folder / "out.lace"
        self.faults: list[str] = []

    def run(self, *arguments: object, limit: int = 0) -> Cost:
        command = [
            self.trilace,
            *map(str, arguments),
            *(["--memory", f"{limit}M"] if limit else []),
        ]
        start = time.monotonic()
        with self.printed.open("wb") as out:
            to_file = [(os.POSIX_SPAWN_DUP2, out.fileno(), 1)]
            child = os.posix_spawn(self.trilace, command, os.environ, file_actions=to_file)
        _, status, usage = os.wait4(child, 0)
        if status != 0:
            sys.exit(f"failed: {' '.join(command)}")
        if limit and usage.ru_maxrss > limit * 1024:
            self.faults.append(f"over its limit: {' '.join(command)}")
        wall = time.monotonic() - start
        return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)

    def pack(self, name: str, mesh: pathlib.Path, limit: int) -> Any:
        cost = self.run("pack", mesh, self.lace, "-f", "--json", limit=limit)
        report = json.loads(self.printed.read_text())
        count = max(report["triangles"], 1)
        print(
            f"{name:16}{f'{limit}M' if limit else 'none':>6}{cost.megabytes:9.0f}{cost.wall:8.1f}"
            f"{cost.processor:8.1f}{cost.processor / count * 1e9:15.0f}"
            f"{8 * report['bytes'] / count:17.2f}{report['max_error']:12.3g}",
            flush=True,
        )
        return report

    def query(self, verb: str, option: str, rows: list[tuple[float, ...]]) -> list[dict[str, str]]:
        questions = self.folder / "questions.csv"
        questions.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
        cost = self.run(verb, self.lace, option, questions, limit=QUERY_LIMIT)
        name = f"  {len(rows)} {option[2:]}"
        print(
            f"{name:16}{QUERY_LIMIT:5}M{cost.megabytes:9.0f}{cost.wall:8.1f}{cost.processor:8.1f}"
        )
        with self.printed.open() as answers:
            return list(csv.DictReader(answers))

    def check_queries(self, terrain: Terrain, error: float) -> None:
        """At places all over the terrain, so that most queries decode a cell."""
        dice = random.Random(2)
        places = [[dice.uniform(0, terrain.side) for _ in "xy"] for _ in range(QUERIES)]
        ground = [(x, y, terrain.height(x, y)) for x, y in places]
        # The file holds floats.
        error += 1e-4
        hits = self.query("raycast", "--rays", [(x, y, 100, 0, 0, -1) for x, y in places])
        right = sum(
            hit["hit"] == "1" and abs(float(hit["z"]) - z) <= error
            for hit, (_, _, z) in zip(hits, ground)
        )
        nearest = self.query("nearest", "--points", [*ground[: QUERIES // 4]])
        right += sum(float(row["distance"]) <= error for row in nearest)
        if wrong := QUERIES + QUERIES // 4 - right:
            self.faults.append(f"{wrong} answers are not on the terrain")

    def terrains(self, millions: list[float]) -> None:
        mesh = self.folder / "terrain.ply"
        for size in millions:
            terrain = Terrain(size * 1e6)
            terrain.write(mesh)
            if size <= 10:
                self.pack(f"terrain, {size:g}M", mesh, 0)
            report = self.pack(f"terrain, {size:g}M", mesh, PACK_LIMIT)
            if report["triangles"] != 2 * terrain.side**2:
                self.faults.append("the terrain has lost triangles")
            self.check_queries(terrain, report["max_error"])

    def awkward_meshes(self) -> None:
        meshes = self.folder / "stress"
        generate = [sys.executable, str(GENERATOR), str(meshes), *AWKWARD, "--size", "1000000"]
        subprocess.run(generate, check=True, stdout=subprocess.DEVNULL)
        for mesh in sorted(meshes.glob("*.ply")):
            for limit in 0, LEAST_LIMIT:
                self.pack(mesh.stem, mesh, limit)


def main(trilace: str, parent: str, *millions: str) -> int:
    print(f"{'':16} limit  peak MB  wall s   cpu s  ns a triangle  bits a triangle   max_error")
    with tempfile.TemporaryDirectory(dir=parent) as folder:
        suite = Suite(trilace, pathlib.Path(folder))
        # First, while this process is small: a child's peak counts from its parent's.
        suite.awkward_meshes()
        suite.terrains([*map(float, millions)] or [10, 100])
    print("\n".join(suite.faults) or "Every limit held, and every answer is on the terrain.")
    return int(bool(suite.faults))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
