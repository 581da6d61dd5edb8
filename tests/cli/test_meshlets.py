"""`optimize --meshlets`, read back from a compiled header."""

import math
import subprocess

from gltf_files import Builder, grid
from support import TESTS
from test_companions import FilesTest
from test_consoles import STRICT_C89


def triples(values):
    return list(zip(*[iter(values)] * 3))


class Meshlets(FilesTest):
    def setUp(self):
        super().setUp()
        file = Builder()
        points, indices = grid(20)
        self.parts, primitives = [], []
        for height, look in enumerate([{}, {"doubleSided": True}, {"alphaMode": "BLEND"}]):
            own = [(x, y, height) for x, y, _ in points]
            primitives.append(file.primitive(own, indices, material=file.add("materials", **look)))
            self.parts.append(triples(own[i] for i in indices))
        file.show(*primitives)
        self.source = file.save(self.folder / "in.gltf")

    def meshlets(self, *flags):
        self.last = self.report("optimize", self.source, "model.h", "-f", *flags)
        program = self.folder / "print"
        header = f'-DHEADER="{self.folder}/model.h"'
        subprocess.run(
            [*STRICT_C89, header, TESTS / "cli/print_meshlets.c", "-o", program], check=True
        )
        lines = subprocess.check_output(program).splitlines()
        return [list(map(float, line.split())) for line in lines]

    def test_tables_hold_every_triangle_within_the_limits_and_bounds(self):
        for flags, unit in [((), 1), (("--fixed", "12.4", "--scale", 2), 16)]:
            rows = self.meshlets("--meshlets", "32,40", *flags)
            self.assertEqual(self.last["meshlets"], len(rows))
            found = [[], [], []]
            for batch, vertices, x, y, z, radius, axis, cutoff, *numbers in rows:
                corners = triples(number / unit for number in numbers)
                self.assertEqual(len(set(corners)), vertices)
                self.assertTrue(vertices <= 32 and len(corners) <= 120)
                furthest = max(math.dist(corner, (x, y, z)) for corner in corners)
                self.assertTrue(0.999 * radius < furthest <= radius)
                self.assertEqual((abs(axis), round(cutoff, 2)), (0, 1) if batch == 1 else (1, 0))
                scale = 2 if flags else 1
                found[int(batch)] += triples(tuple(v / scale for v in c) for c in corners)
            self.assertEqual(found[2], self.parts[2])
            self.assertEqual(list(map(sorted, found)), list(map(sorted, self.parts)))

    def test_blended_triangles_fill_their_meshlets(self):
        sizes = [len(row[8:]) // 9 for row in self.meshlets("--meshlets", "64,21") if row[0] == 2]
        self.assertEqual(set(sizes[:-1]), {21})

    def test_positions_that_floats_cannot_hold(self):
        corners = [
            (20000 + x / 700, 20000 + y / 900, 20000 + x * y / 3e3) for x, y, _ in grid(5)[0]
        ]
        text = "".join("v {} {} {}\n".format(*corner) for corner in corners)
        text += "".join("f {} {} {}\n".format(*t) for t in triples(i + 1 for i in grid(5)[1]))
        self.source = self.folder / "far.obj"
        self.source.write_text(text)
        for row in self.meshlets("--meshlets", "8,8", "--fixed", "16.16"):
            self.assertEqual(row[6:8], [0, 1])
            for corner in triples(number / 65536 for number in row[8:]):
                self.assertLessEqual(math.dist(corner, row[2:5]), row[5])
        self.source.write_text("v 3e38 3e38 3e38\nv -3e38 -3e38 -3e38\nv 3e38 0 0\nf 1 2 3\n")
        self.run_command("optimize", self.source, "big.h", "--meshlets", "8,8", exits=1)

    def test_other_formats_get_the_order(self):
        report = self.report("optimize", self.source, "out.glb", "--meshlets", "64,126")
        self.assertGreater(report["meshlets"], 3 * 6)
        self.run_command("verify", self.source, "out.glb")

    def test_usage(self):
        for flags in (
            ["64"],
            ["2,1"],
            ["64,513"],
            ["64,126", "--overdraw", 1.05],
            ["64,126", "--cache", "none"],
            ["64,126", "--batch-vertices", 32],
            ["64,126", "--indexed", "no"],
        ):
            done = self.run_command("optimize", self.source, "a.h", "--meshlets", *flags, exits=2)
            self.assertIn("meshlets", done.stderr)
