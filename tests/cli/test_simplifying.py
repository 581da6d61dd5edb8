"""`simplify`, and `--triangles` of other verbs, checked with none of the product's code."""

import collections
import itertools
import math
import random

from gltf_files import Builder, Gltf
from gltf_models import add_clip, as_floats, character, sheet
from gltf_player import dot, of_columns, posed_nodes, posed_primitive, product, unit, world_matrices
from gltf_support import GltfTest
from support import TESTS, ply_mesh


def minus(a, b):
    return [x - y for x, y in zip(a, b)]


def cross(a, b):
    return [a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3)]


def normal_of(triangle):
    return cross(minus(triangle[1], triangle[0]), minus(triangle[2], triangle[0]))


def distance_to(point, triangle):
    normal, is_over, least = normal_of(triangle), True, math.inf
    for a, b in zip(triangle, triangle[1:] + triangle[:1]):
        edge, offset = minus(b, a), minus(point, a)
        is_over = is_over and dot(cross(edge, offset), normal) > 0
        share = min(max(dot(offset, edge) / (dot(edge, edge) or 1), 0), 1)
        least = min(least, math.dist(offset, [share * x for x in edge]))
    return abs(dot(minus(point, triangle[0]), unit(normal))) if is_over else least


def distance_between(first, second):
    """The largest, both ways, over the corners and the centers."""
    largest = 0
    for ours, theirs in (first, second), (second, first):
        centers = [tuple(sum(axis) / 3 for axis in zip(*t)) for t in ours]
        for point in {*centers, *itertools.chain(*ours)}:
            least = math.inf
            for triangle in sorted(theirs, key=lambda t, p=point: math.dist(p, t[0])):
                least = min(least, distance_to(point, triangle))
                if least <= largest:
                    break
            largest = max(largest, least)
    return largest


def world_triangles(file, time=None):
    """By the name of the node that draws them."""
    nodes = posed_nodes(file, time)
    world, found = world_matrices(file, nodes), collections.defaultdict(list)
    for number, node in enumerate(nodes):
        joints = []
        if "skin" in node:
            skin = file.json["skins"][node["skin"]]
            binds = map(of_columns, file.rows(skin["inverseBindMatrices"]))
            joints = [product(world[j], bind) for j, bind in zip(skin["joints"], binds)]
        for primitive in file.primitives(node["mesh"]) if "mesh" in node else []:
            points = posed_primitive(
                file, primitive, node.get("weights", []), world[number], joints
            )
            found[node.get("name")] += [[points[i] for i in t] for t in file.triangles(primitive)]
    return found


def all_triangles(file, time=None):
    return list(itertools.chain(*world_triangles(file, time).values()))


def hill(x, y):
    return x, y, 0.15 * math.sin(5 * x + 1) * math.cos(4 * y)


def hills(side, x=0):
    return sheet(side, side, lambda u, v: hill(x + u, v))


def open_edges(triangles):
    edges = {(t[i - 1], t[i]) for t in triangles for i in range(3)}
    return {(a, b) for a, b in edges if (b, a) not in edges}


class SimplifyTest(GltfTest):
    def simplify(self, builder, *flags, verb="simplify"):
        number = len(self.outputs)
        before = Gltf(builder.save(self.folder / f"in{number}.gltf"))
        return before, self.write(verb, before.path, f"out{number}.glb", *flags)

    def write_hills(self, side=14):
        points, indices = hills(side)
        faces = list(zip(*[iter(indices)] * 3))
        lines = [f"v {x} {y} {z}" for x, y, z in as_floats(points)]
        lines += [f"f {a + 1} {b + 1} {c + 1}" for a, b, c in faces]
        (self.folder / "hills.obj").write_text("\n".join(lines))
        return [[points[i] for i in face] for face in faces]

    def triangles_in(self, name):
        self.run_command("convert", "-f", name, "read.ply")
        points, triangles = ply_mesh(self.folder / "read.ply")
        return [[points[i] for i in t] for t in triangles]


class SimplifyGoals(SimplifyTest):
    def test_the_first_goal_reached_ends_it(self):
        given = self.write_hills()
        loose = self.report("simplify", "hills.obj", "a.ply", "--ratio", 0.1, "--triangles", 60)
        self.assertIn((loose["triangles_before"], loose["triangles_after"]), [(392, 59), (392, 60)])
        distance = distance_between(given, self.triangles_in("a.ply"))
        self.assertTrue(loose["rms_error"] < distance <= loose["max_error"] < 1.5 * distance)
        limit = loose["max_error"] / 2
        tight = self.report(
            "simplify", "hills.obj", "b.ply", "--triangles", 60, "--max-error", limit
        )
        self.assertTrue(60 < tight["triangles_after"] < 200 and tight["max_error"] <= limit)
        self.assertEqual(tight["warnings"], [])

    def test_a_goal_is_needed_and_one_that_is_missed_is_told(self):
        self.write_hills()
        self.assertIn("--ratio", self.run_command("simplify", "hills.obj", "a.ply", exits=2).stderr)
        for flags in ("--ratio", 0), ("--ratio", 1.1), ("--triangles", 0), ("--max-error", 0):
            self.run_command("simplify", "hills.obj", "a.ply", *flags, exits=2)
        report = self.report("simplify", "hills.obj", "a.ply", "--triangles", 10, "--lock-borders")
        self.assertRegex(report["warnings"][0], r"5\d triangles are left, not 10")

    def test_threads_change_no_byte(self):
        self.write_hills(70)
        for threads in 1, 3:
            self.run_command(
                "simplify", "hills.obj", f"{threads}.ply", "--ratio", 0.3, "-j", threads
            )
        self.assertEqual(*((self.folder / f"{n}.ply").read_bytes() for n in (1, 3)))

    def test_a_limit_covers_the_rounding_of_the_output_too(self):
        given = self.write_hills()
        for verb, name, *flags in [
            ("simplify", "a.glb", "--quantize"),
            ("strip", "b.glb", "--triangles", 5),
            ("strip", "c.ply", "--triangles", 5),
            ("pack", "d.lace", "--triangles", 5),
        ]:
            report = self.report(verb, "hills.obj", name, "--max-error", 0.02, *flags)
            self.assertLess(report["triangles_after"], 150)
            distance = distance_between(given, self.triangles_in(name))
            self.assertTrue(distance <= report["max_error"] <= 0.02, name)
        flags = "--triangles", 5, "--max-error", 0.002, "--fixed", "8.8"
        self.assertIn(
            "rounding", self.run_command("strip", "hills.obj", "e.h", *flags, exits=2).stderr
        )

    def test_the_warning_of_a_console_names_a_count_that_fits(self):
        self.write_hills(40)
        (warning,) = self.report("strip", "hills.obj", "a.h", "--target", "ds")["warnings"]
        advice = warning.split("try ")[1].split()
        self.assertEqual(advice, ["--triangles", "2048"])
        report = self.report("strip", "hills.obj", "b.h", "--target", "ds", *advice)
        self.assertEqual((report["triangles_before"], report["warnings"]), (3200, []))
        self.assertIn(report["triangles_after"], (2047, 2048))


class SimplifyScenes(SimplifyTest):
    def test_the_document_is_kept(self):
        source = Gltf(TESTS / "cases/keep.glb")
        after = self.write("simplify", source.path, "out.glb", "--ratio", 0.7)
        self.assertLess(self.last["triangles_after"], self.last["triangles_before"])
        for key in "materials", "cameras", "scenes", "extensionsUsed":
            self.assertEqual(after.json.get(key), source.json.get(key))

    def test_skins_and_morphs_still_deform(self):
        before, after = self.simplify(character(), "--ratio", 0.4)
        at_rest = distance_between(all_triangles(before), all_triangles(after))
        self.assertTrue(0 < at_rest <= self.last["max_error"])
        moving = [world_triangles(file, 1.6)["arm"] for file in (before, after)]
        self.assertLess(distance_between(*moving), 0.08)

    def test_meshes_that_meet_still_meet(self):
        for places in [(0, 0.3)], [(0, 0.3), (5, 5.3)], [(0, 300)], [(300, 0)]:
            file = Builder()
            for half, name in enumerate(["left", "right"]):
                points, indices = hills(10, half)
                shift = places[0][half]
                own = as_floats([(x - shift, y, z) for x, y, z in points])
                mesh = file.add("meshes", primitives=[file.primitive(own, indices)])
                for place in places:
                    node = file.add(
                        "nodes",
                        name=f"{name} {place[0]}",
                        mesh=mesh,
                        translation=[place[half], 0, 0],
                    )
                    file.json["scenes"][0]["nodes"].append(node)
            drawn = world_triangles(self.simplify(file, "--ratio", 0.2)[1])
            self.assertEqual(self.last["triangles_before"], 400 * len(places))
            self.assertEqual(self.last["triangles_after"], sum(map(len, drawn.values())))
            self.assertLessEqual(self.last["triangles_after"], 80 * len(places))
            seams = [
                sorted(
                    {
                        p
                        for edge in open_edges(drawn[name])
                        for p in edge
                        if abs(p[0] - 1) < 0.1 and 0.05 < p[1] < 0.95
                    },
                    key=lambda p: p[1],
                )
                for name in (f"left {places[0][0]}", f"right {places[0][0]}")
            ]
            self.assertGreater(len(seams[0]), 1)
            for a, b in zip(*seams, strict=True):
                self.assertLess(math.dist(a, b), 1e-4)

    def test_triangles_go_by_size_in_the_world(self):
        file = Builder()
        for name, scale in ("large", 30), ("small", 1), ("speck", 1e-4):
            points, indices = hills(12)
            primitive = file.primitive(
                as_floats([(x, y, z * (1 + scale / 1e3)) for x, y, z in points]), indices
            )
            file.show(
                primitive, name=name, scale=[scale] * 3, translation=[0, 0, 0.1 / (1 + scale)]
            )
        _, after = self.simplify(file, "--triangles", 200)
        counts = {name: len(own) for name, own in world_triangles(after).items()}
        self.assertEqual(
            (sum(counts.values()), counts.get("speck")), (self.last["triangles_after"], None)
        )
        self.assertGreater(counts["large"], 5 * counts["small"])

    def test_keep_vertices_changes_only_indices(self):
        before, after = self.simplify(character(), "--ratio", 0.4, "--keep-vertices")
        self.assertLessEqual(self.last["triangles_after"], 0.4 * self.last["triangles_before"])
        for mesh in range(3):
            self.assertEqual(*(file.vertices(file.primitives(mesh)[0]) for file in (before, after)))

    def test_flat_shading_stays_flat(self):
        points, indices = hills(12)
        triangles = [as_floats([points[i] for i in t]) for t in zip(*[iter(indices)] * 3)]
        file = Builder()
        primitive = file.primitive(list(itertools.chain(*triangles)))
        normals = [unit(normal_of(t)) for t in triangles for _ in t]
        primitive["attributes"]["NORMAL"] = file.accessor(as_floats(normals))
        file.show(primitive)
        _, after = self.simplify(file, "--triangles", 40)
        vertices = after.sequence(after.primitives()[0])
        self.assertIn(len(vertices), (117, 120))
        for corners in zip(*[iter(vertices)] * 3):
            face = unit(normal_of([position for position, _ in corners]))
            self.assertTrue(all(dot(face, normal) > 0.999 for _, normal in corners))

    def test_quantized_and_draco_input_is_simplified(self):
        self.write_hills()
        self.run_command("convert", "hills.obj", "coarse.glb", "--position-bits", 7)
        for source in self.folder / "coarse.glb", TESTS / "io/compressed/draco.glb":
            output = self.write("simplify", source, f"less {source.name}", "--ratio", 0.5)
            self.assertLessEqual(2 * self.last["triangles_after"], self.last["triangles_before"])
            distance = distance_between(self.triangles_in(source), self.triangles_in(output.path))
            self.assertLessEqual(distance, self.last["max_error"] * (1 + 1e-5))


class StripCaches(SimplifyTest):
    def test_gltf_is_planned_for_gpus_unless_told_otherwise(self):
        self.write_hills(30)

        def figures(name, *flags):
            report = self.report("strip", "hills.obj", name, "-f", *flags)
            return report["indices_after"], self.report("info", name)["acmr_amd_measured"]

        self.assertEqual(figures("a.glb"), figures("a.glb", "--cache", "gpu"))
        self.assertEqual(figures("a.ply"), figures("a.ply", "--cache", 16))
        self.assertLess(figures("a.glb")[1], 0.9 * figures("a.glb", "--cache", 16)[1])


class SimplifyOddScenes(SimplifyTest):
    def test_a_pose_counts_even_if_its_node_is_squashed(self):
        file = Builder()
        points, indices = hills(12)
        wave = [
            {
                "POSITION": file.accessor(
                    as_floats([(0, 0.4 * math.sin(9 * x), 0) for x, _, _ in points])
                )
            }
        ]
        file.show(
            file.primitive(as_floats(points), indices, targets=wave), weights=[3], scale=[1, 1, 0]
        )
        before, after = self.simplify(file, "--triangles", 20)
        distance = distance_between(all_triangles(before), all_triangles(after))
        self.assertTrue(0 < distance <= self.last["max_error"])

    def test_a_mesh_that_is_not_drawn_costs_a_distant_one_nothing(self):
        results = []
        for has_spare in False, True:
            file = Builder()
            points, indices = hills(14)
            file.show(file.primitive(as_floats(points), indices), translation=[5e6, 4e6, 0])
            if has_spare:
                file.add("meshes", primitives=[file.primitive(as_floats(points[::-1]), indices)])
            _, after = self.simplify(file, "--max-error", 0.02)
            results.append(self.last["triangles_after"])
        self.assertLess(max(results), 120)
        self.assertTrue(2 < len(after.triangles(after.primitives(1)[0])) < 120)

    def test_countless_instances_are_measured_without_being_laid_out(self):
        file = Builder()
        points, indices = hills(20)
        file.use("EXT_mesh_gpu_instancing")
        places = file.accessor([(3 * i, 0, 0) for i in range(4000)], target=None)
        scales = file.accessor([(1 + i % 2, 1, 1) for i in range(4000)], target=None)
        instancing = {"attributes": {"TRANSLATION": places, "SCALE": scales}}
        file.show(
            file.primitive(as_floats(points), indices),
            extensions={"EXT_mesh_gpu_instancing": instancing},
        )
        files = self.simplify(file, "--ratio", 0.1)
        self.assertEqual(self.last["triangles_before"], 3_200_000)
        wide = [[[(2 * x, y, z) for x, y, z in t] for t in all_triangles(each)] for each in files]
        self.assertTrue(
            self.last["max_error"] / 4 < distance_between(*wide) <= self.last["max_error"]
        )

    def test_doubles_that_floats_cannot_tell_apart(self):
        lines = [f"v {i // 2} {i // 2 + i % 2 * 1e-9} {i // 2}" for i in range(2, 44)]
        lines += [f"f {i + i % 2} {i + 1 - i % 2} {i + 2}" for i in range(1, 41)]
        (self.folder / "thin.obj").write_text("\n".join(lines))
        report = self.report("simplify", "thin.obj", "out.obj", "--ratio", 0.5, timeout=60)
        self.assertEqual(report["triangles_before"], 40)

    def test_rounding_doubles_to_floats_is_part_of_the_error(self):
        points, indices = sheet(8, 8, lambda u, v: (1e5 * u + 0.123456, 1e5 * v + 0.654321, 0.1))
        lines = [f"v {x} {y} {z}" for x, y, z in points]
        lines += [f"f {a + 1} {b + 1} {c + 1}" for a, b, c in zip(*[iter(indices)] * 3)]
        (self.folder / "wide.obj").write_text("\n".join(lines))
        self.assertGreater(
            self.report("simplify", "wide.obj", "a.glb", "--ratio", 1)["max_error"], 1e-3
        )
        self.run_command("simplify", "wide.obj", "b.glb", "--max-error", 1e-3, exits=2)

    def test_what_animation_grows_is_not_taken_for_a_speck(self):
        for size, by_morph in (0, True), (1e-3, True), (1e-3, False):
            file = Builder()
            points, indices = hills(8)
            file.show(file.primitive(as_floats(points), indices), name="ground")
            if by_morph:
                small = as_floats([tuple(size * x for x in point) for point in points])
                target = {"POSITION": file.accessor(as_floats(points))}
                file.show(
                    file.primitive(small, indices, targets=[target]), name="grows", weights=[0]
                )
                add_clip(file, [(1, "weights", lambda t: (t / 2,))], keys=2)
            else:
                file.show(
                    file.primitive(as_floats(points), indices), name="grows", scale=[size] * 3
                )
                add_clip(file, [(1, "scale", lambda t: (t / 2,) * 3)], keys=2)
            grown = [
                world_triangles(each, 2)["grows"] for each in self.simplify(file, "--ratio", 0.6)
            ]
            self.assertLessEqual(self.last["triangles_after"], 0.6 * 256)
            self.assertLess(distance_between(*grown), 0.05)

    def test_the_file_draws_no_more_than_the_report_counts(self):
        file = Builder()
        points, indices = hills(8)
        file.show(file.primitive(as_floats(points), indices))
        file.use("EXT_mesh_gpu_instancing")
        places = file.accessor([(i / 50, 0, 0) for i in range(5)], target=None)
        specks = as_floats([tuple(x / 1e4 for x in point) for point in points])
        instancing = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": places}}}
        file.show(file.primitive(specks, indices), extensions=instancing)
        _, after = self.simplify(file, "--triangles", 100)
        self.assertEqual(self.last["primitives_removed"], 1)
        self.assertEqual(self.report("info", after.path)["triangles"], self.last["triangles_after"])

    def test_a_large_mesh_in_no_order(self):
        points, indices = hills(320)
        triangles = list(zip(*[iter(indices)] * 3))
        random.Random(1).shuffle(triangles)
        file = Builder()
        primitive = file.primitive(points, list(itertools.chain(*triangles)))
        primitive["attributes"]["TEXCOORD_0"] = file.accessor([point[:2] for point in points])
        file.show(primitive)
        _, after = self.simplify(file, "--max-error", 0.01, "--effort", "fast")
        self.assertLess(self.last["triangles_after"], 400)
        for (x, y, z), uv in after.vertices(after.primitives()[0]):
            self.assertLess(max(abs(z - hill(x, y)[2]), math.dist(uv, (x, y))), 0.02)
