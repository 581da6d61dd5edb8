"""Point clouds, line drawings, and meshes that mix them with triangles."""

import collections
import json

from gltf_support import validate
from support import CASES, CommandTest, read_ply

HOLDERS = ".obj", ".ply", ".off", ".m", ".glb", ".gltf"
OTHERS = ".stl", ".strip", ".h", ".tmd", ".hmd"
CLOUD = [(i % 7, i // 7, i * i % 5) for i in range(40)] + [(0, 0, 0)]
# Vertex 1 is unused and vertex 7 repeats vertex 2, so that jobs renumber all the others.
MIXED = """v 8 8 8\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 5 5 5\nv 6 5 5\nv 0 0 0\nv 7 7 7\nv 1 1 0
l 5 6 7\np 8\nf 4 3 9\nf 2 3 4\nl 3 5
"""


def vertex_lines(points):
    return "".join(f"v {x} {y} {z}\n" for x, y, z in points)


class PointsAndLines(CommandTest):
    def tearDown(self):
        validate(list(self.folder.glob("out.gl*")))

    def put(self, name, text):
        (self.folder / name).write_text(text)

    def rows(self, name, *keywords):
        """The statements of the file as an OBJ."""
        if not name.endswith(".obj"):
            self.run_command("convert", name, "seen.obj", "-f")
            name = "seen.obj"
        lines = (line.split() for line in (self.folder / name).read_text().splitlines())
        return [words for words in lines if words[0] in keywords]

    def vertices(self, name, keyword="v"):
        return [tuple(map(float, words[1:])) for words in self.rows(name, keyword)]

    def drawing(self, name):
        """Line segments and points, by their places."""
        places = [v[:3] for v in self.vertices(name)]
        segments, points = [], []
        for keyword, *corners in self.rows(name, "l", "p"):
            at = [places[int(corner.split("/")[0]) - 1] for corner in corners]
            if keyword == "l":
                segments += zip(at, at[1:])
            else:
                points += at
        return segments, points

    def test_a_cloud_passes_through_every_format_that_holds_it(self):
        self.put("in.obj", vertex_lines(CLOUD) + "vn 0 0 1\n" * 40 + "vn 1 0 0\n")
        for extension in HOLDERS:
            name = "out" + extension
            self.run_command("convert", "in.obj", name)
            for verb in "optimize", "strip":
                with self.subTest(name=name, verb=verb):
                    self.assertEqual(self.report(verb, name, name, "-f")["not_kept"], [])
                    self.assertEqual(self.vertices(name), CLOUD)
                    self.assertEqual(self.vertices(name, "vn")[-2:], [(0, 0, 1), (1, 0, 0)])
                    self.assertEqual(self.report("info", name)["points"], len(CLOUD))
                    self.run_command("verify", "in.obj", name)

    def test_a_cloud_keeps_its_attributes_and_gaps(self):
        head = "".join(f"property float {name}\n" for name in ("x", "y", "z", "heat"))
        body = "1 2 3 4\nnan nan nan 0\n5 6 7 8\n"
        self.put("in.ply", f"ply\nformat ascii 1.0\nelement vertex 3\n{head}end_header\n{body}")
        self.run_command("optimize", "in.ply", "out.ply")
        rows = read_ply(self.folder / "out.ply")["vertex"]
        self.assertEqual([row["heat"] for row in rows], [4, 0, 8])
        report = self.report("convert", "in.ply", "out.glb")
        self.assertEqual(report["not_kept"], ["points that are NaN or infinite"])
        self.assertEqual(self.vertices("out.glb"), [(1, 2, 3), (5, 6, 7)])

    def test_a_far_cloud_keeps_its_digits_in_gltf(self):
        far = [(500000.001 + 9000 * i, 5000000.002 + i, 10.003) for i in range(9)]
        self.put("in.obj", vertex_lines(far))
        self.run_command("convert", "in.obj", "out.glb")
        for given, kept in zip(far, sorted(self.vertices("out.glb")), strict=True):
            self.assertLess(max(abs(a - b) for a, b in zip(given, kept)), 0.01)
        self.run_command("verify", "in.obj", "out.glb")

    def test_a_line_drawing_is_unchanged(self):
        self.put("in.obj", vertex_lines(CLOUD[:5]) + "g wire\nl 4 2 3 4\np 1\nl 1 2\n")
        self.run_command("optimize", "in.obj", "out.obj")
        for keyword in "v", "l", "p":
            self.assertEqual(self.rows("out.obj", keyword), self.rows("in.obj", keyword))
        self.assertEqual(self.rows("out.obj", "g"), [["g", "wire"]] * 2)

    def test_they_follow_their_vertices_through_each_job(self):
        self.put("in.obj", MIXED)
        segments, points = self.drawing("in.obj")
        jobs = ["convert"], ["optimize"], ["strip"], ["optimize", "--batch-vertices", "3"]
        for extension in HOLDERS:
            for verb, *options in jobs:
                with self.subTest(extension=extension, verb=verb, options=options):
                    name = "out" + extension
                    report = self.report(verb, "in.obj", name, "-f", *options)
                    lost = [what for what in report["not_kept"] if what != "strips"]
                    if extension == ".m":
                        self.assertEqual(lost, ["points (their vertices stay)"])
                        self.assertEqual(self.drawing(name), (segments, []))
                        continue
                    self.assertEqual(lost, [])
                    self.assertEqual(self.drawing(name), (segments, points))
                    self.run_command("verify", "in.obj", name)

    def test_materials_groups_and_attributes_stay_with_them(self):
        self.put("in.mtl", "newmtl red\nKd 1 0 0\nnewmtl blue\nKd 0 0 1\n")
        self.put(
            "in.obj",
            "mtllib in.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 4 4 4\nvt 0 0\nvt 0.5 1\nvn 0 0 1\n"
            "g wire\nusemtl blue\nl 1/1 4/2\ng skin\nusemtl red\nf 1/1/1 2/1/1 3/2/1\n",
        )
        for extension in ".obj", ".ply", ".m", ".glb":
            with self.subTest(extension):
                self.run_command("optimize", "in.obj", "out" + extension)
                rows = self.rows("out" + extension, "g", "usemtl", "l")
                self.assertEqual(rows[-3:-1], [["g", "wire"], ["usemtl", "blue"]])
                end = int(rows[-1][-1].split("/")[1])
                self.assertEqual(self.vertices("out" + extension, "vt")[end - 1], (0.5, 1))
        self.assertEqual(self.report("info", "out.obj")["vertices"], 4)

    def test_splitting_loses_none(self):
        count = 66_000
        self.put("cloud.obj", vertex_lines((i, 0, 0) for i in range(count)))
        path = " ".join(map(str, range(1, count + 1)))
        self.put("line.obj", (self.folder / "cloud.obj").read_text() + f"l {path}\n")
        for name, key, total in ("cloud", "points", count), ("line", "lines", count - 1):
            files = self.report("optimize", name + ".obj", name + ".ply", "--split")["files"]
            self.assertEqual(len(files), 2)
            self.assertEqual(sum(self.report("info", file)[key] for file in files), total)

    def test_formats_of_only_triangles_name_them(self):
        self.put("in.obj", MIXED)
        self.run_command("convert", "in.obj", "in.glb")
        for source in "in.obj", "in.glb":
            for verb, extension in [("optimize", e) for e in OTHERS] + [("pack", ".lace")]:
                with self.subTest(source=source, extension=extension):
                    report = self.report(verb, source, "out" + extension, "-f")
                    self.assertLessEqual({"points", "lines"}, set(report["not_kept"]))
        self.run_command("verify", "in.obj", "out.stl")

    def test_nothing_left_is_an_error(self):
        self.put("cloud.obj", vertex_lines(CLOUD))
        self.put("lines.obj", vertex_lines(CLOUD) + "l 1 2\n")
        self.run_command("convert", "lines.obj", "lines.glb")
        inputs = self.files()
        for source in inputs:
            for verb, extension in [("convert", e) for e in OTHERS] + [("pack", ".lace")]:
                with self.subTest(source=source, extension=extension):
                    done = self.run_command(verb, source, "out" + extension, exits=1)
                    self.assertIn("but no triangles", done.stderr)
                    self.assertEqual(self.files(), inputs)

    def test_gltf_modes_are_placed_by_their_nodes(self):
        self.put("in.obj", vertex_lines([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]))
        self.run_command("convert", "in.obj", "in.gltf")
        document = json.loads((self.folder / "in.gltf").read_text())
        document["nodes"][0].update(translation=[0, 0, 5], scale=[2, 2, 2])
        a, b, c, d = (0, 0, 5), (2, 0, 5), (2, 2, 5), (0, 2, 5)
        for mode, expected in enumerate(
            [
                ([], [a, b, c, d]),
                ([(a, b), (c, d)], []),
                ([(a, b), (b, c), (c, d), (d, a)], []),
                ([(a, b), (b, c), (c, d)], []),
            ]
        ):
            document["meshes"][0]["primitives"][0]["mode"] = mode
            self.put("in.gltf", json.dumps(document))
            self.assertEqual(self.drawing("in.gltf"), expected)

    def test_ply_edges_keep_their_colours(self):
        head = "ply\nformat ascii 1.0\nelement edge 2\nproperty int vertex1\nproperty int vertex2\n"
        head += "".join(f"property uchar {name}\n" for name in ("red", "green", "blue"))
        head += "element vertex 3\n" + "".join(f"property float {name}\n" for name in "xyz")
        rows = "end_header\n0 1 255 0 0\n1 {} 0 0 255\n0 0 0\n1 0 0\n2 0 0\n"
        self.put("in.ply", head + rows.format(2))
        colours = collections.Counter(v[3:] for v in self.vertices("in.ply"))
        self.assertEqual(colours, {(1, 0, 0): 2, (0, 0, 1): 2})
        self.put("in.ply", head + rows.format(3))
        self.assertIn("index 3 is out of range", self.run_command("info", "in.ply", exits=1).stderr)

    def test_verify_sees_a_lost_line_or_point(self):
        self.put("in.obj", MIXED)
        self.put("turned.obj", MIXED.replace("l 5 6 7", "l 2 6 5"))
        self.run_command("verify", "in.obj", "turned.obj")
        for statement, difference in ("l 3 5", "1 line not in"), ("p 8", "1 point not in"):
            self.put("less.obj", MIXED.replace(statement, ""))
            done = self.run_command("verify", "in.obj", "less.obj", exits=1)
            self.assertIn(difference, done.stderr + done.stdout)
        self.put("faces.obj", MIXED.replace("l ", "# ").replace("p ", "# "))
        self.run_command("verify", "in.obj", "faces.obj", exits=1)

    def test_info_counts_them(self):
        self.put("in.obj", MIXED)
        report = self.report("info", "in.obj")
        figures = [report[key] for key in ("triangles", "lines", "points", "unused_vertices")]
        self.assertEqual(figures, [2, 3, 1, 1])
        self.assertEqual(report["max"], [7, 7, 7])
        self.assertEqual(self.report("info", CASES / "strip_fan_line.glb")["lines"], 1)
