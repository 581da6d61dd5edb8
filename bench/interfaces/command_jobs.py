"""Each verb as a whole process, beside the native gltfpack, draco_encoder and assimp."""

import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from inputs import ROOT, Input
from timing import Timing, best_seconds

PEERS = {
    "gltfpack": "/usr/bin/gltfpack",
    "assimp": "/usr/bin/assimp",
    "Draco": str(ROOT / "build/peers/bin/draco_encoder"),
}
GLTFPACK = "-kn -km -ke -i in.glb -o theirs.glb"
# For each job: our arguments, and those of its peer. A job may read what an earlier one wrote.
JOBS = {
    "start": ("--version", "gltfpack -v"),
    "info": ("info in.glb", "assimp info in.glb -r"),
    "OBJ to GLB": ("convert in.obj out.glb", "assimp export in.obj theirs.glb"),
    "GLB to OBJ": ("convert in.glb out.obj", "assimp export in.glb theirs.obj"),
    "optimize glTF, fast": ("optimize in.glb out.glb --effort fast", f"gltfpack -noq {GLTFPACK}"),
    "optimize glTF": ("optimize in.glb out.glb", f"gltfpack -noq {GLTFPACK}"),
    "verify": ("verify in.glb out.glb", ""),
    "compress glTF": (
        "optimize in.glb out.glb --quantize --compress meshopt",
        f"gltfpack -c {GLTFPACK}",
    ),
    "simplify glTF": (
        "simplify in.glb out.glb --ratio 0.1",
        f"gltfpack -si 0.1 -sa -noq {GLTFPACK}",
    ),
    "strip to a header": ("strip in.glb out.h --target psp", ""),
    "pack, 14 bits": ("pack in.obj out.lace --bits 14", "Draco -i in.obj -o theirs.drc -qp 14"),
    "pack": ("pack in.obj out.lace", "Draco -i in.obj -o theirs.drc -qp 14"),
    "unpack to PLY": ("convert in.lace out.ply", ""),
    "rays from CSV": ("raycast in.lace --rays rays.csv", ""),
    "nearest from CSV": ("nearest in.lace --points points.csv --signed", ""),
    "sweeps from CSV": ("sweep in.lace --capsules sweeps.csv", ""),
    "picture": ("view in.glb out.png", ""),
    "page": ("view in.glb out.html", ""),
    "scan": ("scan in.glb", ""),
}


def time_command(trilace: Path, given: Input) -> Iterator[Timing]:
    def seconds(*words: str) -> float:
        quiet = subprocess.DEVNULL
        run = partial(subprocess.run, cwd=given.folder, check=True, stdout=quiet, stderr=quiet)
        return best_seconds(partial(run, words))

    for job, (ours, theirs) in JOBS.items():
        yield Timing("command", job, seconds(str(trilace), "-f", "-j1", *ours.split()))
        if theirs:
            peer, *words = theirs.split()
            yield Timing("command", job, seconds(PEERS[peer], *words), peer)
