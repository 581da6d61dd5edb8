"""From glTF to glTF, only the order of indices and vertices changes."""

import copy
import json
import random
import struct

from gltf_files import INDICES, TRIANGLE, VERTICES, Builder, Gltf, grid
from gltf_support import GltfTest
from support import CASES, SAMPLES, acmr


def without_layout(document):
    """All but where data lies and how much there is of it."""
    document = copy.deepcopy(document)
    for each in document["bufferViews"] + document["buffers"]:
        for key in ("byteOffset", "byteLength", "uri"):
            each.pop(key, None)
    for each in document["accessors"]:
        for key in ("byteOffset", "count", "min", "max"):
            each.pop(key, None)
        each.get("sparse", {}).pop("count", None)
    for mesh in document["meshes"]:
        for primitive in mesh["primitives"]:
            # Equal indices are stored once.
            if "indices" in primitive:
                document["accessors"][primitive["indices"]].pop("bufferView", None)
            if primitive.get("mode") == 5:
                del primitive["mode"]
    return document


class GltfKeep(GltfTest):
    def test_every_kind_of_json_value(self):
        dice = random.Random(1)
        # Around the most digits and places that a value holds without a block of its own.
        wholes = [0, 1, 10, 2**53 + 1, 2**57 - 1, 2**57, 2**63, 2**64, 10**30]
        numbers = [*map(str, wholes), "1e5", "1E+05", "2.50e-3", "0.0", "1.500"]
        numbers += [f"0.{1:0{places}}" for places in range(1, 36)]
        numbers += [f"{dice.getrandbits(n)}.{dice.getrandbits(n)}0" for n in range(1, 40)]
        strings = ['a"\\\0\né🏰/ bcdefg'[:size] for size in range(15)] + ["x" * 9000]
        scalars = [*numbers, *("-" + each for each in numbers), *map(json.dumps, strings)]
        scalars += ["null", "true", "false", "[]", "{}"]

        def value(depth):
            if depth == 0:
                return dice.choice(scalars)
            items = [value(dice.randrange(depth)) for _ in range(dice.randrange(12))]
            if dice.random() < 0.3:
                return f"[{','.join(items)}]"
            members = (f"{json.dumps(dice.choice(strings[:-1]))}:{item}" for item in items)
            return f"{{{','.join(members)}}}"

        def as_written(text):
            number = {"parse_int": lambda n: (n,), "parse_float": lambda n: (n,)}
            return dict(json.loads(text, object_pairs_hook=tuple, **number))["extras"]

        file = Builder()
        file.show(file.primitive(*grid(3)))
        file.json["extras"] = "here"
        source = file.save(self.folder / "in.gltf")
        extras = ",".join(scalars + [value(3) for _ in range(600)])
        source.write_text(source.read_text().replace('"here"', f"[{extras}]"))
        for name in ("out.gltf", "out.glb"):
            self.run_command("optimize", source, name)
            after = Gltf(self.folder / name).text
            self.assertEqual(repr(as_written(after)), repr(as_written(source.read_text())))

    def check_keep(self, verb, name):
        before = Gltf(CASES / "keep.glb")
        after = self.write(verb, before.path, name)
        # As text, so that the order of keys counts, and 1 is not 1.0.
        self.assertEqual(repr(without_layout(after.json)), repr(without_layout(before.json)))
        for digits in (b"9007199254740993", b"0.30000000000000004", "🏰".encode()):
            self.assertIn(digits, after.text)
        self.assertEqual(after.image(0), before.image(0))
        self.assertEqual(after.view(39), before.view(39))
        # Skin, instances, animation, and the extension's own.
        for accessor in range(30, 38):
            self.assertEqual(after.rows(accessor), before.rows(accessor))
        for mesh in range(len(before.json["meshes"])):
            self.assertEqual(after.drawn(mesh), before.drawn(mesh))
        for mesh in ("window", "door", "marks"):
            for old, new in zip(before.primitives(mesh), after.primitives(mesh)):
                self.assertEqual(after.sequence(new), before.sequence(old))
                self.assertEqual(new.get("mode"), old.get("mode"))
        self.assertRegex(str(self.last["kept_in_order"]), r"'window' \(alpha blending\)")
        self.assertRegex(str(self.last["kept_in_order"]), r"'door' \(alpha blending in a variant")
        self.assertEqual(self.last["not_kept"], [])
        self.run_command("verify", before.path, after.path)
        return before, after

    def check_reordered(self, before, after, mode):
        for mesh in ("terrain", "face", "arm", "halves"):
            for old, new in zip(before.primitives(mesh), after.primitives(mesh)):
                self.assertEqual(new.get("mode", 4), mode)
                self.assertLess(acmr(after.triangles(new)), 0.6 * acmr(before.triangles(old)))

    def test_optimize(self):
        self.check_reordered(*self.check_keep("optimize", "out.glb"), 4)

    def test_strip(self):
        self.check_reordered(*self.check_keep("strip", "out put.gltf"), 5)
        self.assertEqual(self.files(), ["out put.bin", "out put.gltf"])

    def test_convert_changes_nothing(self):
        before, middle = self.check_keep("convert", "out.gltf")
        after = self.write("convert", middle.path, "back.glb")
        self.assertEqual(after.json["accessors"], before.json["accessors"])
        for view in range(len(before.json["bufferViews"])):
            self.assertEqual(after.view(view), before.view(view))

    def test_output_is_the_same_for_any_thread_count(self):
        one = self.write("optimize", CASES / "keep.glb", "one.glb", "-j", 1)
        many = self.write("optimize", CASES / "keep.glb", "many.glb", "-j", 4)
        self.assertEqual(one.path.read_bytes(), many.path.read_bytes())

    def test_numbers_keep_their_text(self):
        numbers = "[123456789012345678901234567890,0.12345678901234567890123,-0,1E+2,1.50]"
        source = self.folder / "in.gltf"
        source.write_text(f'{{"extras":{numbers},"asset":{{"version":"2.0"}}}}')
        self.assertEqual(self.write("optimize", source, "a.glb").text.strip(), source.read_bytes())


class GltfAccessors(GltfTest):
    def test_interleaved_and_quantised_vertices_stay_so_and_leave_no_stale_bytes(self):
        points, indices = grid(6)
        points.append((0x7A7A, 0x7A7A, 0x7A7A))
        colors = [(x % 256, 0, 9) for x, _, _ in points]
        file = Builder()
        file.use("KHR_mesh_quantization", required=True)
        rows = b"".join(struct.pack("<3Hxx3Bx", *p, *c) for p, c in zip(points, colors))
        view = file.view(rows, byteStride=12, target=VERTICES, name="mixed")
        attributes = {
            "POSITION": file.describe(points, "H", bufferView=view),
            "COLOR_0": file.describe(colors, "B", bufferView=view, byteOffset=8, normalized=True),
        }
        file.show({"attributes": attributes, "indices": file.indices(indices, "B")})
        before, after = self.rewrite(file)
        self.assertEqual(without_layout(after.json), without_layout(before.json))
        self.assertEqual(len(after.view(view)), 49 * 12)
        self.assertEqual(after.json["accessors"][0]["max"], [6, 6, 4])
        self.assertNotIn(b"zzzz", after.buffers[0])

    def test_other_data_in_a_rewritten_view_survives(self):
        points, indices = grid(4)
        lines = [(9, 9, 9), (8, 8, 8)]
        file = Builder()
        rows = b"".join(struct.pack("<3f", *p) for p in points + points + lines)
        view = file.view(rows, byteStride=12, target=VERTICES)
        twice = file.describe(points + points, bufferView=view)
        ends = file.describe(lines, bufferView=view, byteOffset=600)
        file.show({"attributes": {"POSITION": twice}, "indices": file.indices(indices)})
        file.show({"attributes": {"POSITION": ends}, "mode": 1})
        _, after = self.rewrite(file)
        self.assertEqual(after.rows(ends), lines)
        self.assertEqual(len(after.view(view)), 27 * 12)

    def test_sparse_and_empty_accessors(self):
        points, indices = grid(20)
        file = Builder()

        def sparse(place):
            places = {"bufferView": file.view(bytes([place])), "componentType": 5121}
            values = {"bufferView": file.view(struct.pack("<3f", 0, 0, 4))}
            return {"count": 1, "indices": places, "values": values}

        moved = [(0, 0, 4)] + [(0, 0, 0)] * 440
        targets = [{"POSITION": file.describe(moved, sparse=sparse(p))} for p in (0, 20, 250)]
        targets.append({"POSITION": file.describe([(0, 0, 0)] * 441)})
        primitive = file.primitive(points, indices, targets=targets)
        file.json["accessors"][primitive["attributes"]["POSITION"]]["sparse"] = sparse(3)
        file.show(primitive)
        _, after = self.rewrite(file)
        self.assertEqual([a["sparse"]["count"] for a in after.json["accessors"][:3]], [1, 1, 1])
        self.assertNotIn("bufferView", after.json["accessors"][3])

    def test_a_primitive_without_indices_is_welded(self):
        points, indices = grid(5)
        file = Builder()
        file.show(file.primitive([points[i] for i in indices]))
        self.assertEqual(len(self.rewrite(file)[1].rows(0)), 36)
        self.assertNotIn("indices", self.rewrite(file, "convert")[1].primitives()[0])

    def test_shared_indices(self):
        points, indices = grid(5)
        file = Builder()
        shared = file.indices(indices)
        first = {**file.primitive(points), "indices": shared}
        file.show(first)
        file.show(first)
        file.show({**file.primitive([(x % 3, y, 0) for x, y, _ in points]), "indices": shared})
        file.show({**file.primitive(points), "indices": shared, "mode": 1})
        _, after = self.rewrite(file)
        used = [after.primitives(mesh)[0]["indices"] for mesh in range(4)]
        self.assertEqual((used[0], len(set(used)), used[3]), (used[1], 3, shared))
        self.assertEqual(after.indices(after.primitives(3)[0]), indices)

    def test_an_index_type_grows_and_never_holds_its_restart_value(self):
        points, indices = grid(15)
        # The 8-bit primitive's vertices come last, and the last of all is number 255.
        corner = [3, 2, 1]
        points[1:4] = [(-1, 0, 0), (-2, 0, 0), (-2, 1, 0)]
        rest = [17 if i in corner else i for i in indices]
        file = Builder()
        large = file.primitive(points, rest)
        file.show(large, {**large, "indices": file.indices(corner, "B")})
        _, after = self.rewrite(file)
        small = after.primitives()[1]
        self.assertEqual(max(after.indices(small)), 255)
        self.assertEqual(after.json["accessors"][small["indices"]]["componentType"], 5123)

    def test_thousands_of_primitives_on_one_buffer_still_share_it(self):
        points, indices = grid(71)
        file = Builder()
        file.accessor(points)
        (positions,) = file.json["accessors"]
        view = file.view(struct.pack(f"<{len(indices)}H", *indices), target=INDICES)
        file.json["bufferViews"][0]["byteStride"] = 12
        for start in range(0, len(indices), 15):
            # Each has its own accessor for the same bytes.
            own = file.add("accessors", **positions)
            rows = [(index,) for index in indices[start : start + 15]]
            run = file.describe(rows, "H", bufferView=view, byteOffset=2 * start)
            file.show({"attributes": {"POSITION": own}, "indices": run})
        source = file.save(self.folder / "in.gltf")
        after = self.write("optimize", source, "out.glb")
        self.assertLessEqual(len(after.view(0)), 2 * 12 * len(points))
        self.run_command("verify", source, after.path)
        self.write("convert", source, "out.ply")
        self.assertLessEqual(self.last["vertices"], len(indices))


class GltfDraws(GltfTest):
    def test_strips_and_fans(self):
        points, _ = grid(2)
        file = Builder()
        strip = file.primitive(points, [3, 0, 4, 1, 5, 2], mode=5)
        file.show(strip, file.primitive(points, [4, 0, 1, 2, 5, 8, 7], mode=6))
        before, after = self.rewrite(file, "convert")
        self.assertEqual(after.primitives(), before.primitives())
        self.assertEqual(self.rewrite(file)[1].primitives()[0]["mode"], 4)
        self.assertEqual([p["mode"] for p in self.rewrite(file, "strip")[1].primitives()], [5, 5])

    def test_separate_strips_become_primitives_like_the_first(self):
        file = Builder()
        material = file.add("materials", name="stone")
        file.show(file.primitive(*grid(12), material=material, extras={"id": 7}))
        _, after = self.rewrite(file, "strip", "--join", "none", "--min-strip", 40)
        self.assertEqual(after.primitives()[-1].get("mode", 4), 4)
        _, after = self.rewrite(file, "strip", "--join", "none")
        self.assertGreater(len(after.primitives()), 2)
        for primitive in after.primitives():
            self.assertEqual((primitive["mode"], primitive["extras"]), (5, {"id": 7}))

    def test_restart_markers_are_refused(self):
        arguments = (CASES / "keep.glb", "out.glb", "--join", "restart")
        self.assertIn("no restart markers", self.run_command("strip", *arguments, exits=2).stderr)

    def test_split_gives_primitives_of_16_bits(self):
        points, indices = grid(256)
        file = Builder()
        file.show(file.primitive(points, indices, targets=[{"POSITION": file.accessor(points)}]))
        _, after = self.rewrite(file, "convert", "--split")
        self.assertGreater(len(after.primitives()), 1)
        for primitive in after.primitives():
            self.assertEqual(after.json["accessors"][primitive["indices"]]["componentType"], 5123)

    def test_a_primitive_left_without_triangles(self):
        file = Builder()
        whole = file.primitive(TRIANGLE, [0, 1, 2])
        file.show(whole, {**whole, "indices": file.indices([1, 1, 2])})
        file.show(file.primitive(TRIANGLE, [2, 1, 1]))
        after = self.write("strip", file.save(self.folder / "in.gltf"), "out.glb")
        self.assertEqual(after.indices(after.primitives(0)[1]), [0, 0, 0])
        self.assertEqual(after.indices(after.primitives(1)[0]), [0, 0, 0])


class GltfPins(GltfTest):
    def check(self, change, keeps_triangles, reason):
        points, indices = grid(5)
        file = Builder()
        primitive = file.primitive(points, indices)
        file.show(primitive)
        change(file, primitive)
        for verb in ("optimize", "strip"):
            _, after = self.rewrite(file, verb)
            self.assertEqual(after.rows(primitive["attributes"]["POSITION"]), points)
            self.assertEqual(after.indices(after.primitives()[0]) == indices, keeps_triangles)
            self.assertIn(reason, str(self.last["kept_in_order"]))

    def check_extension(self, name, body, keeps_triangles=True, on_mesh=False):
        def extend(file, primitive):
            file.use(name)
            (file.json["meshes"][0] if on_mesh else primitive)["extensions"] = {name: body}

        self.check(extend, keeps_triangles, name)

    def test_extensions_that_count(self):
        self.check_extension("FB_ngon_encoding", {})
        self.check_extension("EXAMPLE_faces", {"hard": [3, 4]})
        self.check_extension("EXT_mesh_manifold", {"manifoldPrimitive": {}}, on_mesh=True)
        self.check_extension("EXT_mesh_features", {"featureIds": [{"featureCount": 36}]}, False)

    def test_lines_on_the_same_vertices(self):
        def add_lines(file, primitive):
            file.show({"attributes": primitive["attributes"], "mode": 3})

        self.check(add_lines, False, "points or lines")

    def test_data_that_an_extension_reads(self):
        def referring(**body):
            def refer(file, _):
                file.use("EXAMPLE_collider")
                file.json["extensions"] = {"EXAMPLE_collider": body}

            return refer

        self.check(referring(accessor=1), False, "something else reads their data")
        self.check(referring(bufferView=0), True, "something else reads the indices")

    def test_explicit_feature_ids_pin_nothing(self):
        points, indices = grid(5)
        file = Builder()
        file.use("EXT_mesh_features")
        features = {"featureIds": [{"featureCount": 6, "attribute": 0}]}
        primitive = file.primitive(points, indices, extensions={"EXT_mesh_features": features})
        primitive["attributes"]["_FEATURE_ID_0"] = file.accessor([p[:1] for p in points], "B")
        file.show(primitive)
        self.assertNotEqual(self.rewrite(file)[1].rows(1), points)
        self.assertEqual(self.last["kept_in_order"], [])


class GltfSamples(GltfTest):
    def test_real_files(self):
        if not SAMPLES.exists():
            self.skipTest(f"no third-party meshes in {SAMPLES}")
        self.validator_flags = ["--missing-images"]
        counts = {"engine.glb": 121496, "space.glb": 50003, "balloon/scene.gltf": 35698}
        for name, triangles in counts.items():
            source = SAMPLES / "original" / name
            for verb in ("optimize", "strip"):
                after = self.write(verb, source, verb + source.name, "--effort", "fast")
                self.run_command("verify", source, after.path)
                for key in ("nodes", "materials", "textures", "images"):
                    self.assertEqual(after.json.get(key), Gltf(source).json.get(key))
            flat = self.write("convert", source, source.stem + ".obj")
            self.assertEqual(self.last["triangles"], triangles)
            self.write("convert", flat, source.stem + "_flat.glb")
            self.assertEqual(self.last["triangles"], triangles)
