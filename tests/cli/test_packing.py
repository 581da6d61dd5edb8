"""`pack`, and the other verbs on what it writes."""

import collections
import csv
import itertools
import math
import random
import re
import statistics
import sys

from gltf_files import Builder, grid, png
from support import SAMPLES, TESTS, CommandTest, drawn, ply_mesh, read_ply

sys.path.append(str(TESTS / "stress"))
import make_stress

BYTE_SHARES = "geometry attribute label index instance catalog header".split()


def corners_of(points, triangles):
    return [tuple(points[index] for index in triangle) for triangle in triangles]


def has_area(triangle):
    a, b, c = triangle
    u, v = ([y - x for x, y in zip(a, end)] for end in (b, c))
    return any(u[k - 1] * v[k] != u[k] * v[k - 1] for k in range(3))


def distance(triangle, other):
    return max(map(math.dist, triangle, other))


class PackTest(CommandTest):
    def run_command(self, *arguments, **options):
        return super().run_command(*arguments, timeout=300, **options)

    def stress(self, name, size=2000):
        return corners_of(*make_stress.write(self.folder / f"{name}.ply", name, size))

    def unpack(self, name):
        self.run_command("convert", "-f", name, "out.ply")
        return corners_of(*ply_mesh(self.folder / "out.ply"))

    def read(self, name):
        return (self.folder / name).read_bytes()

    def write_rough(self, name="rough.obj", side=12):
        """A surface whose points lie on no grid."""
        rng = random.Random(name)
        points, indices = grid(side)
        points = [tuple(x + rng.uniform(0.1, 0.4) for x in point) for point in points]
        faces = list(zip(indices[::3], indices[1::3], indices[2::3]))
        lines = ["v {} {} {}".format(*point) for point in points]
        lines += [f"f {a + 1} {b + 1} {c + 1}" for a, b, c in faces]
        (self.folder / name).write_text("\n".join(lines) + "\n")
        self.run_command("convert", "-f", name, "source.ply")
        return corners_of(*ply_mesh(self.folder / "source.ply"))

    def write_textured(self, folder, shade=0):
        folder = self.folder / folder
        (folder / "maps").mkdir(parents=True)
        (folder / "maps/wood.png").write_bytes(png(shade))
        (folder / "a.mtl").write_text("newmtl wood\nmap_Kd maps/wood.png\nnewmtl red\nKd 1 0 0\n")
        (folder / "a.obj").write_text(
            "mtllib a.mtl\nv 0 0 0 1 0 0\nv 1 0 0 0 1 0\nv 1 1 0 0 0 1\nv 0 1 0 1 1 1\n"
            "vt 0 0\nvt 1 0.5\nvn 0 0 1\n"
            "usemtl wood\nf 1/1/1 2/2/1 3/1/1\nusemtl red\nf 1/2/1 3/1/1 4/2/1\n"
        )


class StressMeshes(PackTest):
    def pack(self, name, *options):
        """The source's triangles, the unpacked ones, and the reported error."""
        source = self.stress(name)
        report = self.report("pack", "-f", f"{name}.ply", "a.lace", *options)
        unpacked = self.unpack("a.lace")
        self.assertEqual(report["collapsed"], 0)
        self.assertEqual(report["triangles"], len(unpacked))
        self.assertEqual(report["triangles"] + report["dropped"], len(source))
        return source, unpacked, report["max_error"]

    def test_every_triangle_returns_with_its_winding(self):
        for name in make_stress.MESHES:
            with self.subTest(name):
                source, unpacked, error = self.pack(name)
                size = 2 * error or 1e-9
                nearby, left = collections.defaultdict(list), collections.Counter(unpacked)
                for triangle in left:
                    for k in range(3):
                        turned = triangle[k:] + triangle[:k]
                        nearby[tuple(x // size for x in turned[0])].append((turned, triangle))
                for triangle in sorted(source, key=has_area, reverse=True):
                    # The first corner may be a hub, and then the search is long.
                    triangle = min(
                        (triangle[k:] + triangle[:k] for k in range(3)),
                        key=lambda t, n=nearby, s=size: len(n[tuple(x // s for x in t[0])]),
                    )
                    spans = ({(x - error) // size, (x + error) // size} for x in triangle[0])
                    found = (
                        stored
                        for key in itertools.product(*spans)
                        for turned, stored in nearby[key]
                        if left[stored] and distance(triangle, turned) <= error
                    )
                    if match := next(found, None):
                        left[match] -= 1
                    else:
                        self.assertFalse(has_area(triangle), f"{triangle} is lost")
                self.assertEqual(left.total(), 0)

    def test_source_ids_restore_the_order_of_triangles_and_corners(self):
        for name in make_stress.MESHES:
            with self.subTest(name):
                source, unpacked, error = self.pack(name, "--source-ids")
                left = collections.deque(unpacked)
                for triangle in source:
                    if left and distance(triangle, left[0]) <= error:
                        left.popleft()
                    else:
                        self.assertFalse(has_area(triangle), f"{triangle} is lost")
                self.assertFalse(left)


class PackOptions(PackTest):
    def pack_rough(self, *options):
        """The report, and the unpacked points."""
        source = self.write_rough()
        report = self.report("pack", "-f", "rough.obj", "a.lace", "--source-ids", *options)
        unpacked = self.unpack("a.lace")
        self.assertEqual(len(unpacked), len(source))
        self.assertLessEqual(max(map(distance, source, unpacked)), report["max_error"])
        return report, {point for triangle in unpacked for point in triangle}

    def test_json_keys_of_the_contract(self):
        (self.folder / "a.obj").write_text(
            "v 0 0 0\nv 8 0 0\nv 0 8 0\nv 0.1 0 0\nf 1 2 3\nf 1 1 2\nf 1 4 3\n"
        )
        report = self.report("pack", "a.obj", "a.lace", "--grid-step", 1)
        self.assertEqual([report[key] for key in ("triangles", "collapsed", "dropped")], [2, 1, 1])
        self.assertEqual(report["bytes"], len(self.read("a.lace")))
        self.assertTrue(0.1 <= report["max_error"] <= math.sqrt(3) / 2)
        self.assertEqual(len(self.unpack("a.lace")), 2)

    def test_max_error_holds_with_a_power_of_two(self):
        for limit in (0.1, 0.003):
            report, points = self.pack_rough("--max-error", limit)
            self.assertTrue(limit / 4 < report["max_error"] <= limit, report["max_error"])
            (step,) = report["grid_steps"]
            self.assertEqual(math.frexp(step)[0], 0.5)
            self.assertEqual({x % step for point in points for x in point}, {0})

    def test_grid_step_is_anchored_at_the_origin(self):
        report, points = self.pack_rough("--grid-step", 0.03)
        self.assertEqual(report["grid_steps"], [0.03])
        self.assertLess(max(abs(math.remainder(x, 0.03)) for p in points for x in p), 1e-6)

    def test_bits_divide_the_longest_side(self):
        report, points = self.pack_rough("--bits", 8)
        longest = max(max(axis) - min(axis) for axis in zip(*points))
        self.assertAlmostEqual(longest / report["grid_steps"][0], 255, places=3)

    def test_larger_cells_give_a_smaller_file(self):
        self.write_rough(side=24)
        reports, contents = [], []
        for size in (2, 8, 32):
            reports.append(self.report("pack", "-f", "rough.obj", "a.lace", "--cell-size", size))
            self.run_command("convert", "-f", "a.lace", "a.ply")
            contents.append(drawn(*ply_mesh(self.folder / "a.ply")))
        for key in ("bytes", "cells"):
            self.assertTrue(reports[0][key] > reports[1][key] > reports[2][key], key)
        self.assertTrue(contents[0] == contents[1] == contents[2])

    def test_attributes_stay_unless_positions_only(self):
        self.write_textured("in")
        self.run_command("pack", "in/a.obj", "all.lace")
        self.run_command("pack", "in/a.obj", "bare.lace", "--positions-only")
        whole, bare = self.report("info", "all.lace"), self.report("info", "bare.lace")
        self.assertEqual(whole["attributes"], ["normals", "uvs", "colors"])
        self.assertEqual(whole["materials"], ["wood", "red"])
        self.assertEqual((bare["attributes"], bare["materials"]), ([], []))
        self.assertEqual(len(self.unpack("bare.lace")), 2)
        self.assertEqual(list(read_ply(self.folder / "out.ply")["vertex"][0]), ["x", "y", "z"])

    def test_bad_options_are_bad_usage(self):
        self.write_grid("a.obj", 2)
        for options in (
            "--bits 14 --max-error 1",
            "--bits 14 --grid-step 1",
            "--max-error 1 --grid-step 1",
            "--bits 7",
            "--bits 31",
            "--max-error 0",
            "--max-error nan",
            "--grid-step -1",
            "--grid-step inf",
            "--cell-size 0",
            "--normal-bits 17",
            "--uv-bits 24",
        ):
            with self.subTest(options):
                done = self.run_command("pack", "a.obj", "a.lace", *options.split(), exits=2)
                self.assertRegex(done.stderr, f"{options.split()[0]}")
        self.run_command("pack", "a.obj", exits=2)
        self.assertIn(".lace", self.run_command("pack", "a.obj", "b.ply", exits=2).stderr)
        self.assertEqual(self.files(), ["a.obj"])

    def test_threads_do_not_change_the_bytes(self):
        self.stress("shuffled", 20000)
        self.stress("crumbs")
        for threads in (1, 3):
            self.run_command("pack", "shuffled.ply", "crumbs.ply", f"{threads}.lace", "-j", threads)
        self.assertEqual(self.read("1.lace"), self.read("3.lace"))


class SeveralMeshes(PackTest):
    def test_meshes_and_packed_files_mix_in_order(self):
        names, expected = ["fan", "crumbs", "moebius"], []
        for name in names:
            self.stress(name, 100)
            self.run_command("pack", f"{name}.ply", f"{name}.lace", "--grid-step", 2**-10)
            expected += self.unpack(f"{name}.lace")
        inputs = ["fan.ply", "crumbs.lace", "moebius.ply"]
        report = self.report("pack", *inputs, "all.lace", "--grid-step", 2**-10)
        self.assertEqual((report["meshes"], report["triangles"]), (names, len(expected)))
        self.assertEqual(self.unpack("all.lace"), expected)

    def test_a_join_reports_steps_only_if_they_differ(self):
        self.write_rough()
        for name, step in (("a", 0.125), ("b", 0.125), ("c", 0.25)):
            self.run_command("pack", "rough.obj", f"{name}.lace", "--grid-step", step)
        self.assertEqual(self.run_command("pack", "a.lace", "b.lace", "same.lace").stderr, "")
        done = self.run_command("pack", "a.lace", "c.lace", "mixed.lace")
        self.assertRegex(done.stderr, r"steps differ.*0\.125.*0\.25")

    def test_instances_are_stored_once(self):
        scene = Builder()
        mesh = scene.show(scene.primitive(*grid(16)))
        scene.save(self.folder / "one.gltf")
        for i in range(1, 6):
            node = scene.add(
                "nodes", mesh=mesh, translation=[40 * i, 0, 0], scale=[(-1) ** i, 1, 1]
            )
            scene.json["scenes"][0]["nodes"].append(node)
        scene.save(self.folder / "six.gltf")
        one, six = (self.report("pack", f"{name}.gltf", f"{name}.lace") for name in ("one", "six"))
        self.assertEqual((six["triangles"], six["stored_triangles"]), (6 * 512, 512))
        self.assertEqual(six["geometry_bytes"], one["geometry_bytes"])
        for name in ("six.gltf", "six.lace"):
            self.run_command("convert", name, f"{name}.ply")
        self.assertEqual(
            *(drawn(*ply_mesh(self.folder / f"six.{kind}.ply")) for kind in ("gltf", "lace"))
        )

    def images_of(self, lace):
        """The bytes that each texture path leads to, once unpacked beside the file."""
        path = self.folder / lace
        self.run_command("convert", path, path.with_suffix(".obj"))
        paths = re.findall(r"map_Kd (.*)", path.with_suffix(".mtl").read_text())
        return [(path.parent / each).read_bytes() for each in paths]

    def test_texture_paths_lead_to_the_image_from_another_folder(self):
        self.write_textured("first", shade=1)
        self.write_textured("second", shade=2)
        (self.folder / "out/deep").mkdir(parents=True)
        self.run_command("pack", "first/a.obj", "out/deep/a.lace")
        self.assertEqual(self.images_of("out/deep/a.lace"), [png(1)])
        self.run_command("pack", "second/a.obj", "second/b.lace")
        self.run_command("pack", "out/deep/a.lace", "second/b.lace", "out/both.lace")
        self.assertEqual(self.images_of("out/both.lace"), [png(1), png(2)])


class PackedFiles(PackTest):
    def setUp(self):
        super().setUp()
        self.write_rough()
        self.packed = self.report("pack", "rough.obj", "a.lace", "--bits", 10)

    def test_overwriting_needs_force(self):
        before = self.read("a.lace")
        self.assertIn("-f", self.run_command("pack", "rough.obj", "a.lace", exits=1).stderr)
        self.assertEqual(self.read("a.lace"), before)
        self.run_command("pack", "rough.obj", "a.lace", "-f")
        self.assertNotEqual(self.read("a.lace"), before)

    def test_a_failure_leaves_nothing_and_spares_the_old_file(self):
        (self.folder / "bad.obj").write_text("v 0 0 0\nf 1 2 3\n")
        files, before = self.files(), self.read("a.lace")
        for bad, output in (("bad.obj", "b.lace"), ("absent.obj", "b.lace"), ("bad.obj", "a.lace")):
            done = self.run_command("pack", "-f", "rough.obj", bad, output, exits=1)
            self.assertIn(bad, done.stderr)
        self.assertEqual((self.files(), self.read("a.lace")), (files, before))

    def test_the_output_may_be_an_input(self):
        triangles = self.unpack("a.lace")
        self.run_command("pack", "a.lace", "a.lace", exits=1)
        self.run_command("pack", "a.lace", "a.lace", "a.lace", "-f")
        self.assertEqual(self.unpack("a.lace"), 2 * triangles)

    def test_info_accounts_for_every_byte(self):
        self.write_textured("in")
        self.run_command("pack", "a.lace", "in/a.obj", "b.lace", "--source-ids")
        for name, triangles in (("a.lace", 288), ("b.lace", 290)):
            report = self.report("info", name)
            self.assertEqual((report["triangles"], report["version"]), (triangles, 1))
            self.assertEqual(report["bytes"], len(self.read(name)))
            self.assertEqual(sum(report[f"{part}_bytes"] for part in BYTE_SHARES), report["bytes"])
            self.assertEqual(report["max_error"], self.packed["max_error"])

    def test_verify_passes_at_the_reported_error(self):
        error = self.packed["max_error"]
        self.run_command("verify", "rough.obj", "a.lace", "--tolerance", error)
        self.run_command("verify", "rough.obj", "a.lace", "--tolerance", error / 4, exits=1)

    def test_verify_allows_for_rounded_attributes(self):
        (self.folder / "b.obj").write_text(
            "v 0 0 0\nv 1 0 0\nv 0.3 0.7 0\nvt 0.1234 0.7\nvn 0.36 0.48 0.8\nf 1/1/1 2/1/1 3/1/1\n"
        )
        error = self.report("pack", "b.obj", "b.lace")["max_error"]
        self.run_command("verify", "b.obj", "b.lace", "--tolerance", error)

    def test_convert_points_to_pack(self):
        done = self.run_command("convert", "rough.obj", "b.lace", exits=2)
        self.assertIn("trilace pack", done.stderr)
        self.assertNotIn("b.lace", self.files())

    def test_a_folder_that_holds_one_converts_and_optimizes(self):
        (self.folder / "in").mkdir()
        (self.folder / "in/a.lace").write_bytes(self.read("a.lace"))
        self.write_grid("in/b.obj", 2)
        for verb in ("convert", "optimize"):
            with self.subTest(verb):
                self.run_command(verb, "in", verb, "--to", "ply")
                self.run_command("verify", "a.lace", f"{verb}/a.ply")
                self.run_command(verb, "in", f"{verb}_own")
                self.run_command("verify", "in/b.obj", f"{verb}_own/b.obj")

    def assert_refused(self, data, cause):
        (self.folder / "bad.lace").write_bytes(data)
        for arguments in (("convert", "bad.lace", "bad.ply"), ("pack", "bad.lace", "b.lace")):
            done = self.run_command(*arguments, exits=1)
            self.assertRegex(done.stderr, rf"bad\.lace: byte \d+: .*({cause})")
            self.assertNotIn(arguments[-1], self.files())

    def test_truncated_files_are_refused(self):
        data = self.read("a.lace")
        for size in (10, 40, 100, len(data) // 2, len(data) - 1):
            with self.subTest(size):
                self.assert_refused(data[:size], "cut short|ends inside")

    def test_damaged_files_are_refused(self):
        data = self.read("a.lace")
        for offset in (20, 70, len(data) // 2, len(data) - 30, len(data) - 2):
            with self.subTest(offset):
                damaged = bytearray(data)
                damaged[offset] ^= 4
                self.assert_refused(damaged, "checksum|damaged")

    def test_other_files_are_refused(self):
        self.assert_refused(self.read("rough.obj"), "not a")


class PackedSamples(PackTest):
    def test_files_are_smaller_than_dracos(self):
        if not (SAMPLES / "peers.tsv").exists():
            self.skipTest("the sample meshes are absent")
        ratios = []
        for peer in csv.DictReader(
            (SAMPLES / "peers.tsv").read_text().splitlines(), delimiter="\t"
        ):
            if int(peer["triangles"]) < 20_000:
                source = SAMPLES / "welded" / f"{peer['mesh']}.ply"
                report = self.report("pack", "-f", source, "a.lace", "--bits", 14)
                self.assertEqual(report["triangles"] + report["dropped"], int(peer["triangles"]))
                bits = 8 * len(self.read("a.lace")) / int(peer["triangles"])
                ratios.append(bits / float(peer["draco_bits"]))
        self.assertLess(statistics.geometric_mean(ratios), 1)
