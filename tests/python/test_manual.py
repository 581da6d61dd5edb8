import contextlib
import io
import os
import runpy
import shlex
import shutil

import trilace
import trimesh
from batch_support import BatchTest
from support import CASES, ROOT, files_in, samples


class Manual(BatchTest):
    def test_the_python_samples_run(self):
        trimesh.creation.icosphere(2).export("ship.glb")
        shutil.copy(CASES / "ps1/plain.iso", "game.iso")
        names = {}
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            for sample in samples("python.md", "python"):
                exec(sample, names)
        self.assertIn("tmd", printed.getvalue())
        self.assertEqual(trilace.open("ship.lace").contents.triangles, 320)

    def test_the_batch_samples_run(self):
        self.write_mesh("assets/a.ply")
        self.write_mesh("tiles/a.ply")
        os.mkdir("discs")
        shutil.copy(CASES / "ps1/plain.iso", "discs")
        # test_world.py runs the sample of a cluster.
        lines = "".join(s for s in samples("batch.md", "sh") if "dask" not in s).splitlines()
        self.assertGreater(len(lines), 3)
        for words in (shlex.split(line, comments=True) for line in lines):
            self.assertEqual(words[:4], ["python", "-m", "trilace", "batch"])
            self.assert_counts(self.batch(*words[4:]), done=1)
            self.assertTrue(files_in(words[words.index("--out") + 1]))

    def test_the_trimesh_example_measures_a_wall(self):
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            runpy.run_path(str(ROOT / "examples/with_trimesh.py"))["main"]([])
        self.assertIn("median thickness 1.0", printed.getvalue())
        before, after = trimesh.creation.torus(2, 0.5, 96, 48), trimesh.load_mesh("ordered.glb")
        self.assertAlmostEqual(after.volume, before.volume, 4)
        self.assertLess(trilace.analyze(trilace.load("ordered.glb")).acmr, 0.7)
