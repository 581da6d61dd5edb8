"""A test that runs the command within 1 GB."""

import os

from gltf_support import within_1_gb
from support import CommandTest

CORNERS = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"


def extend_sparsely(test, path, size):
    """With zeros that take no room on the disk, or else it skips the test."""
    os.truncate(path, 16 << 20)
    if path.stat().st_blocks * 512 > 8 << 20:
        test.skipTest("this file system has no sparse files")
    os.truncate(path, size)


class LimitTest(CommandTest):
    def put(self, name, contents):
        data = contents.encode() if isinstance(contents, str) else contents
        (self.folder / name).write_bytes(data)
        return name

    def put_mapped_triangle(self, keyword, image):
        self.put("a.png", image)
        self.put("a.mtl", f"newmtl m\n{keyword} a.png\n")
        self.put("a.obj", f"mtllib a.mtl\nusemtl m\n{CORNERS}vt 0 0\nf 1/1 2/1 3/1\n")

    def run_capped(self, *arguments, exits=0):
        # Each thread's stack counts towards the cap.
        return self.run_command(*arguments, "-j", "1", exits=exits, preexec_fn=within_1_gb)

    def assert_refused(self, cause, *arguments, exits=1):
        files = self.files()
        self.assertRegex(self.run_capped(*arguments, exits=exits).stderr, cause)
        self.assertEqual(self.files(), files)

    def assert_not_converted(self, name, contents, cause, output="out.ply"):
        self.assert_refused(f"{name}: .*{cause}", "convert", self.put(name, contents), output)
