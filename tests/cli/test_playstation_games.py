"""What games' files need: poses, morph files, RSD and Blitz Games' formats."""

import collections
import math
import shutil

from blitz_input import MAGENTA, block, fmm, fmw, name_hash, pil, psi, spt
from gltf_files import Gltf
from playstation_input import (
    Png,
    halves,
    pixel_of,
    posed_triangles,
    quad,
    tim,
    tmd,
    tod,
    vectors,
    words,
)
from playstation_output import oracle
from support import CASES, SAMPLES
from test_playstation import BLUE, GREEN, RED, PlayStationTest, points_of, tally

OWN = CASES / "ps1" / "games"
GAMES = SAMPLES.parent / "ps1" / "games"


def rounded(triangles):
    return tally([[tuple(round(x) for x in point) for point in each] for each in triangles])


def normal_of(a, b, c):
    u, v = ([p[k] - a[k] for k in range(3)] for p in (b, c))
    return [u[k - 2] * v[k - 1] - u[k - 1] * v[k - 2] for k in range(3)]


class GameTest(PlayStationTest):
    def box(self, *arguments):
        report = self.report("info", *arguments)
        return [[round(x) for x in report[key]] for key in ("min", "max")]

    def refusal(self, *arguments, exits=1):
        return self.run_command(*arguments, exits=exits).stderr

    def real(self, name):
        if not GAMES.is_dir():
            self.skipTest("the games' files are absent")
        return GAMES / name


class Ps1Poses(GameTest):
    def test_a_model_that_a_tod_places_stands_in_its_first_frame(self):
        source = OWN / "parts.tmd"
        for output in "a.obj", "a.glb":
            self.write("convert", source, output)
            self.assertEqual([corner[0] for corner in self.box(output)], [200, 1000])
            self.run_command("verify", source, output)
        self.assertEqual([c[0] for c in self.box(source, "--pose", "rest")], [-100, 100])
        hits = self.report("scan", OWN / "parts.tmd", OWN / "parts.tod", "--extract", "out")["hits"]
        self.assertEqual(self.box(hits[0]["files"][1]), self.box("a.obj"))

    def test_a_clip_and_a_frame_can_be_chosen(self):
        self.put({"ship.tmd": tmd(quad(), objects=2), "ship_a.tod": tod(1), "ship_b.tod": tod(2)})
        for options, right, triangles in (
            ((), 100, 2),
            (("--frame", 1), 160, 2),
            (("--clip", "ship_b", "--frame", 1), 160, 4),
            (("--pose", "rest"), 100, 4),
        ):
            report = self.report("info", "ship.tmd", *options)
            self.assertEqual((report["max"][0], report["triangles"]), (right, triangles))
            self.assertEqual(report["hidden_triangles"], 4 - triangles)
        self.assertIn("--pose rest shows: 2", self.refusal("convert", "ship.tmd", "a.obj", exits=0))
        self.assertIn("it has ship_a, ship_b", self.refusal("info", "ship.tmd", "--clip", "c"))
        self.assertIn("are 0 to 1", self.refusal("info", "ship.tmd", "--frame", 2))
        self.refusal("info", "ship.tmd", "--pose", "rest", "--frame", 0, exits=2)

    def test_every_clip_plays_the_same_whatever_the_pose(self):
        self.put({"ship.tmd": tmd(quad(), objects=2), "ship_a.tod": tod(1), "ship_b.tod": tod(2)})

        def first_frames(*options):
            gltf, frames = self.convert("ship.tmd", *options), []
            for clip in gltf.json["animations"]:
                pose = collections.defaultdict(dict)
                for channel in clip["channels"]:
                    keys = gltf.rows(clip["samplers"][channel["sampler"]]["output"])
                    pose[channel["target"]["node"]][channel["target"]["path"]] = keys[0]
                frames.append(rounded(posed_triangles(gltf, pose=pose)))
            return frames

        posed = first_frames("--clip", "ship_b", "--frame", 1)
        self.assertEqual(posed, first_frames("--pose", "rest"))

    def test_a_playstation_file_is_written_at_rest(self):
        self.write("convert", OWN / "parts.tmd", "a.tmd")
        self.assertEqual([corner[0] for corner in self.box("a.tmd")], [-100, 100])
        self.run_command("verify", OWN / "parts.tmd", "a.tmd")
        self.write("convert", OWN / "parts.tmd", "b.tmd", "--pose", "first")
        self.assertEqual([corner[0] for corner in self.box("b.tmd")], [200, 1000])

    def test_extracted_files_keep_the_clips_that_the_scan_gave_them(self):
        self.put(
            {
                "pack.bin": tmd(quad(), objects=3)
                + tod(1)
                + tmd(quad())
                + tod(2)
                + tmd(quad(), objects=2)
            }
        )
        sources = ["pack.bin", GAMES / "lsd"] if GAMES.is_dir() else ["pack.bin"]
        hits = self.report("scan", *sources, "--extract", "out", "--formats", "tmd,tod")["hits"]
        counts = []
        for stored, glb in (hit["files"] for hit in hits if hit["format"] == "tmd"):
            clips = [clip["name"] for clip in Gltf(self.folder / glb).json.get("animations", [])]
            self.assertEqual(self.report("info", stored)["clips"], clips)
            counts.append(len(clips))
        self.assertEqual(counts[:3], [0, 1, 1])


class Ps1MorphFiles(GameTest):
    def test_a_difference_is_a_morph_target(self):
        vdf = words(1, 0, 1, 2) + vectors([(5, 0, 0), (0, 7, 0)])
        self.put({"ship.tmd": tmd(quad()), "far/wave.vdf": vdf})
        gltf = self.convert("ship.tmd", "--motion", "far/wave.vdf")
        self.assertEqual(gltf.json["meshes"][0]["extras"]["targetNames"], ["wave_0"])
        points = {point for triangle in posed_triangles(gltf, weight=1) for point in triangle}
        self.assertEqual(points, {(0, 0, 0), (105, 0, 0), (0, -107, 0), (100, -100, 0)})

    def test_one_that_does_not_fit_is_an_error_only_if_it_is_named(self):
        self.put({"ship.tmd": tmd(quad())})
        for vdf, cause in (
            (words(1, 1, 0, 1) + bytes(8), "byte 4: .*no such object"),
            (words(1, 0, 3, 2) + bytes(16), "byte 8: .*past the object's end"),
            (words(1, 0, 0, 2) + bytes(8), "past the end of the file"),
            (words(1, 0, 0, 1) + bytes(8) + b"x", "byte 24: other data"),
        ):
            self.put({"ship.vdf": vdf})
            self.assertRegex(self.refusal("info", "ship.tmd", "--motion", "ship.vdf"), cause)
            self.assertEqual(self.report("info", "ship.tmd")["morphs"], [])

    def test_real_differences_lead_to_the_stored_targets(self):
        folder = self.real("vdf/VERTEX")
        hits = self.report("scan", folder, "--extract", "out")["hits"]
        for gltf in self.convert(folder / "MD0.TMD"), Gltf(self.folder / hits[0]["files"][1]):
            targets = [p["targets"] for p in gltf.primitives(0)]
            self.assertEqual(set(targets[0][0]), {"POSITION", "NORMAL"})
            for number in range(4):
                for each, own in zip(gltf.primitives(0), targets):
                    each["targets"] = [own[number]]
                expected = points_of(oracle.read(folder / f"MD{number + 1}.TMD"))
                # The targets' files cut their quads differently.
                points = [
                    {p for t in side for p in t} for side in (posed_triangles(gltf, 1), expected)
                ]
                self.assertEqual(*points)
        self.assertEqual(self.report("info", folder / "MD1.TMD")["morphs"], [])


RSD = {
    "a.rsd": "# made by hand\n@RSD940102\nPLY=a.ply\nMAT=a.mat\nGRP=a.grp\nNTEX=1\nTEX[0]=a.tim\n",
    "a.ply": "@PLY940102\n4 1 2\n0 0 0\n1.0E+002 0 0\n0 100 0\n100 100 0\n0 0 -1\n"
    "1 0 1 2 3 0 0 0 0\n0 0 1 2 0 0 0 0 0\n",
    "a.mat": "@MAT940801\n2\n0 0 F T 0 0 0 15 0 0 15 15 15\n1-2 3 G G 255 0 0 0 255 0 0 0 255\n",
    "a.grp": "@GRP940102\n1\nlid 1 1\n1\n",
}


class RsdModels(GameTest):
    def put_rsd(self, change=lambda name, text: text):
        self.put({name: change(name, text).encode() for name, text in RSD.items()})
        self.put({"a.tim": tim(4, [0x1111], at=(656, 32), size=(4, 16), palette=[0, GREEN])})

    def test_it_draws_what_its_tmd_does(self):
        self.put_rsd(lambda name, text: text.replace("\n", "\r\n").replace("a.", "A.") + "\x1a")
        self.put({"b.tmd": tmd(quad(4, uv=(64, 32, 79, 47)))})
        gltf, twin = self.convert("a.rsd"), self.convert("b.tmd")
        self.assertEqual([node["name"] for node in gltf.json["nodes"]], ["object_0", "lid"])
        self.assertEqual(posed_triangles(gltf)[:2], posed_triangles(twin))
        own, other = (g.rows(g.primitives(0)[0]["attributes"]["TEXCOORD_0"]) for g in (gltf, twin))
        self.assertEqual(own, other)
        self.assertEqual(self.texture(gltf).pixel(64, 32), pixel_of(GREEN))
        names = [material["name"] for material in gltf.json["materials"]]
        self.assertEqual(names, [twin.json["materials"][0]["name"], "plain_unlit_double"])

    def test_images_for_one_place_stay_apart(self):
        self.put_rsd()
        mat = "@MAT940801\n2\n" + "".join(f"{k} 0 F T {k} 0 0 15 0 0 15 15 15\n" for k in (0, 1))
        self.put({"a.rsd": (RSD["a.rsd"] + "TEX[1]=b.tim\n").encode(), "a.mat": mat.encode()})
        self.assertEqual(self.report("info", "a.rsd")["missing_textures"], ["b.tim"])
        self.put({"a.grp": b"@GRP940102\n0\n", "b.tim": tim(16, [RED], at=(656, 32))})
        gltf = self.convert("a.rsd")
        self.assertEqual(self.texture(gltf, 0).pixel(64, 32), pixel_of(GREEN))
        self.assertEqual(self.texture(gltf, 1).pixels(), [pixel_of(RED)] * 256)

    def test_a_missing_image_can_be_given(self):
        self.put_rsd()
        self.put({"far/A.TIM": (self.folder / "a.tim").read_bytes()})
        (self.folder / "a.tim").unlink()
        for path in "far", "far/A.TIM":
            gltf = self.convert("a.rsd", "--textures", path)
            self.assertEqual(self.texture(gltf).pixel(64, 32), pixel_of(GREEN))

    def test_an_image_that_is_named_twice_is_read_once(self):
        self.put_rsd()
        mat = "@MAT940801\n2\n" + "".join(f"{k} 0 F T {k} 0 0 15 0 0 15 15 15\n" for k in (0, 1))
        self.put({"a.rsd": (RSD["a.rsd"] + "TEX[1]=./A.tim\n").encode(), "a.mat": mat.encode()})
        self.assertEqual(self.report("info", "a.rsd")["images"], 1)

    def test_errors_name_the_file_and_the_line(self):
        for file, old, new, cause in (
            ("a.ply", "1 0 1 2 3", "1 0 1 2 4", "a.ply: line 8: 4 is out of range"),
            ("a.ply", "4 1 2", "4 1 3", "a.ply: line .*expected a polygon's kind"),
            ("a.ply", "4 1 2", "4 1 1", "a.ply: line 9: .*more polygons"),
            ("a.mat", "F T 0", "F T 1", "a.mat: line 3: 1 is out of range for the RSD's textures"),
            ("a.mat", "G G", "G X", "a.mat: line 4: expected C, G, T"),
            ("a.rsd", "=a.ply", "=b.ply", "a.rsd: line 3: there is no .b.ply"),
        ):
            self.put_rsd(lambda name, text: text.replace(old, new) if name == file else text)  # noqa: B023
            self.assertRegex(self.refusal("info", "a.rsd"), cause)

    def test_its_files_are_its_own(self):
        self.put_rsd()
        self.assertIn("give the .rsd", self.refusal("info", "a.ply"))
        (self.folder / "a.rsd").rename(self.folder / "ship.rsd")
        report = self.report("convert", ".", "out", "--to", "glb")
        self.assertEqual([result["input"] for result in report["results"]], ["./ship.rsd"])
        self.put({"b.tmd": tmd(quad())})
        for source in "ship.rsd", "b.tmd":
            self.assertIn("geometry of an RSD", self.refusal("convert", source, "a.ply", "-f"))
        self.assertRegex(self.report("scan", "ship.rsd")["warnings"][0], "convert reads it")
        self.put({"in/b.rsd": b"@RSD940102\nPLY=../a.ply\n"})
        self.assertIn("--outside-files", self.refusal("info", "in/b.rsd"))

    def test_real_ones_draw_what_their_tmds_do(self):
        for rsd, model in (
            ("barrier2/barrier2.rsd", "barrier2/BARRIER2.TMD"),
            ("build2/build2.rsd", "build2/BUILD2.TMD"),
        ):
            self.run_command("verify", self.real(f"rsd/{rsd}"), self.real(f"rsd/{model}"))
        folder = self.real("rsd/overtone")
        gltf = self.convert(folder / "Overtone.rsd")
        expected = points_of(oracle.read(folder / "OVERTONE.TMD"))
        self.assertEqual(rounded(posed_triangles(gltf)), tally(expected))
        self.assertEqual(
            self.report("convert", self.real("rsd"), "out", "--to", "glb")["failed"], 0
        )


STILL = [(1024, 1024, 1024, 0)], [(0, 0, 0, 0)], [(0, 0, 0, -4096, 0)]


class BlitzFiles(GameTest):
    def test_an_spt_gives_whole_pictures(self):
        self.assertEqual(name_hash("GATOR"), 0x1140B809)
        wide = ("WIDE", 2, 2, [RED], -2, 4), ("WIDE", 3, 2, [0, MAGENTA, BLUE], 0, 0)
        self.put({"a.spt": spt(*wide, ("DOT", 1, 1, [GREEN], 0, 0))})
        first, second = self.report("convert", "a.spt", "a.png")["files"]
        row = [pixel_of(RED)] * 2 + [(0, 0, 0, 255), (0, 0, 0, 0), pixel_of(BLUE)]
        self.assertEqual(Png((self.folder / first).read_bytes()).pixels(), row * 2)
        self.assertEqual(Png((self.folder / second).read_bytes()).pixels(), [pixel_of(GREEN)])
        hashes = [f"{name_hash(name):08x}" for name in ("WIDE", "DOT")]
        self.assertEqual(self.report("info", "a.spt")["name_hashes"], hashes)

    def test_every_version_of_mesh_takes_its_texture_by_hash(self):
        self.put({"x.spt": spt(("OTHER", 4, 4, [RED], 0, 0), ("SKIN", 8, 4, [GREEN], 0, 0))})
        for version in 0, 1, 4, 5, 6:
            self.put({"a.bff": fmm("A", version=version) + fmw("W", "A")})
            gltf = self.convert("a.bff")
            self.assertEqual(posed_triangles(gltf), [[(0, 0, 0), (100, 0, 0), (0, 0, -100)]])
            self.assertEqual(self.texture(gltf).pixels(), [pixel_of(GREEN)] * 32)
            uvs = gltf.rows(gltf.primitives(0)[0]["attributes"]["TEXCOORD_0"])
            self.assertEqual(max(uvs), (127.5 / 128, 0.5 / 128))
            self.assertEqual(gltf.json["nodes"][0]["name"], f"world_{name_hash('W'):08x}")

    def test_a_world_can_place_a_mesh_twice(self):
        def entry(x):
            return words(x, 0, 0) + halves(0, 0, 0, 4096) + bytes(16) + words(name_hash("A"), 0)

        self.put({"a.bff": fmm("A") + block(b"FMW", 2, "W", words(2) + entry(-50) + entry(500))})
        self.assertEqual(self.box("a.bff"), [[-50, 0, -100], [600, 0, 0]])

    def test_a_sprite_is_drawn_with_its_texture(self):
        sprite = words(0x808080) + halves(-50, 40, -50, 0) + bytes(10) + bytes((30, 30))
        self.put({"a.bff": fmm("A", count=0, sprites=sprite)})
        self.put({"a.spt": spt(("SKIN", 2, 2, [RED, BLUE], 0, 0))})
        self.assertEqual(self.box("a.bff")[0], [50, 40, -50])
        for source in "a.bff", self.convert("a.bff").path:
            self.run_command("view", source, "a.png", "-f", "--show", "textured", "--size", "40x40")
            picture = Png((self.folder / "a.png").read_bytes())
            self.assertEqual(
                [picture.pixel(x, 20) for x in (8, 32)], [pixel_of(RED), pixel_of(BLUE)]
            )

    def test_an_actor_plays_its_keys_and_scale_is_not_inherited(self):
        half = round(4096 * math.sqrt(0.5))
        turns = [(0, 0, 0, -4096, 0), (0, half, 0, -half, 10)]
        root = [(2048, 2048, 2048, 0)], [(0, 30, 0, 0)], turns
        actor = psi([root, (STILL[0], [(500, 0, 0, 0)], STILL[2])], clips=[(0, 5), (5, 10)])
        self.put({"a.psi": actor, "a.spt": spt(("SKIN", 4, 2, [GREEN], 0, 0))})
        gltf = self.convert("a.psi")
        large, child = (
            [(0, 30, 0), (200, 30, 0), (0, 30, -200)],
            [(1000, 30, 0), (1100, 30, 0), (1000, 30, -100)],
        )
        self.assertEqual(rounded(posed_triangles(gltf)), tally([large, child]))
        uvs = gltf.rows(gltf.primitives(0)[0]["attributes"]["TEXCOORD_0"])
        self.assertEqual(max(uvs), (3.5 / 4, 0.25))
        times = gltf.rows(gltf.json["animations"][1]["samplers"][0]["input"])
        self.assertAlmostEqual(times[-1][0], 5 / 30, places=6)
        # A quarter turn about the console's y takes its x to -z, which is glTF's z.
        self.assertEqual(self.box("a.psi", "--clip", "clip_1", "--frame", 5)[1], [200, 30, 1100])

    def test_a_library_holds_actors_that_a_scan_finds_alone(self):
        actors = {"CAT": psi([STILL]), "DOG": psi([STILL, STILL])}
        self.put({"a.pil": pil(actors)})
        gltf = self.convert("a.pil")
        roots = [gltf.json["nodes"][i]["name"] for i in gltf.json["scenes"][0]["nodes"]]
        self.assertEqual((roots, self.last["triangles"]), (["CAT", "DOG"], 3))
        hits = self.report("scan", "a.pil")["hits"]
        expected = [("psi", len(actor)) for actor in actors.values()]
        self.assertEqual([(hit["format"], hit["length"]) for hit in hits], expected)

    def test_a_scan_joins_a_chain_of_blocks_and_textures_it(self):
        # So many large triangles on top of each other would make the thumbnail slow.
        thin = (0, 0, 0), (100, 0, 0), (0, 1, 0)
        level = b"".join(fmm(f"M{k}", thin, count=100) + fmw(f"W{k}", f"M{k}") for k in range(300))
        images = spt(("SKIN", 8, 8, [GREEN], 0, 0), ("B", 8, 8, [RED], 0, 0))
        self.put({"game.dat": b"x" + level + bytes(7) + images + fmm("LAST")})
        report = self.report("scan", "game.dat", "--extract", "out")
        rows = [(hit["format"], hit["length"], hit["triangles"]) for hit in report["hits"]]
        expected = [("bff", len(level), 30000), ("spt", len(images), 0), ("bff", len(fmm("A")), 1)]
        self.assertEqual((rows, report["warnings"]), (expected, []))
        first = report["hits"][0]
        self.assertEqual((self.folder / first["files"][0]).read_bytes(), level)
        self.assertEqual(first["textures"], [f"game.dat at {len(level) + 8}"])

    def test_a_scan_keeps_a_world_that_comes_before_its_meshes(self):
        level = fmw("W", "A") + fmw("X", *["B"] * 99) + fmm("A", count=99) + fmw("Y", *["A"] * 99)
        level += fmm("B")
        self.put({"game.dat": b"x" + level})
        hits = self.report("scan", "game.dat")["hits"]
        rows = [(hit["offset"], hit["length"], hit["triangles"]) for hit in hits]
        self.assertEqual(rows, [(1, len(level), 100)])

    def test_a_name_that_different_images_have_is_a_guess(self):
        for other, guesses in (RED, 0), (BLUE, 1):
            self.put({"in/l.bff": fmm("A"), "in/a.spt": spt(("SKIN", 8, 8, [RED], 0, 0))})
            self.put({"in/b.spt": spt(("SKIN", 8, 8, [other], 0, 0))})
            hit = self.report("scan", "in", "--extract", f"out{guesses}")["hits"][-1]
            self.assertEqual((len(hit["textures"]), len(hit["guessed_textures"])), (1, guesses))

    def test_damage_is_an_error_with_its_byte(self):
        mesh = fmm("A")
        for name, data, cause in (
            ("a.bff", mesh[:-8] + halves(0, 4, 12, 0), "byte 164: an index"),
            ("a.bff", mesh + mesh[:-1], f"byte {len(mesh)}: a block is damaged"),
            ("a.psi", psi([STILL])[:-1], "a primitive runs past the end"),
            ("a.spt", words(48, 0) + bytes(99), "Dreamcast"),
        ):
            self.put({name: data})
            self.assertRegex(self.refusal("info", name), cause)

    def test_real_levels_and_actors_face_outwards(self):
        folder = self.real("blitz")
        self.assertEqual(self.report("info", folder / "RETRO7.BFF")["missing_textures"], [])
        floors = [normal_of(*t)[1] for t in posed_triangles(self.convert(folder / "RETRO7.BFF"))]
        self.assertGreater(sum(floors), 0.99 * sum(map(abs, floors)))
        for name in "FROGLET01.PSI", "FROGGER.PIL", "GARDEN1.PIL":
            triangles = posed_triangles(self.convert(folder / name))
            self.assertGreater(
                sum(a * b for t in triangles for a, b in zip(t[0], normal_of(*t))), 0
            )
        shutil.copytree(folder, self.folder / "in")
        found = collections.Counter(hit["format"] for hit in self.report("scan", "in")["hits"])
        self.assertEqual(found, {"bff": 3, "psi": 9, "spt": 4})


class Palettes(GameTest):
    def test_each_can_be_written(self):
        for width, height in (16, 3), (48, 1):
            cluts = words(12 + 96) + halves(
                0, 480, width, height, *[RED] * 16, *[GREEN] * 16, *[BLUE] * 16
            )
            self.put({"a.tim": words(0x10, 8) + cluts + words(14) + halves(0, 0, 1, 1, 0x1234)})

            def colours(*options):
                files = self.report("convert", "a.tim", "a.png", "-f", *options)["files"]
                return [Png((self.folder / name).read_bytes()).pixel(0, 0) for name in files]

            self.assertEqual(colours("--palette", 1), [pixel_of(GREEN)])
            self.assertEqual(colours("--palette", "all"), list(map(pixel_of, (RED, GREEN, BLUE))))
        self.assertIn("--palette all", self.refusal("convert", "a.tim", "b.png", exits=0))
        self.assertIn("0 to 2", self.refusal("convert", "a.tim", "c.png", "--palette", 3))
