"""`strip` and `optimize` from file to file, against a decoder of our own."""

import collections
import csv
import math
import subprocess
import sys

from gltf_support import within_1_gb
from support import (
    SAMPLES,
    TESTS,
    CommandTest,
    acmr,
    decode_strip,
    drawn,
    ply_mesh,
    read_ply,
    read_strip_file,
    strip_file_mesh,
    visible,
)

sys.path.append(str(TESTS / "stress"))
import make_stress


class Strips(CommandTest):
    def grid(self, side, before_row=lambda y: ""):
        self.write_grid("grid.obj", side, before_row)
        self.run_command("convert", "grid.obj", "grid.ply")
        return drawn(*ply_mesh(self.folder / "grid.ply"))

    def test_strip_file_is_one_stitched_strip_with_unit_normals(self):
        expected = self.grid(30)
        report = self.report("strip", "grid.obj", "a.strip")
        vertices, strips, listed = read_strip_file(self.folder / "a.strip")
        self.assertEqual((len(strips), listed), (1, []))
        self.assertEqual(list(dict.fromkeys(strips[0])), list(range(len(vertices))))
        self.assertTrue(
            all(math.isclose(math.hypot(*v[3:]), 1, abs_tol=1e-6) and v[5] > 0 for v in vertices)
        )
        points, triangles = strip_file_mesh(self.folder / "a.strip")
        self.assertEqual(drawn(points, triangles), expected)
        self.assertAlmostEqual(report["acmr_after"], acmr(triangles))
        self.assertAlmostEqual(report["indices_per_triangle_after"], len(strips[0]) / 1800)
        self.assertEqual(report["bytes_after"], (self.folder / "a.strip").stat().st_size)

    def test_short_strips_go_to_the_list(self):
        expected = self.grid(30)
        report = self.report("strip", "grid.obj", "a.strip", "--join", "none", "--min-strip", "20")
        _, strips, listed = read_strip_file(self.folder / "a.strip")
        self.assertGreaterEqual(min(len(list(decode_strip(strip))) for strip in strips), 20)
        self.assertEqual(
            (report["strips_after"], report["list_triangles"]), (len(strips), len(listed))
        )
        self.assertTrue(listed)
        self.assertEqual(drawn(*strip_file_mesh(self.folder / "a.strip")), expected)

    def test_ply_holds_each_join(self):
        expected = self.grid(30)
        for join, has_markers, is_one_row in (
            ("restart", True, True),
            ("degenerate", False, True),
            ("none", False, False),
        ):
            self.run_command("strip", "grid.obj", f"{join}.ply", "--join", join)
            rows = [
                row["vertex_indices"] for row in read_ply(self.folder / f"{join}.ply")["tristrips"]
            ]
            self.assertEqual((-1 in rows[0], len(rows) == 1), (has_markers, is_one_row))
            self.assertEqual(drawn(*ply_mesh(self.folder / f"{join}.ply")), expected)

    def test_strips_longer_than_a_list_get_a_warning(self):
        make_stress.write(self.folder / "soup.ply", "soup", 50)
        self.assertIn("--min-strip", self.run_command("strip", "soup.ply", "a.ply").stderr)
        self.assertEqual(
            self.run_command("strip", "soup.ply", "b.ply", "--min-strip", "3").stderr, ""
        )

    def test_no_strip_crosses_a_material(self):
        self.grid(12, lambda y: f"usemtl band{y // 3 % 2}")
        self.run_command("strip", "grid.obj", "a.strip")
        vertices, strips, _ = read_strip_file(self.folder / "a.strip")
        bands = [
            {min(vertices[v][1] for v in t) // 3 % 2 for t in decode_strip(strip)}
            for strip in strips
        ]
        self.assertEqual(bands, [{0}, {1}])

    def test_a_large_mesh_needs_split_for_a_strip_file(self):
        expected = self.grid(256)
        arguments = "strip", "grid.ply", "a.strip", "--effort", "fast", "-j", 1
        refusal = self.run_command(*arguments, exits=1, preexec_fn=within_1_gb)
        self.assertRegex(refusal.stderr, "more than the 65536 .*--split")
        self.assertEqual(self.files(), ["grid.obj", "grid.ply"])
        names = self.report("strip", "grid.ply", "a.strip", "--effort", "fast", "--split")["files"]
        self.assertEqual(sorted(names), ["a_0.strip", "a_1.strip"])
        parts = (drawn(*strip_file_mesh(self.folder / name)) for name in names)
        self.assertEqual(sum(parts, collections.Counter()), expected)

    def test_bytes_do_not_depend_on_the_thread_count(self):
        self.write_grid("grid.obj", 200, lambda y: f"usemtl {y > 180}")
        for verb in "strip", "optimize":
            for threads in 1, 5:
                self.run_command(verb, "grid.obj", f"{threads}.ply", "-f", "-j", threads)
            self.assertEqual(
                (self.folder / "1.ply").read_bytes(), (self.folder / "5.ply").read_bytes()
            )


class Stress(CommandTest):
    def test_every_stress_mesh_draws_the_same(self):
        for name in make_stress.MESHES:
            with self.subTest(name):
                size = 70_000 if name == "ribbon" else 3000
                expected = drawn(*make_stress.write(self.folder / "in.ply", name, size))
                self.run_command("optimize", "in.ply", "out.ply", "-f")
                self.assertEqual(drawn(*ply_mesh(self.folder / "out.ply")), expected)
                for cache in "16", "none":
                    self.run_command("strip", "in.ply", "out.ply", "-f", "--cache", cache)
                    self.assertEqual(drawn(*ply_mesh(self.folder / "out.ply")), visible(expected))
                self.run_command("verify", "in.ply", "out.ply")


class RealMeshes(CommandTest):
    def setUp(self):
        if not SAMPLES.is_dir():
            self.skipTest("the third-party sample meshes are absent")
        super().setUp()

    def test_strips_beat_meshoptimizer_on_each_mesh(self):
        with open(SAMPLES / "peers.tsv") as table:
            peers = [
                row
                for row in csv.DictReader(table, delimiter="\t")
                if int(row["triangles"]) < 60_000
            ]
        self.assertTrue(peers)
        for peer in peers:
            with self.subTest(peer["mesh"]):
                source = SAMPLES / "welded" / f"{peer['mesh']}.ply"
                report = self.report("strip", source, "out.ply", "-f")
                points, triangles = ply_mesh(self.folder / "out.ply")
                self.assertEqual(drawn(points, triangles), drawn(*ply_mesh(source)))
                self.assertLess(acmr(triangles), float(peer["meshopt_strip_acmr"]))
                self.assertLess(
                    report["indices_per_triangle_after"], float(peer["meshopt_strip_idx"])
                )

    def test_published_files_survive_in_their_own_format(self):
        for name in (
            "beetle.obj",
            "cessna.m",
            "pig.stl",
            "pirate.obj",
            "spheretext.m",
            "turbine.off",
        ):
            with self.subTest(name):
                self.run_command("optimize", SAMPLES / "original" / name, name)
                self.run_command("verify", SAMPLES / "original" / name, name)


class Overdraw(CommandTest):
    def test_optimize_cuts_it_within_the_factor(self):
        with open(self.folder / "knot.obj", "w") as knot:
            subprocess.run(
                ["awk", "-f", TESTS.parent / "scripts/knot.awk"], stdout=knot, check=True
            )
        plain = self.report(
            "optimize", "knot.obj", "plain.ply", "--cache", "16", "--effort", "fast"
        )
        cut = self.report(
            "optimize",
            "knot.obj",
            "cut.ply",
            "--cache",
            "16",
            "--effort",
            "fast",
            "--overdraw",
            "1.05",
        )
        self.assertLessEqual(acmr(ply_mesh(self.folder / "cut.ply")[1]), 1.05 * plain["acmr_after"])
        excess = [self.report("info", name)["overdraw"] - 1 for name in ("plain.ply", "cut.ply")]
        self.assertLess(excess[1], excess[0] / 2)
        self.assertAlmostEqual(cut["overdraw_after"] - 1, excess[1], places=3)
        self.run_command("verify", "knot.obj", "cut.ply")
