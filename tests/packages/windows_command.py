"""The Windows command in TRILACE: what only it does, and its bytes beside those of NATIVE."""

import os
import shutil
import subprocess
import unittest

from support import CASES, SAMPLES, CommandTest

SOURCES = [CASES / "keep.glb", SAMPLES / "welded" / "pig.ply", *SAMPLES.parent.glob("scenes/*.glb")]
JOBS = [
    "optimize a out.glb",
    "optimize a small.glb --quantize --compress meshopt --overdraw 1.05",
    "strip a strips.h --target dreamcast --effort fast --allow-loss",
    "simplify a far.glb --ratio 0.3",
    "pack a a.lace",
    "convert a.lace back.gltf",
    "convert a text.obj",
    "convert a text.ply --encoding ascii",
    "raycast a.lace --ray 0,100,0,0,-1,0 --json",
    "view a a.png --size 200x200",
    "view a a.html",
]


def contents_of(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


class WindowsCommand(CommandTest):
    def assert_same_bytes(self, inputs, jobs):
        results = []
        for command in os.environ["NATIVE"], os.environ["TRILACE"]:
            folder = self.folder / "work"
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            for name, path in inputs.items():
                (shutil.copytree if path.is_dir() else shutil.copy)(path, folder / name)
            runs = [
                subprocess.run([command, *job], cwd=folder, capture_output=True, check=False)
                for job in jobs
            ]
            results.append(([run.returncode for run in runs], contents_of(folder)))
        (native_codes, native), (codes, written) = results
        self.assertEqual((codes, written.keys()), (native_codes, native.keys()))
        self.assertGreater(len(written), len(contents_of(folder / "in")) + 1)
        self.assertEqual([name for name in written if written[name] != native[name]], [])

    def test_meshes_give_the_bytes_that_they_do_on_linux(self):
        for source in SOURCES:
            if not source.exists() or source.stat().st_size > 4 << 20:
                continue
            name = "a" + source.suffix
            jobs = [[name if word == "a" else word for word in job.split()] for job in JOBS]
            with self.subTest(source.name):
                self.assert_same_bytes({name: source}, jobs)

    def test_extractions_do_too(self):
        for folder in CASES / "ps1", SAMPLES.parent / "ps1" / "games":
            if folder.exists():
                self.assert_same_bytes({"in": folder}, [["scan", "in", "--extract", "out"]])

    def test_long_and_unicode_paths(self):
        folder = self.folder.joinpath(*["гора 山 🏔" * 4] * 9)
        folder.mkdir(parents=True)
        self.write_grid(folder / "é.obj", 2)
        name = folder.relative_to(self.folder)
        for _ in range(2):
            self.run_command("convert", name / "é.obj", name / "ß.gltf", "-f")
        self.assertEqual(sorted(os.listdir(folder)), ["ß.bin", "ß.gltf", "é.obj"])

    def test_companions_of_any_name_are_found_by_any_path(self):
        self.write_grid("a.obj", 1, lambda _: "mtllib a.mtl\nusemtl m")
        (self.folder / "a.mtl").write_bytes(b"newmtl m\nmap_Kd caf\xe9.png\n")
        (self.folder / "café.png").write_bytes(b"\x89PNG\r\n\x1a\n")
        (self.folder / "out").mkdir()
        verbatim = "\\\\?\\Z:" + str(self.folder / "a.obj").replace("/", "\\")
        for source in "a.obj", verbatim:
            self.run_command("convert", source, "out/b.obj", "-f")
            self.assertIn("café.png", (self.folder / "out/b.mtl").read_text())

    def test_a_read_only_file_stays_and_nothing_is_left(self):
        self.write_grid("a.obj", 1)
        self.run_command("convert", "a.obj", "b.gltf")
        self.write_grid("a.obj", 2)
        for name in "b.gltf", "b.bin":
            (self.folder / name).chmod(0o444)
        before = contents_of(self.folder)
        self.run_command("convert", "a.obj", "b.gltf", "-f", exits=1)
        self.assertEqual(contents_of(self.folder), before)

    def test_a_mapped_input_is_rewritten_in_place(self):
        self.write_grid("a.obj", 2)
        self.run_command("convert", "a.obj", "b.gltf")
        os.truncate(self.folder / "b.bin", (260 << 20) + 100)
        self.run_command("optimize", "b.gltf", "b.gltf", "-f")
        self.run_command("verify", "a.obj", "b.gltf")
        self.run_command("convert", "a.obj", "c.obj")
        with (self.folder / "c.obj").open("a") as file:
            file.write((" " * 1023 + "\n") * (260 << 10))
        self.run_command("optimize", "c.obj", "c.obj", "-f")
        self.run_command("verify", "a.obj", "c.obj")
        self.assertEqual(list(self.folder.glob(".trilace-*")), [])

    def test_a_sheet_stays_in_its_folder(self):
        (self.folder / "in").mkdir()
        shutil.copy(next(CASES.rglob("mode1.bin")), self.folder / "t.bin")
        sheet = f'FILE "{self.folder}/t.bin" BINARY\nTRACK 01 MODE1/2352\nINDEX 01 00:00:00\n'
        (self.folder / "in/a.cue").write_text(sheet)
        self.assertEqual(self.report("scan", "in/a.cue", exits=1)["hits"], [])

    def test_wildcards_are_expanded(self):
        for name in "a.obj", "B.OBJ", "c.objx":
            self.write_grid(name, 1)
        self.assertEqual(self.report("pack", "*.obj", "all.lace")["triangles"], 4)
        self.assertIn("*.ply", self.run_command("info", "*.ply", exits=1).stderr)


if __name__ == "__main__":
    unittest.main()
