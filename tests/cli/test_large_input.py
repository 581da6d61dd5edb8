"""`pack --memory`, against packing the same file in memory.

Vertices that no face uses make a file too large for the limit, and cost little time.
"""

import contextlib
import math
import os
import pathlib
import random
import re
import resource
import signal
import struct
import subprocess
import sys
import unittest

from gltf_support import within_1_gb
from limit_support import extend_sparsely
from support import CASES, TESTS, TRILACE, CommandTest, ply_mesh

sys.path.append(str(TESTS / "stress"))
import make_stress

LIMIT = "--memory", "64M"
XYZ = ["float x", "float y", "float z"]
INDICES = "list uchar int vertex_indices"
# What depends on where the cells are cut.
LAYOUT = re.compile(r"bytes|cells|bits_|_bytes|ratio")


def hills(side, scale=1.0, lift=0.0):
    """Points that lie on no grid, and triangles."""
    points, faces = make_stress.grid(
        2 * side * side, lambda x, y: math.sin(x / 7) * math.cos(y / 5)
    )
    return [(x * scale * 1.01, y * scale * 0.99, z * scale + lift) for x, y, z in points], faces


def together(*meshes):
    points, faces = [], []
    for more_points, more_faces in meshes:
        first = len(points)
        faces += [tuple(first + index for index in face) for face in more_faces]
        points += more_points
    return points, faces


class LargeTest(CommandTest):
    def run_command(self, *arguments, **options):
        return super().run_command(*arguments, timeout=300, **options)

    def write_ply(self, properties, rows, elements, order="<", unused=700_000):
        """`elements` are (name, properties, rows). The unused vertices come last."""
        vertices = "vertex", properties, rows + [bytes(len(rows[0]))] * unused
        head = ["ply", f"format binary_{'little' if order == '<' else 'big'}_endian 1.0"]
        body = []
        for name, own_properties, own_rows in (e or vertices for e in elements):
            head += f"element {name} {len(own_rows)}", *(f"property {p}" for p in own_properties)
            body += own_rows
        text = "\n".join([*head, "end_header\n"])
        (self.folder / "in.ply").write_bytes(text.encode() + b"".join(body))

    def write_plain(self, points, faces, order="<", **options):
        rows = [struct.pack(f"{order}B3i", 3, *face) for face in faces]
        vertices = [struct.pack(f"{order}3f", *point) for point in points]
        self.write_ply(XYZ, vertices, [None, ("face", [INDICES], rows)], order, **options)

    def read(self, name):
        return (self.folder / name).read_bytes()

    def facts(self, report):
        return {key: value for key, value in report.items() if not LAYOUT.search(key)}

    def assert_packs_alike(self, *options, name="in.ply"):
        # Only packing in buckets needs this folder.
        refused = self.run_command("pack", name, "no.lace", *LIMIT, "--temp-dir", "none", exits=1)
        self.assertIn("none: cannot keep temporary files here", refused.stderr)
        whole = self.report("pack", "-f", name, "whole.lace", *options)
        large = self.report("pack", "-f", name, "large.lace", *options, *LIMIT, "-j", 1)
        self.assertEqual(self.facts(large), self.facts(whole))
        described = self.report("info", "large.lace")
        for key in described.keys() & large.keys() - {"warnings"}:
            self.assertEqual(large[key], described[key], key)
        if "--source-ids" in options:
            for stem in "whole", "large":
                self.run_command("convert", "-f", f"{stem}.lace", f"{stem}.stl")
            self.assertTrue(self.read("whole.stl") == self.read("large.stl"))
        self.run_command("verify", "whole.lace", "large.lace", "--tolerance", 0)
        return whole, large


class LargeInput(LargeTest):
    def test_parts_across_buckets_get_the_steps_that_they_get_in_memory(self):
        # A teapot in a stadium. The ground is one part whose halves would choose other steps.
        points, faces = hills(135)
        ground = [(min(x, 50) / 40 + max(x - 50, 0), y, z / 99) for x, y, z in points], faces
        points, faces = together(ground, hills(20, 0.001, 3), ([(0, 0, 9)] * 3, [(0, 1, 2)]))
        random.Random(1).shuffle(faces)
        self.write_plain(points, faces, ">")
        whole, large = self.assert_packs_alike("--source-ids")
        self.assertEqual(large["dropped"], 1)
        self.assertLess(large["bytes"], 1.05 * whole["bytes"])
        self.run_command("pack", "in.ply", "again.lace", "--source-ids", *LIMIT, "-j", 4)
        self.assertTrue(self.read("again.lace") == self.read("large.lace"))

    def test_blended_triangles_keep_their_order_and_lost_properties_are_named(self):
        points, faces = hills(12)
        random.Random(1).shuffle(faces)
        rows = [struct.pack("<B3i", 3, *face) for face in [(0, 0, 1), *faces]]
        vertices = [struct.pack("<3f5B", *point, 9, 9, 9, 128, 1) for point in points]
        properties = XYZ + [f"uchar {name}" for name in "red green blue alpha quality".split()]
        self.write_ply(properties, vertices, [None, ("face", [INDICES], rows)], unused=500_000)
        large = self.report("pack", "in.ply", "large.lace", *LIMIT)
        self.assertEqual(large["not_kept"], ["the custom attribute 'quality' (packed in buckets)"])
        self.assertFalse(large["source_ids"])
        self.run_command("convert", "large.lace", "back.ply")
        back, triangles = ply_mesh(self.folder / "back.ply")
        self.assertEqual(len(triangles), len(faces))
        for given, got in zip(faces, triangles):
            middles = [map(sum, zip(*(p[i] for i in t))) for p, t in ((points, given), (back, got))]
            self.assertLess(math.dist(*map(list, middles)), 4 * large["max_error"])

    def test_contacts_across_buckets_are_kept_as_in_memory(self):
        # Rugs 2 mm over a fine floor, all 1 mm over two huge triangles, and tilted.
        floor = make_stress.grid(2 * 135 * 135, lambda x, y: 0)
        ground = [(-900, -900, -1e-3), (900, -900, -1e-3), (900, 900, -1e-3), (-900, 900, -1e-3)]
        rugs = [
            ([(x + 9.3, 3.3, 2e-3), (x + 9.5, 3.3, 2e-3), (x, 130.1, 2e-3)], [(0, 1, 2)])
            for x in range(3, 120, 7)
        ]
        points, faces = together(floor, (ground, [(0, 1, 2), (0, 2, 3)]), *rugs)
        self.write_plain(
            [(0.6 * x - 0.8 * z, y * 1.01, 0.8 * x + 0.6 * z) for x, y, z in points], faces
        )
        self.assert_packs_alike("--source-ids")
        rays = [
            f"--ray={0.6 * x - 0.8},3.4,{0.8 * x + 0.6},0.8,0,-0.6" for x in (12.4, 61.4, 124.4)
        ]
        rows = self.run_command("raycast", "large.lace", "--mode", "all", *rays).stdout.splitlines()
        column = rows[0].split(",").index("t")
        depths = [float(row.split(",")[column]) for row in rows[1:]]
        self.assertEqual(len(depths), 9)
        for found, expected in zip(depths, [0.998, 1, 1.001] * 3):
            self.assertAlmostEqual(found, expected, delta=4e-4)

    def test_attributes_polygons_and_labels_come_from_vertices_that_do_not_fit(self):
        dice = random.Random(2)
        points, faces = hills(12)
        arrow = [(0, 0, 5), (4, 1, 5), (8, 0, 5), (8, 3, 5), (4, 2, 5), (0, 3, 5)]
        faces += [tuple(range(len(points), len(points) + 6)), (0, 1, 14, 13), (0, 1)]
        # Scattered over three windows of the vertices.
        places = dice.sample(range(530_000), len(points) + 6)
        vertex = struct.Struct("<3d8f")
        rows = [bytes(vertex.size)] * 530_000
        for place, (x, y, z) in zip(places, points + arrow):
            rows[place] = vertex.pack(x + 5e6, y, z, z, 0.6, 0.8, x / 9, y / 9, place % 256, 7, 200)
        properties = [f"double {axis}" for axis in "xyz"]
        properties += [f"float {name}" for name in "nx ny nz s t red green blue".split()]
        polygons = [
            struct.pack(f"<H{len(face)}Ii", len(face), *(places[i] for i in face), number % 3 - 1)
            for number, face in enumerate(faces)
        ]
        element = "face", ["list ushort uint vertex_indices", "int material_index"], polygons
        self.write_ply(properties, rows, [element, None, ("edge", ["int a"], [bytes(4)])], unused=0)
        self.assert_packs_alike("--source-ids", "--bits", 16)

    def test_strips_of_any_length_and_values_of_faces_are_kept(self):
        points, _ = make_stress.ribbon(5000, None)
        strip = [*range(4500), 4499, 4600, 4600, 4601, 4602, -1, *range(4700, 4710)]
        strips = [struct.pack(f"<i{len(strip)}ii", len(strip), *strip, 4)]
        faces = [
            struct.pack("<B3iB6f3B", 3, a, a + 1, a + 2, 6, 0, a / 7, 1, 0, 1, 1, a % 256, 0, 9)
            for a in range(4800, 4900, 2)
        ]
        colors = [f"uchar {name}" for name in ("red", "green", "blue")]
        elements = [
            None,
            ("tristrips", ["list int int vertex_indices", "int group_index"], strips),
            ("face", [INDICES, "list uchar float texcoord", *colors], faces),
        ]
        self.write_ply(XYZ, [struct.pack("<3f", *point) for point in points], elements)
        self.assert_packs_alike("--source-ids", "--cell-size", 300)
        self.assert_packs_alike("--positions-only", "--max-error", 0.01)

    def test_an_stl_with_colours_and_a_heap_at_one_point(self):
        points, faces = hills(10)
        facets = [
            struct.pack("<12x9fH", *(x for i in face for x in points[i]), 0x8000 | number)
            for number, face in enumerate(faces)
        ]
        facets += facets[:1] * 33_000 + [bytes(50)] * 100_000
        (self.folder / "in.stl").write_bytes(struct.pack("<80xI", len(facets)) + b"".join(facets))
        self.assert_packs_alike(name="in.stl")

    def test_a_file_whose_only_triangle_is_dropped(self):
        self.write_plain([(0, 0, 0)], [(0, 0, 0)])
        self.assert_packs_alike()


class LargeInputRefusals(LargeTest):
    def refusal(self, *arguments, **options):
        before = self.files()
        done = self.run_command("pack", *arguments, "out.lace", exits=1, **options)
        self.assertEqual(self.files(), before)
        return done.stderr

    def assert_past_a_limit(self, cause, name="in.ply"):
        self.assertRegex(self.refusal(name, *LIMIT, "-j", 1, preexec_fn=within_1_gb), cause)

    def test_a_polygon_of_too_many_corners(self):
        face = struct.pack("<i", 32769) + bytes(4 * 32769)
        self.write_ply(XYZ, [bytes(12)], [None, ("face", ["list int int vertex_indices"], [face])])
        self.assert_past_a_limit("at most 32768 corners")

    def test_too_many_materials(self):
        points = [struct.pack("<3f", x, x * x, 0) for x in range(3)]
        faces = [struct.pack("<B4i", 3, 0, 1, 2, k) for k in range(128 * 64 + 1)]
        self.write_ply(XYZ, points, [None, ("face", [INDICES, "int material_index"], faces)])
        self.assert_past_a_limit(r"room for \d+ materials and groups")

    def test_more_vertices_than_a_mesh_holds(self):
        head = ["ply", "format binary_little_endian 1.0", "element vertex 2000000001"]
        head += [f"property uchar {axis}" for axis in "xyz"]
        head += ["element face 1", f"property {INDICES}", "end_header\n"]
        with open(self.folder / "in.ply", "wb") as file:
            file.write("\n".join(head).encode())
            # A sparse file takes no room on the disk.
            file.seek(3 * 2_000_000_001, os.SEEK_CUR)
            file.write(struct.pack("<B3i", 3, 0, 1, -1))
        message = self.refusal("in.ply", "--memory", "128M", "-j", 1, preexec_fn=within_1_gb)
        self.assertRegex(message, "at most .* 2000000000 vertices")

    def test_a_file_of_over_64_times_the_limit(self):
        triangles = (64 * 64 << 20) // 50 + 1
        (self.folder / "in.stl").write_bytes(bytes(80) + struct.pack("<I", triangles))
        extend_sparsely(self, self.folder / "in.stl", 84 + 50 * triangles)
        self.assert_past_a_limit("must be at least 65M", "in.stl")

    def test_what_fits_is_simply_packed(self):
        for name in "concave.obj", "keep.glb", "mixed_polygons.ply", "colour_bytes.stl":
            self.run_command("pack", "-f", CASES / name, "whole.lace")
            self.run_command("pack", "-f", CASES / name, "small.lace", "--memory", "16M")
            self.assertEqual(self.read("small.lace"), self.read("whole.lace"))

    def test_a_limit_that_is_too_low_names_one_that_works(self):
        for unused in 0, 700_000:
            self.write_plain(*hills(4), unused=unused)
            least = re.search(r"at least (\d+)M", self.refusal("in.ply", "--memory", "1M"))[1]
            self.refusal("in.ply", "--memory", f"{int(least) - 1}M")
            self.run_command("pack", "-f", "in.ply", "least.lace", "--memory", f"{least}M")

    def test_what_cannot_be_streamed_is_refused_before_it_is_read(self):
        # Reading any of these would give another error.
        header = "ply\nformat ascii 1.0\nelement vertex 200000\nproperty float x\nend_header\n"
        (self.folder / "text.ply").write_text(header + "?\n" * 200_000)
        (self.folder / "text.obj").write_text("v ?\n" * 1_000_000)
        (self.folder / "far.gltf").write_text(
            '{"accessors": [{"count": 3000000}], "buffers": [{"uri": "a.bin", "byteLength": 9}],'
            '"meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}]}'
        )
        self.write_plain(*hills(4))
        for names in ["text.ply"], ["text.obj"], ["far.gltf"], ["in.ply", "in.ply"]:
            message = self.refusal(*names, "--memory", "20M")
            self.assertRegex(message, rf"{names[0]}: it needs about \d+M.* binary PLY or STL")

    def test_damage_gets_the_error_that_it_gets_in_memory(self):
        points, faces = hills(4)
        for mesh in (points, [*faces, (0, 1, 10**6)]), ([*points[:-1], (math.nan, 0, 0)], faces):
            self.write_plain(*mesh)
            self.assertEqual(self.refusal("in.ply", *LIMIT), self.refusal("in.ply"))
        self.write_plain(points, faces)
        self.assertEqual(*(self.refusal("in.ply", "--grid-step", 1e-12, *o) for o in (LIMIT, ())))
        os.truncate(self.folder / "in.ply", len(self.read("in.ply")) - 5)
        self.assertEqual(self.refusal("in.ply", *LIMIT), self.refusal("in.ply"))
        only_faces = [("face", [INDICES], [struct.pack("<B3i", 3, 0, 1, 2)] * 400_000)]
        self.write_ply(XYZ, [bytes(12)], only_faces, unused=0)
        self.assertEqual(self.refusal("in.ply", *LIMIT), self.refusal("in.ply"))

    def test_a_point_cloud_is_refused_as_in_memory(self):
        self.write_plain([(0, 0, 0)], [])
        self.assertEqual(self.refusal("in.ply", *LIMIT), self.refusal("in.ply"))

    def test_a_full_disk_leaves_nothing(self):
        self.write_plain(*hills(30))
        message = self.refusal(
            "in.ply",
            *LIMIT,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999)),
        )
        self.assertIn(".: cannot keep temporary files here: File too large", message)

    @unittest.skipUnless(os.path.isdir("/proc/self/fd"), "there is no /proc to show open files")
    def test_an_interrupted_run_leaves_nothing(self):
        self.write_plain([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [(0, 1, 2)] * 300_000)
        (self.folder / "out.lace").write_text("the old one")
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGKILL:
            with subprocess.Popen(
                [TRILACE, "pack", "-f", "in.ply", "out.lace", *LIMIT],
                cwd=self.folder,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            ) as process:
                while process.poll() is None and not self.has_filled_scratch_file(process.pid):
                    pass
                process.send_signal(number)
            self.assertEqual(process.returncode, -number)
            self.assertEqual(self.files(), ["in.ply", "out.lace"])
            self.assertEqual(self.read("out.lace"), b"the old one")

    def has_filled_scratch_file(self, process):
        with contextlib.suppress(OSError):
            for link in pathlib.Path(f"/proc/{process}/fd").iterdir():
                is_beside = link.readlink().parent == self.folder.resolve()
                if is_beside and link.stat().st_nlink == 0 and link.stat().st_size > 0:
                    return True
        return False
