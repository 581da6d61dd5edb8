"""What every verb promises: exit codes, reports, and no lost or half-written files."""

import os
import pty
import resource
import signal
import subprocess

from support import CASES, TRILACE, CommandTest

BOX = CASES / "bom_crlf.obj"


class Usage(CommandTest):
    def test_bad_usage_exits_2_and_writes_nothing(self):
        for arguments, cause in [
            ([], "Usage"),
            (["weave", "a", "b"], "trilace: 'weave' is not one of the verbs: info convert"),
            (["strip", BOX], "trilace: OUT is required"),
            (["strip", BOX, "a.xyz"], ".xyz"),
            (["strip", BOX, "a.ply", "--cache", "2"], "--cache"),
            (["strip", BOX, "a.ply", "--min-strip", "-1"], "--min-strip"),
            (["strip", BOX, "a.strip", "--join", "restart"], "no restart"),
            (["optimize", BOX, "a.ply", "--cache", "all"], "--cache"),
            (["optimize", BOX, "a.ply", "--effort", "most"], "fast|normal|best"),
            (["convert", BOX, "a.obj", "--encoding", "big-endian"], "big-endian"),
            (["verify", BOX, BOX, "--tolerance", "nan"], "--tolerance"),
        ]:
            with self.subTest(arguments):
                self.assertIn(cause, self.run_command(*arguments, exits=2).stderr)
        self.assertEqual(self.files(), [])

    def test_a_leading_zero_is_not_octal(self):
        self.assertIn("FIFO 16", self.run_command("strip", BOX, "a.ply", "--cache", "016").stdout)

    def test_common_flags_go_before_or_after_the_verb(self):
        self.assertEqual(self.run_command("-q", "convert", BOX, "A.PLY").stdout, "")
        self.assertEqual(self.run_command("convert", "-qf", BOX, "A.PLY", "-j", "1").stdout, "")


class Reports(CommandTest):
    def test_bad_input_names_file_place_and_cause(self):
        bad = CASES / "index_past_end.obj"
        for verb in "convert", "optimize", "strip":
            self.assertRegex(
                self.run_command(verb, bad, "a.ply", exits=1).stderr,
                r"index_past_end.obj: line 15: .*9",
            )
        self.assertEqual(len(self.report("info", bad, exits=1)["errors"]), 1)
        self.assertEqual(self.files(), [])

    def test_what_the_output_cannot_hold_is_named(self):
        self.assertIn(
            "UVs", self.report("convert", CASES / "corner_forms.obj", "a.stl")["not_kept"]
        )

    def test_warnings_go_to_stderr_unless_quiet(self):
        points = CASES / "points_only.obj"
        self.assertIn("no triangles", self.run_command("strip", points, "a.ply").stderr)
        self.assertEqual(self.run_command("strip", points, "b.ply", "-q").stderr, "")

    def test_names_stay_text(self):
        self.assertEqual(
            self.report("info", CASES / "latin1_names.obj")["materials"], ["Gr\ufffdn matt"]
        )
        self.write_grid("a.obj", 1, lambda y: 'usemtl "\x1b[2J')
        self.assertEqual(self.report("info", "a.obj")["materials"], ['"\x1b[2J'])
        self.assertNotIn("\x1b", self.run_command("info", "a.obj").stdout)

    def test_info_describes_a_box(self):
        report = self.report("info", BOX)
        expected = {
            "triangles": 12,
            "vertices": 9,
            "unused_vertices": 1,
            "border_edges": 0,
            "acmr": 8 / 12,
        }
        expected |= {"min": [0.5, 1.25, -2], "max": [2.5, 4.25, 3]}
        self.assertEqual({key: report[key] for key in expected}, expected)

    def test_progress_shows_only_on_a_terminal(self):
        self.write_grid("a.obj", 300)
        self.assertEqual(self.run_command("strip", "a.obj", "a.ply", "--effort", "fast").stderr, "")
        terminal, stderr = pty.openpty()
        self.addCleanup(os.close, terminal)
        arguments = [TRILACE, "strip", "a.obj", "b.ply", "--effort", "best", "-j", "1"]
        with subprocess.Popen(arguments, cwd=self.folder, stderr=stderr) as process:
            os.close(stderr)
            shown = os.read(terminal, 1000)
            process.send_signal(signal.SIGTERM)
        self.assertRegex(shown.decode(), r"stripping \[#* *\] +\d+%")
        self.assertEqual(process.returncode, -signal.SIGTERM)
        self.assertEqual(self.files(), ["a.obj", "a.ply"])


class Output(CommandTest):
    def test_only_force_overwrites_a_file_or_its_companion(self):
        (self.folder / "a.mtl").write_text("mine")
        source = CASES / "latin1_names.obj"
        self.assertIn("a.mtl", self.run_command("optimize", source, "a.obj", exits=1).stderr)
        self.assertEqual((self.files(), (self.folder / "a.mtl").read_text()), (["a.mtl"], "mine"))
        self.run_command("optimize", source, "a.obj", "-f")
        self.run_command("optimize", "a.obj", "a.obj", "-f")
        self.run_command("verify", source, "a.obj")

    def test_a_failed_write_keeps_the_old_file(self):
        self.write_grid("a.obj", 40)
        (self.folder / "b.ply").write_text("mine")

        def limit_file_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

        done = self.run_command(
            "convert", "a.obj", "b.ply", "-f", exits=1, preexec_fn=limit_file_size
        )
        self.assertIn("b.ply", done.stderr)
        self.assertEqual(
            (self.files(), (self.folder / "b.ply").read_text()), (["a.obj", "b.ply"], "mine")
        )


class Verify(CommandTest):
    def test_a_difference_exits_1_and_is_named(self):
        (self.folder / "flipped.obj").write_bytes(
            BOX.read_bytes().replace(b"f 5 6 7 8", b"f 5 8 7 6")
        )
        self.assertIn(
            "2 triangles with the opposite winding",
            self.run_command("verify", BOX, "flipped.obj", exits=1).stderr,
        )
        self.assertFalse(self.report("verify", BOX, "flipped.obj", exits=1)["same"])

    def test_tolerance(self):
        (self.folder / "moved.obj").write_bytes(BOX.read_bytes().replace(b"4.25", b"4.26"))
        self.run_command("verify", BOX, "moved.obj", "--tolerance", "0.009", exits=1)
        self.run_command("verify", BOX, "moved.obj", "--tolerance", "0.011")

    def test_lost_attributes_differ_but_computed_normals_do_not(self):
        self.run_command("strip", BOX, "box.strip")
        self.run_command("verify", BOX, "box.strip")
        textured = CASES / "corner_forms.obj"
        self.run_command("strip", textured, "textured.strip")
        self.assertIn("UVs", str(self.report("verify", textured, "textured.strip")["not_compared"]))
        self.run_command("convert", "textured.strip", "bare.obj")
        self.assertIn("has UVs", self.run_command("verify", textured, "bare.obj", exits=1).stderr)
        self.run_command("verify", textured, "textured.strip", "--positions-only")
