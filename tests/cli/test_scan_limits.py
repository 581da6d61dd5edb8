"""`scan` past the limits of docs/limits.md, within 1 GB."""

import json
import struct
import zlib

from limit_support import LimitTest
from playstation_input import halves, quad, tmd, tod, words
from test_scan import MIB, SECTOR, glb_parts, iso, plain_tim, with_record, zipped
from test_scan_packed import IMAGE, MODEL, duckstation, rzip

# Where `iso` puts its first file, which in `disc` is the folder.
FIRST_SECTOR = 21


def record(name, sector=0, size=0, is_folder=False):
    body = struct.pack("<xI4xI11xB6xB", sector, size, 2 * is_folder, len(name)) + name
    return bytes([1 + len(body)]) + body


def disc(*sectors):
    """Has a model, and a folder whose records are in these sectors."""
    listing = b"".join(sector.ljust(SECTOR, b"\0") for sector in sectors)
    return with_record(iso({"FOLDER": listing, "A.TMD": MODEL}), b"FOLDER;1", 25, 2)


class ScanLimits(LimitTest):
    def scan(self, data, *options, name="a", exits=0):
        done = self.run_capped("scan", self.put(name, data), "--json", *options, exits=exits)
        return json.loads(done.stdout)

    def assert_goes_on(self, data, cause):
        """With one error, and to the model."""
        report = self.scan(data, exits=1)
        self.assertEqual(len(report["errors"]), 1, report["errors"])
        self.assertRegex(report["errors"][0], cause)
        self.assertEqual([hit["member"] for hit in report["hits"]], ["A.TMD"])

    def test_all_that_is_unpacked_from_a_file(self):
        # Finds are the quickest way there, since each counts 16 KiB.
        nested = zipped({"z": zipped({"models": MODEL * 530_000})})
        self.assert_refused(r"at the limit of 8\d{3} MiB", "scan", self.put("a", nested), "-q")

    def test_finds_in_a_file(self):
        source = self.put("a", MODEL * 1_000_001)
        self.assert_refused("stopped at the limit of 1000000 finds", "scan", source, "-q")

    def test_a_save_state(self):
        size = 128 * MIB + 1
        declared = rzip(MODEL)[:12] + struct.pack("<Q", size)
        for state in declared, duckstation(bytes(size), 1):
            self.assert_goes_on(zipped({"s": state, "A.TMD": MODEL}), "over the limit of 128 MiB")

    def test_a_chd(self):
        header = struct.pack(">8sII16xQ", b"MComprHD", 124, 5, (2 << 30) + 1).ljust(124, b"\0")
        self.assert_goes_on(zipped({"a.chd": header, "A.TMD": MODEL}), "over 2 GiB")

    def test_records_on_a_disc(self):
        self.assert_goes_on(disc(*[record(b"x") * 50] * 5000), "over 250000 records")

    def test_a_path_on_a_disc(self):
        # After "FOLDER", each adds its name and a slash.
        lengths = 203, 203, 203, 203, 202
        folders = [
            record(b"x" * length, FIRST_SECTOR + depth, SECTOR, is_folder=True)
            for depth, length in enumerate(lengths, 1)
        ]
        image = with_record(disc(*folders, record(b"x")), b"FOLDER;1", 10, SECTOR)
        self.assert_goes_on(image, "a path is over 1024 bytes")

    def test_records_that_name_the_same_sectors(self):
        # The disc has 124 sectors, so the fifth passes four times its size.
        aliases = [record(b"%d" % k, FIRST_SECTOR + 1, 100 * SECTOR) for k in range(5)]
        image = disc(b"".join(aliases), *[b""] * 101)
        self.assertEqual(len(image), 124 * SECTOR)
        self.assert_goes_on(image, "FOLDER/4: too many records name the same sectors")

    def test_tracks_of_a_cue_sheet(self):
        sheet = 'FILE "a.bin" BINARY\n' + "TRACK 01 AUDIO\nINDEX 01 00:00:00\n" * 201
        self.assert_refused("a.cue: line 403: .*at most 99", "scan", self.put("a.cue", sheet))

    def test_a_long_sheet_or_playlist_is_data(self):
        sheet = b'FILE "none.bin" BINARY\nTRACK 01 MODE2/2352\nINDEX 01 00:00:00\n'
        for name, text in ("a.cue", sheet), ("a.m3u", b"none.bin\n"):
            with self.subTest(name):
                self.assert_refused("none.bin", "scan", self.put(name, text.ljust(MIB - 1)))
                report = self.scan(text.ljust(MIB + 1), name=name)
                self.assertEqual((report["bytes_scanned"], report["errors"]), (MIB + 1, []))

    def test_a_stream_that_is_long_even_packed(self):
        report = self.scan(b"x" + zlib.compress(bytes(16 * MIB), 0) + MODEL)
        self.assertRegex(report["warnings"][0], "^a: byte 1: not opened: .*past the limits")
        self.assertEqual([hit["member"] for hit in report["hits"]], [None])

    def test_all_the_streams_of_a_file(self):
        # One level of deflate cannot expand so much.
        streams = zlib.compress(b"x" + zlib.compress(bytes(4 * MIB)) * 5)
        report = self.scan(b"x" + streams + MODEL)
        self.assertRegex("".join(report["warnings"]), "not opened.*too much data")
        self.assertEqual(len(report["hits"]), 1)

    def test_the_length_of_a_find(self):
        def with_far_primitive(length):
            primitive = quad()
            model = tmd(primitive)[: -len(primitive)].ljust(length - len(primitive), b"\0")
            return model[:28] + words(len(model) - 12) + model[32:] + primitive

        for length, found in (16 * MIB, [16 * MIB]), (16 * MIB + 4, []):
            hits = self.scan(with_far_primitive(length))["hits"]
            self.assertEqual([hit["length"] for hit in hits], found)

    def test_near_misses(self):
        damaged = tmd(quad(), quad()[:-4] + halves(9, 0))
        self.assertEqual(len(self.scan(damaged * 1001, "--lenient")["near_misses"]), 1000)

    def extract_model(self, *paths):
        options = "--extract", "out", "-f", "--formats", "tmd", "--json"
        (hit,) = json.loads(self.run_capped("scan", *paths, *options).stdout)["hits"]
        return hit

    def count_clips(self, *paths):
        document, _ = glb_parts(self.folder / self.extract_model(*paths)["files"][1])
        return len(document["animations"])

    def test_images_considered_for_a_model(self):
        for nearer, textures in (16383, 1), (16384, 0):
            source = self.put("a", MODEL + plain_tim(1, x=0) * nearer + IMAGE)
            self.assertEqual(len(self.extract_model(source)["textures"]), textures)

    def test_motions_considered_for_a_model(self):
        self.assertEqual(self.count_clips(self.put("a", MODEL + tod() * 257)), 256)
        (self.folder / "in").mkdir()
        self.put("in/a.tmd", MODEL)
        for k in range(65):
            self.put(f"in/a_{k}.tod", tod())
        self.assertEqual(self.count_clips("in"), 64)
