"""`scan` in compressed streams, save states and CHD files, and `scan --lenient`."""

import gzip
import os
import random
import shutil
import struct
import subprocess
import unittest
import zlib

from gltf_files import Gltf
from gltf_support import within_1_gb
from playstation_input import halves, pixel_of, quad, tim, tmd, tod, words
from support import CASES
from test_playstation import BLUE, GREEN, RED, PlayStationTest
from test_scan import ecm, flipped, iso, raw, rows_of, zipped

MIB = 1 << 20
MODEL, IMAGE = tmd(quad()), tim(16, [RED])
PAYLOAD = bytes(5) + MODEL + IMAGE
OWN = CASES / "ps1" / "games"


def zstd(data):
    """One frame of raw blocks."""
    starts = range(0, len(data), 1 << 16)
    blocks = (data[at : at + (1 << 16)] for at in starts)
    heads = (len(b) << 3 | (at == starts[-1]) for at, b in zip(starts, blocks))
    body = (h.to_bytes(3, "little") + data[at : at + (1 << 16)] for at, h in zip(starts, heads))
    return b"\x28\xb5\x2f\xfd\0\x58" + b"".join(body)


def finds_in(member):
    return [(member, 5, len(MODEL), "tmd", 2), (member, 5 + len(MODEL), len(IMAGE), "tim", 0)]


def vram(colour):
    return halves(colour) * (MIB // 2)


def rzip(state, version=1):
    chunks = [state[at : at + (1 << 17)] for at in range(0, len(state), 1 << 17)]
    packed = map(zlib.compress if version == 1 else zstd, chunks)
    head = b"#RZIPv" + bytes([version]) + b"#" + struct.pack("<IQ", 1 << 17, len(state))
    return head + b"".join(words(len(chunk)) + chunk for chunk in packed)


def duckstation(state, method):
    packed = (bytes, zlib.compress, zstd)[method](state)
    return (
        (b"DUCC" + words(59)).ljust(200, b"\0")
        + words(method, len(packed), len(state), 216)
        + packed
    )


def pcsx(ram, memory, registers):
    head = b"STv4 PCSX v1.9".ljust(37 + 0x9000, b"\0") + ram.ljust(0x290000, b"\0")
    control = words(0, 0, 0, *(command << 24 | 1 for command in range(3, 9))).ljust(1024, b"\0")
    return head + words(1) * registers + words(1, 0x14802000) + control + memory


def states(ram, memory):
    core = ram + words(8) + b"GPU-VRAM" + memory
    beetle = b"MDFNSVST" + ram + b"\x0d&GPURAM[0][0]" + words(MIB) + memory
    rearmed = pcsx(ram, memory, 173)
    return {
        "epsxe": gzip.compress((b"ePSXe".ljust(0x1BA, b"\0") + ram).ljust(0x2733DF) + memory, 1),
        "pcsx": gzip.compress(pcsx(ram, memory, 200), 1),
        "beetle": rzip(beetle, 2),
        "rearmed": rzip(b"RASTATE\1MEM " + words(len(rearmed)) + rearmed),
        **{f"duck{method}": duckstation(core, method) for method in range(3)},
    }


class PackedTest(PlayStationTest):
    def scan(self, data, *options, **how):
        self.put({"a": data})
        return self.report("scan", "a", *options, **how)

    def colour_of(self, hit):
        return self.texture(Gltf(self.folder / hit["files"][1])).pixel(0, 0)


class ScanStreams(PackedTest):
    def test_a_stream_at_any_offset_is_searched_once(self):
        packers = [("gzip", gzip.compress), ("zstd", zstd)]
        packers += [("zlib", lambda data, k=k: zlib.compress(data, k)) for k in (0, 1, 3, 6, 9)]
        for name, pack in packers:
            for at in 1, 77:
                report = self.scan(b"\7" * at + pack(PAYLOAD) + b"tail")
                self.assertEqual(rows_of(report), finds_in(f"{name}@{at}"))
        rows = rows_of(self.report("scan", OWN / "duckstation_like.sav"))
        self.assertEqual([row[:2] for row in rows], [("state", 32), ("state", 168)])

    def test_a_file_that_starts_with_a_stream_gives_it_once(self):
        first = gzip.compress(PAYLOAD)
        rows = rows_of(self.scan(first + b"x" + zlib.compress(PAYLOAD)))
        self.assertEqual(rows, finds_in("a") + finds_in(f"zlib@{len(first) + 1}"))

    def test_one_that_fails_its_check_gives_nothing(self):
        for data in flipped(zlib.compress(PAYLOAD), -1), zlib.compress(PAYLOAD)[:-9]:
            report = self.scan(b"x" + data)
            self.assertEqual((report["hits"], report["warnings"]), ([], []))

    def test_the_limits_are_told(self):
        nested = PAYLOAD
        for depth in range(1, 5):
            nested = zlib.compress(random.Random(1).randbytes(40 if depth > 1 else 0) + nested)
            report = self.scan(b"x" + nested, "-j", 1, preexec_fn=within_1_gb)
            self.assertEqual(len(report["hits"]), 2 if depth <= 3 else 0)
        self.assertRegex(report["warnings"][0], "nested over 3 deep")
        large = b"x" + zlib.compress(bytes(65 * MIB), 1) + MODEL
        report = self.scan(large, "-j", 1, preexec_fn=within_1_gb)
        self.assertRegex(report["warnings"][0], "^a: byte 1: not opened")
        self.assertEqual(len(report["hits"]), 1)

    def test_streams_of_one_file_share_their_textures_and_clips(self):
        parts = [zlib.compress(part + bytes(64)) for part in (tod(), MODEL, tod(), MODEL, IMAGE)]
        hits = self.scan(b"x" + b"".join(parts), "--extract", "out", "--formats", "tmd")["hits"]
        self.assertEqual([hit["duplicate_of"] for hit in hits], [None, 0])
        for hit in hits:
            self.assertEqual((self.colour_of(hit), hit["guessed_textures"]), (pixel_of(RED), []))
            self.assertEqual(len(Gltf(self.folder / hit["files"][1]).json["animations"]), 1)

    def test_a_compressed_model_takes_its_folders_clips(self):
        self.put({"in/ship.tmd.gz": gzip.compress(MODEL), "in/ship.tod": tod()})
        report = self.report("scan", "in", "--extract", "out", "--clip", "none")
        self.assertEqual(
            len(Gltf(self.folder / report["hits"][0]["files"][1]).json["animations"]), 1
        )
        self.assertRegex("".join(report["warnings"]), "^no model has that clip")


class ScanStates(PackedTest):
    def test_a_model_takes_its_textures_from_the_video_memory(self):
        self.put({"ship.tmd": MODEL})
        for name, state in states(bytes(3) + MODEL + IMAGE, vram(GREEN)).items():
            with self.subTest(name):
                report = self.scan(state, "--extract", name)
                self.assertEqual([hit["format"] for hit in report["hits"]], ["tmd", "tim"])
                hit = report["hits"][0]
                self.assertEqual(self.colour_of(hit), pixel_of(GREEN))
                self.assertRegex("".join(hit["textures"]), "^a.*: VRAM$")
                self.assertEqual(hit["guessed_textures"] + report["warnings"], [])
                gltf = self.convert("ship.tmd", "--textures", "a")
                self.assertEqual(self.texture(gltf).pixel(0, 0), pixel_of(GREEN))

    def test_a_texture_that_was_not_loaded_comes_from_elsewhere_or_is_missing(self):
        hit = self.scan(states(PAYLOAD, vram(0))["duck1"], "--extract", "out")["hits"][0]
        self.assertEqual(self.colour_of(hit), pixel_of(RED))
        hit = self.scan(states(MODEL, vram(0))["duck1"], "--extract", "other")["hits"][0]
        self.assertEqual(hit["missing_textures"], ["page 10 (640, 0), 16-bit"])

    def test_one_that_cannot_be_opened_is_never_nothing_found(self):
        packed = duckstation(PAYLOAD, 1)
        for data, cause in (
            (packed[:-1], "byte 216: .*cut short"),
            (flipped(packed, -1), "damaged zlib stream"),
            (packed[:200] + words(3) + packed[204:], "not read"),
            (rzip(PAYLOAD)[:12] + struct.pack("<Q", 1 << 40), "over the limit"),
            (b"MComprHD" + bytes(99), "chdman"),
        ):
            self.put({"a": data})
            done = self.run_command("scan", "a", exits=1)
            self.assertRegex(done.stderr, cause)
            self.assertNotIn("No PlayStation 1 data", done.stdout)


class ScanTextures(PackedTest):
    def test_a_disc_lends_its_images_across_folders_and_an_archive_does_not(self):
        files = {"MODELS/A.TMD": MODEL, "IMAGES/B.TIM": IMAGE}
        hits = self.scan(iso(files), "--extract", "out", "--formats", "tmd")["hits"]
        self.assertEqual(hits[0]["guessed_textures"], ["a: IMAGES/B.TIM at 0"])
        hits = self.scan(zipped(files), "--extract", "other", "--formats", "tmd")["hits"]
        self.assertEqual((hits[0]["textures"], len(hits[0]["missing_textures"])), ([], 1))

    def test_a_rival_in_the_same_file_makes_a_guess(self):
        for other, guesses in (IMAGE, 0), (tim(16, [BLUE]), 1):
            hit = self.scan(PAYLOAD + other, "--extract", f"out{guesses}")["hits"][0]
            self.assertEqual((len(hit["textures"]), len(hit["guessed_textures"])), (1, guesses))

    def test_a_dump_serves_though_a_tim_lies_in_it(self):
        other = tim(16, [BLUE], at=(0, 0))
        self.put({"ship.tmd": MODEL, "dump.bin": vram(GREEN)[: -len(other)] + other})
        gltf = self.convert("ship.tmd", "--textures", "dump.bin")
        self.assertEqual(self.texture(gltf).pixel(0, 0), pixel_of(GREEN))

    def test_textures_takes_whatever_a_scan_opens(self):
        disc = raw(iso({"DATA/PACK.BIN": b"x" + zlib.compress(IMAGE)}))
        self.put(
            {"ship.tmd": MODEL, "far/game.zip": zipped({"game.bin": disc}), "b.ecm": ecm(disc, 2)}
        )
        for path in "far/game.zip", "far", "b.ecm":
            gltf = self.convert("ship.tmd", "--textures", path)
            self.assertEqual(self.texture(gltf).pixel(0, 0), pixel_of(RED))
            report = self.report("info", "ship.tmd", "--textures", path)
            self.assertRegex(report["textures"][0], "DATA/PACK.BIN/zlib@1 at 0$")
            self.assertEqual(bool(report["guessed_textures"]), path == "far")


class ScanMoreDiscs(PackedTest):
    SHEET = b'FILE "a.bin" BINARY\nTRACK 01 MODE2/2352\nINDEX 01 00:00:00\n'

    @unittest.skipUnless(shutil.which("chdman"), "chdman is not installed")
    def test_a_chd_goes_through_chdman(self):
        # chdman cannot read the map that it writes for only a few sectors.
        files = {"A.BIN": PAYLOAD, "FILL.BIN": random.Random(1).randbytes(MIB // 2)}
        self.put({"a.bin": raw(iso(files)), "a.cue": self.SHEET, "tmp/.keep": b""})
        command = ["chdman", "createcd", "-i", "a.cue", "-o", "b.chd"]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)
        self.put({"b.zip": zipped({"b.chd": (self.folder / "b.chd").read_bytes()})})
        environment = os.environ | {"TMPDIR": str(self.folder / "tmp")}
        for name, member in ("b.chd", "A.BIN"), ("b.zip", "b.chd/A.BIN"):
            self.assertEqual(rows_of(self.report("scan", name, env=environment)), finds_in(member))
        self.assertEqual(os.listdir(self.folder / "tmp"), [".keep"])

    def test_without_chdman_the_error_says_to_install_it(self):
        self.put({"a.chd": b"MComprHD" + bytes(99)})
        done = self.run_command("scan", "a.chd", exits=1, env=os.environ | {"PATH": "/nowhere"})
        self.assertIn("install it", done.stderr)

    def test_a_sheet_in_an_archive_may_name_an_ecm_file(self):
        packed = ecm(raw(iso({"A.BIN": PAYLOAD})), 2)
        report = self.scan(zipped({"a.cue": self.SHEET, "a.bin.ecm": packed}))
        self.assertEqual(rows_of(report), finds_in("a.bin.ecm/A.BIN"))


class ScanLeniently(PackedTest):
    def test_what_convert_reads_is_found_by_default(self):
        paletted = tim(4, [0x1234], palette=[RED])
        for data in (
            tim(8, [0x1234]),
            IMAGE[:8] + words(512) + IMAGE[12:],
            paletted[:52] + words(7) + paletted[56:],
        ):
            self.assertEqual(rows_of(self.scan(b"x" + data)), [(None, 1, len(data), "tim", 0)])

    def test_flawed_files_are_found_with_their_flaw(self):
        strays = tmd(quad(), *[words(0x7F << 24)] * 20)
        for data, flaw in (
            (IMAGE[:8] + words(7) + IMAGE[12:], "length is wrong"),
            (tim(16, [RED], size=(2, 2)), "too small"),
            (tim(16, [RED], at=(2000, 0)), "outside VRAM"),
            (strays, "unknown kinds"),
        ):
            self.assertEqual(self.scan(data)["hits"], [])
            (hit,) = self.scan(data, "--lenient", "--extract", "out", "-f")["hits"]
            self.assertIn(flaw, hit["flaw"])

    def test_near_misses_are_listed_with_their_cause(self):
        wrong = quad()[:-4] + halves(9, 0)
        data = b"x" + tmd(quad(), wrong) + IMAGE[:-2]
        self.assertEqual(self.scan(data)["near_misses"], [])
        first, second = self.scan(data, "--lenient")["near_misses"]
        self.assertRegex(first, "^a: byte 1: nearly a tmd.*an index is past")
        self.assertRegex(second, "nearly a tim.*past the end of the file")

    def test_formats_are_checked(self):
        self.assertEqual(rows_of(self.scan(PAYLOAD, "--formats", "TIM")), finds_in(None)[1:])
        self.run_command("scan", "a", "--formats", "tmd,png", exits=2)

    def test_half_a_tim_is_named(self):
        self.put({"a.clt": words(0x11, 2, 44) + halves(0, 0, 16, 1) + bytes(32)})
        self.assertIn("a CLT", self.run_command("scan", "a.clt", exits=1).stderr)
        self.assertIn("a CLT", self.run_command("scan", ".").stderr)
