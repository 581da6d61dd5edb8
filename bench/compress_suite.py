"""compress_suite.py TRILACE TRILACE_BENCH [--json] [SCENE...]: glTF sizes beside gltfpack's.

Every tool gets the same copy of a scene, in which each image is one pixel. A size is that of the
whole output after gzip. A time is the least processor time of three runs of the whole command,
which for the peers includes starting Node. trilace_bench adds the rows for the welded meshes.
"""

import base64
import gzip
import json
import os
import pathlib
import resource
import statistics
import struct
import subprocess
import sys
import tempfile
from typing import Any, NamedTuple

CORPUS = [
    *(f"scenes/{name}.glb" for name in ("hotel", "garden", "lambo", "ingenuity", "pigman")),
    *(f"meshes/original/{name}" for name in ("space.glb", "engine.glb", "balloon/scene.gltf")),
]
PEERS = pathlib.Path(__file__).parent / "gltf/node_modules/.bin"
PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="
)
BITS = "--position-bits 14 --uv-bits 12 --normal-bits 8 --color-bits 8"


class Figure(NamedTuple):
    heading: str
    name: str
    must: float | None = None
    aim: float | None = None


FIGURES = [
    Figure("none", "--cache none, over gltfpack -cc", 0.95, 0.8),
    Figure("khr", "meshopt-khr, over gltfpack -cz", 0.95, 0.8),
    Figure("gpu", "--cache gpu, bytes, over gltfpack -c", 0.95, 0.85),
    Figure("ACMR", "--cache gpu, ACMR, mean of 3 models, over gltfpack -c", 0.99, 0.96),
    Figure("FIFO", "--cache gpu, ACMR, FIFO 16, over gltfpack -c", 0.99, 0.96),
    Figure("time", "time, over gltfpack's", 1, 0.5),
    Figure("raw", "--cache none, before gzip, over gltfpack -cc"),
    Figure("default", "--quantize, bytes, over gltfpack -c"),
    Figure("def. none", "--quantize --cache none, over gltfpack -cc"),
    Figure("def. time", "--quantize, time, over gltfpack's"),
    Figure("Transform", "--cache none, over glTF-Transform meshopt"),
]


class Output(NamedTuple):
    path: pathlib.Path
    seconds: float

    def gzipped(self) -> int:
        return len(gzip.compress(self.path.read_bytes(), 6))


def run(*words: object) -> str:
    return subprocess.run(list(map(str, words)), check=True, capture_output=True, text=True).stdout


def copy_without_images(trilace: str, source: str, folder: pathlib.Path) -> pathlib.Path:
    """As GLB. The old images' bytes stay in its buffer, where no view covers them."""
    path = folder / "in.glb"
    run(trilace, "convert", source, path)
    data = path.read_bytes()
    end = 20 + struct.unpack_from("<I", data, 12)[0]
    document, binary = json.loads(data[20:end]), data[end + 8 :]
    pixel = {"buffer": 0, "byteOffset": len(binary), "byteLength": len(PIXEL)}
    views = document["bufferViews"]
    for image in document.get("images", []):
        if image.pop("uri", None):
            image["bufferView"] = len(views)
            views.append(pixel)
        views[image["bufferView"]], image["mimeType"] = pixel, "image/png"
    binary += PIXEL + bytes(-len(PIXEL) % 4)
    document["buffers"][0]["byteLength"] = len(binary)
    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    header = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(binary), len(text), b"JSON")
    path.write_bytes(header + text + struct.pack("<I4s", len(binary), b"BIN\0") + binary)
    return path


class Scene:
    def __init__(self, trilace: str, source: str, folder: pathlib.Path) -> None:
        self.trilace, self.folder = trilace, folder
        self.source = copy_without_images(trilace, source, folder)

    def timed(self, *words: object, runs: int = 3) -> Output:
        """The word OUT stands for a new file."""
        path = self.folder / f"{len(list(self.folder.iterdir()))}.glb"
        seconds = []
        for _ in range(runs):
            before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            run(*(path if word == "OUT" else word for word in words))
            seconds.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)
        return Output(path, min(seconds))

    def ours(self, options: str) -> Output:
        output = self.timed(self.trilace, "optimize", self.source, "OUT", "-fj1", *options.split())
        run(self.trilace, "verify", self.source, output.path)
        return output

    def gltfpack(self, level: str) -> Output:
        keeping = "-kn", "-km", "-ke", "-kv"
        return self.timed(PEERS / "gltfpack", "-i", self.source, "-o", "OUT", level, *keeping)

    def acmr(self, output: Output) -> tuple[float, float]:
        words = "optimize", output.path, self.folder / "unused.glb", "--effort", "fast"
        report = json.loads(run(self.trilace, *words, "-f", "--json"))
        return report["acmr_before"], report["acmr_fifo_before"]

    def measure(self) -> list[float]:
        c, cc, cz = map(self.gltfpack, ("-c", "-cc", "-cz"))
        none = self.ours(f"{BITS} --compress meshopt --cache none")
        khr = self.ours(f"{BITS} --compress meshopt-khr --cache none")
        gpu = self.ours(f"{BITS} --compress meshopt")
        default = self.ours("--quantize --compress meshopt")
        default_none = self.ours("--quantize --compress meshopt --cache none")
        transform = self.timed(PEERS / "gltf-transform", "meshopt", self.source, "OUT", runs=1)
        pairs = (none, cc), (khr, cz), (gpu, c)
        return [
            *(a.gzipped() / b.gzipped() for a, b in pairs),
            *(a / b for a, b in zip(self.acmr(gpu), self.acmr(c))),
            statistics.geometric_mean(a.seconds / b.seconds for a, b in pairs),
            none.path.stat().st_size / cc.path.stat().st_size,
            default.gzipped() / c.gzipped(),
            default_none.gzipped() / cc.gzipped(),
            default.seconds / c.seconds,
            none.gzipped() / transform.gzipped(),
        ]


def verdict(row: dict[str, Any]) -> str:
    if row["must"] is None:
        return ""
    sign = 1 if row["lower_is_better"] else -1
    word = "SHORT" if sign * row["value"] > sign * row["must"] else "must"
    word = "aim" if sign * row["value"] <= sign * row["aim"] else word
    return f"{row['must']:10.4g}{row['aim']:10.4g}  {word}"


def main(trilace: str, bench: str, *arguments: str) -> None:
    log = sys.stderr if "--json" in arguments else sys.stdout
    samples = pathlib.Path(os.environ["TRILACE_SAMPLES"])
    scenes = [argument for argument in arguments if argument != "--json"]
    print(f"{'':12}" + "".join(f"{figure.heading:>10}" for figure in FIGURES), file=log)
    table = []
    for scene in scenes or [str(samples / name) for name in CORPUS]:
        with tempfile.TemporaryDirectory() as folder:
            table.append(Scene(trilace, scene, pathlib.Path(folder)).measure())
        name = pathlib.Path(scene.removesuffix("/scene.gltf")).stem
        print(f"{name:12}" + "".join(f"{x:10.3f}" for x in table[-1]), file=log, flush=True)
    rows: list[dict[str, Any]] = [
        {"name": f"compress: {name}", "value": statistics.geometric_mean(column)}
        | {"must": must, "aim": aim, "lower_is_better": True}
        for (_, name, must, aim), column in zip(FIGURES, zip(*table))
    ]
    meshes = scenes or sorted(map(str, samples.glob("meshes/welded/*.ply")))
    command = [bench, "--json", "compress", *meshes]
    rows += json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)["rows"]
    if "--json" in arguments:
        print(json.dumps({"rows": rows}, indent=2))
        return
    print(f"\n{'':66}{'value':>10}{'must':>10}{'aim':>10}")
    for row in rows:
        print(f"{row['name']:66}{row['value']:10.4g}{verdict(row)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
