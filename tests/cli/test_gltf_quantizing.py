"""`--quantize`, measured by a player and a decoder that share no code with it."""

import json
import math
import struct

from gltf_files import Builder, Gltf
from gltf_models import about_z, add_clip, as_floats, ball, character, floor, numbered
from gltf_player import degrees_between, numbers, posed, sample
from gltf_support import CompressedTest

WAYS = [("--quantize",), *(("--quantize", "--compress", c) for c in ("meshopt", "meshopt-khr"))]


def by_id(file, name, target=None):
    primitive = file.primitives()[0]
    holder = primitive["attributes"] if target is None else primitive["targets"][target]
    ids = file.rows(primitive["attributes"]["_ID"])
    return [row for _, row in sorted(zip(ids, numbers(file, holder[name])))]


def largest_move(before, after, time=None):
    old, new = posed(before, time), posed(after, time)
    return max(math.dist(point, new[key]) for key, point in old.items())


def largest_gap(a, b):
    return max(abs(x - y) for x, y in zip(a, b))


def position_type(file, mesh):
    accessor = file.primitives(mesh)[0]["attributes"]["POSITION"]
    return file.json["accessors"][accessor]["componentType"]


class QuantizingTest(CompressedTest):
    def quantize(self, builder, *flags, verb="optimize"):
        number = len(self.outputs)
        before = Gltf(builder.save(self.folder / f"in{number}.gltf"))
        return before, self.compress(verb, before.path, f"out{number}.glb", *flags)[1]


class GltfQuantizing(QuantizingTest):
    def assert_stated(self, kind, measured, most):
        """The report's figure is a bound, and a tight one. Decoders may differ in a last bit."""
        stated = self.last[f"{kind}_error"]
        self.assertTrue(0.9 * stated <= measured <= stated <= most, (kind, measured, stated))

    def test_each_attribute_is_within_its_stated_error(self):
        for flags in WAYS:
            before, after = self.quantize(character(), *flags)

            def worst(name, measure, a=before, b=after):
                return max(map(measure, by_id(a, name), by_id(b, name)))

            self.assert_stated("normal", worst("NORMAL", degrees_between), 1.3)
            turn = worst("TANGENT", lambda a, b: degrees_between(a[:3], b[:3]))
            self.assert_stated("tangent", turn, 1.3)
            self.assertEqual(worst("TANGENT", lambda a, b: abs(a[3] - b[3])), 0)
            self.assert_stated("uv", worst("TEXCOORD_1", largest_gap), 2**-13 * 1.02)
            self.assertLessEqual(worst("TEXCOORD_0", largest_gap), self.last["uv_error"])
            self.assert_stated("color", worst("COLOR_0", largest_gap), 2**-11)
            self.assert_stated("joint_weight", worst("WEIGHTS_0", largest_gap), 1 / 255)
            self.assertIn("KHR_mesh_quantization", after.json["extensionsRequired"])

    def test_it_moves_as_before(self):
        for flags in [*WAYS, ("--position-bits", 14), ("--float-positions",)]:
            before, after = self.quantize(character(), *flags)
            # Rounded weights move a bent arm most, by their share of the gap between its joints.
            for time in (None, 0, 0.377, 1.01, 1.5, 2):
                self.assertLess(largest_move(before, after, time), 0.002 if not time else 0.012)

    def test_nodes_keep_what_scripts_and_clips_see(self):
        before, after = self.quantize(character(), "--position-bits", 14)
        self.assertEqual([position_type(after, mesh) for mesh in range(3)], [5123, 5123, 5126])
        *own, child = after.json["nodes"]
        self.assertEqual(set(child), {"mesh", "translation", "scale"})
        own[4]["mesh"] = child["mesh"]
        self.assertEqual(own[4].pop("children"), [len(own)])
        self.assertEqual(own, before.json["nodes"])
        for key in ("materials", "skins", "scenes"):
            self.assertEqual(after.json[key], before.json[key])
        channels = [file.json["animations"][0]["channels"] for file in (before, after)]
        self.assertEqual(*channels)

        _, floats = self.quantize(character(), "--float-positions")
        self.assertEqual(floats.json["nodes"], before.json["nodes"])
        binds = before.json["skins"][0]["inverseBindMatrices"]
        self.assertEqual(floats.rows(binds), before.rows(binds))

    def test_keys_that_interpolation_gives_back_are_dropped(self):
        before, after = self.quantize(character(), "--quantize", "--compress", "meshopt")
        old, new = (file.json["animations"][0]["samplers"] for file in (before, after))
        counts = [len(after.rows(sampler["input"])) for sampler in new]
        self.assertEqual(counts[:3] + counts[4:], [2, 121, 2, 3, 2, 2])
        for sampler in new:
            self.assertEqual(after.rows(sampler["input"])[-1], (2,))

        def pairs(number, path):
            for (time,) in before.rows(old[number]["input"]):
                yield (
                    sample(before, old[number], path, time),
                    sample(after, new[number], path, time),
                )

        turns = [2 * degrees_between(*pair) for i in (0, 1) for pair in pairs(i, "rotation")]
        self.assert_stated("rotation", max(turns), 0.1)
        self.assert_stated("translation", max(math.dist(*p) for p in pairs(4, "translation")), 1e-3)

    def test_a_full_turn_keeps_its_way(self):
        file = Builder()
        file.show(numbered(file, *ball(1, (3, 0, 0))), name="wheel")
        add_clip(file, [(0, "rotation", lambda t: about_z(2 * math.pi * t))])
        before, after = self.quantize(file, "--quantize")
        self.assertLess(len(after.rows(after.json["animations"][0]["samplers"][0]["input"])), 12)
        self.assertLess(max(largest_move(before, after, i / 7) for i in range(15)), 0.01)

    def test_a_thin_axis_of_a_scale_is_kept(self):
        file = Builder()
        file.show(numbered(file, *ball(1)), name="beam")
        add_clip(file, [(0, "scale", lambda t: (600 + 200 * t, 0.01 + 0.001 * t * t, 0.01))])
        files = self.quantize(file, "--quantize")
        for time in (0, 0.5, 1, 2):
            old, new = (
                sample(f, f.json["animations"][0]["samplers"][0], "scale", time) for f in files
            )
            self.assertLess(max(abs(b / a - 1) for a, b in zip(old, new)), 2**-13)

    def test_a_camera_that_carries_a_backdrop_keeps_its_path(self):
        file = Builder()
        file.show(numbered(file, *ball(10000)), name="sky")
        file.add("cameras", type="perspective", perspective={"yfov": 1, "znear": 0.1})
        file.add("nodes", camera=0)
        file.json["scenes"][0]["nodes"] = [file.add("nodes", children=[0, 1])]
        add_clip(file, [(2, "translation", lambda t: (t / 2, 1.7 - math.sin(9 * t) / 10, 0))])
        files = self.quantize(file, "--quantize")
        for time in (0, 0.5, 1, 2):
            old, new = (
                sample(f, f.json["animations"][0]["samplers"][0], "translation", time)
                for f in files
            )
            self.assertLess(math.dist(old, new), 1e-4)

    def test_given_precision(self):
        file = Builder()
        file.show(numbered(file, *ball(1)), name="a", scale=[3, 3, 3])
        file.show(numbered(file, *ball(0.5, (7, 0, 0))), name="b", translation=[-100, 0, 0])
        before, after = self.quantize(file, "--position-bits", 10)
        span = (
            max(x for x, _, _ in numbers(before, before.primitives(1)[0]["attributes"]["POSITION"]))
            + 1
        )
        for node in after.json["nodes"][2:]:
            self.assertAlmostEqual(node["scale"][0] * 1023 / span, 1, places=5)
        self.assert_stated("position", largest_move(before, after), 3 * span / 1023 * 0.87)
        for most in (0.1, 1e-3, 1e-5):
            before, after = self.quantize(file, "--max-error", most)
            self.assert_stated("position", largest_move(before, after), most)
            self.assertGreater(self.last["position_error"], most / 4)

    def test_vertices_that_become_equal_are_joined(self):
        file = Builder()
        points, indices = floor(0, 1)
        soup = [
            (x + 1e-6 * (i % 3), y, z) for i, (x, y, z) in enumerate(points[k] for k in indices)
        ]
        file.show(file.primitive(as_floats(soup)))
        for verb in ("optimize", "strip", "convert"):
            _, after = self.quantize(file, "--position-bits", 12, verb=verb)
            self.assertEqual(len(after.vertices(after.primitives()[0])), len(points))

    def test_a_second_run_changes_no_vertex(self):
        self.quantize(character(), *WAYS[1])
        first = self.folder / "out0.glb"
        _, again = self.compress("optimize", first, "again.glb", "--quantize")
        self.assertEqual(posed(again, 0.7), posed(self.decoded(first), 0.7))
        self.run_command("verify", "in0.gltf", "again.glb")

    def test_other_formats_go_straight_to_it(self):
        self.write_grid("grid.obj", 30)
        stored, after = self.compress("optimize", "grid.obj", "out.gltf", *WAYS[1])
        self.assertEqual(position_type(after, 0), 5123)
        self.assertLess(len(stored.buffers[0]), 6000)

    def test_usage(self):
        self.write_grid("grid.obj", 2)
        for words, cause in [
            ("out.ply --quantize", "--quantize is only for .gltf"),
            ("out.obj --compress meshopt", "--compress is only for .gltf"),
            ("out.glb --position-bits 17", "--position-bits"),
            ("out.glb --position-bits 9 --max-error 1", "only one of --position-bits and --max-e"),
            ("out.glb --cache none --overdraw 1.1", "leave out --overdraw"),
        ]:
            done = self.run_command("optimize", "grid.obj", *words.split(), exits=2)
            self.assertIn(cause, done.stderr)
            self.assertEqual(self.files(), ["grid.obj"])


class GltfDefaultPrecision(QuantizingTest):
    def level(self):
        """With a far corner that makes the scene's own step about 3 cm."""
        file = Builder()
        file.show(numbered(file, *floor(700, 90, -3.3)), name="far")
        return file

    def test_a_small_part_keeps_its_shape(self):
        file = self.level()
        (points, indices), (screw, more) = floor(0, 500), ball(0.002, (333.3, 0.5, 0.4))
        indices += [len(points) + i for i in more]
        file.show(numbered(file, points + screw, indices), name="hall")
        for flags in WAYS[:2]:
            old, new = map(posed, self.quantize(file, *flags))
            keys = [("hall", len(points) + i) for i in range(len(screw))]
            self.assertLess(max(math.dist(old[key], new[key]) for key in keys), 0.002 / 20)

    def test_instances_still_meet(self):
        file = self.level()
        tile = file.show(numbered(file, *floor(0, 1.7)), name="tile 0")
        for i in (1, 2):
            node = file.add("nodes", name=f"tile {i}", mesh=tile, translation=[1.7 * i, 0, 0])
            file.json["scenes"][0]["nodes"].append(node)
        wall = numbered(file, *floor(-1.113, 1.113))
        file.show(wall, name="wall", rotation=about_z(-0.4), scale=[0.9, 1, 1])
        for flags in WAYS[:2]:
            _, after = self.quantize(file, *flags)
            new = posed(after)
            for left, right in [("wall", "tile 0"), ("tile 0", "tile 1"), ("tile 1", "tile 2")]:
                for row in range(4):
                    self.assertLess(math.dist(new[left, 4 * row + 3], new[right, 4 * row]), 1e-6)

    def test_a_slanted_t_junction_stays_closed(self):
        file = self.level()
        start, end = (10.1, 0.3, 0.7), (97.3, 5.9, 41.3)
        middle = [a + 0.37 * (b - a) for a, b in zip(start, end)]
        file.show(numbered(file, [start, end, (90, 0, -30)], [0, 1, 2]), name="one")
        fan = [start, middle, end, (20, 9, 60)]
        file.show(numbered(file, fan, [0, 3, 1, 1, 3, 2]), name="two")
        new = posed(self.quantize(file, *WAYS[1])[1])
        a, b, on_edge = new["one", 0], new["one", 1], new["two", 1]
        self.assertLess(math.dist(on_edge, [x + 0.37 * (y - x) for x, y in zip(a, b)]), 5e-5)

    def test_a_rug_stays_above_its_floor(self):
        file = self.level()
        file.show(numbered(file, *floor(0, 400, 0.011)), name="floor")
        file.show(numbered(file, *floor(20, 90, 0.012)), name="rug")
        new = posed(self.quantize(file, *WAYS[1])[1])
        heights = {
            name: [p[1] for (n, _), p in new.items() if n == name] for name in ("rug", "floor")
        }
        self.assertGreater(min(heights["rug"]) - max(heights["floor"]), 0.0005)

    def test_a_repeated_texture_gets_finer_uvs(self):
        file = Builder()
        points, indices = floor(0, 1)
        primitive = numbered(file, points, indices, TEXCOORD_0=[(x, z / 1.3) for x, _, z in points])
        file.use("KHR_texture_transform")
        repeated = {"index": 0, "extensions": {"KHR_texture_transform": {"scale": [50, 50]}}}
        file.add("textures")
        file.show(primitive | {"material": file.add("materials", emissiveTexture=repeated)})
        self.quantize(file, *WAYS[1])
        self.assertLess(self.last["uv_error"] * 50, 2**-13)


class GltfVerifyQuantized(QuantizingTest):
    """Each change is a few times the stated error."""

    def assert_differs(self, accessor, change, pattern):
        """`change` takes a row of the source's accessor, and gives what the copy is made from."""
        file = character()
        source = Gltf(file.save(self.folder / "source.gltf"))
        view = source.json["accessors"][accessor(source)]
        rows = source.rows(accessor(source))
        middle = change(rows[len(rows) // 3])
        size = 4 * len(middle)
        start = file.json["bufferViews"][view["bufferView"]]["byteOffset"] + size * (len(rows) // 3)
        file.data = (
            file.data[:start] + struct.pack(f"<{len(middle)}f", *middle) + file.data[start + size :]
        )
        changed = file.save(self.folder / "changed.gltf")
        self.run_command("optimize", changed, "copy.glb", "-f", *WAYS[1])
        self.run_command("verify", changed, "copy.glb")
        self.assertRegex(
            self.run_command("verify", source.path, "copy.glb", exits=1).stderr, pattern
        )

    def test_attributes(self):
        for name, change, pattern in [
            ("POSITION", lambda p: (p[0], p[1] + 0.002, p[2]), "not in"),
            ("NORMAL", lambda n: (n[0], 0.06, n[2]), "other normals"),
            ("TANGENT", lambda t: (*t[:3], -t[3]), "other custom"),
            ("TEXCOORD_0", lambda uv: (uv[0] + 0.0005, uv[1]), "other UVs"),
            ("TEXCOORD_1", lambda uv: (uv[0] + 0.0005, uv[1]), "other custom"),
            ("COLOR_0", lambda c: (*c[:2], 0.124), "other colours"),
            ("WEIGHTS_0", lambda w: (w[0] - 0.02, w[1] + 0.02, *w[2:]), "other custom"),
            ("_ID", lambda i: (i[0] + 0.001,), "other custom"),
        ]:
            with self.subTest(name):
                self.assert_differs(
                    lambda f, n=name: f.primitives()[0]["attributes"][n], change, pattern
                )

    def test_morph_targets_skins_and_clips(self):
        def output(number):
            return lambda file: file.json["animations"][0]["samplers"][number]["output"]

        def delta(name):
            return lambda file: file.primitives()[0]["targets"][0][name]

        def binds(file):
            return file.json["skins"][0]["inverseBindMatrices"]

        for accessor, change, pattern in [
            (delta("POSITION"), lambda d: (d[0], d[1] + 0.002, d[2]), "other custom"),
            (delta("NORMAL"), lambda d: (d[0], d[1] + 0.02, d[2]), "other custom"),
            (binds, lambda m: (*m[:13], m[13] + 0.01, *m[14:]), "other joints"),
            (output(0), lambda q: about_z(2 * math.asin(q[2]) + 0.005), "moves otherwise"),
            (output(4), lambda t: (t[0] + 0.003, *t[1:]), "moves otherwise"),
            (output(5), lambda s: (s[0] * 1.001, *s[1:]), "moves otherwise"),
            (output(6), lambda w: (w[0] + 0.005,), "moves otherwise"),
        ]:
            self.assert_differs(accessor, change, pattern)

    def test_copies_whose_integers_come_out_equal(self):
        file = Builder()
        for height in (0, 4):
            points, indices = floor(0, 1, height)
            file.show(file.primitive(as_floats(points), indices))
        source = file.save(self.folder / "in.gltf")
        self.write("optimize", source, "out.gltf", "--quantize")
        self.run_command("verify", source, "out.gltf")
        for node in (2, 3):
            document = json.loads((self.folder / "out.gltf").read_text())
            document["nodes"][node]["translation"] = [100, 200, 300]
            (self.folder / "moved.gltf").write_text(json.dumps(document))
            self.run_command("verify", source, "moved.gltf", exits=1)

    def test_zero_and_flipped_normals_differ_under_any_scale(self):
        points, indices = ball(1)
        for scale in ([1, 1, 1], [1, 0.001, 1]):
            paths = []
            for factor in (1, 0, -1):
                file = Builder()
                normals = [tuple(factor * x for x in point) for point in points]
                file.show(numbered(file, points, indices, NORMAL=normals), scale=scale)
                paths.append(file.save(self.folder / f"{factor + 1}.gltf"))
            for made_from in paths:
                self.run_command("optimize", made_from, "out.glb", "-f", "--quantize")
                for source in paths:
                    self.run_command("verify", source, "out.glb", exits=int(source != made_from))

    def test_nothing_is_left_uncompared(self):
        self.quantize(character(), "--position-bits", 14)
        self.assertEqual(self.report("verify", "out0.glb", "in0.gltf")["not_compared"], [])

    def test_types_stand_in_for_a_lost_statement(self):
        file = Builder()
        points, indices = ball(1)
        file.show(numbered(file, points, indices, NORMAL=points), scale=[2, 2, 2])
        self.write("optimize", file.save(self.folder / "in.gltf"), "out.gltf", "--position-bits", 9)
        document = json.loads((self.folder / "out.gltf").read_text())
        del document["buffers"][0]["extras"]
        for shift, exits in [(0, 0), (0.02, 1)]:
            document["nodes"][1]["translation"][0] += shift
            (self.folder / "bare.gltf").write_text(json.dumps(document))
            self.run_command("verify", "in.gltf", "bare.gltf", exits=exits)
