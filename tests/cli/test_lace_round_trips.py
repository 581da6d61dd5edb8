"""What a model has besides its triangles and materials, through `pack` and back."""

import itertools
import math
import random
import struct
import sys

from gltf_files import Builder, Gltf, data_uri, grid, png
from gltf_support import within_1_gb
from lace_reader import Lace
from support import TESTS, CommandTest, read_ply

sys.path.append(str(TESTS / "lace"))
import make_fixtures


def by_position(gltf, primitive, name):
    attributes = primitive["attributes"]
    return dict(zip(gltf.rows(attributes["POSITION"]), gltf.rows(attributes[name])))


def blended_sequence(gltf, mesh=0):
    """Each blended triangle's material and set of corners, in drawing order."""
    sequence = []
    for primitive in gltf.primitives(mesh):
        material = gltf.json["materials"][primitive["material"]]
        points = gltf.rows(primitive["attributes"]["POSITION"])
        if material.get("alphaMode") == "BLEND":
            sequence += [
                (material["name"], {points[i] for i in each}) for each in gltf.triangles(primitive)
            ]
    return sequence


class RoundTripTest(CommandTest):
    def write(self, writer):
        writer(self.folder, random.Random(1))

    def round_trip(self, source, *options):
        self.packed = self.report("pack", "-f", source, "a.lace", *options)
        self.run_command("convert", "-f", "a.lace", "back.glb")
        return Gltf(self.folder / "back.glb")

    def assert_same(self, a, b, not_compared=()):
        self.assertEqual(self.report("verify", a, b)["not_compared"], list(not_compared))

    def assert_differ(self, a, b, how):
        self.assertIn(how, self.run_command("verify", a, b, exits=1).stderr)

    def add_node(self, scene, **node):
        scene.json["scenes"][0]["nodes"].append(scene.add("nodes", **node))


class PackedAttributes(RoundTripTest):
    def test_gltf_attributes_return_with_their_types(self):
        self.write(make_fixtures.write_dressed)
        source, back = Gltf(self.folder / "dressed.gltf"), self.round_trip("dressed.gltf")
        self.assertEqual(self.packed["not_kept"], [])
        given, got = source.primitives()[0], back.primitives()[0]
        self.assertEqual(given["attributes"].keys(), got["attributes"].keys())
        for name, error in dict(
            TANGENT=0.005, TEXCOORD_1=2**-14, _BATCHID=0, _WEAR=0, _WIND=0
        ).items():
            with self.subTest(name):
                a, b = (
                    g.json["accessors"][p["attributes"][name]]
                    for g, p in ((source, given), (back, got))
                )
                for key in "componentType", "type", "normalized":
                    self.assertEqual(a.get(key), b.get(key))
                values = by_position(back, got, name)
                for point, value in by_position(source, given, name).items():
                    self.assertLessEqual(math.dist(value, values[point]), error)
        self.run_command("convert", "a.lace", "back.ply")
        for other in "dressed.gltf", "back.glb":
            self.assert_same(other, "a.lace")
        self.assert_same("back.ply", "a.lace", ["metalness, which .ply cannot hold"])

    def test_ply_properties_are_exact_and_verify_compares_them(self):
        self.write(make_fixtures.write_survey)
        self.run_command("pack", "survey.ply", "a.lace", "--cell-size", 2)
        self.run_command("convert", "a.lace", "back.ply")
        given, back = (
            read_ply(self.folder / name)["vertex"] for name in ("survey.ply", "back.ply")
        )
        self.assertCountEqual(back, given)
        self.assert_same("survey.ply", "a.lace")
        make_fixtures.write_survey(self.folder, random.Random(2))
        self.assert_differ("survey.ply", "a.lace", "other custom attributes")

    def test_inputs_that_give_one_name_two_types_keep_both(self):
        for name, kind, value in ("a", "uchar", 7), ("b", "float", 0.5):
            (self.folder / f"{name}.ply").write_text(
                "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n"
                f"property float z\nproperty {kind} id\nelement face 1\n"
                "property list uchar int vertex_indices\nend_header\n"
                f"0 0 0 {value}\n1 0 0 {value}\n0 1 0 {value}\n3 0 1 2\n"
            )
            self.run_command("pack", f"{name}.ply", f"{name}.lace")
        for inputs in ("a.ply", "b.ply"), ("a.lace", "b.lace"):
            self.run_command("pack", "-f", *inputs, "both.lace")
            self.run_command("convert", "-f", "both.lace", "both.ply")
            rows = read_ply(self.folder / "both.ply")["vertex"]
            self.assertEqual(
                [(r["id"], r["id_type2"]) for r in rows], [(7, 0)] * 3 + [(0, 0.5)] * 3
            )

    def write_lit(self):
        """Its only texture uses the second UV set. It has a second colour set, and joints."""
        scene = Builder()
        points, indices = grid(2)
        image = scene.add("images", uri=data_uri(png(7), "image/png"))
        lightmap = {"index": scene.add("textures", source=image), "texCoord": 1}
        primitive = scene.primitive(
            points, indices, material=scene.add("materials", occlusionTexture=lightmap)
        )
        primitive["attributes"] |= {
            "TEXCOORD_0": scene.accessor([(x, y) for x, y, _ in points]),
            "TEXCOORD_1": scene.accessor([(y / 4, x / 8) for x, y, _ in points]),
            "COLOR_0": scene.accessor([(1, 1, 1)] * 9),
            "COLOR_1": scene.accessor(
                [(9 * x, 128, y, 255) for x, y, _ in points], "B", normalized=True
            ),
            "JOINTS_0": scene.accessor([(0, 0, 0, 0)] * 9, "B"),
            "WEIGHTS_0": scene.accessor([(1, 0, 0, 0)] * 9),
        }
        scene.show(primitive)
        return Gltf(scene.save(self.folder / "lit.gltf"))

    def test_a_lightmap_stays_on_its_set(self):
        source, back = self.write_lit(), self.round_trip("lit.gltf")
        self.assertEqual(self.packed["not_kept"], ["joints and weights"])
        self.assertEqual(back.json["materials"][0]["occlusionTexture"]["texCoord"], 1)
        for name in "TEXCOORD_0", "TEXCOORD_1", "COLOR_1":
            values = [by_position(each, each.primitives()[0], name) for each in (source, back)]
            self.assertEqual(*values, name)
        self.assert_same("lit.gltf", "a.lace", ["joints and weights, which .lace cannot hold"])

    def test_they_can_be_left_out_and_the_one_set_is_then_that_in_use(self):
        source, back = self.write_lit(), self.round_trip("lit.gltf", "--drop-custom-attributes")
        lost = ["joints and weights", "further UV sets", "further colour sets"]
        self.assertCountEqual(self.packed["not_kept"], lost)
        self.assertEqual(self.packed["custom_attributes"], [])
        self.assertEqual(
            by_position(back, back.primitives()[0], "TEXCOORD_0"),
            by_position(source, source.primitives()[0], "TEXCOORD_1"),
        )
        self.assertIn(
            "custom attributes, which the .lace file was packed without",
            self.report("verify", "lit.gltf", "a.lace")["not_compared"],
        )

    def test_those_past_the_limit_are_named(self):
        head = ["ply", "format binary_little_endian 1.0", "element vertex 3"]
        head += [
            f"property float {name}" for name in ["x", "y", "z", *map("f{}".format, range(257))]
        ]
        head += ["element face 1", "property list uchar int vertex_indices", "end_header\n"]
        rows = [struct.pack("<260f", i, i * i, *range(258)) for i in range(3)]
        face = struct.pack("<B3i", 3, 0, 1, 2)
        (self.folder / "a.ply").write_bytes("\n".join(head).encode() + b"".join(rows) + face)
        report = self.report("pack", "a.ply", "a.lace", "-j", 1, preexec_fn=within_1_gb)
        self.assertEqual(len(report["custom_attributes"]), 256)
        self.assertEqual(report["not_kept"], ["custom attributes past 256 components"])


class PackedBlending(RoundTripTest):
    def write_panes(self, name, placements, opaque_side, turn=1):
        """Red, blue and red again, with a wall between. The panes are in no spatial order."""
        scene = Builder()
        red, blue = (
            scene.add(
                "materials",
                name=name,
                alphaMode="BLEND",
                pbrMetallicRoughness={"baseColorFactor": color},
            )
            for name, color in (("red", [1, 0, 0, 0.5]), ("blue", [0, 0, 1, 0.5]))
        )
        points, indices = grid(4)
        panes = [
            scene.primitive(points, indices[first : first + 30], material=material)
            for first, material in ((0, red), (30, blue), (60, red))
        ][::turn]
        wall = scene.primitive(*grid(opaque_side), material=scene.add("materials", name="wall"))
        mesh = scene.show(panes[0], wall, *panes[1:])
        for i in range(1, placements):
            self.add_node(scene, mesh=mesh, translation=[32 * i, 0, 0], scale=[1, 1, -1])
        return Gltf(scene.save(self.folder / name))

    def test_triangles_and_draws_keep_their_order(self):
        for placements, side, shapes in (1, 2, 1), (1, 9, 2), (2, 9, 1), (2, 12, 2):
            with self.subTest(placements=placements, side=side):
                source = self.write_panes("a.gltf", placements, side)
                back = self.round_trip("a.gltf")
                self.assertEqual(len(blended_sequence(source)), 30)
                self.assertEqual(blended_sequence(back), blended_sequence(source))
                self.assertFalse(self.packed["source_ids"])
                stored = Lace(self.folder / "a.lace").shapes.values()
                self.assertEqual([each.has_source_ids for each in stored], [0, 1][-shapes:])
                self.assert_same("a.gltf", "a.lace")
        self.write_panes("other.gltf", 2, 12, turn=-1)
        self.assert_differ("other.gltf", "a.lace", "another order")
        self.run_command("optimize", "a.lace", "optimized.glb")
        self.assert_same("a.lace", "optimized.glb")

    def test_hits_name_triangles_in_the_unpacked_order(self):
        self.write(make_fixtures.write_glazed)
        self.run_command("pack", "glazed.obj", "a.lace")
        self.run_command("convert", "a.lace", "a.ply")
        rays = [
            f"--ray={x + 0.3},{y + 0.6},9,0,0,-1" for x, y in itertools.product(range(10), repeat=2)
        ]
        packed, unpacked = (
            self.report("raycast", name, *rays)["rows"] for name in ("a.lace", "a.ply")
        )
        self.assertEqual(*([row["triangle"] for row in rows] for rows in (packed, unpacked)))

    def test_a_file_that_lacks_the_order_is_said_to(self):
        old = TESTS / "lace" / "attributes.lace"
        left = self.report("verify", old, old)["not_compared"]
        self.assertIn(
            "the order of blended triangles, which the .lace file was packed without", left
        )


class PackedInstances(RoundTripTest):
    def write_grove(self, name, count, side, tilt=0.6):
        scene = Builder()
        points, indices = grid(side)
        primitive = scene.primitive(points, indices)
        up = math.sqrt(1 - tilt * tilt)
        normals = [(tilt * math.cos(x + y), tilt * math.sin(x + y), up) for x, y, _ in points]
        primitive["attributes"]["NORMAL"] = scene.accessor(normals)
        mesh = scene.show(primitive, name="first")
        for i in range(1, count):
            turn = [0, math.sin(i), 0, math.cos(i)]
            self.add_node(
                scene, mesh=mesh, name=f"tree{i}", rotation=turn, translation=[0, 99 * i, 0]
            )
        return scene, mesh, self.folder / name

    def test_gltf_gets_a_node_for_each_and_normals_are_compared(self):
        for name, tilt in ("grove.gltf", 0.6), ("bent.gltf", 0.62):
            scene, _, path = self.write_grove(name, 5, 3, tilt)
            scene.save(path)
        back = self.round_trip("grove.gltf")
        self.assertEqual(len(back.json["meshes"]), 1)
        names = [node["name"] for node in back.json["nodes"]]
        self.assertEqual(names, ["first", "tree1", "tree2", "tree3", "tree4"])
        self.run_command("convert", "a.lace", "back.obj")
        for other in "grove.gltf", "back.glb":
            self.assert_same(other, "a.lace")
        self.assert_same("back.obj", "a.lace", ["metalness, which .obj cannot hold"])
        self.assert_differ("bent.gltf", "a.lace", "other normals")
        self.run_command("convert", "grove.gltf", "flat.ply")
        turned = "normals and tangents, which instances turn after they are rounded"
        self.assertIn(turned, self.report("verify", "flat.ply", "a.lace")["not_compared"])

    def test_a_sheared_one_becomes_two_nodes_that_do_not_shear(self):
        scene, mesh, path = self.write_grove("a.gltf", 1, 2)
        child = scene.add("nodes", mesh=mesh, rotation=[0.36, 0.48, 0, 0.8])
        self.add_node(scene, children=[child], scale=[1, -2, 3], translation=[40, 0, 0])
        scene.save(path)
        back = self.round_trip("a.gltf")
        matrices = [node["matrix"] for node in back.json["nodes"] if "matrix" in node]
        self.assertEqual((len(matrices), len(back.json["meshes"])), (2, 1))
        for matrix in matrices:
            for a, b in itertools.combinations([matrix[0:3], matrix[4:7], matrix[8:11]], 2):
                self.assertAlmostEqual(sum(x * y for x, y in zip(a, b)), 0, 12)
        self.run_command("verify", "a.gltf", "back.glb", "--positions-only", "--tolerance", 1e-9)

    def test_a_forest_that_is_too_large_to_flatten_is_not(self):
        scene, mesh, path = self.write_grove("a.gltf", 1, 1)
        # Copies of one triangle cost little to pack, and as much as any to flatten.
        scene.json["meshes"][mesh]["primitives"][0]["indices"] = scene.indices([0, 1, 2] * 60_000)
        for i in range(1, 3200):
            self.add_node(scene, mesh=mesh, translation=[8 * (i % 50), 8 * (i // 50), 0])
        scene.save(path)
        back = self.round_trip("a.gltf", "--bits", 20)
        self.assertIn("expands", self.run_command("convert", "a.lace", "a.ply", exits=1).stderr)
        self.assertEqual((len(back.json["nodes"]), len(back.json["meshes"])), (3200, 1))
        self.assert_same("a.gltf", "a.lace")
