"""Inputs with which a fuzzer once broke a parser."""

import subprocess

from gltf_support import within_1_gb
from support import TESTS, TRILACE, CommandTest

FINDS = TESTS.parent / "fuzz" / "finds"


class FuzzFinds(CommandTest):
    def assert_ends_well(self, *arguments):
        """Returns whether it succeeded. A sanitizer's report also exits with 1."""
        done = subprocess.run(
            [TRILACE, *map(str, arguments), "-qf"],
            cwd=self.folder,
            capture_output=True,
            errors="replace",
            preexec_fn=within_1_gb,
            check=False,
        )
        self.assertIn(done.returncode, (0, 1), done.stderr)
        self.assertRegex(
            done.stderr, r"\A(trilace: \S+\.\w+: .*\n)+\Z" if done.returncode else "^$"
        )
        return done.returncode == 0

    def test_each_is_refused_or_gives_files_that_can_be_read(self):
        finds = sorted(FINDS.iterdir())
        self.assertTrue(finds)
        for find in finds:
            with self.subTest(find.name):
                for output in "b.glb", "b.stl", "b.strip":
                    if self.assert_ends_well("convert", find, output):
                        self.assertTrue(self.assert_ends_well("info", output))
