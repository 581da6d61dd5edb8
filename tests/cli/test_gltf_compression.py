"""meshopt compression, against meshoptimizer's own codec; Draco; and files that must not grow."""

import gzip
import itertools
import json
import math
import random
import struct
import subprocess

from gltf_files import INDICES, VERTICES, Builder, Gltf, data_uri, grid, png
from gltf_models import ball, character, numbered
from gltf_support import CompressedTest, run_peer
from support import CASES, SAMPLES, TESTS, TRILACE, acmr

COMPRESSED = TESTS / "io" / "compressed"
FORMS = {"meshopt": "EXT_meshopt_compression", "meshopt-khr": "KHR_meshopt_compression"}
COUNTS = 1, 15, 16, 17, 255, 256, 257, 700


def varied_elements(dice, stride, count):
    """Each 4 bytes change in a way of their own, so that every width and delta mode gets used."""
    ways = [
        lambda i: struct.pack("<I", 7),
        lambda i: dice.randbytes(4),
        lambda i: struct.pack("<2H", 37 * i + dice.randrange(3), dice.randrange(250, 262)),
        lambda i: struct.pack("<f", 100 * math.sin(i / 9)),
        lambda i: struct.pack("<I", 0x3FFFFE00 ^ (dice.getrandbits(2) << 7)),
        lambda i: bytes(dice.choice([0] * 9 + [1, 255, 90]) for _ in range(4)),
    ]
    chosen = [dice.choice(ways) for _ in range(stride // 4)]
    return b"".join(way(i) for i in range(count) for way in chosen)


def varied_indices(dice):
    """A soup with degenerates, then a mesh that is numbered by first use, twice over."""
    numbers = {}
    in_rows = sorted(zip(*[iter(grid(12)[1])] * 3))
    ordered = [numbers.setdefault(i, len(numbers)) for triangle in in_rows for i in triangle]
    return ordered * 2 + [dice.randrange(dice.choice([4, 169])) for _ in range(600)]


class GltfCodec(CompressedTest):
    def check_decoding(self, file, compare):
        source = run_peer("encode", file.save(self.folder / "in.gltf"), self.folder / "theirs.glb")
        self.run_command("convert", source, "ours.glb", "--compress", "none")
        theirs = Gltf(run_peer("decode", source, self.folder / "plain.glb"))
        ours = Gltf(self.folder / "ours.glb")
        self.assertNotIn(b"meshopt", ours.text)
        for number, view in enumerate(file.json["bufferViews"]):
            compare(view["extras"], ours.view(number), theirs.view(number))

    def test_it_decodes_every_mode(self):
        dice, file = random.Random(1), Builder()
        for stride, count, version in itertools.product((4, 8, 12, 36, 256), COUNTS, (0, 1)):
            how = {"mode": "ATTRIBUTES", "stride": stride, "version": version}
            file.view(varied_elements(dice, stride, count), extras=how)
        for mode, code in itertools.product(("TRIANGLES", "INDICES"), "HI"):
            indices = varied_indices(dice) + [0, 1, 60000 if code == "H" else 2**29]
            data = struct.pack(f"<{len(indices)}{code}", *indices)
            file.view(data, extras={"mode": mode, "stride": struct.calcsize(code)})
        self.check_decoding(file, lambda how, ours, theirs: self.assertEqual(ours, theirs, how))

    def test_it_decodes_every_filter(self):
        dice, file = random.Random(2), Builder()
        for name, stride, bits in [
            *(("OCTAHEDRAL", *each) for each in ((4, 4), (4, 8), (8, 9), (8, 16))),
            *(("QUATERNION", 8, bits) for bits in (4, 12, 16)),
            *(("EXPONENTIAL", *each) for each in ((4, 24), (16, 7))),
            *(("COLOR", *each) for each in ((4, 3), (4, 8), (8, 11), (8, 16))),
        ]:
            rows = [
                [dice.uniform(0 if name == "COLOR" else -1, 1) for _ in range(4)]
                for _ in range(301)
            ]
            if name == "QUATERNION":
                rows = [[x / math.hypot(*row) for x in row] for row in rows]
            how = {
                "mode": "ATTRIBUTES",
                "stride": stride,
                "version": 1,
                "filter": name,
                "bits": bits,
            }
            file.view(b"".join(struct.pack("<4f", *row) for row in rows), extras=how)

        def compare(how, ours, theirs):
            """The specification allows one unit in the last place."""
            if how["filter"] == "EXPONENTIAL":
                return self.assertEqual(ours, theirs)
            code = "b" if how["stride"] == 4 else "h"
            code = code.upper() if how["filter"] == "COLOR" else code
            pairs = zip(memoryview(ours).cast(code), memoryview(theirs).cast(code), strict=True)
            return self.assertLessEqual(max(abs(a - b) for a, b in pairs), 1, how)

        self.check_decoding(file, compare)

    def test_meshoptimizer_decodes_what_it_writes(self):
        dice, file = random.Random(3), Builder()
        shapes = ("B", 1), ("h", 3), ("H", 2), ("H", 4), ("I", 3), ("B", 16), ("I", 16)
        for (code, width), count in itertools.product(shapes, COUNTS):
            data = varied_elements(dice, 64, count)
            rows = [struct.unpack_from(f"<{width}{code}", data, 64 * i) for i in range(count)]
            file.accessor(rows, code, None)
        points, indices = grid(12)[0], varied_indices(dice)
        file.show(file.primitive(points, indices), file.primitive(points, indices, mode=1))
        before = Gltf(file.save(self.folder / "in.gltf"))
        for form, extension in FORMS.items():
            self.run_command("convert", before.path, f"{form}.glb", "--compress", form)
            stored = Gltf(self.folder / f"{form}.glb")
            modes = {view["extensions"][extension]["mode"] for view in stored.json["bufferViews"]}
            self.assertEqual(modes, {"ATTRIBUTES", "TRIANGLES", "INDICES"})
            after = Gltf(run_peer("decode", stored.path, self.folder / "plain.glb"))
            self.assertEqual(after.drawn(), before.drawn())
            for number in set(range(len(file.json["accessors"]))) - {
                before.primitives()[0]["indices"]
            }:
                self.assertEqual(after.rows(number), before.rows(number))

    def test_files_of_gltfpack(self):
        for name in ("meshopt_v1.gltf", "meshopt_color.gltf", "khr_meshopt.glb", "meshopt.glb"):
            before = self.decoded(COMPRESSED / name)
            self.run_command("verify", COMPRESSED / name, before.path)
            for verb, flags in [("optimize", ()), ("convert", ("--compress", "meshopt"))]:
                _, after = self.compress(verb, COMPRESSED / name, f"{verb}.{name}", *flags)
                self.assertEqual(after.drawn(), before.drawn())

    def test_damaged_data_is_refused(self):
        for mark, other, pattern in [
            (b"BIN\0\xa0", b"BIN\0\xa2", r"bufferViews\[0\].*damaged"),
            (b"OCTAHEDRAL", b"HEXAHEDRAL", "no filter 'HEXAHEDRAL'"),
            (b"OCTAHEDRAL", b"QUATERNION", "do not suit each other"),
            (b"TRIANGLES", b"QUADRANGS", "no mode 'QUADRANGS'"),
        ]:
            data = (COMPRESSED / "meshopt.glb").read_bytes()
            (self.folder / "in.glb").write_bytes(data.replace(mark, other))
            self.assert_refused("in.glb", pattern)


def but_for_storage(document):
    """All that neither compressing nor quantizing may change in keep.glb."""
    kept = {k: v for k, v in document.items() if not k.startswith(("buffer", "extensionsR"))}
    own = ("name", "extras", "type", "extensions")
    kept["accessors"] = [{k: a.get(k) for k in own} for a in kept["accessors"][:38]]
    kept["extensionsUsed"] = [e for e in kept["extensionsUsed"] if "_mesh" not in e or "gpu" in e]
    return json.dumps(kept).replace(', "mode": 5', "")


class GltfCompression(CompressedTest):
    def test_all_of_keep_survives_every_combination(self):
        before = Gltf(CASES / "keep.glb")
        jobs = ["optimize", "optimize --cache none", "strip", "convert"]
        for number, (job, form, rounds) in enumerate(
            itertools.product(jobs, ["none", *FORMS], (0, 1))
        ):
            verb, *flags = [*job.split(), "--compress", form, *["--quantize"] * rounds]
            with self.subTest(verb=verb, flags=flags):
                name = f"{number}.{'gltf' if number % 3 else 'glb'}"
                stored, after = self.compress(verb, before.path, name, *flags)
                self.assertEqual(self.last["not_kept"], [])
                self.assertEqual(FORMS.get(form, "_meshopt").encode() in stored.text, form in FORMS)
                self.assertEqual(
                    *(but_for_storage({**f.json, "animations": 0}) for f in (stored, before))
                )
                self.assertEqual(after.image(0), before.image(0))
                self.assertEqual(after.view(39), before.view(39))
                for accessor in (30, 31, 34, 37) if rounds else range(30, 38):
                    self.assertEqual(after.rows(accessor), before.rows(accessor))
                # An unknown extension may count on each corner.
                self.assertEqual(*(f.indices(f.primitives("sign")[0]) for f in (after, before)))
                for mesh in range(0 if rounds else len(before.json["meshes"])):
                    self.assertEqual(after.drawn(mesh), before.drawn(mesh))

    def test_blended_triangles_keep_their_order(self):
        file = Builder()
        file.show(file.primitive(*grid(9), material=file.add("materials", alphaMode="BLEND")))
        before = Gltf(file.save(self.folder / "in.gltf"))
        _, after = self.compress("optimize", before.path, "out.glb", "--compress", "meshopt")
        old, new = (list(zip(*[iter(f.sequence(f.primitives()[0]))] * 3)) for f in (before, after))
        self.assertEqual(list(map(sorted, old)), list(map(sorted, new)))

    def test_each_order_does_what_it_is_for(self):
        dice, file = random.Random(1), Builder()
        points, indices = grid(60)
        file.show(file.primitive([(x, y, z + dice.randrange(3)) for x, y, z in points], indices))
        source = file.save(self.folder / "in.gltf")
        self.write("optimize", source, "plain.glb")
        sizes, misses = [], []
        for verb, given, cache in [
            ("convert", "plain.glb", ()),
            ("optimize", source, ()),
            ("optimize", source, ("--cache", "none")),
        ]:
            flags = "--position-bits", 12, "--compress", "meshopt", *cache
            stored, after = self.compress(verb, given, f"{len(sizes)}.glb", *flags)
            sizes.append(len(gzip.compress(stored.buffers[0])))
            misses.append(acmr(after.triangles(after.primitives()[0])))
        self.assertEqual(sizes, sorted(set(sizes), reverse=True))
        self.assertLess(misses[1], 0.7)

    def test_the_output_is_the_same_for_any_thread_count(self):
        source = character().save(self.folder / "in.gltf")
        for threads in (1, 3):
            flags = "--quantize", "--compress", "meshopt-khr", "-j", threads
            self.run_command("optimize", source, f"{threads}.glb", *flags)
        self.assertEqual(*((self.folder / f"{n}.glb").read_bytes() for n in (1, 3)))

    def test_real_scenes(self):
        sources = [SAMPLES.parent / f"scenes/{name}.glb" for name in ("garden", "pigman")]
        if not all(source.exists() for source in sources):
            self.skipTest("the scenes are absent")
        for source in sources:
            stored, _ = self.compress(
                "optimize", source, source.name, "--quantize", "--compress", "meshopt"
            )
            self.assertLess(stored.path.stat().st_size, source.stat().st_size)


class GltfGrowth(CompressedTest):
    def assert_no_larger(self, path, source):
        self.assertLessEqual(path.stat().st_size, source.stat().st_size)

    def test_meshopt_stays_compressed_and_loses_no_precision(self):
        for name in ("hills_meshopt.glb", "meshopt.glb", "khr_meshopt.glb"):
            before, given = self.decoded(COMPRESSED / name), Gltf(COMPRESSED / name)
            for verb in ("convert", "optimize"):
                stored, after = self.compress(verb, given.path, f"{verb}.{name}")
                self.assert_no_larger(stored.path, given.path)
                self.assertEqual(
                    stored.json["extensionsRequired"], given.json["extensionsRequired"]
                )
                self.assertEqual(after.drawn(), before.drawn())
                self.assertAlmostEqual(
                    self.last.get("acmr_fifo_after", 0),
                    acmr(after.triangles(after.primitives()[0])) if verb == "optimize" else 0,
                )

    def test_options_with_nothing_to_do_let_nothing_grow(self):
        for name in ("hills_meshopt.glb", "khr_meshopt.glb"):
            for flag in ("--split", "--quantize"):
                stored, _ = self.compress("optimize", COMPRESSED / name, f"a{flag}{name}", flag)
                self.assert_no_larger(stored.path, COMPRESSED / name)

    def test_equal_indices_in_one_view_are_shared_whole(self):
        file = Builder()
        points, indices = grid(9)
        for height in (0, 3):
            file.show(file.primitive([(x, y, z + height) for x, y, z in points], indices))
        source = file.save(self.folder / "in.gltf")
        # As most exporters write them, and as we do from other formats.
        self.run_command("convert", source, "in.obj")
        for first in ("in.gltf", "in.obj"):
            self.run_command("convert", first, "0.glb", "--force")
            for step in (1, 2):
                after = self.write("optimize", f"{step - 1}.glb", f"{step}.glb", "--force")
                self.run_command("verify", "0.glb", after.path)
        views, accessors = file.json["bufferViews"], file.json["accessors"]
        pair = [accessors[mesh["primitives"][0]["indices"]] for mesh in file.json["meshes"]]
        a, b = (views[accessor["bufferView"]] for accessor in pair)
        pair[1].update(
            bufferView=pair[0]["bufferView"], byteOffset=b["byteOffset"] - a["byteOffset"]
        )
        a["byteLength"] = b["byteOffset"] + b["byteLength"] - a["byteOffset"]
        before, after = self.rewrite(file)
        self.assertEqual(after.drawn(), before.drawn())
        shared = [after.json["accessors"][after.primitives(i)[0]["indices"]] for i in (0, 1)]
        self.assertEqual(*shared)

    def draco_file(self, name):
        done = subprocess.run(
            [TRILACE, "info", COMPRESSED / name], capture_output=True, check=False
        )
        if b"this build is without" in done.stderr:
            self.skipTest(done.stderr.decode())
        return Gltf(COMPRESSED / name)

    def test_draco_is_kept_byte_for_byte(self):
        before = self.draco_file("hills_draco.glb")
        for number, (verb, *flags) in enumerate(
            [["convert"], ["optimize"], ["strip"], ["optimize", "--quantize"]]
        ):
            after = self.write(verb, before.path, f"{number}.glb", *flags)
            for key in ("meshes", "accessors", "nodes", "extensionsRequired"):
                self.assertEqual(after.json[key], before.json[key])
            self.assertEqual(after.buffers, before.buffers)
            self.assertEqual(self.last["not_kept"], [])
            self.assertIn("Draco", self.last["kept_in_order"][0])

    def test_draco_gives_way_to_compress(self):
        # Its plain twin was decoded by the compressor's own JavaScript.
        source, plain = self.draco_file("draco.glb").path, Gltf(COMPRESSED / "draco_plain.glb")
        for form in ("none", "meshopt"):
            stored, after = self.compress("optimize", source, f"{form}.glb", "--compress", form)
            self.assertEqual(after.drawn(), plain.drawn())
            self.assertNotIn(b"draco", stored.text.lower())
            self.assertLess(acmr(after.triangles(after.primitives()[0])), 0.9)
        (self.folder / "in.glb").write_bytes(source.read_bytes().replace(b"DRACO", b"DRACX"))
        self.assert_refused("in.glb", "Draco cannot decode")

    def test_plain_primitives_beside_draco_are_ordered(self):
        file = Builder()
        draco = {"bufferView": file.view(b"junk"), "attributes": {"POSITION": 1}}
        kept = file.primitive(*grid(3), extensions={"KHR_draco_mesh_compression": draco})
        file.show(kept, file.primitive(*grid(9)))
        file.use("KHR_draco_mesh_compression")
        before, after = self.rewrite(file)
        self.assertEqual((after.primitives()[0], after.view(0)), (kept, b"junk"))
        self.assertEqual(after.indices(kept), before.indices(kept))
        self.assertLess(acmr(after.triangles(after.primitives()[1])), 0.9)

    def test_meshopt_fallback_data_is_read_in_its_place(self):
        file = Builder()
        file.show(file.primitive(*grid(3)))
        meshopt = {"buffer": 0, "byteLength": 4, "byteStride": 2, "count": 54, "mode": "INDICES"}
        file.json["bufferViews"][0]["extensions"] = {"EXT_meshopt_compression": meshopt}
        file.use("EXT_meshopt_compression")
        _, after = self.rewrite(file)
        self.assertNotIn(b"extensions", after.text)
        self.assertIn("EXT_meshopt_compression", self.last["not_kept"][0])

    def test_identical_accessors_share_their_bytes(self):
        file = Builder()
        for i in range(20):
            file.show(numbered(file, *ball(1)), translation=[3 * i, 0, 0])
        before = Gltf(file.save(self.folder / "in.gltf"))
        for verb, flags in [
            ("convert", ()),
            ("optimize", ()),
            ("convert", ("--compress", "meshopt")),
        ]:
            stored, after = self.compress(verb, before.path, f"{len(self.outputs)}.glb", *flags)
            self.assertEqual(after.json["meshes"], before.json["meshes"])
            self.assertLess(len(stored.buffers[0]), len(before.buffers[0]) / 15)
            self.assertEqual([after.drawn(i) for i in range(20)], [before.drawn(0)] * 20)
        targets = {view.get("target") for view in after.json["bufferViews"]}
        self.assertEqual(targets, {VERTICES, INDICES})

    def test_images_go_into_a_glb_as_bytes(self):
        file = Builder()
        file.show(file.primitive(*grid(3)))
        file.add("images", uri=data_uri(png(7), "image/png"))
        file.add("images", bufferView=file.view(png(9)), mimeType="image/png")
        source = file.save(self.folder / "in.gltf")
        stored, after = self.compress(
            "optimize", source, "out.glb", "--quantize", "--compress", "meshopt"
        )
        self.assertNotIn(b"base64", stored.text)
        self.assertEqual([after.image(0), after.image(1)], [png(7), png(9)])
