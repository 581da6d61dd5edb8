"""`verify` forgives what glTF must round, and nothing more."""

import csv

from gltf_support import GltfTest
from support import CASES

OBJ = """v 4075580.385 0.1 0\nv 4075581.003 0.1 0\nv 4075580.385 1.7 0
vt 0.1 0.1\nvt 1 0.001\nvt 0 -0.3\nvn 0 3 4\nf 1/1/1 2/2/1 3/3/1
"""


class GltfVerify(GltfTest):
    def test_every_case_equals_its_gltf(self):
        with open(CASES / "expected.tsv", encoding="latin-1") as table:
            rows = [r for r in csv.DictReader(table, delimiter="\t") if r["outcome"] == "read"]
        for source in (CASES / row["file"] for row in rows):
            with self.subTest(source.name):
                after = self.write("optimize", source, source.name + ".glb")
                if "custom attribute" not in str(self.last["not_kept"]):
                    self.run_command("verify", source, after.path)
                self.run_command(
                    "verify", after.path, self.write("convert", after.path, "a.ply", "-f")
                )

    def test_small_changes_are_still_seen(self):
        source = self.folder / "in.obj"
        source.write_text(OBJ)
        after = self.write("convert", source, "out.glb")
        self.run_command("verify", after.path, source)
        for old, new in [("581.003", "581.00301"), ("0.001", "0.001001"), ("3 4\n", "3 4.001\n")]:
            source.write_text(OBJ.replace(old, new))
            self.run_command("verify", after.path, source, exits=1)
