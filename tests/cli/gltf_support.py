"""A test whose glTF outputs must all pass Khronos's validator."""

import pathlib
import resource
import subprocess

from gltf_files import Gltf
from support import TESTS, TRILACE, CommandTest

# AddressSanitizer reserves terabytes.
IS_SANITIZED = b"__asan_init" in pathlib.Path(TRILACE).read_bytes()


def within_1_gb():
    if not IS_SANITIZED:
        resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))


def validate(paths, flags=()):
    # Every build writes the same bytes, so the run without sanitizers has them validated.
    if paths and not IS_SANITIZED:
        command = ["node", TESTS / "validator" / "validate.mjs", *flags, *paths]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise AssertionError(done.stderr[:4000])


class GltfTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.outputs = []
        self.validator_flags = []

    def tearDown(self):
        validate(self.outputs, self.validator_flags)

    def write(self, verb, source, name, *flags):
        """Returns the output, decoded if it is glTF, and leaves the report in `last`."""
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        self.last = self.report(verb, source, path, *flags)
        if path.suffix not in (".glb", ".gltf"):
            return path
        self.outputs.append(path)
        return Gltf(path)

    def rewrite(self, builder, verb="optimize", *flags):
        """The built file and the output, which draw the same."""
        number = len(self.outputs)
        before = Gltf(builder.save(self.folder / f"in{number}.gltf"))
        after = self.write(verb, before.path, f"out{number}.glb", *flags)
        for mesh in range(len(before.json["meshes"])):
            self.assertEqual(after.drawn(mesh), before.drawn(mesh))
        return before, after

    def assert_refused(self, source, pattern, outputs=("refused.ply", "refused.glb")):
        """Whether it is flattened or kept whole, and with nothing left behind."""
        files = self.files()
        for output in outputs:
            done = self.run_command("convert", source, output, exits=1, preexec_fn=within_1_gb)
            self.assertRegex(done.stderr, pattern)
            self.assertEqual(self.files(), files)


def run_peer(verb, source, output):
    """meshoptimizer's `encode` or `decode`."""
    subprocess.run(["node", TESTS / "validator" / "meshopt.mjs", verb, source, output], check=True)
    return output


class CompressedTest(GltfTest):
    def decoded(self, path):
        """As meshoptimizer decodes it. The validator cannot see into the file itself."""
        if not path.is_relative_to(self.folder):
            return Gltf(run_peer("decode", path, self.folder / f"{path.name}.plain.glb"))
        self.outputs.append(run_peer("decode", path, path.with_name(f"{path.name}.plain.glb")))
        return Gltf(self.outputs[-1])

    def compress(self, verb, source, name, *flags):
        """The output as it is stored and as it decodes, once `verify` has passed it."""
        stored = self.write(verb, source, name, *flags)
        self.run_command("verify", source, stored.path)
        return stored, self.decoded(stored.path)
