"""seeds.py CORPUS: fills a folder for each target with our samples, and with the small files that
the command's tests make. It runs those tests, so it needs their environment."""

import hashlib
import importlib
import json
import pathlib
import re
import shutil
import struct
import sys
import unittest
import zlib

ROOT = pathlib.Path(__file__).resolve().parent.parent
TESTS = ROOT / "tests"
LOOSE = TESTS / "cases/ps1/loose"
MARK = b"\n#NEXT\n"
LARGEST = 16384
MODULES = "gltf_keeping gltf_reading gltf_converting gltf_compression gltf_quantizing "
MODULES += "ordering playstation playstation_games queries scan"
TARGET_OF = {"glb": "gltf", "pil": "psi", "pmd": "tmd", "csv": "rays", "txt": "rays"}
PLAIN = "glb lace m off ply spt stl strip csv txt".split()


def beside(path: pathlib.Path, pattern: str, otherwise: pathlib.Path | None = None) -> bytes:
    files = [file for file in sorted(path.parent.glob(pattern)) if file.is_file()]
    found = files[0] if files else otherwise
    return found.read_bytes() if found else b""


def with_buffer(document: bytes, buffer: bytes) -> bytes:
    return re.sub(rb'"[^"]*\.bin"', b'"a.bin"', document) + MARK + buffer


def taken_apart(glb: bytes) -> bytes:
    """As JSON and a buffer, since in a GLB nearly every edit would break a length."""
    end = 20 + struct.unpack_from("<I", glb.ljust(16), 12)[0]
    return with_buffer(
        re.sub(rb'("buffers": ?\[\{)', rb'\1"uri":"a.bin",', glb[20:end]), glb[end + 8 :]
    )


def seeds_of(path: pathlib.Path, kind: str) -> list[bytes]:
    data = path.read_bytes()
    match kind:
        case "obj":
            return [re.sub(rb"mtllib .*", b"mtllib a.mtl", data) + MARK + beside(path, "*.mtl")]
        case "gltf":
            return [with_buffer(data, beside(path, "*.bin"))]
        case "glb":
            return [data, taken_apart(data)]
        case "hmd" | "tmd" | "pmd":
            return [data + MARK + beside(path, "*.tim")]
        case "bff" | "psi" | "pil":
            return [data + MARK + beside(path, "*.spt")]
        case "rsd":
            others = (beside(path, f"*.{other}") for other in ("ply", "mat", "grp", "tim"))
            return [MARK.join((data, *others))]
        case "tim" | "tod" | "vdf":
            return [data + MARK + beside(path, "*.tmd", LOOSE / "mixed.tmd")]
        case "cue":
            return [data + MARK + beside(path, "*.bin")[: 5 * 2448]]
        case "ecm":
            return [data[:LARGEST]]
        case "iso":
            return [data[16 * 2048 :][:LARGEST]]
    return [data] if kind in PLAIN else []


def gather(folder: pathlib.Path, corpus: pathlib.Path) -> None:
    for path in folder.rglob("*"):
        kind = path.suffix[1:].lower()
        if not path.is_file() or path.stat().st_size > 64 * LARGEST or "node_modules" in path.parts:
            continue
        for seed in seeds_of(path, kind):
            if len(seed) <= LARGEST:
                target = corpus / TARGET_OF.get(kind, kind)
                target.mkdir(parents=True, exist_ok=True)
                (target / hashlib.sha1(seed).hexdigest()).write_bytes(seed)


def meshopt_streams(glb: bytes) -> list[bytes]:
    """Each after its stride and count, as the target `meshopt` takes them."""
    end = 20 + struct.unpack_from("<I", glb, 12)[0]
    views = json.loads(glb[20:end])["bufferViews"]
    return [
        struct.pack("<BH", (each["byteStride"] // 4 - 1) % 64, each["count"])
        + glb[end + 8 + each.get("byteOffset", 0) :][: each["byteLength"]]
        for view in views
        for each in view.get("extensions", {}).values()
    ]


def main() -> None:
    corpus = pathlib.Path(sys.argv[1])
    for folder in TESTS / "cases", TESTS / "io/compressed", TESTS / "lace", ROOT / "fuzz/finds":
        gather(folder, corpus)
    (corpus / "meshopt").mkdir(exist_ok=True)
    for path in TESTS.glob("io/compressed/*meshopt.glb"):
        for number, seed in enumerate(meshopt_streams(path.read_bytes())):
            (corpus / "meshopt" / f"{path.stem}{number}").write_bytes(seed)
    (corpus / "pbp").mkdir(exist_ok=True)
    block = zlib.compress((TESTS / "cases/ps1/mode2.bin").read_bytes()[: 16 * 2352], wbits=-15)
    (corpus / "pbp" / "block").write_bytes(struct.pack("<IH26x", 0, len(block)) + MARK + block)
    sys.path.insert(0, str(TESTS / "cli"))
    packed = importlib.import_module("test_scan_packed")
    (corpus / "state").mkdir(exist_ok=True)
    states = [packed.rzip(packed.PAYLOAD, version) for version in (1, 2)]
    states += [packed.duckstation(packed.PAYLOAD, method) for method in range(3)]
    states.append(b"x" + zlib.compress(packed.PAYLOAD, 0) + packed.zstd(packed.PAYLOAD))
    for number, state in enumerate(states):
        (corpus / "state" / str(number)).write_bytes(state)
    base = importlib.import_module("support").CommandTest
    run_command = base.run_command

    def run_and_gather(test: unittest.TestCase, *arguments: object, **options: object) -> object:
        done = run_command(test, *arguments, **options)
        gather(vars(test)["folder"], corpus)
        return done

    base.run_command = run_and_gather
    tests = unittest.defaultTestLoader.loadTestsFromNames([f"test_{m}" for m in MODULES.split()])
    tests.run(unittest.TestResult())
    for kind in "ply", "stl":
        shutil.copytree(corpus / kind, corpus / "buckets", dirs_exist_ok=True)


main()
