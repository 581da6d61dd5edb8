"""Meshes, oracles and a scratch folder for the tests of the Python package."""

import collections
import contextlib
import json
import os
import pathlib
import re
import subprocess
import sys
import tempfile
import unittest

import numpy as np

ROOT = pathlib.Path(__file__).resolve().parents[2]
CASES = ROOT / "tests/cases"
BIN = pathlib.Path(sys.executable).parent
ENVIRONMENT = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}


class FolderTest(unittest.TestCase):
    def setUp(self):
        self.folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.enterContext(contextlib.chdir(self.folder))

    def command(self, *words, exits=0):
        """The report of the command that the wheel installs."""
        done = subprocess.run([BIN / "trilace", *words, "--json"], capture_output=True)
        self.assertEqual(done.returncode, exits, done.stderr)
        return json.loads(done.stdout)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path


def samples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)


def files_in(folder):
    """Their bytes, without hidden folders."""
    ways = (path.relative_to(folder) for path in pathlib.Path(folder).rglob("*") if path.is_file())
    return {str(w): pathlib.Path(folder, w).read_bytes() for w in ways if str(w)[0] != "."}


def terrain(side, column=0, row=0, size=10.3):
    """One tile of a landscape, of side x side quads."""
    x, y = np.meshgrid(*((np.arange(side + 1) / side + at) * size for at in (column, row)))
    positions = np.stack([x, y, np.sin(x / 3) + np.cos(y / 2)], axis=-1).reshape(-1, 3)
    a = (np.arange(side)[:, None] * (side + 1) + np.arange(side)).ravel()
    b, c, d = a + 1, a + side + 2, a + side + 1
    return positions, np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)


def drawn(positions, triangles):
    """How often each oriented triangle of points is drawn."""
    corners = (map(tuple, triangle) for triangle in np.asarray(positions)[triangles].tolist())
    return collections.Counter(min((a, b, c), (b, c, a), (c, a, b)) for a, b, c in corners)


def acmr(triangles):
    cache, misses = collections.deque(maxlen=16), 0
    for vertex in triangles.ravel().tolist():
        if vertex not in cache:
            cache.append(vertex)
            misses += 1
    return misses / len(triangles)
