"""What -f may replace, and what a rewrite in place may lose."""

import shutil

from gltf_files import TRIANGLE, Builder, Gltf, grid, png
from support import CASES, CommandTest

FACE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nusemtl wall\nf 1/1 2/2 3/3\n"
RED, BLUE = "newmtl wall\nKd 1 0 0\n", "newmtl wall\nKd 0 0 1\n"
LOOSE = CASES / "ps1" / "loose"


class FilesTest(CommandTest):
    def put(self, name, contents):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path

    def contents(self, folder="."):
        top = self.folder / folder
        files = (path for path in top.rglob("*") if path.is_file())
        return {str(path.relative_to(top)): path.read_bytes() for path in files}

    def put_gltf(self, name, binary, side=3, start=b"", image=None):
        """Returns the bytes of its buffer, in which `start` comes before its own."""
        built = Builder()
        built.data = start
        built.show(built.primitive(*grid(side)))
        if image:
            built.add("images", uri=image)
        path = self.put(name, "")
        path.with_name(binary).write_bytes(built.data)
        built.save(path, binary)
        return built.data

    def put_textured(self, name, shade):
        self.put(f"{name}.png", png(shade))
        stem = name.rpartition("/")[2]
        self.put(f"{name}.mtl", f"newmtl wall\nmap_Kd {stem}.png\n")
        self.put(f"{name}.obj", f"mtllib {stem}.mtl\n{FACE}")

    def drawn(self, name):
        return Gltf(self.folder / name).drawn()

    def library_of(self, name):
        path = self.folder / name
        (line,) = (line for line in path.read_text().splitlines() if line.startswith("mtllib"))
        return path.with_name(line.split()[1]).read_text()

    def assert_refused(self, cause, *arguments):
        before = self.contents()
        self.assertIn(cause, self.run_command(*arguments, "-f", exits=1).stderr)
        self.assertEqual(self.contents(), before)


class Companions(FilesTest):
    def test_the_input_keeps_its_buffer_and_reruns_add_no_files(self):
        data = self.put_gltf("original.gltf", "scene.bin")
        for verb in "strip", "optimize", "convert", "strip":
            report = self.report(verb, "original.gltf", "scene.gltf", "-f")
            self.assertEqual(report["files"], ["scene-2.bin", "scene.gltf"])
            self.assertEqual(len(self.files()), 4)
            self.assertEqual(self.contents()["scene.bin"], data)
            self.assertEqual(self.drawn("scene.gltf"), self.drawn("original.gltf"))

    def test_an_input_in_another_folder_keeps_a_buffer_that_the_output_names_too(self):
        data = self.put_gltf("out/a.gltf", "a.bin")
        self.put("a.gltf", self.contents()["out/a.gltf"].replace(b"a.bin", b"out/a.bin"))
        self.run_command("strip", "a.gltf", "out/a.gltf", "-f")
        self.assertEqual(self.contents()["out/a.bin"], data)

    def test_an_assets_own_companions_are_replaced(self):
        self.put_gltf("a.gltf", "a.bin")
        self.put("b.mtl", "newmtl wall\nKd 1.0 0.0 0.0\n")
        self.put("b.obj", "mtllib b.mtl\n" + FACE)
        (self.folder / "link.gltf").symlink_to("a.gltf")
        before = self.contents()
        for name in "a.gltf", "b.obj":
            self.run_command("strip", name, name, "-f")
        after = self.contents()
        self.assertEqual(after.keys(), before.keys())
        self.assertFalse(after.items() & before.items())

    def test_a_buffer_that_holds_more_stays(self):
        data = self.put_gltf("a.gltf", "a.bin", start=b"another's data..")
        self.run_command("convert", "a.gltf", "a.gltf", "-f")
        self.assertEqual(self.contents()["a.bin"], data)

    def test_a_library_that_holds_more_stays(self):
        self.put("in/a.obj", "mtllib a.mtl\n" + FACE)
        for library in BLUE, RED:
            self.put("in/a.mtl", library)
            self.run_command("convert", "in/a.obj", "a.obj", "-f")
            self.assertEqual(self.files(), ["a.mtl", "a.obj", "in"])
        fuller = BLUE + "newmtl spare\nKd 0 1 0\n"
        self.put("a.mtl", fuller)
        self.run_command("convert", "in/a.obj", "a.obj", "-f")
        self.assertEqual(self.contents()["a.mtl"], fuller.encode())
        self.assertEqual(self.library_of("a.obj"), RED)

    def test_a_sibling_keeps_what_it_shares(self):
        data = self.put_gltf("a.gltf", "a.bin")
        self.put("b.gltf", self.contents()["a.gltf"].replace(b"a.bin", b"link.bin"))
        (self.folder / "link.bin").symlink_to("a.bin")
        self.run_command("strip", "a.gltf", "a.gltf", "-f")
        self.assertEqual(self.contents()["a.bin"], data)

        self.put("c.mtl", RED)
        self.put("c.obj", "mtllib c.mtl\n" + FACE)
        (self.folder / "d.obj").hardlink_to(self.folder / "c.obj")
        self.put("in/c.mtl", BLUE)
        self.put("in/c.obj", "mtllib c.mtl\n" + FACE)
        self.run_command("convert", "in/c.obj", "c.obj", "-f")
        self.assertEqual((self.library_of("c.obj"), self.library_of("d.obj")), (BLUE, RED))

    def test_each_asset_keeps_its_texture(self):
        (self.folder / "built").mkdir()
        for name in "chair", "table":
            self.put_gltf(f"{name}/scene.gltf", "scene.bin", image="maps/base.png")
        for shade in 0, 0, 100:
            shades = {"chair": shade + 1, "table": shade + 2}
            for name, own in shades.items():
                self.put(f"{name}/maps/base.png", png(own))
                self.run_command("optimize", f"{name}/scene.gltf", f"built/{name}.gltf", "-f")
            for name, own in shades.items():
                self.assertEqual(Gltf(self.folder / f"built/{name}.gltf").image(0), png(own))
            self.assertEqual(sorted(self.contents("built/maps")), ["base-2.png", "base.png"])

    def test_an_embedded_image_replaces_no_file_of_its_name(self):
        self.put_textured("in/a", 1)
        self.run_command("convert", "in/a.obj", "a.glb")
        self.put("b_image0.png", "mine")
        self.run_command("convert", "a.glb", "b.obj", "-f")
        self.assertEqual(self.contents()["b_image0.png"], b"mine")
        self.assertIn("b_image0-2.png", self.library_of("b.obj"))

    def test_a_tim_is_replaced_only_if_it_is_the_models_alone(self):
        for shade in 100, 200:
            self.put_textured("in/a", shade)
            before = self.contents().get("a_0.tim")
            self.run_command("convert", "in/a.obj", "a.tmd", "-f")
            self.assertNotEqual(self.contents()["a_0.tim"], before)
        self.run_command("convert", "in/a.obj", "a.hmd")
        self.put_textured("in/a", 50)
        self.assert_refused("a_0.tim: cannot write", "convert", "in/a.obj", "a.tmd")
        shutil.copy(LOOSE / "depth1.tim", self.folder / "b_0.tim")
        self.assert_refused("b_0.tim: cannot write", "convert", "in/a.obj", "b.tmd")

    def test_extracting_replaces_only_an_earlier_extraction(self):
        shutil.copy(LOOSE / "depth1.tim", self.folder / "a.bin")
        picture = self.put("out/a.bin_00000000.png", "mine")
        done = self.run_command("scan", "a.bin", "--extract", "out", "-f", exits=1)
        self.assertIn("no earlier extraction", done.stderr)
        self.assertEqual(picture.read_text(), "mine")
        stored = self.put("out/a.bin_00000000.tim", "old")
        done = self.run_command("scan", "a.bin", stored, "--extract", "out", "-f", exits=1)
        self.assertIn("it is an input", done.stderr)
        self.run_command("scan", "a.bin", "--extract", "out", "-f")
        self.assertEqual(picture.read_bytes()[:4], b"\x89PNG")

    def test_a_library_outside_the_folder_needs_permission(self):
        private = self.put("private.mtl", RED + "note secret\n")
        self.put("in/own.mtl", "")
        (self.folder / "out").mkdir()
        (self.folder / "in/link.mtl").symlink_to(private)
        for line in "../private.mtl", "..\\private.mtl", private, "own.mtl link.mtl":
            self.put("in/a.obj", f"mtllib {line}\n{FACE}")
            self.assert_refused("is outside the asset's folder", "convert", "in/a.obj", "o.obj")
            for verb, *rest in (
                ["info"],
                ["raycast", "--ray", "0.2,0.2,1,0,0,-1"],
                ["convert", "out/o.stl", "-f", "-q"],
                ["convert", "out/o.gltf", "-f", "-q"],
                ["pack", "out/o.lace", "-f", "-q"],
            ):
                self.assertIn("--outside-files", self.run_command(verb, "in/a.obj", *rest).stderr)
            self.assertNotIn(b"secret", b"".join(self.contents("out").values()))
            self.run_command("convert", "in/a.obj", "o.obj", "-f", "--outside-files")
            self.assertIn("secret", self.library_of("o.obj"))

    def test_a_library_that_is_not_read_keeps_its_line_in_place(self):
        private = self.put("private.mtl", RED)
        self.put("in/own.mtl", "newmtl floor\nKd 0 1 0\n")
        for line, is_link in ("a.mtl", False), ("../private.mtl", False), ("a.mtl", True):
            if is_link:
                (self.folder / "in/a.mtl").symlink_to(private)
            for more in "", "mtllib own.mtl\nusemtl floor\nf 3/3 2/2 1/1\n":
                path = self.put("in/a.obj", f"mtllib {line}\n{FACE}{more}")
                for _ in range(2):
                    self.assertIn(line, self.run_command("optimize", path, path, "-f", "-q").stderr)
                lines = path.read_text().splitlines()
                first, *others = (text.split()[1] for text in lines if text.startswith("mtllib"))
                self.assertEqual((first, len(others)), (line, len(more) > 0))
                self.assertIn("usemtl wall", lines)
                self.assertNotIn(line, others)
                for other in others:
                    self.assertEqual(path.with_name(other).read_text(), "newmtl floor\nKd 0 1 0\n")
                    path.with_name(other).unlink()
                self.assertEqual(path.with_name("a.mtl").exists(), is_link)
        self.assertEqual(private.read_text(), RED)

    def test_a_companion_that_is_left_behind_is_stale(self):
        self.put_gltf("in/a.gltf", "data.bin")
        self.put("in/looks.mtl", RED)
        self.put("in/b.obj", "mtllib looks.mtl\n" + FACE)
        shutil.copytree(self.folder / "in", self.folder / "all")
        for name, stale in ("in/a.gltf", "in/data.bin"), ("in/b.obj", "in/looks.mtl"):
            self.assertEqual(self.report("optimize", name, name, "-f")["stale"], [stale])
            self.assertEqual(self.report("optimize", name, name, "-f")["stale"], [])
        results = self.report("optimize", "all", "all", "-f")["results"]
        self.assertEqual([one["stale"] for one in results], [["all/data.bin"], ["all/looks.mtl"]])

        self.put_gltf("c.gltf", "shared.bin")
        self.put("in/d.gltf", self.contents()["c.gltf"].replace(b"shared", b"../shared"))
        self.assertEqual(self.report("optimize", "c.gltf", "c.gltf", "-f")["stale"], [])


class Neighbors(FilesTest):
    """A file and a folder are converted over the same outputs, and must spare the same files."""

    def assert_kept(self, name):
        for stem in "ab":
            self.put(f"in/{stem}.obj", "mtllib lib.mtl\n" + FACE)
        self.put("in/lib.mtl", "newmtl wall\nmap_Kd maps/t.png\n")
        self.put("in/maps/t.png", png(200))
        for source, output, *flags in (
            ("in/a.obj", "art/a.gltf"),
            ("in/a.obj", "art/./a.gltf"),
            ("in", "art", "--to", "gltf"),
        ):
            shutil.copytree(self.folder / "top", self.folder / "copy")
            self.run_command("convert", source, f"copy/{output}", "-f", *flags)
            self.assertEqual(self.contents("copy")[name], self.contents("top")[name])
            self.assertEqual(Gltf(self.folder / "copy/art/a.gltf").image(0), png(200))
            shutil.rmtree(self.folder / "copy")

    def test_a_buffer_that_an_asset_above_or_below_uses(self):
        self.put_gltf("top/art/a.gltf", "a.bin")
        text = self.contents()["top/art/a.gltf"]
        for name, way in ("y.gltf", b"art/a.bin"), ("art/sub/deep/y.gltf", b"../../a.bin"):
            other = self.put(f"top/{name}", text.replace(b"a.bin", way))
            self.assert_kept("art/a.bin")
            other.unlink()

    def test_a_texture_that_a_library_in_a_subfolder_uses(self):
        self.put_gltf("top/art/a.gltf", "a.bin", image="maps/t.png")
        self.put("top/art/maps/t.png", png(1))
        self.put("top/art/m/a.mtl", "newmtl wall\nmap_Kd ../maps/t.png\n")
        self.assert_kept("art/maps/t.png")

    def test_too_much_to_search_gives_a_free_name(self):
        self.put_gltf("top/a.gltf", "a.bin")
        with self.put("top/sub/huge.gltf", "").open("wb") as sparse:
            sparse.truncate(2**30 + 1)
        report = self.report("strip", "top/a.gltf", "top/a.gltf", "-f")
        self.assertEqual(report["files"], ["top/a-2.bin", "top/a.gltf"])
        self.assertEqual(report["stale"], ["top/a.bin"])

    def test_an_assets_own_library_does_not_hold_its_images(self):
        for shade in 1, 2:
            self.put_textured("in/a", shade)
            self.run_command("convert", "in/a.obj", "in/a.glb", "-f")
            self.run_command("convert", "in/a.glb", "b.obj", "-f")
        self.assertEqual(self.files(), ["b.mtl", "b.obj", "b_image0.png", "in"])
        self.assertEqual(self.contents()["b_image0.png"], png(2))


class FolderCompanions(FilesTest):
    def assert_same_on_any_threads(self, verb, source, output, *flags, exits=0):
        """Runs it on copies of the folder `top`, and last on that itself."""
        outcomes = []
        for threads in 1, 4, 8:
            copy = self.folder / f"copy{threads}"
            shutil.copytree(self.folder / "top", copy, symlinks=True)
            places = copy / source, copy / output
            self.run_command(verb, *places, "-f", "-j", threads, *flags, exits=exits)
            outcomes.append(self.contents(copy))
            shutil.rmtree(copy)
        report = self.report(verb, f"top/{source}", f"top/{output}", "-f", *flags, exits=exits)
        self.assertEqual(outcomes, [self.contents("top")] * 3)
        return report

    def test_a_shared_buffer_in_place(self):
        data = self.put_gltf("top/ship.gltf", "ship.bin")
        self.put_gltf("top/hull.gltf", "ship.bin", 2, data)
        before = self.drawn("top/ship.gltf"), self.drawn("top/hull.gltf")
        self.assert_same_on_any_threads("optimize", ".", ".")
        names = self.contents().keys()
        self.assert_same_on_any_threads("strip", ".", ".")
        self.assertEqual((self.drawn("top/ship.gltf"), self.drawn("top/hull.gltf")), before)
        self.assertEqual(self.contents().keys(), names)

    def test_libraries_under_each_others_names(self):
        libraries = {"a.obj": "old", "b.obj": "a", "a.OBJ": "b", "A.obj": "a-2"}
        colors = {name: f"newmtl wall\nKd 0 0 {i}\n" for i, name in enumerate(libraries)}
        for name, library in libraries.items():
            self.put(f"top/in/{library}.mtl", colors[name])
            self.put(f"top/in/{name}", f"mtllib {library}.mtl\n{FACE}")
        for output in "out", "in":
            self.assert_same_on_any_threads("optimize", "in", output)
            for name, color in colors.items():
                self.assertEqual(self.library_of(f"top/{output}/{name}"), color)

    def test_different_textures_of_one_name(self):
        for i in range(5):
            self.put_textured(f"top/in/lib{i}/t", i)
            (self.folder / f"top/in/lib{i}/t.obj").unlink()
            self.put(f"top/in/{i}.obj", f"mtllib lib{i}/t.mtl\n{FACE}")
        self.assert_same_on_any_threads("convert", "in", "out", "--to", "gltf")
        for i in range(5):
            self.assertEqual(Gltf(self.folder / f"top/out/{i}.gltf").image(0), png(i))

    def test_an_atlas_that_all_outputs_share_is_updated(self):
        for name in "abc":
            self.put_gltf(f"top/in/{name}.gltf", f"{name}.bin", image="atlas.png")
        for shade in 1, 2:
            self.put("top/in/atlas.png", png(shade))
            self.assert_same_on_any_threads("optimize", "in", "out")
            self.assertEqual(self.contents("top/out")["atlas.png"], png(shade))
            self.assertEqual(len(self.contents("top/out")), 7)

    def test_an_output_that_is_another_input(self):
        mine = self.put("top/in/a.obj", FACE)
        self.put("top/in/in/a.obj", FACE + "f 3 2 1\n")
        report = self.assert_same_on_any_threads("convert", "in", ".", exits=1)
        self.assertIn("would replace the input top/in/a.obj", report["errors"][0])
        self.assertEqual(mine.read_text(), FACE)

    def test_a_link_to_a_file_that_is_rewritten(self):
        self.put_gltf("top/a.gltf", "a.bin")
        before = self.drawn("top/a.gltf")
        (self.folder / "top/b.gltf").symlink_to("a.gltf")
        self.assert_same_on_any_threads("strip", ".", ".")
        self.assertEqual([self.drawn(f"top/{name}.gltf") for name in "ab"], [before] * 2)


class NumberedParts(FilesTest):
    """A file of several TIM images is the smallest input that gives parts."""

    def put_images(self, name, count, image="depth1.tim"):
        self.put(name, (LOOSE / image).read_bytes() * count)

    def test_a_part_replaces_no_other_output(self):
        self.put_images("in/a.tim", 2)
        self.put_images("in/a_0.tim", 1, "depth2.tim")
        report = self.report("convert", "in", "out", "--to", "png", "-f", exits=1)
        self.assertIn("it is the output of in/a_0.tim", report["errors"][0])
        self.assertEqual(list(self.contents("out")), ["a_0.png"])

    def test_a_part_replaces_no_source(self):
        self.write_grid("rock.obj", 256)
        self.put("rock_0.obj", FACE)
        self.put("rock_1.obj", FACE)
        self.assert_refused("may not be a part", "convert", "rock.obj", "rock.obj", "--split")
        (self.folder / "rock.obj").rename(self.folder / "rock_1.obj")
        self.assert_refused("it is an input", "convert", "rock_1.obj", "rock.obj", "--split")

    def test_a_lone_numbered_file_is_no_earlier_part(self):
        self.put_images("a.tim", 2)
        self.put("a_0.png", "mine")
        self.assert_refused("may not be a part", "convert", "a.tim", "a.png")

    def test_numbered_files_that_no_cut_would_leave_are_no_earlier_parts(self):
        self.write_grid("big.obj", 256)
        words = "convert", "big.obj", "rock.obj", "--split"
        self.put("rock_0.obj", FACE)
        self.put("rock_1.obj", FACE)
        self.assert_refused("may not be a part", *words)
        shutil.copy(self.folder / "big.obj", self.folder / "rock_0.obj")
        self.assert_refused("may not be a part", *words)

    def test_earlier_parts_of_a_mesh_are_replaced(self):
        for size in 256, 257:
            self.write_grid("big.obj", size)
            self.report("convert", "big.obj", "a.stl", "--split", "-f")
        sizes = [len(self.contents()[name]) for name in ("a_0.stl", "a_1.stl")]
        self.assertEqual(sum(sizes), 2 * 84 + 50 * 2 * 257**2)

    def test_only_our_own_images_are_earlier_parts(self):
        self.put_images("a.tim", 2)
        self.report("convert", "a.tim", "a.png")
        self.put_images("a.tim", 4, "depth2.tim")
        self.put("a_3.png", "after a gap")
        self.assert_refused("a_3.png: cannot write", "convert", "a.tim", "a.png")
        self.put("a_1.png", self.contents()["a_1.png"] + b"edited")
        self.assert_refused("a_0.png: cannot write", "convert", "a.tim", "a.png")

    def test_stale_parts_are_named(self):
        for count, image, stale in (
            (4, "depth0.tim", []),
            (2, "depth1.tim", ["a_2.png", "a_3.png"]),
            (1, "depth1.tim", ["a_0.png", "a_1.png", "a_2.png", "a_3.png"]),
            (4, "depth2.tim", ["a.png"]),
        ):
            self.put_images("a.tim", count, image)
            report = self.report("convert", "a.tim", "a.png", "-f")
            self.assertEqual(report["stale"], stale)
            self.assertEqual(len(report["warnings"]), len(stale) > 0)


class Losses(FilesTest):
    def put_lossy_files(self):
        self.put("in/curve.obj", FACE + "curv 0 1 1 2\n")
        self.put("in/no_library.obj", "mtllib absent.mtl\n" + FACE + "vt 0 0 0.5\n")
        self.put("in/tail.off", "OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\nmore data\n")
        built = Builder()
        built.show(built.primitive(TRIANGLE))
        path = built.save(self.folder / "in/buffers.gltf")
        second = '[{"byteLength": 1, "uri": "data:,x"}, {"name": "second", "byteLength'
        text = path.read_text().replace('[{"byteLength', second, 1)
        path.write_text(text.replace('"buffer": 0', '"buffer": 1'))
        return sorted(self.contents("in"))

    def test_a_rewrite_in_place_loses_nothing_unasked(self):
        names = self.put_lossy_files()
        for verb in "convert", "optimize", "strip":
            self.assert_refused("in place would lose data", verb, "in", "in/")
        for name in names:
            self.assert_refused("in place would lose data", "convert", f"in/{name}", f"./in/{name}")
        self.assertEqual(self.report("convert", "in", "in", "-f", "--allow-loss")["done"], 4)

    def test_what_is_no_content_stops_nothing(self):
        self.put("in/a.obj", "# A comment\n" + FACE)
        self.put_textured("b", 100)
        for name in "c.stl", "d.tmd", "e.hmd", "f.ply":
            self.run_command("convert", "b.obj", f"in/{name}")
        self.put("in/c.stl", self.contents()["in/c.stl"] + b"\0\0")
        self.assertEqual(self.report("strip", "in", "in", "-f")["done"], 5)
        self.run_command("convert", "in/d.tmd", "in/d.tmd", "-f", "--lit", "no", "--single-sided")

    def test_a_text_stl_keeps_its_names_unless_binary_is_asked_for(self):
        path = self.put("a.stl", (CASES / "several_solids.stl").read_bytes())
        self.assertEqual(self.report("optimize", path, path, "-f")["not_kept"], [])
        report = self.report("optimize", path, path, "-f", "--encoding", "binary")
        self.assertIn("groups", report["not_kept"])

    def test_an_stl_at_map_coordinates_is_text_unless_binary_is_asked_for(self):
        self.put("a.obj", b"v 4000000.1 0 0\nv 4000009.1 0 0\nv 4000000.1 9 0\nf 1 2 3\n")
        self.assertEqual(self.report("convert", "a.obj", "text.stl")["not_kept"], [])
        report = self.report("convert", "a.obj", "binary.stl", "--encoding", "binary")
        self.assertIn("positions move by up to 0.1", report["not_kept"][0])
        self.assertIn(b"vertex 4000000.1 ", self.contents()["text.stl"])
        self.assertEqual(len(self.contents()["binary.stl"]), 84 + 50)

    def test_quiet_hides_no_loss(self):
        self.put_lossy_files()
        done = self.run_command("strip", "in", "out", "--to", "stl", "-q")
        self.assertEqual(done.stdout, "")
        self.assertIn("in/curve.obj: passed over statements of free-form", done.stderr)
        self.assertIn("in/curve.obj -> out/curve.stl: not kept: UVs", done.stderr)
        self.assertIn("cannot read the material file", done.stderr)
        done = self.run_command("pack", "in/curve.obj", "a.lace", "--positions-only", "-q")
        self.assertIn("not kept: UVs", done.stderr)

    def test_quiet_hides_advice(self):
        self.put("a.obj", FACE + "v 5 0 0\nv 6 0 0\nv 5 1 0\nf 4 5 6\n")
        self.assertIn("few triangles share", self.run_command("strip", "a.obj", "a.ply").stderr)
        self.assertEqual(self.run_command("strip", "a.obj", "b.ply", "-q").stderr, "")
