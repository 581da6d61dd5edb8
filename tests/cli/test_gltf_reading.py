"""Flattening a scene, compressed files, and what is refused."""

import csv
import math
import os
import struct

from gltf_files import TRIANGLE, Builder, grid
from gltf_support import GltfTest
from support import CASES, TESTS, drawn, ply_mesh, read_ply

COMPRESSED = TESTS / "io" / "compressed"
QUARTER_TURN = [0, 0, math.sqrt(0.5), math.sqrt(0.5)]


def one_triangle():
    file = Builder()
    file.show(file.primitive(TRIANGLE, [0, 1, 2]))
    return file


class GltfCases(GltfTest):
    def test_every_row_of_the_table(self):
        with open(CASES / "expected.tsv", encoding="latin-1") as table:
            rows = [row for row in csv.DictReader(table, delimiter="\t") if ".gl" in row["file"]]
        self.assertEqual(len(rows), 10)
        for row in rows:
            source = CASES / row["file"]
            if row["outcome"] == "refuse":
                self.assert_refused(source, rf"{row['file']}: (byte \d+|\w+\[\d+\]\S*): \w")
                continue
            # The measures themselves are checked with those of the other formats, in tests/io.
            flat = drawn(*ply_mesh(self.write("convert", source, source.stem + ".ply")))
            self.assertEqual(flat.total(), int(row["triangles"]))
            for verb in ("convert", "optimize", "strip"):
                after = self.write(verb, source, f"{verb}_{source.name}")
                again = self.write("convert", after.path, f"{verb}_{source.stem}.ply")
                self.assertEqual(drawn(*ply_mesh(again)), flat)


class GltfFlattening(GltfTest):
    def flatten(self, file):
        return self.write("convert", file.save(self.folder / "in.gltf"), "out.ply", "-f")

    def assert_draws(self, file, *triangles):
        points, listed = ply_mesh(self.flatten(file))
        points = [tuple(round(x, 5) for x in point) for point in points]
        corners = [corner for triangle in triangles for corner in triangle]
        expected = [(i, i + 1, i + 2) for i in range(0, len(corners), 3)]
        self.assertEqual(drawn(points, listed), drawn(corners, expected))

    def test_normals_tangents_and_uvs_under_a_mirror(self):
        file = Builder()
        primitive = file.primitive(TRIANGLE, mode=5)
        primitive["attributes"] |= {
            "NORMAL": file.accessor([(0.6, 0, 0.8)] * 3),
            "TANGENT": file.accessor([(1, 0, 0, 1)] * 3),
            "TEXCOORD_0": file.accessor([(255, 51)] * 3, "B", normalized=True),
            "_HEAT": file.accessor([(-7,)] * 3, "h"),
        }
        file.show(primitive, scale=[-3, 1, 4])
        self.assert_draws(file, [(0, 0, 0), (0, 1, 0), (-3, 0, 0)])
        vertex = read_ply(self.folder / "out.ply")["vertex"][0]
        for key, value in {
            "nx": -(0.5**0.5),
            "nz": 0.5**0.5,
            "s": 1,
            "t": 0.8,
            "_HEAT": -7,
        }.items():
            self.assertAlmostEqual(vertex[key], value, 6)
        self.assertEqual(vertex["TANGENT"], (-1, 0, 0, -1))

    def test_instances_are_placed_inside_their_node(self):
        file = Builder()
        attributes = {
            "TRANSLATION": file.accessor([(0, 0, 0), (5, 0, 0)], target=None),
            "ROTATION": file.accessor([(0, 0, 32767, 0), (0, 0, 0, 32767)], "h", normalized=True),
            "SCALE": file.accessor([(1, 1, 1), (1, -1, 1)], target=None),
        }
        extensions = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
        file.show(file.primitive(TRIANGLE), rotation=QUARTER_TURN, extensions=extensions)
        self.assert_draws(
            file, [(0, 0, 0), (0, -1, 0), (1, 0, 0)], [(0, 5, 0), (1, 5, 0), (0, 6, 0)]
        )

    def test_a_skinned_mesh_follows_its_joints_and_not_its_node(self):
        file = Builder()
        joints = [file.add("nodes", translation=[0, 0, z]) for z in (3, 9)]
        bind = (1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, -1, 1)
        binds = file.accessor([bind, bind], target=None)
        primitive = file.primitive(TRIANGLE)
        primitive["attributes"] |= {
            "JOINTS_0": file.accessor([(0, 1, 0, 0)] * 3, "B"),
            "WEIGHTS_0": file.accessor([(1, 0, 0, 0), (0.5, 0.5, 0, 0), (0, 1, 0, 0)]),
        }
        skin = file.add("skins", joints=joints, inverseBindMatrices=binds)
        file.show(primitive, skin=skin, translation=[50, 0, 0])
        self.assert_draws(file, [(0, 0, 2), (1, 0, 5), (0, 1, 8)])

    def test_a_far_translation_keeps_doubles(self):
        file = one_triangle()
        file.json["nodes"][0]["translation"] = [4075580.385, 0, 0]
        self.assertEqual(ply_mesh(self.flatten(file))[0][1], (4075581.385, 0, 0))

    def test_a_file_without_scenes_or_nodes(self):
        file = one_triangle()
        for key in ("scene", "scenes", "nodes"):
            del file.json[key]
            self.assert_draws(file, TRIANGLE)

    def test_a_long_chain_of_nodes(self):
        file = one_triangle()
        for child in range(50000):
            file.json["scenes"][0]["nodes"] = [file.add("nodes", children=[child])]
        self.assert_draws(file, TRIANGLE)

    def test_what_is_left_out_is_named(self):
        warnings = self.run_command("convert", CASES / "keep.glb", "out.ply").stderr
        for kind in ("morph targets", "animations", "skins", "other scenes"):
            self.assertIn(kind, warnings)

    def test_verify_sees_morph_targets(self):
        for name, height in [("a.gltf", 1), ("b.gltf", 2)]:
            file = Builder()
            target = {"POSITION": file.accessor([(0, 0, height)] * 3)}
            file.show(file.primitive(TRIANGLE, targets=[target]))
            file.save(self.folder / name)
        done = self.run_command("verify", "a.gltf", "b.gltf", exits=1)
        self.assertIn("custom attributes", done.stderr)


class GltfRefusals(GltfTest):
    def refuse(self, file, pattern, **options):
        self.assert_refused(file.save(self.folder / "in.gltf"), "in.gltf: " + pattern, **options)

    def test_wrong_structure_names_its_place(self):
        for path, value, pattern in [
            ("asset version", "1.0", "asset.version: .*1.0"),
            ("accessors", {}, "accessors: expected an array"),
            ("accessors 1 count", 2**40, r"accessors\[1\]: .* do not fit"),
            ("accessors 1 count", -1, r"accessors\[1\].count: .*whole number"),
            ("accessors 1 type", "VEC2", r"meshes\[0\].primitives\[0\].attributes.POSITION: "),
            ("accessors 1 type", None, r'accessors\[1\]: "type" is missing'),
            ("accessors 0 count", 2, r"meshes\[0\].primitives\[0\]: .*multiple of 3"),
            ("accessors 0 componentType", 5122, r"accessors\[0\].componentType: .*unsigned"),
            ("bufferViews 1 byteOffset", 2**32, r"bufferViews\[1\]: .* do not fit"),
            ("bufferViews 1 byteStride", 4, r"accessors\[1\]: .*overlap"),
            ("meshes 0 primitives 0 mode", 7, r"meshes\[0\].primitives\[0\].mode: "),
            ("meshes 0 primitives 0 material", 0, r".*material: index 0 is out of range"),
            ("nodes 0 mesh", "0", r"nodes\[0\].mesh: expected a number"),
            ("nodes 0 matrix", [1], r"nodes\[0\].matrix: expected 16"),
            ("scenes 0 nodes", [0, 0], r"scenes\[0\].nodes\[1\]: .*twice"),
            ("scene", 1, "scene: index 1 is out of range"),
            ("extensionsRequired", ["EXAMPLE_subdivision"], ".*'EXAMPLE_subdivision'"),
            ("buffers", [{"byteLength": 4, "uri": "data:;base64,@@"}], r"buffers\[0\].uri: "),
            ("buffers", [{"byteLength": 44}], r"buffers\[0\]: .*no data"),
        ]:
            with self.subTest(path):
                file = one_triangle()
                *way, last = (int(step) if step.isdigit() else step for step in path.split())
                holder = file.json
                for step in way:
                    holder = holder[step]
                holder[last] = value
                self.refuse(file, pattern)

    def test_a_required_extension_of_materials_is_read(self):
        file = one_triangle()
        file.use("EXAMPLE_toon", required=True)
        file.add("materials", extensions={"EXAMPLE_toon": {}})
        self.assertEqual(self.rewrite(file)[1].json["extensionsRequired"], ["EXAMPLE_toon"])

    def test_a_position_that_is_not_a_number(self):
        file = one_triangle()
        file.data = file.data[:-4] + struct.pack("<f", math.nan)
        self.refuse(file, r"accessors\[1\]: .*vertex 2")

    def test_text_that_is_not_json(self):
        for text, pattern in [
            ('{\n"asset": }', "line 2: this is not JSON"),
            ("[" * 100000, "line 1: .*nested over 256 deep"),
            ("[" + "0," * 8000000 + "0]", "line 1: .*too many values"),
            ("[]", "top level: expected an object"),
        ]:
            (self.folder / "in.gltf").write_text(text)
            self.assert_refused("in.gltf", "in.gltf: " + pattern)

    def test_an_accessor_of_endless_zeros(self):
        file = Builder()
        zeros = file.add("accessors", componentType=5126, type="VEC3", count=3 * 10**8)
        file.show({"attributes": {"POSITION": zeros}})
        self.refuse(file, ".*expands to over")

    def test_endless_instances(self):
        file = Builder()
        places = file.add("accessors", componentType=5126, type="VEC3", count=10**6)
        extensions = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": places}}}
        file.show(file.primitive(*grid(20)), extensions=extensions)
        self.refuse(file, "flattened, the scene expands to over", outputs=["out.ply"])

    def test_nodes_that_double_at_every_level(self):
        file = one_triangle()
        for child in range(60):
            file.json["scenes"][0]["nodes"] = [file.add("nodes", children=[child, child])]
        self.refuse(file, r"nodes\[1\].children\[1\]: .*two parents")

    def test_buffers_outside_the_folder(self):
        file = one_triangle()
        (self.folder / "asset").mkdir()
        (self.folder / "data.bin").write_bytes(file.data)
        (self.folder / "asset/link.bin").symlink_to("../data.bin")
        source = self.folder / "asset/in.gltf"
        for uri in ("../data.bin", "%2E%2E/data.bin", "link.bin", str(self.folder / "data.bin")):
            self.assert_refused(file.save(source, uri), r"buffers\[0\].uri: .*--outside-files")
            self.write("convert", source, "out.ply", "-f", "--outside-files")
        self.assert_refused(file.save(source, "example://host/a.bin"), "nothing is fetched")
        os.mkfifo(self.folder / "asset/pipe.bin")
        self.assert_refused(file.save(source, "pipe.bin"), "no file 'pipe.bin'")
