"""`view IN OUT.png`, and the files of the gallery."""

import collections
import json
import pathlib
import re
import shutil
import struct
import urllib.parse
import zlib

from gltf_files import Builder, data_uri
from gltf_support import within_1_gb
from playstation_input import Png
from playstation_output import png
from support import CASES, CommandTest, acmr, ply_mesh

BACKDROP = (18, 21, 27)
CLASSIC = [(56, 184, 88), (244, 212, 60), (116, 136, 184), (228, 52, 48)]
COLOR_BLIND = [(24, 104, 196), (132, 200, 244), (252, 240, 168), (224, 104, 8)]
RED, GREEN, BLUE, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)
QUARTERS = [(0.25, 0.25), (0.75, 0.25), (0.25, 0.75), (0.75, 0.75)]

# Two squares side by side, whose triangles miss 3, 1, 2 and 0 times.
RIBBON = [(0, 0), (1, 0), (0, 1), (1, 1), (2, 0), (2, 1)]
RIBBON_FACES = [(0, 1, 2), (2, 1, 3), (3, 4, 5), (1, 4, 3)]
RIBBON_PLACES = [(0.65, 0.3), (0.35, 0.7), (0.85, 0.7), (0.15, 0.3)]


def png_of_rows(width, height, depth, color_type, rows, interlace=0, **chunks):
    def chunk(name, body):
        return (
            struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))
        )

    header = struct.pack(">IIBBBBB", width, height, depth, color_type, 0, 0, interlace)
    data = zlib.compress(b"".join(b"\0" + row for row in rows), 1)
    chunks = {"IHDR": header} | chunks | {"IDAT": data, "IEND": b""}
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunk(k.encode(), v) for k, v in chunks.items())


class Drawing:
    def __init__(self, path):
        image = Png(path.read_bytes())
        self.pixel = lambda x, y: image.pixel(x, y)[:3]
        self.size = (image.width, image.height)
        self.counts = collections.Counter(pixel[:3] for pixel in image.pixels())
        places = ((x, y) for y in range(image.height) for x in range(image.width))
        self.covered = [place for place in places if self.pixel(*place) != BACKDROP]

    def at(self, *shares):
        """The colours at shares of the way across and up the box round the mesh."""
        xs, ys = zip(*self.covered)
        across, up = max(xs) - min(xs), max(ys) - min(ys)
        return [self.pixel(round(min(xs) + u * across), round(max(ys) - v * up)) for u, v in shares]


class PictureTest(CommandTest):
    def draw(self, mesh, *options, size="64x48"):
        self.facts = self.report("view", mesh, "out.png", "-f", "--size", size, *options)
        return Drawing(self.folder / "out.png")

    def obj(self, points, faces):
        lines = ["v " + " ".join(map(repr, point)) for point in points]
        lines += ["f " + " ".join(str(corner + 1) for corner in face) for face in faces]
        (self.folder / "in.obj").write_text("\n".join(lines) + "\n")
        return "in.obj"

    def ribbon(self, place=lambda u, v: (u, v, 0)):
        return self.obj([place(*point) for point in RIBBON], RIBBON_FACES)

    def assert_near(self, colors, expected, reach=2):
        gaps = [abs(a - b) for pair in zip(colors, expected, strict=True) for a, b in zip(*pair)]
        self.assertLessEqual(max(gaps), reach, (colors, expected))


class MissPictures(PictureTest):
    def test_faces_have_the_colour_of_their_misses(self):
        drawing = self.draw(self.ribbon())
        self.assertEqual((drawing.size, drawing.at(*RIBBON_PLACES)), ((64, 48), CLASSIC))
        self.assertGreater(len(drawing.counts), 8, "edges are not smoothed")
        self.assertEqual((self.facts["triangles_by_misses"], self.facts["acmr"]), ([1] * 4, 1.5))
        self.assertEqual(self.draw("in.obj", "--color-blind").at(*RIBBON_PLACES), COLOR_BLIND)

    def test_the_counts_are_those_of_the_cache_and_no_threads_change_a_byte(self):
        self.write_grid("grid.obj", 12)
        self.run_command("convert", "grid.obj", "grid.ply")
        triangles = ply_mesh(self.folder / "grid.ply")[1]
        pictures = []
        for size, threads in (3, 1), (40, 1), (40, 5):
            self.draw("grid.ply", "--cache", size, "-j", threads)
            self.assertAlmostEqual(self.facts["acmr"], acmr(triangles, size), 3)
            pictures.append((self.folder / "out.png").read_bytes())
        self.assertNotEqual(pictures[0], pictures[1])
        self.assertEqual(pictures[1], pictures[2])
        for model in "nvidia", "amd":
            self.draw("grid.ply", "--cache", model)
            self.assertEqual(self.facts["acmr"], self.report("info", "grid.ply")[f"acmr_{model}"])

    def test_faces_left_in_the_list_are_sheer_with_an_outline(self):
        head = "ply\nformat ascii 1.0\nelement vertex 6\n"
        head += "".join(f"property float {axis}\n" for axis in "xyz")
        for name in "tristrips", "face":
            head += f"element {name} 1\nproperty list int int vertex_indices\n"
        rows = "".join(f"{u} {v} 0\n" for u, v in RIBBON) + "4 0 1 2 3\n3 3 4 5\n"
        (self.folder / "in.ply").write_text(head + "end_header\n" + rows)
        drawing = self.draw("in.ply", size="96x64")
        self.assertEqual(self.facts["left_in_list"], 1)
        sheer = [(own + 3 * behind) / 4 for own, behind in zip(CLASSIC[2], BACKDROP)]
        inside, solid, rim = drawing.at((0.85, 0.7), (0.15, 0.3), (0.8, 1))
        self.assert_near([inside, solid], [sheer, CLASSIC[3]])
        self.assertGreater(rim[2], inside[2] + 20)

    def test_place_and_scale_do_not_change_the_picture(self):
        usual = self.draw(self.ribbon()).counts
        for place in (
            lambda u, v: (500000 + u / 1024, 4000000 + v / 1024, 30),
            lambda u, v: ((u - 1) * 2.0**1023, v * 2.0**1023, 0),
            lambda u, v: (u * 2.0**-1000, v * 2.0**-1000, 0),
        ):
            self.assertEqual(self.draw(self.ribbon(place)).counts, usual)

    def test_a_flat_mesh_is_seen_from_its_front(self):
        for place, *options in (
            [lambda u, v: (-u, v, 0)],
            [lambda u, v: (0, v, u)],
            [lambda u, v: (u, 0, v)],
            [lambda u, v: (0.479 * u, v, 0.878 * u)],
            [lambda u, v: (u, 0, v), "--z-up"],
        ):
            self.assertEqual(self.draw(self.ribbon(place), *options).at(*RIBBON_PLACES), CLASSIC)

    def test_meshes_with_no_area_give_the_backdrop(self):
        for points, faces in (
            ([(7, 7, 7)] * 3, [(0, 1, 2)]),
            ([(0, 0, 0), (1, 0, 0), (2, 0, 0)], [(0, 1, 2), (0, 0, 1)]),
        ):
            self.assertEqual(list(self.draw(self.obj(points, faces)).counts), [BACKDROP])
        for size in "1x1", "300x1", "1x300":
            self.assertTrue(self.draw(self.ribbon(), size=size).covered)

    def test_points_and_lines_are_drawn_and_not_counted(self):
        corners = "v 0 0 0 1 0 0\nv 4 0 0 1 0 0\nv 0 3 0 0 1 0\nv 4 3 0 0 1 0\n"
        (self.folder / "in.obj").write_text(corners + "l 1 2\np 3 4\n")
        for show in "misses", "textured":
            drawn = self.draw("in.obj", "--show", show)
            self.assertEqual((self.facts["triangles"], drawn.at((0.5, 0.5))), (0, [BACKDROP]))
            rows = collections.Counter(y for _, y in drawn.covered)
            longest = rows.most_common(1)[0][0]
            self.assertGreater(rows[longest], 45)
            self.assertGreater(drawn.pixel(32, longest)[0], 90)
            self.assertIn(GREEN, drawn.counts)

    def test_parts_at_the_end_of_the_number_range_do_not_shrink_the_rest(self):
        whole = self.draw(self.ribbon()).counts
        near = [(*point, 0) for point in RIBBON]
        for end, is_parked in (32767, True), (-32768, True), (2**31 - 1, True), (20000, False):
            far = [(0, end, 0), (1, end, 0), (0, end, 1)]
            drawn = self.draw(self.obj(near + far, [*RIBBON_FACES, (6, 7, 8)]))
            self.assertEqual((drawn.counts == whole, self.facts["triangles"]), (is_parked, 5))
            self.assertEqual("number range" in "".join(self.facts["warnings"]), is_parked)

    def test_bad_usage_and_files_in_the_way_are_refused(self):
        self.ribbon()
        for size in "0x5", "64", "4x4x4":
            self.run_command("view", "in.obj", "out.png", "--size", size, exits=2)
        self.assertIn(
            "--z-up", self.run_command("view", "in.obj", "o.html", "--z-up", exits=2).stderr
        )
        self.run_command("view", "absent.obj", "out.png", exits=1)
        self.assertEqual(self.files(), ["in.obj"])
        (self.folder / "out.png").write_text("mine")
        self.run_command("view", "in.obj", "out.png", exits=1)
        self.assertEqual((self.folder / "out.png").read_text(), "mine")


class TexturedPictures(PictureTest):
    def setUp(self):
        super().setUp()
        self.scene = Builder()
        self.scene.use("KHR_materials_unlit")

    def square(self, color=(1, 1, 1, 1), z=0, image=None, nearest=True, tints=None, **material):
        scene, corners = self.scene, [(0, 0), (1, 0), (0, 1), (1, 1)]
        depth = z if callable(z) else lambda u: z
        primitive = scene.primitive([(u, v, depth(u)) for u, v in corners], [0, 1, 2, 2, 1, 3])
        primitive["attributes"]["TEXCOORD_0"] = scene.accessor([(u, 1 - v) for u, v in corners])
        if tints:
            primitive["attributes"]["COLOR_0"] = scene.accessor(tints)
        base = {"baseColorFactor": color}
        if image:
            sampler = scene.add("samplers", magFilter=9728 if nearest else 9729)
            source = scene.add("images", uri=data_uri(image))
            base["baseColorTexture"] = {
                "index": scene.add("textures", source=source, sampler=sampler)
            }
        primitive["material"] = scene.add(
            "materials",
            pbrMetallicRoughness=base,
            extensions={"KHR_materials_unlit": {}},
            **material,
        )
        scene.show(primitive)

    def draw_scene(self, **options):
        return self.draw(self.scene.save(self.folder / "in.gltf"), "--show", "textured", **options)

    def test_the_nearest_face_shows_whatever_the_order(self):
        self.square((0, 1, 0, 1), z=-0.001)
        self.square((1, 0, 0, 1), z=lambda u: u / 200)
        self.square((0, 0, 1, 1), z=lambda u: (1 - u) / 200)
        self.square((0, 1, 0, 1), z=-0.002)
        self.assertEqual(self.draw_scene().at(*QUARTERS), [BLUE, RED, BLUE, RED])

    def test_texels_are_upright_and_a_mask_cuts_holes(self):
        texels = [[(*BLUE, 255), (*WHITE, 100)], [(*RED, 255), (*GREEN, 200)]]
        self.square(image=png(2, 2, lambda x, y: texels[y][x]), alphaMode="MASK")
        drawing = self.draw_scene()
        self.assertEqual(drawing.at(*QUARTERS), [RED, GREEN, BLUE, BACKDROP])
        self.assertEqual(drawing.at((0.42, 0.42)), [RED])

    def test_filtered_textures_blend_and_shrink_to_their_mean_in_linear_light(self):
        self.square(image=png(2, 1, lambda x, y: (255 * x, 0, 0, 255)), nearest=False)
        self.assert_near(self.draw_scene().at((0.5, 0.5)), [(188, 0, 0)], reach=12)
        self.square(image=png(512, 64, lambda x, y: (0, x % 2 * 255, 0, 255)), nearest=False)
        self.assertEqual(self.draw_scene(size="24x24").at(*QUARTERS), [(0, 188, 0)] * 4)

    def test_every_kind_of_png_gives_its_texels(self):
        places = [((x + 0.5) / 5, 1 - (y + 0.5) / 3) for y in range(3) for x in range(5)]
        adam7 = ["16462646", "77777777", "56565656"]
        passes = [
            bytes(17 * (5 * y + x) for x in range(5) if adam7[y][x] == number)
            for number in "1234567"
            for y in range(3)
        ]
        levels = [[17 * (5 * y + x) for x in range(5)] for y in range(3)]
        grays = [(level,) * 3 for row in levels for level in row]
        deep = [bytes(v for v in row for _ in range(6)) for row in levels]
        indices = [bytes.fromhex("".join(f"{v // 17:x}" for v in row) + "0") for row in levels]
        palette = b"".join(map(bytes, grays))
        for image, first in (
            (png_of_rows(5, 3, 8, 0, filter(None, passes), interlace=1), grays[0]),
            (png_of_rows(5, 3, 16, 2, deep), grays[0]),
            (png_of_rows(5, 3, 4, 0, indices, tRNS=bytes(2)), BACKDROP),
            (png_of_rows(5, 3, 4, 3, indices, PLTE=palette, tRNS=bytes(1)), BACKDROP),
        ):
            self.scene = Builder()
            self.square(image=image, alphaMode="MASK")
            self.assertEqual(self.draw_scene().at(*places), [first, *grays[1:]])

    def test_an_image_too_large_to_hold_is_scaled_down(self):
        self.square(image=png_of_rows(16384, 4100, 1, 0, [bytes(1024) + b"\xff" * 1024] * 4100))
        lost = self.report("convert", self.scene.save(self.folder / "a.gltf"), "a.tmd")["not_kept"]
        self.assertIn("scaled down to 4096 x 1025", str(lost))
        drawing = self.draw("a.tmd", "--show", "textured")
        self.assert_near(drawing.at(*QUARTERS[:2]), [(0, 0, 0), WHITE], reach=8)

    def test_blending_comes_last_and_leaves_no_seam(self):
        self.square((1, 0, 0, 0.25), z=0.001, alphaMode="BLEND")
        self.square((0, 0, 1, 1))
        diagonal = [(k / 20, 1 - k / 20) for k in range(2, 19)]
        self.assertEqual(set(self.draw_scene().at(*QUARTERS, *diagonal)), {(64, 0, 191)})

    def test_vertex_colours_are_linear_light(self):
        self.square(tints=[(0, 0.2, 0), (1, 0.2, 0)] * 2)
        self.assert_near(self.draw_scene().at((0.5, 0.5)), [(186, 123, 0)], reach=4)

    def test_a_straight_line_of_texels_stays_straight_in_perspective(self):
        self.square(z=lambda u: -u / 2, image=png(1, 2, lambda x, y: (255 * y, 0, 255, 255)))
        drawing = self.draw_scene(size="128x96")
        blue = collections.defaultdict(int)
        for x, y in drawing.covered:
            if drawing.pixel(x, y) == BLUE:
                blue[x] = max(blue[x], y)
        border = [blue[x] for x in sorted(blue)][8:-8]
        for i, y in enumerate(border):
            self.assertAlmostEqual(
                y, border[0] + (border[-1] - border[0]) * i / len(border), delta=1.1
            )

    def test_linked_textures_that_are_damaged_or_outside(self):
        (self.folder / "a").mkdir()
        (self.folder / "red.png").write_bytes(png(1, 1, lambda x, y: (*RED, 255)))
        (self.folder / "a/cut.png").write_bytes(png(1, 1, lambda x, y: (*RED, 255))[:40])
        (self.folder / "a/t.obj").write_text(
            "mtllib t.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n"
        )
        command = ("view", "a/t.obj", "out.png", "--show", "textured", "--size", "8x8")
        (self.folder / "a/t.mtl").write_text("newmtl m\nmap_Kd ../red.png\n")
        self.assertIn("--outside-files", self.run_command(*command, exits=1).stderr)
        drawing = self.draw("a/t.obj", "--show", "textured", "--outside-files")
        self.assertEqual(drawing.at(QUARTERS[0]), [RED])
        (self.folder / "a/t.mtl").write_text("newmtl m\nmap_Kd cut.png\n")
        self.assertIn("warning: a/t.obj: a texture of m", self.run_command(*command, "-f").stderr)


class InstancedPictures(PictureTest):
    def squares(self, name, padding):
        """Empty triangles make a strip too large to copy for each node, and change no picture."""
        scene, corners = Builder(), [(0, 0), (1, 0), (0, 1), (1, 1)]
        image = scene.add("images", uri=data_uri(png(2, 1, lambda x, y: (255 * x, 99, 0, 200))))
        base = {"baseColorTexture": {"index": scene.add("textures", source=image)}}
        for alpha_mode, z in ("OPAQUE", 0), ("BLEND", 1):
            material = scene.add("materials", pbrMetallicRoughness=base, alphaMode=alpha_mode)
            strip = scene.primitive(
                [(u, v, z) for u, v in corners],
                [0, 1, 2] + [3] * padding,
                mode=5,
                material=material,
            )
            strip["attributes"]["TEXCOORD_0"] = scene.accessor(corners)
            strip["attributes"]["NORMAL"] = scene.accessor([(0.6, 0, 0.8)] * 4)
            mesh = scene.add("meshes", primitives=[strip])
            for i in range(24):
                node = scene.add(
                    "nodes",
                    name=f"{alpha_mode}{i}",
                    mesh=mesh,
                    translation=[i % 4, i // 4 * 0.7, (i * 7 % 24) / 8],
                    scale=[1 if i % 3 else -1, 1, 1 + i % 2],
                    rotation=[0, 0.28, 0, 0.96] if i % 5 == 0 else [0, 0, 0, 1],
                )
                scene.json["scenes"][0]["nodes"].append(node)
        scene.show(scene.primitive([(0, 0, -1), (4, 0, -1), (0, 4, -1)]))
        return scene.save(self.folder / name)

    def test_instances_look_and_count_as_their_copies_do(self):
        copied, instanced = self.squares("a.gltf", 1), self.squares("b.gltf", 25_000)
        for show in "misses", "textured":
            expected = self.draw(copied, "--show", show, size="64x64")
            counts = self.facts["triangles_by_misses"]
            drawing = self.draw(instanced, "--show", show, size="64x64")
            self.assertEqual((self.facts["triangles"], self.facts["left_in_list"]), (97, 1))
            self.assertEqual(self.facts["triangles_by_misses"], counts)
            self.assertGreater(len(expected.covered), 1000)
            self.assert_near(
                *(
                    [each.pixel(*place) for place in expected.covered]
                    for each in (drawing, expected)
                )
            )

    def test_too_many_triangles_of_instances_are_refused(self):
        scene = Builder()
        places = {"attributes": {"TRANSLATION": scene.accessor([(0, 0, 0)] * 40_001)}}
        triangles = scene.primitive([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [0, 1, 2] * 25_000)
        scene.show(triangles, extensions={"EXT_mesh_gpu_instancing": places})
        arguments = "view", scene.save(self.folder / "a.gltf"), "a.png", "-j", 1
        refusal = self.run_command(*arguments, exits=1, preexec_fn=within_1_gb)
        self.assertIn("1000025000 triangles are more than the 1000000000", refusal.stderr)
        self.assertEqual(self.files(), ["a.gltf"])


class GalleryFiles(PictureTest):
    MODEL = CASES / "ps1/loose/mixed.tmd"

    def test_nothing_written_tells_where_the_input_was(self):
        discs = self.folder / "private/discs"
        shutil.copytree(self.MODEL.parent, discs)
        for typed, shown in (discs, "discs/mixed.tmd"), (discs / "mixed.tmd", "mixed.tmd"):
            out = self.folder / "private" / f"out{len(shown)}"
            self.report("scan", typed, "--extract", out, "--textures", discs)
            self.assertIn(f'"source":"{shown}"', (out / "index.html").read_text())
            for file in filter(pathlib.Path.is_file, out.rglob("*")):
                self.assertNotIn(b"private/", file.read_bytes(), file)
        for name in "a.png", "a.glb", "a.gltf", "a.obj", "a.ply", "a.h", "a.lace", "a.tmd":
            out = self.folder / "private" / name.replace(".", "_")
            out.mkdir()
            verb = {"a.png": "view", "a.lace": "pack", "a.h": "strip"}.get(name, "convert")
            self.report(verb, discs / "mixed.tmd", out / name, "--textures", discs)
            for file in filter(pathlib.Path.is_file, out.rglob("*")):
                self.assertNotIn(b"private", file.read_bytes(), file)

    def test_every_find_is_listed_and_every_link_leads_to_a_file(self):
        inputs = (self.MODEL, CASES / "ps1/loose/depth0.tim")
        report = self.report("scan", *inputs, "--extract", "./out/")
        index = (self.folder / report["gallery"]).read_text()
        finds = json.loads(re.search('id="data">(.*?)</script>', index, re.DOTALL)[1])["finds"]
        self.assertEqual([find["format"] for find in finds], ["tmd", "tim"])
        for find in finds:
            for url in filter(None, [*find["files"], find["picture"], find["script"]]):
                self.assertTrue(
                    (self.folder / "out" / urllib.parse.unquote(url.split("#")[0])).is_file()
                )
        self.draw(report["hits"][0]["files"][1], "--show", "textured", size="240x180")
        thumbnail = self.folder / "out" / finds[0]["picture"]
        # It has fewer samples, so edges differ.
        images = [Png(file.read_bytes()).pixels() for file in (thumbnail, self.folder / "out.png")]
        alike = [
            a for a, b in zip(*images, strict=True) if max(abs(x - y) for x, y in zip(a, b)) < 9
        ]
        self.assertGreater(len(alike), 0.95 * 240 * 180)
        self.assertGreater(sum(pixel != alike[0] for pixel in alike), 1000)

    def test_what_is_in_the_way_is_refused_before_the_scan(self):
        (self.folder / "out").mkdir()
        (self.folder / "out/index.html").write_text("mine")
        command = ("scan", self.MODEL, "--extract", "out")
        self.assertIn("index.html: cannot write", self.run_command(*command, exits=1).stderr)
        (self.folder / "out/index.files").symlink_to("..")
        self.assertIn("index.files: cannot write", self.run_command(*command, "-f", exits=1).stderr)
        self.assertEqual(len(list((self.folder / "out").iterdir())), 2)
        self.assertEqual((self.folder / "out/index.html").read_text(), "mine")
        (self.folder / "out/index.files").unlink()
        self.run_command(*command, "-f")
        self.assertIn("<!doctype html>", (self.folder / "out/index.html").read_text())
