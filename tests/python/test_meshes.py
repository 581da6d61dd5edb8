import dataclasses
import html
import pathlib
import re
import shutil

import numpy as np
import trilace
import trimesh
from support import CASES, FolderTest, acmr, drawn, terrain


def shuffled(side):
    positions, faces = terrain(side)
    return trilace.Mesh(positions, np.random.default_rng(1).permutation(faces))


def unrolled(indices):
    for strip in np.split(indices, np.flatnonzero(indices == trilace.RESTART)):
        strip = strip[strip != trilace.RESTART]
        for k, (a, b, c) in enumerate(zip(strip, strip[1:], strip[2:])):
            if len({a, b, c}) == 3:
                yield (b, a, c) if k % 2 else (a, b, c)


class Meshes(FolderTest):
    def test_simplify_keeps_its_limit_by_trimesh(self):
        given = trimesh.creation.icosphere(3)
        mesh, max_error, rms_error = trilace.simplify(given, max_error=0.03)
        self.assertTrue(len(mesh.triangles) < 300 and rms_error < max_error <= 0.03)
        left = trimesh.Trimesh(mesh.positions, mesh.triangles)
        self.assertTrue(left.is_watertight)
        distances = trimesh.proximity.closest_point_naive(left, given.vertices)[1]
        self.assertTrue(max_error / 2 < distances.max() <= max_error)
        with self.assertRaisesRegex(trilace.ArgumentError, "ratio"):
            trilace.simplify(given)

    def test_meshlets_hold_every_triangle_within_their_spheres(self):
        positions, faces = terrain(20)
        made = trilace.build_meshlets(faces, positions, max_vertices=32)
        found = []
        for meshlet, bounds in zip(made.meshlets, made.bounds, strict=True):
            own = made.vertices[meshlet["vertex_offset"] :][: meshlet["vertex_count"]]
            corners = made.triangles[meshlet["triangle_offset"] :][: 3 * meshlet["triangle_count"]]
            found += own[corners].reshape(-1, 3).tolist()
            furthest = np.linalg.norm(positions[own] - bounds["center"], axis=1).max()
            self.assertTrue(len(own) <= 32 and 0.9 < furthest / bounds["radius"] < 1.0001)
        self.assertEqual(sorted(found), sorted(np.asarray(faces).tolist()))

    def test_points_and_lines_are_kept_or_reported(self):
        positions = np.array([[9, 9, 9], [0, 0, 0], [1, 0, 0], [0, 1, 0], [5, 5, 5]], np.float32)
        mesh = trilace.Mesh(positions, [[1, 2, 3]], lines=[[0, 1]], points=[4])
        trilace.save(trilace.optimize(mesh), "mixed.glb")
        back = trilace.load("mixed.glb")
        self.assertEqual(back.positions[back.lines].tolist(), [[[9, 9, 9], [0, 0, 0]]])
        self.assertEqual(back.positions[back.points].tolist(), [[5, 5, 5]])
        self.assertEqual(trilace.analyze(back).lines, 1)
        with self.assertWarnsRegex(trilace.TrilaceWarning, "not kept: points, lines"):
            trilace.pack(mesh)

        cloud = trilace.optimize(trilace.Mesh(positions, []))
        self.assertEqual(cloud.positions[cloud.points].tolist(), positions.tolist())
        for write in (trilace.save, "cloud.stl"), (trilace.pack, "cloud.lace"):
            self.assertRaisesRegex(trilace.BadInputError, "no triangles", write[0], cloud, write[1])
        for wrong in {"lines": [[0, 5]]}, {"lines": [0, 1]}, {"points": [-1]}, {"points": [0.5]}:
            self.assertRaises(trilace.ArgumentError, trilace.Mesh, positions, [], **wrong)

    def test_each_job_writes_the_bytes_of_the_command(self):
        trilace.save(shuffled(12), "in.ply")
        mesh = trilace.load("in.ply")
        for result, words in [
            (trilace.optimize(mesh), "optimize"),
            (trilace.optimize(mesh, cache=24, effort="fast"), "optimize --cache 24 --effort fast"),
            (
                trilace.optimize(mesh, cache="amd", overdraw=1.1),
                "optimize --cache amd --overdraw 1.1",
            ),
            (trilace.optimize(mesh, cache=None), "optimize"),
            (trilace.optimize(mesh, cache="none"), "optimize --cache none"),
            (trilace.strip(mesh, threads=2), "strip"),
            (trilace.strip(mesh, cache=None, min_strip=9), "strip --cache none --min-strip 9"),
            (trilace.strip(mesh, max_strip=8, swaps=False), "strip --max-strip 8 --swaps no"),
        ]:
            [ours] = trilace.save(result, "ours.ply", overwrite=True)
            self.command(*words.split(), "in.ply", "theirs.ply", "-f")
            self.assertEqual(ours.read_bytes(), pathlib.Path("theirs.ply").read_bytes(), words)
        with self.assertRaisesRegex(trilace.ArgumentError, "needs the vertices"):
            trilace.order_triangles([[0, 1, 2]], cache="none")
        trilace.pack_files("in.ply", "ours.lace", bits=12, source_ids=True)
        self.command("pack", "in.ply", "theirs.lace", "--bits", "12", "--source-ids")
        self.assertEqual(*(pathlib.Path(f"{n}.lace").read_bytes() for n in ("ours", "theirs")))

    def test_a_file_larger_than_memory_is_sorted_on_disk(self):
        trilace.save(terrain(500), "in.ply")
        with self.assertRaisesRegex(trilace.FileError, "absent"):
            trilace.pack_files("in.ply", "a.lace", memory=64 << 20, temp_dir="absent")
        self.assertEqual(trilace.pack_files("in.ply", "a.lace", memory=64 << 20).triangles, 500_000)

    def test_analysis_is_that_of_info(self):
        trilace.save(shuffled(6), "in.ply")
        info = self.command("info", "in.ply")
        for key, value in dataclasses.asdict(trilace.analyze(trilace.load("in.ply"))).items():
            np.testing.assert_allclose(value, info[key], rtol=1e-3, err_msg=key)

    def test_bare_indices_keep_their_triangles(self):
        mesh = shuffled(20)
        expected = drawn(mesh.positions, mesh.triangles)
        ordered = trilace.order_triangles(mesh.triangles, cache=16)
        self.assertLess(acmr(ordered), 0.7)
        renumbered, sources = trilace.order_vertices(ordered)
        self.assertEqual(renumbered[0].tolist(), [0, 1, 2])
        self.assertEqual(drawn(mesh.positions[sources], renumbered), expected)
        strips = trilace.make_strips(mesh.triangles)
        self.assertEqual(drawn(mesh.positions, np.array(list(unrolled(strips.indices)))), expected)

    def test_trimesh_reads_what_we_write_and_we_what_it_does(self):
        ball = trimesh.creation.icosphere(1)
        ball.vertices = np.round(ball.vertices * 64) / 64
        expected = drawn(ball.vertices, ball.faces)
        for name in "a.ply", "a.stl", "a.glb", "a.off":
            trilace.save(ball, name)
            theirs = trimesh.load_mesh(name, process=False)
            self.assertEqual(drawn(theirs.vertices, theirs.faces), expected)
            ball.export(name)
            ours = trilace.load(name)
            self.assertEqual(drawn(ours.positions, ours.triangles), expected)

    def test_errors_have_the_messages_of_the_command(self):
        for path, kind in [
            (CASES / "index_past_end.obj", trilace.BadInputError),
            (CASES / "truncated.ply", ValueError),
            (self.folder / "absent.ply", FileNotFoundError),
        ]:
            with self.assertRaises(kind) as caught:
                trilace.load(path)
            self.assertEqual([str(caught.exception)], self.command("info", path, exits=1)["errors"])

    def test_nothing_is_overwritten_or_dropped_in_silence(self):
        mesh = shuffled(2)
        for write, name in (trilace.save, "a.ply"), (trilace.pack, "a.lace"):
            path = self.write(name, "mine")
            with self.assertRaisesRegex(OSError, "already exists"):
                write(mesh, name)
            self.assertEqual(path.read_text(), "mine")
            write(mesh, name, overwrite=True)
            self.assertEqual(len(trilace.load(name).triangles), 8)
        textured = trilace.Mesh(mesh.positions, mesh.triangles, uvs=mesh.positions[:, :2])
        with self.assertWarnsRegex(trilace.TrilaceWarning, "not kept: UVs") as caught:
            trilace.save(textured, "a.stl")
        self.assertEqual(caught.filename, __file__)
        with self.assertWarnsRegex(trilace.TrilaceWarning, "material file"):
            trilace.load(CASES / "missing_mtl.obj")

    def test_an_stl_at_map_coordinates_is_text_unless_binary_is_asked_for(self):
        mesh = trilace.Mesh(np.eye(3) + 4000000.1, [[0, 1, 2]])
        trilace.save(mesh, "text.stl")
        with self.assertWarnsRegex(trilace.TrilaceWarning, "double precision"):
            trilace.save(mesh, "binary.stl", encoding="binary")
        self.assertIn(b"vertex 4000001.1 ", pathlib.Path("text.stl").read_bytes())
        self.assertEqual(pathlib.Path("binary.stl").stat().st_size, 84 + 50)

    def test_custom_attributes_are_packed_unless_they_are_dropped(self):
        self.write(
            "a.ply",
            "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n"
            "property float z\nproperty short quality\nelement face 1\n"
            "property list uchar int vertex_indices\nend_header\n"
            "0 0 0 -7\n1 0 0 8\n0 1 0 900\n3 0 1 2\n",
        )
        mesh = trilace.load("a.ply")
        back = trilace.open(trilace.pack(mesh, source_ids=True)).unpack()
        self.assertEqual(back.attributes["quality"].dtype, np.int16)
        self.assertEqual(back.attributes["quality"][back.triangles].tolist(), [[-7, 8, 900]])
        with self.assertWarnsRegex(trilace.TrilaceWarning, "not kept: custom attributes"):
            packed = trilace.pack(mesh, drop_custom_attributes=True)
        self.assertEqual(trilace.open(packed).unpack().attributes, {})

    def test_a_packed_texture_path_leads_from_the_output(self):
        self.write("in/a.mtl", "newmtl m\nmap_Kd wall.png\n")
        self.write("in/a.obj", "mtllib a.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
        trilace.pack(trilace.load("in/a.obj"), "a.lace")
        self.assertEqual(trilace.open("a.lace").contents.textures, ["in/wall.png"])

    def test_a_notebook_gets_the_viewer_and_names_stay_text(self):
        name = '</script></iframe>"><b>'
        self.write("a.obj", f"usemtl {name}\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
        mesh = trilace.load("a.obj")
        self.assertEqual(mesh.materials, (name,))
        frame = re.fullmatch(r'<iframe [^<>]* srcdoc="([^<>"]*)"></iframe>', mesh._repr_html_())
        self.assertEqual(html.unescape(frame[1]), mesh.to_html())
        page = mesh.to_html(title=name)
        self.assertIn("<canvas", page)
        self.assertNotIn("</iframe>", page)
        self.assertIn("too large", trilace.Mesh(*terrain(501))._repr_html_())

    def test_scan_finds_what_the_command_does(self):
        shutil.copy(CASES / "ps1/container.dat", ".")
        finds = trilace.scan("container.dat", extract="out")
        hits = self.command("scan", "container.dat")["hits"]
        self.assertEqual(
            [(f.offset, f.length, f.format, f.triangles) for f in finds],
            [(h["offset"], h["length"], h["format"], h["triangles"]) for h in hits],
        )
        self.assertEqual(finds[0].files[0].stat().st_size, finds[0].length)
        with self.assertRaisesRegex(trilace.ScanError, "absent.bin") as caught:
            trilace.scan(["absent.bin", "container.dat"])
        self.assertEqual(len(caught.exception.finds), len(hits))
