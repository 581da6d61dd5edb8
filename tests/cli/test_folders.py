"""A folder as input."""

import shutil

from support import CASES, CommandTest


class Folders(CommandTest):
    def make_folder(self, **cases):
        for name, case in cases.items():
            path = self.folder / "in" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CASES / case, path)

    def below(self, name):
        top = self.folder / name
        return sorted(str(path.relative_to(top)) for path in top.rglob("*") if path.is_file())

    def test_one_bad_file_stops_no_other(self):
        self.make_folder(
            **{
                "a.obj": "concave.obj",
                "bad.ply": "truncated.ply",
                "deep/er/c.STL": "solid_header.STL",
                "notes.tsv": "expected.tsv",
                "._a.obj": "lfs_pointer.obj",
            }
        )
        for verb in "convert", "optimize", "strip":
            report = self.report(verb, "in", verb, exits=1)
            self.assertEqual(self.below(verb), ["a.obj", "deep/er/c.STL"])
            self.assertEqual(
                [result["input"] for result in report["results"]], ["in/a.obj", "in/deep/er/c.STL"]
            )
            self.assertEqual((report["done"], report["failed"]), (2, 1))
            self.assertRegex("".join(report["errors"]), r"^in/bad.ply: byte \d+: ")
            self.run_command("verify", "in/a.obj", f"{verb}/a.obj")

    def test_to_sets_the_format_and_a_clash_writes_neither(self):
        self.make_folder(
            **{"a.obj": "concave.obj", "a.off": "joined_header.off", "b.obj": "concave.obj"}
        )
        self.assertIn(
            "would also be written",
            self.run_command("strip", "in", "out", "--to", "strip", exits=1).stderr,
        )
        self.assertEqual(self.below("out"), ["b.strip"])

    def test_an_output_folder_inside_the_input_is_not_read(self):
        self.make_folder(**{"a.obj": "concave.obj"})
        self.run_command("optimize", "in/", "in/out")
        self.run_command("optimize", "in", "in/out", exits=1)
        self.run_command("optimize", "in", "in/out", "-f")
        self.assertEqual(self.below("in"), ["a.obj", "out/a.obj"])

    def test_a_folder_needs_a_folder(self):
        self.make_folder(**{"a.obj": "concave.obj"})
        self.run_command("convert", "in", "out.ply", exits=2)
        self.run_command("convert", "in/a.obj", "out.ply", "--to", "obj", exits=2)
        self.assertIn(
            "no such folder", self.run_command("convert", "absent", "out", exits=1).stderr
        )
        self.assertEqual(self.files(), ["in"])
