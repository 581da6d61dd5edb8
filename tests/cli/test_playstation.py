"""Reading PlayStation 1 models and images with every verb."""

import collections
import csv
import math
import pathlib
import shutil
import tempfile
import unittest
import zlib

from gltf_files import TRIANGLE, Builder, Gltf, data_uri, png
from gltf_support import GltfTest, validate
from playstation_input import (
    DOUBLE_SIDED,
    UPRIGHT,
    Png,
    halves,
    hmd,
    pixel_of,
    posed_triangles,
    quad,
    tim,
    tmd,
    tod,
    words,
)
from playstation_output import Model, Vram, oracle
from support import CASES, SAMPLES, ply_mesh, read_ply, srgb_of

LOOSE, STRIPS = CASES / "ps1" / "loose", CASES / "ps1" / "strips"
REAL = SAMPLES.parent / "ps1" / "real"
RED, GREEN, BLUE, BLENDS = 0x001F, 0x03E0, 0x7C00, 0x8000
SHEARED = (4000, 900, 0, -700, 3900, 300, 50, -400, 4100)


def rotations(triangle):
    return [(*triangle[k:], *triangle[:k]) for k in range(3)]


def tally(triangles):
    return collections.Counter(min(rotations(triangle)) for triangle in triangles)


def points_of(model):
    return [[corner.position for corner in triangle] for triangle in model.triangles]


def weight_keys(gltf):
    """Of the first animation, the times and the weights by the name of the node."""
    animation, keys = gltf.json["animations"][0], {}
    for channel in animation["channels"]:
        sampler, target = animation["samplers"][channel["sampler"]], channel["target"]
        if target["path"] == "weights":
            keys[gltf.json["nodes"][target["node"]]["name"]] = tuple(
                [x for (x,) in gltf.rows(sampler[side])] for side in ("input", "output")
            )
    return keys


class PlayStationTest(GltfTest):
    """The validator is slow to start, so it sees all of a class's outputs at once."""

    @classmethod
    def setUpClass(cls):
        cls.kept = pathlib.Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.kept)

    @classmethod
    def tearDownClass(cls):
        validate(sorted(cls.kept.iterdir()))

    def tearDown(self):
        for number, path in enumerate(self.outputs):
            shutil.copy(path, self.kept / f"{self.id()}.{number}.{path.name}")

    def put(self, files):
        for name, data in files.items():
            (self.folder / name).parent.mkdir(exist_ok=True)
            (self.folder / name).write_bytes(data)

    def convert(self, source="ship.tmd", *flags):
        return self.write("convert", source, f"out{len(self.outputs)}.glb", *flags)

    def material(self, gltf, number=0):
        return gltf.json["materials"][gltf.primitives()[number]["material"]]

    def texture(self, gltf, number=0):
        index = self.material(gltf, number)["pbrMetallicRoughness"]["baseColorTexture"]["index"]
        return Png(gltf.image(gltf.json["textures"][index]["source"]))

    def assert_shows(self, cell, *flags, at=(3, 3)):
        gltf = self.convert("ship.tmd", *flags)
        self.assertEqual(self.texture(gltf).pixel(*at), pixel_of(cell))
        self.assertEqual(self.last["warnings"], [])

    def assert_near(self, triangles, expected, tolerance=1e-3):
        """In any order, and from any corner."""
        self.assertEqual(len(triangles), len(expected))
        for wanted in expected:
            distances = (
                max(map(math.dist, turned, wanted)) for t in triangles for turned in rotations(t)
            )
            self.assertLess(min(distances), tolerance, wanted)

    def assert_is_image(self, path, source):
        bits, width, height, raw = oracle.tim_pixels(oracle.read(source))
        picture = Png(path.read_bytes())
        self.assertEqual((picture.width, picture.height), (width, height))
        if bits == 24:
            expected = [(*raw[i : i + 3], 255) for i in range(0, len(raw), 3)]
        else:
            expected = [pixel_of(low | high << 8) for low, high in zip(raw[::2], raw[1::2])]
        self.assertEqual(picture.pixels(), expected, source)


class Ps1Meshes(PlayStationTest):
    def test_flat_formats_get_every_corner_in_order(self):
        for source in (LOOSE / "mixed.tmd", LOOSE / "kinds.pmd", STRIPS / "0000001f.hmd"):
            elements = read_ply(self.write("convert", source, source.stem + ".ply"))
            faces = [[elements["vertex"][i] for i in f["vertex_indices"]] for f in elements["face"]]
            expected = oracle.read(source).triangles
            self.assertEqual(len(faces), len(expected))
            for vertex, corner in zip(sum(faces, []), sum(expected, ())):
                self.assertEqual((vertex["x"], vertex["y"], vertex["z"]), corner.position)
                if corner.uv:
                    u, v = corner.uv
                    uv = ((u + 0.5) / 256, 1 - (v + 0.5) / 256)
                    self.assertEqual((vertex["s"], vertex["t"]), uv)
                full = 128 if corner.uv else 255
                for name, level in zip(("red", "green", "blue"), corner.colour or (128,) * 3):
                    self.assertAlmostEqual(vertex[name], level / full, places=6)
                if corner.normal:
                    unit = [x / math.hypot(*corner.normal) for x in corner.normal]
                    normal = (vertex["nx"], vertex["ny"], vertex["nz"])
                    self.assertLess(math.dist(normal, unit), 1e-3)

    def test_every_strip_gives_the_file_of_its_plain_twin(self):
        self.run_command("convert", STRIPS, "out", "--to", "glb")
        twins = sorted(self.folder.glob("out/*-twin.glb"))
        self.assertEqual(len(twins), len(list(STRIPS.glob("*-twin.hmd"))))
        for twin in twins:
            strips = twin.with_name(twin.name.replace("-twin", ""))
            self.assertEqual(Gltf(strips).drawn(), Gltf(twin).drawn(), twin.name)
            self.outputs.append(strips)

    def test_lines_are_kept_and_sprites_are_points(self):
        source = LOOSE / "mixed.tmd"
        model, gltf = oracle.read(source), self.convert(source)
        counts = collections.Counter()
        for mesh in gltf.json["meshes"]:
            for primitive in mesh["primitives"]:
                counts[primitive.get("mode", 4)] += len(gltf.indices(primitive))
                self.assertEqual("extras" in primitive, primitive.get("mode") == 0)
        self.assertEqual(
            counts, {0: model.sprites, 1: 2 * model.lines, 4: 3 * len(model.triangles)}
        )
        self.assertEqual(tally(posed_triangles(gltf)), tally(points_of(model)))
        self.assertEqual(self.report("info", gltf.path)["triangles"], len(model.triangles))
        self.write("convert", source, "flat.obj")
        self.assertEqual(self.report("info", "flat.obj")["points"], model.sprites)
        self.assertEqual(self.report("info", "flat.obj")["lines"], model.lines)
        for kind, count in (("lines", model.lines), ("sprites", model.sprites)):
            self.assertEqual(self.report("info", source)[kind], count)

    def test_the_rest_pose_is_exact_under_any_matrices(self):
        mirror, flat = (-4096, 0, 0, 0, 4096, 0, 0, 0, 4096), (4096, 2000, 0, 0, 0, 0, 0, 90, 4096)
        for matrix in (SHEARED, mirror, flat, (0, 4096, 9000, *(0,) * 6), (0,) * 9):
            chain = [(UPRIGHT, (5, 6, 7), None), (matrix, (900, 0, 0), 0), (SHEARED, (0, 80, 9), 1)]
            self.put({"arm.hmd": hmd(chain, is_skinned=True)})
            expected = points_of(oracle.read(self.folder / "arm.hmd"))
            self.assert_near(posed_triangles(self.convert("arm.hmd")), expected)
            points, triangles = ply_mesh(self.write("convert", "arm.hmd", "arm.ply", "-f"))
            self.assert_near([[points[i] for i in t] for t in triangles], expected, 1e-9)

    def test_a_skin_follows_its_joints(self):
        def arm(x):
            return hmd([(UPRIGHT, (0, 0, 0), None), (SHEARED, (x, 0, 0), 0)], is_skinned=True)

        self.put({"rest.hmd": arm(300), "moved.hmd": arm(700)})
        gltf = self.convert("rest.hmd")
        joint = [node["name"] for node in gltf.json["nodes"]].index("coordinate_1")
        moved = posed_triangles(gltf, pose={joint: {"translation": (700, 0, 0)}})
        self.assert_near(moved, points_of(oracle.read(self.folder / "moved.hmd")))

    def test_a_morph_moves_its_vertex(self):
        self.put({"face.hmd": hmd([(SHEARED, (1, 2, 3), None)], change=(40, -50, 60))})
        changed = (self.folder / "face.hmd").read_bytes()
        self.put({"changed.hmd": changed.replace(halves(10, 20, 30), halves(50, -30, 90))})
        gltf = self.convert("face.hmd")
        expected = points_of(oracle.read(self.folder / "changed.hmd"))
        self.assert_near(posed_triangles(gltf, weight=1), expected)
        self.assertEqual(gltf.json["meshes"][0]["extras"]["targetNames"], ["mime_0"])
        self.assertEqual(self.report("info", "face.hmd")["morphs"], ["mime_0"])

    def test_a_track_of_weights_animates_every_mesh_with_the_morph(self):
        chain = [(UPRIGHT, (0, 0, 0), None), (UPRIGHT, (9, 0, 0), 0)]
        self.put({"face.hmd": hmd(chain, True, (40, -50, 60), weights=(0, 6144, -1024))})
        gltf = self.convert("face.hmd")
        self.assertEqual(self.last["warnings"], [])
        keys = ([0, 1, 2], [0, 1.5, -0.25])
        self.assertEqual(
            weight_keys(gltf), dict.fromkeys(("coordinate_0", "coordinate_1", "skin"), keys)
        )

    def test_flat_formats_name_the_hierarchy_and_the_motion(self):
        chain = [(UPRIGHT, (0, 0, 0), None), (UPRIGHT, (9, 0, 0), 0)]
        self.put({"face.hmd": hmd(chain, change=(1, 2, 3), weights=(0, 4096))})
        for verb, output in (("convert", "a.tmd"), ("strip", "a.hmd"), ("optimize", "a.stl")):
            self.write(verb, "face.hmd", output)
            self.assertRegex(
                str(self.last["warnings"]), "hierarchy.*animations: 1.*morph targets: 1"
            )

    def test_a_zero_normal_becomes_its_face_s(self):
        self.put({"ship.tmd": tmd(quad(), normal=(0, 0, 0))})
        gltf = self.convert()
        self.assertEqual(set(gltf.rows(gltf.primitives()[0]["attributes"]["NORMAL"])), {(0, 0, 1)})

    def test_scales_beyond_floats_are_refused(self):
        large = tuple(7 * x for x in UPRIGHT)
        chain = [(large, (0, 0, 0), k - 1 if k else None) for k in range(60)]
        self.put({"tower.hmd": hmd(chain)})
        self.assert_refused("tower.hmd", r"tower.hmd: coordinate_\d+: its parents scale it")

    def test_ordering_keeps_the_hierarchy_and_verifies(self):
        chain = [(SHEARED, (0, 9, 0), None), (SHEARED, (500, 0, 0), 0)]
        self.put({"arm.hmd": hmd(chain, True, (1, 2, 3)), "ship.tmd": tmd(quad(), objects=2)})
        self.put({"ship.tod": tod(2), "other.hmd": hmd(chain[:1])})
        for source, kept in (("arm.hmd", "skins"), ("ship.tmd", "animations")):
            whole = self.convert(source)
            for verb in ("optimize", "strip"):
                gltf = self.write(verb, source, f"{verb}_{kept}.glb")
                for key in ("nodes", kept):
                    self.assertEqual(gltf.json[key], whole.json[key])
                self.assertEqual(self.report("verify", source, gltf.path)["not_compared"], [])
        self.run_command("verify", "other.hmd", "strip_skins.glb", exits=1)

    def test_queries_and_packing_take_models(self):
        self.put({"ship.tmd": tmd(quad(colour=(255, 0, 0))), "ship.tim": tim(16, [RED])})
        self.assertEqual(self.report("pack", "ship.tmd", "ship.lace")["not_kept"], [])
        for name in ("ship.tmd", "ship.lace"):
            (hit,) = self.report("raycast", name, "--ray", "10,-20,7,0,0,-1")["rows"]
            self.assertEqual(hit["t"], 7)
        self.assertEqual(self.texture(self.convert("ship.lace")).pixel(3, 3), pixel_of(RED))


class Ps1Textures(PlayStationTest):
    def test_each_primitive_has_its_own_depth_and_palette(self):
        self.put(
            {
                "ship.tmd": tmd(quad(4), quad(4, palette_at=(16, 480)), quad(8, (0, 16, 15, 31))),
                "a.tim": tim(4, [0x3210, 0x0123, 7], palette=range(0, 1600, 100)),
                "b.tim": tim(4, [], size=(0, 0), palette=range(5, 21), palette_at=(16, 480)),
                "c.tim": tim(8, [0x0201, 0xFF03, 9], (640, 16), palette=range(256)),
            }
        )
        gltf, model = self.convert(), Model(self.folder / "ship.tmd")
        for number, (names, top) in enumerate((("a", 0), ("ab", 0), ("c", 16))):
            vram = Vram(self.folder / f"{name}.tim" for name in names)
            texture, page = self.texture(gltf, number), model.pages[2 * number]
            self.assertEqual((texture.width, texture.height), (256, 256))
            for u, v in ((u, top + v) for u in range(16) for v in range(16)):
                self.assertEqual(texture.pixel(u, v), pixel_of(vram.texel(page, u, v)))
        modes = [self.material(gltf, number).get("alphaMode") for number in range(2)]
        self.assertEqual(modes, ["MASK", None])
        self.assertEqual(gltf.json["samplers"], [{"magFilter": 9728, "minFilter": 9728}])

    def test_a_window_is_a_cropped_image_that_repeats(self):
        whole, narrow = (0xE2000000 | 28 | 28 << 5), (0xE2000000 | 31 | 30 << 5 | 1 << 10 | 2 << 15)
        source = self.folder / "tiled.hmd"
        source.write_bytes(
            (STRIPS / "0000021d.hmd").read_bytes().replace(words(whole), words(narrow))
        )
        gltf, model = self.convert(source), Model(source)
        vram, checked = Vram(model=model), 0
        for number, primitive in enumerate(gltf.primitives()):
            state, texture = self.material(gltf, number)["extras"], self.texture(gltf, number)
            masks, places = ([8 * (state["window"] >> k + j & 31) for j in (0, 5)] for k in (0, 10))
            size = (texture.width, texture.height)
            self.assertEqual(size, tuple(256 - mask for mask in masks))
            for uv in gltf.rows(primitive["attributes"]["TEXCOORD_0"]):
                texel = tuple(int(x * side) for x, side in zip(uv, size))
                self.assertIn(texel, {corner.uv for t in model.triangles for corner in t})
                on_page = (x & ~mask | at & mask for x, mask, at in zip(texel, masks, places))
                cell = vram.texel((state["tsb"], state["cba"]), *on_page)
                shown = texture.pixel(texel[0] % size[0], texel[1] % size[1])
                self.assertEqual(shown, pixel_of(cell))
                checked += texel[0] >= size[0]
        self.assertGreater(checked, 0)

    def test_the_best_of_the_images_in_one_place_is_taken(self):
        self.put({"ship.tmd": tmd(quad(4, (0, 0, 63, 15))), "broken.tim": b"\x10\0\0\0junk"})
        # Each beats those before it, whose names come earlier.
        ladder = {
            "a.tim": {"size": (16, 9)},
            "b.tim": {"size": (64, 64)},
            "c.tim": {},
            "ship2.tim": {"size": (64, 64)},
            "ship_big_0.tim": {},
            "ship_z.TIM": {},
            "SHIP.tim": {},
        }
        self.put(
            {
                "0.tim": tim(8, [1], palette=[GREEN]),
                "1.tim": tim(4, [1], palette_at=(0, 9), palette=[2]),
            }
        )
        for cell, (name, options) in enumerate(ladder.items(), 3):
            self.put({name: tim(4, [1], palette=[cell], **options)})
            self.assertEqual(self.texture(self.convert()).pixel(3, 3), pixel_of(cell), name)
        self.put({"far/red.tim": tim(4, [1], palette=[RED])})
        self.assert_shows(RED, "--textures", "far")

    def test_images_that_share_a_page_are_joined(self):
        self.put({"ship.tmd": tmd(quad(), quad(uv=(16, 0, 32, 16)))})
        self.put({"a.tim": tim(16, [RED]), "b.tim": tim(16, [BLUE], (656, 0))})
        texture = self.texture(self.convert())
        # The last is half a texel past the image, where glTF would otherwise show a crack.
        shown = [texture.pixel(*at) for at in ((15, 3), (16, 3), (32, 16), (33, 3))]
        self.assertEqual(shown, list(map(pixel_of, (RED, BLUE, BLUE, 0))))
        (self.folder / "b.tim").unlink()
        self.put({"ship.tim": tim(16, [RED])})
        missing = self.report("info", "ship.tmd")["missing_textures"]
        self.assertEqual(missing, ["part of page 10 (640, 0), 16-bit"])

    def test_a_missing_texture_is_named_and_its_uvs_are_kept(self):
        self.put({"ship.tmd": tmd(quad(8, palette_at=(32, 481))), "deep.tim": tim(16, [RED])})
        gltf, name = self.convert(), "page 10 (640, 0), 8-bit, palette at (32, 481)"
        self.assertIn(name, self.last["warnings"][0])
        self.assertNotIn("images", gltf.json)
        uvs = gltf.rows(gltf.primitives()[0]["attributes"]["TEXCOORD_0"])
        self.assertEqual({x * 256 for uv in uvs for x in uv}, {0.5, 15.5})
        self.assertEqual(self.report("info", "ship.tmd")["missing_textures"], [name])

    def test_a_named_image_counts_as_memory_whatever_its_depth(self):
        self.put({"ship.tmd": tmd(quad(4)), "far/pixels.bin": tim(16, [0x1111])})
        self.put({"far/colours.tim": tim(16, [RED, GREEN], (0, 480), (16, 1))})
        self.assert_shows(GREEN, "--textures", "far/pixels.bin", "far/colours.tim")

    def test_textures_come_from_a_games_archive_or_a_dump_of_vram(self):
        vram = bytearray(1 << 20)
        for row in range(16):
            vram[2048 * row + 1280 : 2048 * row + 1312] = halves(*[BLUE] * 16)
        pack = b"PACK\x10" + tim(4, [0], palette=[GREEN]) + b"gap" + tim(16, [RED])
        self.put({"ship.tmd": tmd(quad()), "far/vram": bytes(vram), "far/a.pak": pack})
        self.put({"far/full.pak": pack.ljust(1 << 20, b"\0")})
        self.put({"far/headless": pack[5:]})
        for name, colour in (("vram", BLUE), ("a.pak", RED), ("full.pak", RED), ("headless", RED)):
            self.assert_shows(colour, "--textures", f"far/{name}")

    def test_a_link_out_of_the_folder_needs_leave(self):
        self.put({"in/ship.tmd": tmd(quad()), "red.tim": tim(16, [RED])})
        (self.folder / "in/ship.tim").symlink_to("../red.tim")
        self.assertNotIn("images", self.convert("in/ship.tmd").json)
        self.assertIn("images", self.convert("in/ship.tmd", "--outside-files").json)

    def test_textures_takes_several_paths_and_no_operand(self):
        self.put({"ship.tmd": tmd(quad(), quad(uv=(16, 0, 31, 15)))})
        self.put({"x/a.tim": tim(16, [RED]), "y/b.tim": tim(16, [BLUE], (656, 0))})
        for line in (
            "convert ship.tmd o.obj --textures x y -f",
            "convert --textures x y ship.tmd o.obj -f",
            "convert -j 1 ship.tmd --textures=x y/b.tim o.obj -f",
            "--textures x convert -f --textures y -- ship.tmd o.obj",
            "pack --textures x/a.tim y/b.tim ship.tmd ship.tmd o.lace",
        ):
            self.assertEqual(self.run_command(*line.split()).stderr, "", line)
        for path, cause in (("nowhere", "No such file"), ("ship.tmd", "not a TIM")):
            done = self.run_command("info", "ship.tmd", "--textures", path, exits=1)
            self.assertRegex(done.stderr, f"{path}: .*{cause}")

    def test_blends_have_stand_ins(self):
        half_red = 0x0010
        self.put({"ship.tmd": tmd(*(quad(blend=mode) for mode in range(4)))})
        self.put({"ship.tim": tim(16, [BLENDS | half_red, GREEN, 0, BLUE])})
        gltf = self.convert()
        expected = [(132, 0, 0, 128), (255, 0, 0, 132), (0, 0, 0, 132), (255, 0, 0, 33)]
        for mode, blended in enumerate(expected):
            shown = [self.texture(gltf, mode).pixel(u, 0) for u in range(3)]
            self.assertEqual(shown, [blended, pixel_of(GREEN), pixel_of(0)])
            self.assertEqual(self.material(gltf, mode)["alphaMode"], "BLEND")

    def test_colour_times_texel_is_the_console_s_even_when_over_bright(self):
        colours = [(64, 128, 32), (255, 128, 64), (160, 160, 160)]
        self.put({"ship.tim": tim(16, [0x318C])})
        self.put({"ship.tmd": tmd(*(quad(colour=c, flag=DOUBLE_SIDED) for c in colours))})
        gltf, shown = self.convert(), set()
        for number, primitive in enumerate(gltf.primitives()):
            texel, material = self.texture(gltf, number).pixel(3, 3), self.material(gltf, number)
            for colour in gltf.rows(primitive["attributes"]["COLOR_0"]):
                shown.add(tuple(srgb_of(a) * b for a, b in zip(colour, texel)))
            self.assertTrue(material["doubleSided"])
            self.assertEqual(material["extensions"], {"KHR_materials_unlit": {}})
        for colour, product in zip(sorted(colours), sorted(shown), strict=True):
            self.assertLess(math.dist(product, [99 * level / 128 for level in colour]), 1)

    def test_obj_gets_the_image_and_names_what_it_loses(self):
        self.put({"ship.tmd": tmd(quad(colour=(9, 9, 9))), "ship.tim": tim(16, [RED, 0])})
        self.write("convert", "ship.tmd", "out.obj")
        self.assertEqual(
            self.last["not_kept"], ["unlit shading", "alpha cutoffs", "nearest filtering"]
        )
        self.assertIn("map_Kd out_image0.png", (self.folder / "out.mtl").read_text())
        picture = Png((self.folder / "out_image0.png").read_bytes())
        self.assertEqual(picture.pixel(2, 1), pixel_of(RED))

    def test_material_flags_survive_packing_and_joining(self):
        flags = {
            "alphaMode": "MASK",
            "doubleSided": True,
            "extensions": {"KHR_materials_unlit": {}},
        }
        for name, own, sampler in (("a", flags, {"magFilter": 9728}), ("b", {}, {})):
            builder = Builder()
            builder.use("KHR_materials_unlit")
            image = builder.add("images", uri=data_uri(png(7), "image/png"))
            texture = builder.add(
                "textures", source=image, sampler=builder.add("samplers", **sampler)
            )
            pbr = {"baseColorTexture": {"index": texture}}
            material = builder.add("materials", name="same", pbrMetallicRoughness=pbr, **own)
            primitive = builder.primitive(TRIANGLE, material=material)
            primitive["attributes"]["TEXCOORD_0"] = builder.accessor([p[:2] for p in TRIANGLE])
            builder.show(primitive)
            builder.save(self.folder / f"{name}.gltf")
        self.run_command("pack", "a.gltf", "a.lace")
        self.run_command("pack", "a.lace", "b.gltf", "both.lace")
        document = self.convert("both.lace").json
        kept = [{key: m[key] for key in flags if key in m} for m in document["materials"]]
        self.assertEqual(kept, [flags, {}])
        self.assertEqual(["sampler" in texture for texture in document["textures"]], [True, False])


class Ps1Motion(PlayStationTest):
    def clips(self, model, *flags):
        return self.report("info", model, *flags)["clips"]

    def test_a_tod_becomes_an_animation_and_leaves_the_rest_pose(self):
        self.put({"ship.tmd": tmd(quad(), objects=2), "slide.tod": tod(2)})
        gltf, rest = self.convert(), points_of(oracle.read(self.folder / "ship.tmd"))
        self.assertEqual(tally(posed_triangles(gltf)), tally(rest))
        (animation,) = gltf.json["animations"]
        last = collections.defaultdict(dict)
        for channel in animation["channels"]:
            sampler, target = animation["samplers"][channel["sampler"]], channel["target"]
            last[target["node"]][target["path"]] = gltf.rows(sampler["output"])[-1]
            self.assertEqual(gltf.rows(sampler["input"])[-1], (1,))
        moved = [[(x + 60, y, z) for x, y, z in triangle] for triangle in rest[2:]]
        self.assert_near(posed_triangles(gltf, pose=last), rest[:2] + moved)
        self.assertEqual(animation["name"], "slide")

    def test_a_tod_beside_several_models_goes_to_its_own(self):
        self.put({f"{name}.tmd": tmd(quad(), objects=2) for name in ("cat", "catfish")})
        self.put({"crab.tmd": tmd(quad(), objects=5), "rock.tmd": tmd(quad())})
        self.put({"cat_run.tod": tod(2), "catfish1.TOD": tod(), "five.tod": tod(5), "x.tod": tod()})
        expected = {"cat": ["cat_run"], "catfish": ["catfish1"], "crab": ["five"], "rock": []}
        self.assertEqual({name: self.clips(f"{name}.tmd") for name in expected}, expected)
        self.assertEqual(self.clips("cat.tmd", "--motion", "x.tod"), ["x"])
        self.assertEqual(self.clips("rock.tmd", "--motion", "."), ["catfish1", "x"])

    def test_only_a_named_tod_must_fit(self):
        self.put({"ship.tmd": tmd(quad()), "ship.tod": tod(3), "ship2.tod": b"junk"})
        self.assertNotIn("animations", self.convert().json)
        self.assertIn("do not fit: 2", self.last["warnings"][-1])
        done = self.run_command("convert", "ship.tmd", "no.glb", "--motion", "ship.tod", exits=1)
        self.assertIn("ship.tod: byte", done.stderr)
        self.assertNotIn("no.glb", self.files())

    def test_only_a_tod_that_is_given_may_add_triangles(self):
        self.put({"ship.tmd": tmd(quad()), "ship.tod": tod(copies=1)})
        self.assertNotIn("animations", self.convert().json)
        self.assertEqual(self.last["triangles"], 2)
        self.assertIn("several places, which --motion allows: 1", self.last["warnings"][-1])
        self.assertIn("animations", self.convert("ship.tmd", "--motion", "ship.tod").json)
        self.write("convert", "ship.tmd", "flat.ply", "--motion", "ship.tod")
        self.assertEqual(self.last["triangles"], 4)
        self.write("convert", "ship.tmd", "rest.ply", "--motion", "ship.tod", "--pose", "rest")
        self.assertEqual(self.last["triangles"], 2)

    def test_a_disc_is_for_scan(self):
        done = self.run_command("convert", CASES / "ps1" / "mode2.cue", "a.glb", exits=2)
        self.assertIn("scan --extract", done.stderr)

    def test_info_describes_a_tod(self):
        self.put({"a.tod": tod(3)})
        report = self.report("info", "a.tod")
        self.assertEqual([report[key] for key in ("frames", "seconds", "models")], [2, 1, 3])


class Ps1Images(PlayStationTest):
    def test_a_folder_of_every_depth_converts(self):
        self.assertEqual(self.report("convert", LOOSE, "out", "--to", "png")["done"], 4)
        for source in LOOSE.glob("*.tim"):
            self.assert_is_image(self.folder / "out" / f"{source.stem}.png", source)
            report = self.report("info", source)
            shape = (report["bits"], report["width"], report["height"])
            self.assertEqual(shape, oracle.tim_pixels(oracle.read(source))[:3])

    def test_half_of_a_tim_is_named_as_the_fault(self):
        for kind in "PXL", "CLT":
            self.put({f"a.{kind}": words(0x11, 2)})
            done = self.run_command("convert", f"a.{kind}", "a.png", exits=2)
            self.assertIn(f"a.{kind}: a {kind},", done.stderr)

    def test_several_images_are_a_numbered_set(self):
        self.put({"two.TIM": tim(16, [RED]) + tim(4, [0x1111]), "out_1.png": b"mine"})
        self.run_command("convert", "two.TIM", "out.png", exits=1)
        self.assertEqual(self.files(), ["out_1.png", "two.TIM"])
        (self.folder / "out_1.png").unlink()
        files = self.report("convert", "two.TIM", "out.png")["files"]
        shown = [Png((self.folder / name).read_bytes()).pixel(0, 0) for name in files]
        self.assertEqual(shown, [pixel_of(RED), (17, 17, 17, 255)])

    def test_an_hmd_gives_its_images(self):
        source = STRIPS / "00000019.hmd"
        picture = Png(self.write("convert", source, "a.png").read_bytes())
        self.assertEqual(picture.height, oracle.read(source).images[0][3])

    def test_images_are_not_meshes(self):
        self.put({"a.tim": tim(16, [RED]), "cut.tim": tim(16, [RED])[:-9]})
        for verb in ("convert", "optimize"):
            self.assertIn(".png", self.run_command(verb, "a.tim", "a.obj", exits=2).stderr)
        self.assertIn(
            "cut.tim: byte", self.run_command("convert", "cut.tim", "a.png", exits=1).stderr
        )


@unittest.skipUnless(REAL.is_dir(), "the real PlayStation files are absent")
class RealPs1Files(PlayStationTest):
    def table(self, name):
        with (REAL / name).open() as rows:
            return list(csv.DictReader(rows, delimiter="\t"))

    def assert_measures(self, triangles, row):
        corners = [[oracle.Corner(point, None, None, None) for point in t] for t in triangles]
        area, volume, *box = oracle.measure(corners)
        expected = [float(row[f"{end}_{axis}"]) for end in ("min", "max") for axis in "xyz"]
        self.assertAlmostEqual(area, float(row["area"]), delta=1e-6 * area)
        largest = max(map(abs, expected))
        self.assertAlmostEqual(volume, float(row["volume"]), delta=1e-6 * area * largest)
        self.assertLess(math.dist(box, expected), 1e-6 * largest)

    def test_models_match_their_table(self):
        # Without the TIMs, whose pages would take most of the time.
        real = self.folder / "real"
        for path in REAL.glob("**/*.[TtHhPp][MmOo][Dd]"):
            copy = real / path.relative_to(REAL)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
        report = self.report("convert", real, "out", "--to", "glb", "--pose", "rest", exits=1)
        self.assertEqual([("/refused/" in error) for error in report["errors"]], [True] * 3)
        counts = {result["input"]: result["triangles"] for result in report["results"]}
        for row in self.table("expected.tsv"):
            with self.subTest(row["file"]):
                self.assertEqual(counts[str(real / row["file"])], int(row["triangles"]))
                self.outputs.append((self.folder / "out" / row["file"]).with_suffix(".glb"))
                if int(row["triangles"]) < 2000 and "PP_AIM" not in row["file"]:
                    self.assert_measures(posed_triangles(Gltf(self.outputs[-1])), row)

    def test_images_match_their_table(self):
        rows = [row for row in self.table("images.tsv") if 0 < int(row["height"]) <= 16]
        for number, row in enumerate(rows):
            first = self.report("convert", REAL / row["file"], f"{number}.png")["files"][0]
            raw = oracle.tim_pixels(oracle.read(REAL / row["file"]))[3]
            self.assertEqual(f"{zlib.crc32(raw):08x}", row["crc32"])
            self.assert_is_image(self.folder / first, REAL / row["file"])

    def test_two_weights_loop_at_their_own_speeds(self):
        # Both go from 0 to 1 and back, 50 frames each way, at speeds of 16 and 10 sixteenths.
        ((times, weights),) = weight_keys(self.convert(REAL / "psxdev/comb/tofu/TOFU.HMD")).values()
        ticks = [round(60 * time, 3) for time in times]
        self.assertEqual(ticks, [0, 50, 80, 100, 150, 160])
        expected = [1 - abs(tick / half % 2 - 1) for tick in ticks for half in (50, 80)]
        self.assertLess(math.dist(weights, expected), 1e-5)

    def test_companions_are_found(self):
        car = self.report("info", REAL / "netyaroze/demos/car/giulieta.tmd")
        self.assertEqual((len(car["materials"]) > 5, car["missing_textures"]), (True, []))
        self.assertEqual(
            self.report("info", REAL / "netyaroze/demos/tod1/TE.TMD")["clips"], ["JAANKEN"]
        )
        self.assertEqual(self.report("info", REAL / "psxdev/mime/legs/LEGS0.HMD")["strips"], 610)
