import bz2
import csv
import gzip
import io
import lzma
import os
import random
import re
import shutil
import struct
import subprocess
import sys
import tarfile
import zipfile
import zlib
from json import loads

from gltf_support import within_1_gb
from playstation_input import quad, tmd, tod
from support import CASES, SAMPLES, TESTS, CommandTest

sys.path.append(str(TESTS / "ps1" / "reference"))
import make_samples as make  # noqa: E402
import oracle  # noqa: E402

PS1 = CASES / "ps1"
REAL = SAMPLES.parent / "ps1" / "real"
GAMES = SAMPLES.parent / "ps1" / "games"
SECTOR, RAW, MIB = 2048, 2352, 1 << 20
FIELDS = ("member", "offset", "length", "format", "triangles")


def case(name):
    return (PS1 / name).read_bytes()


def planted(source, inside=None):
    """The rows of planted.tsv for a source, which may itself be the member `inside`."""
    with open(PS1 / "planted.tsv") as table:
        rows = [row[1:] for row in csv.reader(table, delimiter="\t") if row[0] == source]
    assert rows
    return [
        ("/".join(filter(None, (inside, member))) or None, int(at), int(size), kind, int(count))
        for member, at, size, kind, count in rows
    ]


def rows_of(report):
    return [tuple(hit[field] for field in FIELDS) for hit in report["hits"]]


def zipped(members, method=zipfile.ZIP_DEFLATED):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", method, compresslevel=1) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return out.getvalue()


def tarred(members, compression=""):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode=f"w:{compression}", format=tarfile.GNU_FORMAT) as archive:
        for name, data in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return out.getvalue()


def flipped(data, at):
    changed = bytearray(data)
    changed[at] ^= 1
    return bytes(changed)


def iso(files):
    return b"".join(make.iso_image(files)[0])


def raw(data, form2=False):
    """Mode 2 sectors with no error correction, which a reader must not need."""
    head = b"\0" + b"\xff" * 10 + b"\0\0\2\0\2" + bytes((0, 0, 0x20 if form2 else 8, 0)) * 2
    return b"".join(
        (head + data[at : at + SECTOR]).ljust(RAW, b"\0") for at in range(0, len(data), SECTOR)
    )


def ecm(image, mode):
    def record(kind, count, body):
        number, header = (count - 1) % 2**32 << 2 | kind, bytearray()
        while number >= 128:
            header.append(number & 127 | 128)
            number >>= 7
        return bytes(header) + bytes([number]) + body

    sectors = [image[at : at + RAW] for at in range(0, len(image), RAW)]
    if mode == 1:
        body = record(1, len(sectors), b"".join(s[12:15] + s[16:2064] for s in sectors))
    else:
        body = b"".join(
            record(0, 16, s[:16])
            + (record(3, 1, s[20:2348]) if s[18] & 0x20 else record(2, 1, s[20:2072]))
            for s in sectors
        )
    return b"ECM\0" + body + record(0, 0, bytes(4))


def pbp_disc(image):
    """Every other block is stored."""
    table, blocks = b"", b""
    for number, at in enumerate(range(0, len(image), 16 * RAW)):
        block = image[at : at + 16 * RAW].ljust(16 * RAW, b"\0")
        stored = block if number % 2 else zlib.compress(block, wbits=-15)
        table += struct.pack("<IH26x", len(blocks), len(stored))
        blocks += stored
    return (b"PSISOIMG0000".ljust(0x4000, b"\0") + table).ljust(MIB, b"\0") + blocks


def pbp(section):
    return b"\0PBP" + make.words(0x10000, *[0x28] * 8) + section


def with_record(image, name, at, value):
    """Changes a 32-bit field of the directory record that has this name."""
    start = image.index(bytes([len(name)]) + name, 20 * SECTOR) - 32 + at
    return image[:start] + make.words(value) + image[start + 4 :]


def tim(cells, x=640, width=1):
    """A 16-bit image."""
    return (
        make.words(0x10, 2, 12 + len(cells))
        + make.halves(x, 0, width, len(cells) // 2 // width)
        + cells
    )


def plain_tim(colour, x=640):
    return tim(make.halves(colour) * 64, x, 8)


def triangles_tmd(count=1):
    """The same triangle again and again, with a texture from the 16-bit page at (640, 0)."""
    packet = bytes((7, 6, 1, 0x25)) + make.halves(
        0, 0, 7, 0x10A, 0x700, 0, 0x8080, 0x80, 0, 1, 2, 0
    )
    points = make.vectors([(0, 0, 0), (9, 0, 0), (0, 9, 0)])
    return make.words(0x41, 0, 1, 28, 3, 0, 0, 52, count, 0) + points + packet * count


def glb_parts(path):
    data = path.read_bytes()
    (size,) = struct.unpack_from("<I", data, 12)
    return loads(data[20 : 20 + size]), data[28 + size :]


def first_pixel(png):
    """No filter changes it."""
    assert png[24:26] == b"\x08\x06"
    return tuple(zlib.decompressobj().decompress(png[png.index(b"IDAT") + 4 :])[1:4])


class ScanTest(CommandTest):
    def put(self, files):
        for name, data in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(data)

    def scan(self, name, data, *options, **how):
        self.put({name: data})
        return self.report("scan", name, *options, **how)

    def rows(self, name, data):
        report = self.scan(name, data)
        self.assertEqual(report["warnings"], [])
        return rows_of(report)

    def assert_one_error(self, report, pattern):
        self.assertEqual(len(report["errors"]), 1, report["errors"])
        self.assertRegex(report["errors"][0], pattern)


class ScanFiles(ScanTest):
    def test_all_that_was_planted_is_reported(self):
        for name in ("container.dat", "mode1.cue", "mode2.cue", "plain.iso"):
            report = self.report("scan", PS1 / name)
            self.assertEqual(rows_of(report), planted(name))
            self.assertEqual({hit["source"] for hit in report["hits"]}, {str(PS1 / name)})
            self.assertEqual(set(report["hits"][0]), {"source", "duplicate_of", *FIELDS})

    def test_it_agrees_with_the_reference_reader_on_damaged_data(self):
        rng = random.Random(1)
        data = bytearray(case("container.dat") * 20)
        for _ in range(150):
            data[rng.randrange(len(data))] = rng.randrange(256)
        expected = [(at, kind, len(f.triangles)) for at, kind, f in oracle.scan(bytes(data))]
        self.assertTrue(130 < len(expected) < 260)
        self.assertEqual([(r[1], r[3], r[4]) for r in self.rows("a", data)], expected)

    def test_each_real_sample_is_found_when_planted(self):
        if not REAL.is_dir():
            self.skipTest("the real PlayStation samples are absent")
        rng, data, expected = random.Random(1), bytearray(), set()
        for path in sorted(REAL.glob("*/**/*.*")):
            data += rng.randbytes(rng.randrange(99)) + make.near_miss(rng)
            kind = path.suffix[1:].lower()
            if path.parent.name != "refused":
                expected.add((len(data), kind))
            if path.name == "PAT.TIM":
                expected |= {(len(data) + at, kind) for at, *_ in oracle.scan(path.read_bytes())}
            data += path.read_bytes()
        self.assertGreater(len(expected), 100)
        self.assertEqual({(row[1], row[3]) for row in self.rows("all", data)}, expected)

    def test_finds_across_borders_are_found_once_on_any_threads(self):
        model, long = triangles_tmd(3), triangles_tmd(20_000)
        places = {k * MIB // 4 - k: model for k in range(1, 20)}
        places |= {6 * MIB: model, 32 * MIB - 3: long, 48 * MIB - 9: model, 49 * MIB: model}
        data = bytearray(49 * MIB)
        for at, item in places.items():
            data[at : at + len(item)] = item
        self.put({"big": data, "big.gz": gzip.compress(data, 1)})
        for name, threads in (("big", 1), ("big", 5), ("big.gz", 2)):
            rows = rows_of(self.report("scan", name, "-j", threads))
            self.assertEqual([r[1:3] for r in rows], [(at, len(v)) for at, v in places.items()])

    def test_files_as_games_store_them(self):
        for name, at, kind, triangles in (
            ("ram_linked.bin", 32, "tmd", 4),
            ("one_odd_primitive.tmd", 0, "tmd", 100),
            ("odd_width.tim", 0, "tim", 0),
            ("half_length.tim", 0, "tim", 0),
            ("bare_2336.dat", 0, "tmd", 400),
        ):
            rows = self.rows("a", case(f"games/{name}"))
            self.assertEqual([(r[1], *r[3:]) for r in rows], [(at, kind, triangles)], name)

    def test_a_linked_model_is_the_model_before_linking(self):
        for name in ("ram_linked", "ram_mapped_ok"):
            (hit,) = self.report("scan", PS1 / f"games/{name}.bin", "--extract", name)["hits"]
            self.run_command("convert", hit["files"][0], f"{name}.stl")
        linked, mapped = (self.folder / f"ram_{name}.stl" for name in ("linked", "mapped_ok"))
        self.assertEqual(linked.read_bytes()[80:], mapped.read_bytes()[80:])

    def test_a_stray_primitive_needs_many_sound_ones(self):
        stray = make.words(0x80000100, 0)
        for strays, sound, finds in ((1, 31, 0), (1, 32, 1), (8, 256, 1), (9, 500, 0)):
            model = tmd(*[stray] * strays, *[quad()] * sound)
            self.assertEqual(len(self.rows("a", model)), finds)

    def test_a_fill_is_not_taken_for_sectors(self):
        for period in 4, 16, 32, 1168:
            row = (bytes((0, 0, 8, 0)) * 2).ljust(period, b"\1")[:period]
            data = (row * 20_000)[:80_000] + triangles_tmd(400)
            self.assertEqual([row[1] for row in self.rows("a", data)], [80_000])

    def test_a_find_in_anothers_pixels_is_junk(self):
        outer = tim(triangles_tmd() + plain_tim(1))
        self.assertEqual(self.rows("a", outer), [(None, 0, len(outer), "tim", 0)])
        cut_short = plain_tim(1)[:-8] + triangles_tmd()
        self.assertEqual([row[3] for row in self.rows("b", cut_short)], ["tim", "tmd"])

    def test_a_damaged_count_hides_only_what_could_be_chance(self):
        stretched = triangles_tmd().replace(make.words(28, 3), make.words(28, 500))
        data = stretched + plain_tim(1) + triangles_tmd(50) + bytes(4000)
        self.assertEqual([row[3:] for row in self.rows("a", data)], [("tmd", 1), ("tmd", 50)])

    def test_data_that_nearly_passes_everywhere_hides_nothing_after_it(self):
        # Each header claims the same long list of primitives, whose end is bad.
        count, long = 5000, triangles_tmd(5000)
        heads = b"".join(
            make.words(0x41, 0, 1, 28 + 40 * k, 3, 0, 0, 52 + 40 * k, 5000, 0)
            for k in range(count, 0, -1)
        )
        junk = heads + long[:-8] + b"\xff" * 8
        report = self.scan("a", junk + long)
        self.assertEqual(rows_of(report), [(None, len(junk), len(long), "tmd", 5000)])
        self.assertRegex("".join(report["warnings"]), "^a: byte 0: gave up")

    def test_a_folder_is_gone_through_by_name_and_each_file_once(self):
        model = triangles_tmd()
        self.put({"in/b": model, "in/a/.c": model, "in/empty": b"", "in/z\udcff\x1b": model})
        os.mkfifo(self.folder / "in/pipe")
        (self.folder / "in/loop").symlink_to(".")
        report = self.report("scan", "in", "./in/b", timeout=20)
        self.assertEqual(
            [h["source"] for h in report["hits"]], ["in/a/.c", "in/b", "in/z\ufffd\x1b"]
        )
        self.assertEqual([hit["duplicate_of"] for hit in report["hits"]], [None, 0, 0])
        text = self.run_command("scan", "in").stdout
        self.assertRegex(text, r"(?m)^tmd +0 +92 +1  in/z.\\x1b\n +repeats: in/a/.c at 0$")
        self.assertRegex(text, r"(?m)^Found 3\n  TMD models +3\n  repeats among them +2$")

    def test_errors_do_not_stop_it(self):
        os.mkfifo(self.folder / "pipe")
        done = self.run_command("scan", "gone", "pipe", PS1 / "container.dat", "--json", exits=1)
        report = loads(done.stdout)
        self.assertEqual(rows_of(report), planted("container.dat"))
        self.assertEqual(len(report["errors"]), 2)
        self.assertRegex(done.stderr, "gone: cannot read: No such.*\n.*pipe: .*not a regular file")

    def test_nothing_found_is_a_plain_answer(self):
        self.assertEqual(self.scan("a", random.Random(1).randbytes(MIB))["hits"], [])
        self.assertIn("No PlayStation 1 data was found", self.run_command("scan", "a").stdout)
        self.run_command("scan", exits=2)


class ScanDiscs(ScanTest):
    def test_each_layout_is_told_without_a_sheet(self):
        sectors = [case("mode2.bin")[at : at + RAW] for at in range(0, 48 * RAW, RAW)]
        for image in (
            case("mode1.bin"),
            case("mode2.bin"),
            case("plain.iso"),
            b"".join(sector[16:] for sector in sectors),
            b"".join(sector + bytes(96) for sector in sectors),
        ):
            self.assertEqual(self.rows("disc", image), planted("mode2.cue"))

    def test_ecm(self):
        for mode in (1, 2):
            packed = ecm(case(f"mode{mode}.bin"), mode)
            self.assertEqual(self.rows("a", packed), planted(f"mode{mode}.cue"))
        self.assertEqual(self.rows("a", zipped({"b": packed})), planted("mode2.cue", "b"))
        self.put({"in/mode2.cue": case("mode2.cue"), "in/mode2.bin.ecm": packed})
        self.put({"ccd/a.ccd": b"", "ccd/a.img.ecm": packed})
        for path in "in", "in/mode2.cue", "ccd/a.ccd":
            self.assertEqual(rows_of(self.report("scan", path)), planted("mode2.cue"))
        report = self.scan("a", packed[:-3000], exits=1)
        self.assert_one_error(report, r"^a: byte \d+: the ECM file is cut short")
        rows = self.rows("a", case("games/disc.bin.ecm"))
        self.assertEqual([(r[0], r[4]) for r in rows], [("A.TMD", 400), ("B.TIM", 0)])

    def test_pbp(self):
        one, two = pbp_disc(case("mode1.bin")), pbp_disc(case("mode2.bin"))
        self.assertEqual(self.rows("a", pbp(two)), planted("mode2.cue"))
        head = b"PSTITLEIMG000000".ljust(0x200, b"\0")
        table = make.words(0x400, 0x400 + len(one)).ljust(0x200, b"\0")
        self.assertEqual(
            self.rows("a", pbp(head + table + one + two)),
            planted("mode1.cue", "disc1") + planted("mode2.cue", "disc2"),
        )
        for section, cause in (
            (two[:0x400] + b"\0PGD" + two[0x404:], "is encrypted"),
            (head + b"\0PGD", "is encrypted"),
            (two[:0x5000], "is cut short"),
            (two[:MIB] + b"\xff" + two[MIB + 1 :], "has a damaged block"),
        ):
            report = self.scan("a", pbp(section), exits=1)
            self.assert_one_error(report, rf"^a: byte \d+: the PBP file {cause}")
        self.assertEqual([row[1] for row in self.rows("a", pbp(triangles_tmd()))], [0x28])

    def test_the_file_that_people_open_leads_to_the_sectors(self):
        self.put({"in/A.IMG": case("mode2.bin"), "in/a.ccd": b"[CloneCD]\r\n"})
        self.put({"in/2/b.mdf": case("mode1.bin"), "in/2/b.mds": b"MEDIA DESCRIPTOR"})
        self.put({"in/all.m3u": b"\xef\xbb\xbf#EXTM3U\ra.ccd \r\n\r\n2\\b.mds"})
        first, second = planted("mode2.cue"), planted("mode1.cue")
        self.assertEqual(rows_of(self.report("scan", "in/a.ccd")), first)
        self.assertEqual(rows_of(self.report("scan", "in/2/b.mds", "in/2/b.mdf")), second)
        self.assertEqual(rows_of(self.report("scan", "in/all.m3u")), first + second)
        self.assert_one_error(self.scan("c.ccd", b"", exits=1), 'no "c.img" beside')
        report = self.scan("in/2/up.m3u", b"b.mds\n../A.IMG", exits=1)
        self.assert_one_error(report, 'line 2: there is no "../A.IMG"')
        self.assertEqual(rows_of(self.report("scan", "in/2/up.m3u", "in")), second + first)
        self.assertEqual(
            rows_of(self.report("scan", "in/2/up.m3u", "--outside-files")), second + first
        )

    def test_a_bin_that_a_sheet_names_is_scanned_once(self):
        self.put({f"in/{name}": case(name) for name in ("mode2.cue", "mode2.bin")})
        self.put({"in/twin.cue": case("mode2.cue")})
        for paths in (["in"], ["in/mode2.bin", "in/mode2.cue"]):
            report = self.report("scan", *paths)
            self.assertEqual(rows_of(report), planted("mode2.cue"))
            self.assertEqual({hit["source"] for hit in report["hits"]}, {"in/mode2.cue"})

    def test_sheets_as_people_save_them(self):
        self.put({"Café 1.bin": case("mode2.bin"), "renamed.bin": case("mode2.bin")})
        sheet = case("mode2.cue").decode().replace("mode2.bin", "Café 1.bin")
        for text in (
            *(sheet.encode(code) for code in ("utf-8", "utf-8-sig", "utf-16", "latin-1")),
            sheet.replace("\r\n", "\r").encode() + b"\x1a",
            sheet.lower().replace("  ", "\t").encode(),
            sheet.replace('"', "").replace("00:00:00", "0:0:0").encode(),
            sheet.replace("Caf", "C:\\Games\\CAF").encode(),
            ('REM FILE "x"\n\nTITLE "TRACK"\n' + sheet.replace("MODE2", "MODE1")).encode(),
            sheet.replace("MODE2/2352", "MODE1/2048").encode(),
            sheet.replace("00:00:00", "00:00:05").encode(),
            sheet.replace("INDEX 01 00:00:00", "").encode(),
        ):
            self.assertEqual(self.rows("a.CUE", text), planted("mode2.cue"), text)
        self.assertEqual(self.rows("renamed.cue", case("mode2.cue")), planted("mode2.cue"))
        self.assertEqual(
            self.rows("game's own.cue", case("container.dat")), planted("container.dat")
        )

    def test_damaged_sheets_name_their_line(self):
        self.put({"in/mode2.bin": case("mode2.bin")})
        for old, new, cause in (
            (b"MODE2/2352", b"MODE9", "line 2: .*not a kind of track"),
            (b"00:00:48", b"48", "line 6: .*not a time"),
            (b"00:00:48", b"70:00:00", "line 6: mode2.bin: the file ends before"),
            (b"mode2.bin", b"other.bin", 'line 1: there is no "other.bin"'),
            (b"FILE", b"REM", "line 2: there is no FILE"),
        ):
            self.put({"in/a.cue": case("mode2.cue").replace(old, new)})
            report = self.report("scan", "in", exits=1)
            self.assert_one_error(report, "^in/a.cue: " + cause)
            self.assertEqual(rows_of(report), planted("mode2.cue"))

    def test_nuls_in_a_sheet_are_nothing(self):
        self.put({"mode2.bin": case("mode2.bin")})
        sheet = b"CATALOG " + bytes(13) + b"\r\n" + case("mode2.cue")
        self.assertEqual(rows_of(self.scan("a.cue", sheet)), planted("mode2.cue"))

    def test_a_tim_with_padded_blocks_is_found_and_read_whole(self):
        def tim(padding):
            clut = struct.pack("<I4H", 44 + padding, 0, 480, 16, 1) + bytes(range(1, 33))
            pixels = struct.pack("<I4H", 140 + padding, 320, 0, 4, 16) + bytes(range(128))
            return struct.pack("<II", 16, 8) + clut + bytes(padding) + pixels + bytes(padding)

        self.assertEqual(rows_of(self.scan("padded.tim", tim(8))), [(None, 0, 208, "tim", 0)])
        self.put({"plain.tim": tim(0)})
        for name in ("plain", "padded"):
            self.run_command("convert", f"{name}.tim", f"{name}.png")
        self.assertEqual(*((self.folder / f"{n}.png").read_bytes() for n in ("plain", "padded")))

    def test_a_sheet_stays_in_its_folder(self):
        self.put({"mode2.bin": case("mode2.bin")})
        sheet = case("mode2.cue").replace(b"mode2", b"../mode2")
        self.assertEqual(self.scan("in/a.cue", sheet, exits=1)["hits"], [])
        self.assertEqual(
            rows_of(self.scan("in/a.cue", sheet, "--outside-files")), planted("mode2.cue")
        )

    def test_data_outside_the_file_system_is_scanned_but_sound_is_not(self):
        model = triangles_tmd(100)
        image = iso({"A.BIN": model})
        first = raw(image + bytes(5) + model) + raw(plain_tim(1), form2=True)
        sectors = len(first) // RAW
        self.put({"1.bin": first + model.ljust(2 * RAW), "2.bin": model.ljust(2 * RAW)})
        self.put({"3.bin": bytes(RAW) + raw(bytes(7) + model), "4.bin": iso({"B.BIN": model})})
        sheet = f"""FILE 1.bin BINARY\nTRACK 1 MODE2/2352\nINDEX 1 0:0:0
            TRACK 2 AUDIO\nINDEX 0 0:0:{sectors}\nINDEX 1 0:0:{sectors + 1}
            FILE 2.bin BINARY\nTRACK 3 AUDIO\nPREGAP 0:2:0\nINDEX 1 0:0:0
            FILE 3.bin BINARY\nTRACK 4 MODE2/2352\nINDEX 0 0:0:0\nINDEX 1 0:0:1
            FILE 4.bin BINARY\nTRACK 5 MODE1/2048\nINDEX 1 0:0:0
            FILE gone.wav WAVE\nTRACK 6 AUDIO\nINDEX 1 0:0:0"""
        report = self.scan("a.cue", sheet.encode())
        self.assertEqual(
            [row[:2] for row in rows_of(report)],
            [
                ("A.BIN", 0),
                (None, len(image) + 5),
                (None, (sectors + 155) * SECTOR + 7),
                ("B.BIN", 0),
            ],
        )
        self.assertRegex("".join(report["warnings"]), "gone.wav")

    def test_a_file_in_two_extents_is_one_member(self):
        model = triangles_tmd(100)
        image = iso({"A": model[:SECTOR], "X": b"between", "B": model[SECTOR:]})
        image = with_record(image, b"A;1", 25, 0x80).replace(b"\3B;1", b"\3A;1")
        self.assertEqual(self.rows("a.iso", image), [("A", 0, len(model), "tmd", 100)])

    def test_damaged_records_are_errors_and_the_rest_is_scanned(self):
        image, expected = case("plain.iso"), sorted(row[2:] for row in planted("plain.iso"))
        for damaged, cause in (
            (with_record(image, b"MODELS", 2, 20), "MODELS: sector 20: .* loop"),
            (with_record(image, b"MODELS", 2, 2**32 - 1), "MODELS: .* past the end"),
            (with_record(image, b"MODELS", 10, 2**32 - 1), "MODELS: .* past the end"),
            (with_record(image, b"MODELS", 2, 3), "MODELS: sector 3: no directory"),
            (with_record(image, b"SHIP.TMD;1", 2, 9999), "SHIP.TMD: .* past the end"),
            (with_record(image, b"HERO.HMD;1", 32, 255), "MODELS: .* damaged"),
        ):
            report = self.scan("a.iso", damaged, exits=1)
            self.assert_one_error(report, "^a.iso: " + cause)
            self.assertEqual(sorted(row[2:] for row in rows_of(report)), expected)

    def test_a_disc_that_is_cut_short_gives_what_it_has(self):
        for short, lost in ((RAW - 24 - 384, 0), (RAW - 24 - 383, 1), (RAW - 3, 1)):
            report = self.scan("a.bin", case("mode2.bin")[: 48 * RAW - short], exits=lost)
            self.assertEqual(rows_of(report), planted("mode2.cue")[: 18 - lost])


class ScanArchives(ScanTest):
    def test_each_kind(self):
        data = case("container.dat")
        members = {"empty": b"", "模型/pack": data}
        for archive in (zipped(members), *(tarred(members, c) for c in ("", "gz", "bz2", "xz"))):
            self.assertEqual(self.rows("a", archive), planted("container.dat", "模型/pack"))
        for compress in (gzip.compress, bz2.compress, lzma.compress):
            rows = self.rows("a.iso.z", compress(case("plain.iso")))
            self.assertEqual(rows, planted("plain.iso", "a.iso"))

    def test_a_sheet_and_its_files_in_any_order(self):
        sound = triangles_tmd().ljust(RAW)
        sheet = case("mode1.cue") + b'FILE "2.bin" BINARY\nTRACK 02 AUDIO\nINDEX 01 00:00:00'
        large = case("mode1.bin") + raw(bytes(MIB))
        members = [("d/g.cue", sheet), ("d/MODE1.BIN", large), ("d/2.bin", sound)]
        for order in (members, members[::-1]):
            for pack in (zipped, tarred):
                self.assertEqual(self.rows("a", pack(dict(order))), planted("mode1.cue", "d/g.cue"))
        rows = self.rows("a", zipped({"g.bin": large}))
        self.assertEqual(rows, planted("mode1.cue", "g.bin"))
        self.assert_one_error(
            self.scan("a", zipped({"g.cue": case("mode1.cue")}), exits=1), "mode1.bin"
        )

    def test_more_discs_than_are_held_at_once(self):
        members = {f"{k}.bin": raw(triangles_tmd()) for k in range(120)}
        members |= {f"{k}.cue": case("mode1.cue") for k in range(120)}
        found = sorted(int(row[0][:-4]) for row in self.rows("a", zipped(members)))
        self.assertEqual(found, list(range(120)))

    def test_nesting_has_a_limit(self):
        data = iso({"A.GZ": gzip.compress(case("container.dat"))})
        for _ in range(6):
            data = zipped({"z": data})
        self.assertEqual(self.rows("a", data), planted("container.dat", "z/" * 6 + "A.GZ/A"))
        report = self.scan("a", zipped({"z": data}), "-j", 1, exits=1, preexec_fn=within_1_gb)
        self.assert_one_error(report, "nested over 8 deep")

    def test_damage_loses_only_what_it_touches(self):
        data = case("container.dat")
        archive = zipped({"a": b"marker", "b": data, "c": data}, zipfile.ZIP_STORED)
        report = self.scan("x", archive.replace(b"marker", b"Marker"), exits=1)
        self.assert_one_error(report, "^x: a: cannot unpack: .*CRC")
        self.assertEqual(
            rows_of(report), planted("container.dat", "b") + planted("container.dat", "c")
        )
        report = self.scan("x", archive[:-9000], exits=1)
        self.assert_one_error(report, "^x: c: cannot unpack")
        self.assertEqual(rows_of(report), planted("container.dat", "b"))

    def test_data_that_only_starts_like_an_archive_is_scanned_as_it_is(self):
        for mark in (b"7z\xbc\xaf\x27\x1c", b"\x1f\x8b\x08\0", b"PK\3\4"):
            report = self.scan("x", mark + b"\xff" * 40 + triangles_tmd(), exits=1)
            self.assertEqual([row[:2] for row in rows_of(report)], [(None, len(mark) + 40)])

    def test_data_after_a_compressed_stream_is_scanned_too(self):
        packed = gzip.compress(triangles_tmd(9))
        rows = self.rows("a.pak", packed + triangles_tmd())
        self.assertEqual([row[:2] for row in rows], [("a", 0), (None, len(packed))])


class ScanDamagedArchives(ScanTest):
    IMAGE = tim(random.Random(1).randbytes(128), width=8)

    def assert_stream_is_checked(self, packed, name):
        """With each byte after its mark changed in turn, and cut at each length."""
        changed = {f"{name}/changed{k}": flipped(packed, k) for k in range(10, len(packed))}
        cut = {f"{name}/cut{k}": packed[:k] for k in range(10, len(packed))}
        self.put(changed | cut | {f"{name}/sound": packed})
        report = self.report("scan", name, "--extract", f"{name}.out", exits=1)
        refused = {error.split(":")[0] for error in report["errors"]}
        found = {hit["source"] for hit in report["hits"]}
        self.assertIn(f"{name}/sound", found - refused)
        self.assertEqual(cut.keys() - refused, set())
        self.assertEqual(changed.keys() - refused - found, set())
        for hit in report["hits"]:
            self.assertEqual((self.folder / hit["files"][0]).read_bytes(), self.IMAGE, hit)

    def test_each_compressed_stream(self):
        self.assert_stream_is_checked(gzip.compress(self.IMAGE, 0), "stored")
        for module in gzip, bz2, lzma:
            self.assert_stream_is_checked(module.compress(self.IMAGE), module.__name__)

    def test_zstd_and_lz4(self):
        for tool in "zstd", "lz4":
            if not shutil.which(tool):
                self.skipTest(f"there is no {tool}")
            packed = subprocess.check_output([tool, "-c"], input=self.IMAGE)
            self.assert_stream_is_checked(packed, tool)

    def test_a_stored_rar_member(self):
        def block(kind, flags, fields):
            header = struct.pack("<BHH", kind, flags, 7 + len(fields)) + fields
            return struct.pack("<H", zlib.crc32(header) & 0xFFFF) + header

        def member(name, data):
            fields = len(data), len(data), 3, zlib.crc32(self.IMAGE), 0, 20, 0x30, 1, 0o100644
            return block(0x74, 0x8000, struct.pack("<IIBIIBBHI", *fields) + name) + data

        members = member(b"a", self.IMAGE) + member(b"b", flipped(self.IMAGE, 30))
        members += member(b"c", self.IMAGE)
        archive = b"Rar!\x1a\x07\0" + block(0x73, 0, bytes(6)) + members + block(0x7B, 0, b"")
        report = self.scan("x", archive, exits=1)
        self.assert_one_error(report, "^x: b: cannot unpack: .*CRC")
        self.assertEqual([row[0] for row in rows_of(report)], ["a", "c"])

    def test_a_find_long_before_the_check(self):
        long = self.IMAGE + bytes(3 * MIB)
        tar = tarred({"a": self.IMAGE, "b": long}) + bytes(MIB)
        stored = zipped({"a": long}, zipfile.ZIP_STORED)
        for number, damaged in enumerate(
            [
                *(flipped(gzip.compress(data, 1), at) for data in (long, tar) for at in (-1, -5)),
                *(module.compress(tar)[:-2] for module in (gzip, bz2, lzma)),
                flipped(gzip.compress(zipped({"a": self.IMAGE}) + bytes(2 * MIB)), -5),
                flipped(gzip.compress(iso({"A.TIM": self.IMAGE})), -5),
                gzip.compress(long) + flipped(gzip.compress(long), -5),
                flipped(stored, stored.index(self.IMAGE) + 30),
                tarred({"a": long})[: 2 * MIB],
            ]
        ):
            with self.subTest(number):
                report = self.scan("x", damaged, exits=1)
                self.assert_one_error(report, "^x: .*cannot unpack")
                self.assertEqual(report["hits"], [])
                nested = zipped({"before": self.IMAGE, "x": damaged, "after": self.IMAGE})
                report = self.scan("n", nested, exits=1)
                self.assert_one_error(report, "^n: x.*cannot unpack")
                self.assertEqual([row[0] for row in rows_of(report)], ["before", "after"])

    def test_gzip_members_are_one_stream(self):
        packed = b"".join(map(gzip.compress, (self.IMAGE[:9], b"", self.IMAGE[9:])))
        self.assertEqual([row[:2] for row in self.rows("a.gz", packed + bytes(9))], [("a", 0)])
        self.assertEqual(self.rows("empty.gz", gzip.compress(b"")), [])


class ScanExtraction(ScanTest):
    def written(self, folder="out"):
        paths = (p for p in (self.folder / folder).rglob("*") if "/index." not in str(p))
        return {str(p.relative_to(self.folder)): p.read_bytes() for p in paths if p.is_file()}

    def test_each_find_is_written_as_stored_and_converted(self):
        hits = self.report("scan", PS1 / "mode2.cue", "--extract", "out")["hits"]
        written = self.written()
        self.assertEqual(sorted(written), sorted(name for hit in hits for name in hit["files"]))
        self.assertEqual(hits[0]["files"][0], "out/mode2_cue/DATA/PACK.BIN_00000573.tmd")
        for hit in hits:
            stored, *converted = hit["files"]
            self.assertIn(written[stored], case("plain.iso"))
            self.assertEqual(len(written[stored]), hit["length"])
            marks = {"tod": [], "tim": [b"\x89PNG"]}.get(hit["format"], [b"glTF"])
            self.assertEqual([written[name][:4] for name in converted], marks)
            if hit["triangles"]:
                self.assertEqual(self.report("info", converted[0])["triangles"], hit["triangles"])

    def test_the_same_on_any_threads_and_only_over_old_files_with_force(self):
        self.put({"in/a.zip": zipped({str(k): case("container.dat") for k in range(2)})})
        self.put({"in/b.iso": case("plain.iso")})
        command = ("scan", "in", "--extract", "in/out")
        first, written = self.report(*command, "-j", 1), self.written("in/out")
        changed = self.folder / first["hits"][0]["files"][1]
        changed.write_bytes(b"mine")
        (self.folder / "in/out/index.html").unlink()
        shutil.rmtree(self.folder / "in/out/index.files")
        refused = self.report(*command, exits=1)
        self.assertEqual(len(refused["errors"]), len(first["hits"]))
        self.assertEqual(changed.read_bytes(), b"mine")
        self.assertEqual(self.report(*command, "-f", "-j", 7), first)
        self.assertEqual(self.written("in/out"), written)

    def test_the_nearest_image_textures_a_model(self):
        model, places = triangles_tmd(), {}
        rivals = [
            ("in/m/a", 0x3E0, (0, 255, 0)),
            ("in/m/ship.tim", 0x7C00, (0, 0, 255)),
            ("in/m/ship.dat", 0x3FF, (255, 255, 0)),
        ]
        self.put({"in/m/ship.dat": model + plain_tim(0x7FFF, x=0), "in/m/shio": b""})
        self.put({"in/z": plain_tim(0x1F), "in/m/below/ship.tim": plain_tim(0x1F)})
        hits = self.report("scan", "in", "--extract", "out", "--formats", "tmd")["hits"]
        self.assertTrue(hits[0]["missing_textures"])
        self.assertIn("missing textures: ", self.run_command("scan", "in", "--extract", "o").stdout)
        for name, cell, colour in rivals:
            places[name] = (model if name.endswith(".dat") else b"") + plain_tim(cell)
            self.put(places)
            hits = self.report("scan", "in", "--extract", "out", "-f")["hits"]
            (hit,) = (hit for hit in hits if hit["format"] == "tmd")
            self.assertEqual(hit["missing_textures"], [])
            self.assertEqual([text.split(" at ")[0] for text in hit["textures"]], [name])
            self.assertEqual(bool(hit["guessed_textures"]), name == "in/m/a")
            document, binary = glb_parts(self.folder / hit["files"][1])
            view = document["bufferViews"][document["images"][0]["bufferView"]]
            self.assertEqual(first_pixel(binary[view.get("byteOffset", 0) :]), colour)

    def clips(self, *arguments):
        """For each TMD."""
        hits = self.report("scan", *arguments, "--extract", "out", "-f")["hits"]
        documents = (
            glb_parts(self.folder / h["files"][1])[0] for h in hits if h["format"] == "tmd"
        )
        return [[clip["name"] for clip in d.get("animations", [])] for d in documents]

    def test_motions_go_to_the_models_that_convert_gives_them(self):
        models = {"a/cat": 2, "a/catfish": 2, "a/crab": 5, "a/rock": 1, "b/only": 2}
        self.put({f"in/{name}.tmd": tmd(quad(), objects=n) for name, n in models.items()})
        motions = {"a/cat_run": tod(2), "a/five": tod(5), "a/x": tod(), "a/rock": tod(copies=1)}
        motions |= {"b/y": tod(), "b/large": tod(3), "c/z": tod()}
        self.put({f"in/{name}.tod": data for name, data in motions.items()})
        expected = [["cat_run"], [], ["five"], [], ["y"]]
        self.assertEqual([self.report("info", f"in/{m}.tmd")["clips"] for m in models], expected)
        self.assertEqual([[c.split(".")[0] for c in cs] for cs in self.clips("in")], expected)

    def test_a_motion_stays_with_the_models_in_its_file(self):
        one, two = tmd(quad()), tmd(quad(), objects=2)
        self.put({"in/a": tod() + one, "in/b": tod(2) + tod() + one + two, "in/c": two})
        expected = [["a_00000000"], [f"b_{len(tod(2)):08}"], ["b_00000000"], []]
        self.assertEqual(self.clips("in"), expected)

    def clip_offsets(self, path):
        return [[int(name[-8:]) for name in names] for names in self.clips(path)]

    def test_clips_go_to_the_model_that_they_are_stored_with(self):
        one, two = tmd(quad()), tmd(quad(), objects=2)
        for items, owned in (
            ([tod(2), tod(2), tod(2), two, tod(2), two], [[0, 1, 2], [4]]),
            ([two, tod(2), tod(), two, tod(2)], [[1, 2], [4]]),
            ([two, tod(), one, tod(2), two], [[], [1], [3]]),
            ([one, bytes(99), tod(), one], [[], [2]]),
            ([one, tod(), bytes(99), one], [[1], []]),
            ([tod(2), two, two], [[0], [0]]),
            (([tod(2)] * 50 + [two]) * 2, [range(50), range(51, 101)]),
        ):
            self.put({"a": b"".join(items)})
            offsets = [[len(b"".join(items[:k])) for k in clips] for clips in owned]
            self.assertEqual(self.clip_offsets("a"), offsets)

    def test_a_games_clips_are_those_that_its_own_tables_list(self):
        if not GAMES.is_dir():
            self.skipTest("the files of PlayStation games are absent")
        actors = 0
        for path in sorted([*GAMES.glob("lsd/*/*.LBD"), *GAMES.glob("lsd/*/*.MOM")]):
            data, listed = path.read_bytes(), {}
            for block in re.finditer(rb"MOM (?s:.{8})MOS ", data):
                at = block.start()
                model, _, count = struct.unpack_from("<3I", data, at + 8)
                clips = struct.unpack_from(f"<{count}I", data, at + 20)
                listed[at + model] = [at + 12 + clip for clip in clips]
            models = [row[1] for row in rows_of(self.report("scan", path)) if row[3] == "tmd"]
            self.assertEqual(self.clip_offsets(path), [listed.get(at, []) for at in models], path)
            actors += len(listed)
        self.assertGreater(actors, 5)

    def test_given_textures_and_motions_come_before_those_found(self):
        self.put({"in/ship": triangles_tmd() + plain_tim(0x1F) + tod()})
        self.put({"far/a.tim": plain_tim(0x3E0), "far/fits.tod": tod(), "far/large.tod": tod(2)})
        self.assertEqual(self.clips("in", "--textures", "far", "--motion", "far"), [["fits"]])
        document, binary = glb_parts(self.folder / "out/in/ship_00000000.glb")
        view = document["bufferViews"][document["images"][0]["bufferView"]]
        self.assertEqual(first_pixel(binary[view.get("byteOffset", 0) :]), (0, 255, 0))

    def test_real_motions_leave_the_models_as_they_are(self):
        if not REAL.is_dir():
            self.skipTest("the real PlayStation samples are absent")
        files = [*REAL.glob("*/*/tod*/*"), REAL / "netyaroze/chap10/data/CUBE.TMD"]
        self.put({f"in/{path.name}": path.read_bytes() for path in files})
        hits = [
            hit for hit in self.report("scan", "in", "--extract", "out")["hits"] if hit["triangles"]
        ]
        for hit, is_moved in zip(hits, (False, True), strict=True):
            glb, model = (self.report("info", path) for path in (hit["files"][1], hit["source"]))
            self.assertEqual(
                glb["triangles"], len(oracle.read(self.folder / hit["source"]).triangles)
            )
            clips = glb_parts(self.folder / hit["files"][1])[0].get("animations", [])
            self.assertEqual((len(clips), bool(clips)), (len(model["clips"]), is_moved))

    def test_an_hmd_of_images_alone_gives_pictures(self):
        head = make.words(0x50, 0, 6, 1, 9, 0, 1, 1, make.MAPPED | 17)
        primitive = make.words(2**32 - 1, 7, make.MAPPED | 1, 0x02000000) + make.halves(4, 0x8001)
        image = make.halves(0, 0, 2, 1) + make.words(0) + make.halves(0x1F, 0x1F)
        (hit,) = self.scan("a", head + primitive + image, "--extract", "out")["hits"]
        self.assertEqual(hit["files"], ["out/a_00000000.hmd", "out/a_00000000.0.png"])
        self.assertEqual(first_pixel((self.folder / hit["files"][1]).read_bytes()), (255, 0, 0))

    def test_hostile_names_stay_inside_and_apart(self):
        names = [
            "../../up",
            f"{self.folder}/abs",
            "..\\..\\up",
            "..",
            "a/X",
            "A/x",
            "a/x",
            "é",
            "É",
        ]
        names += ["n" * 400, "n" * 401, "d/" * 400 + "x", "\udcff\n:*", "CON", "a/x_00000000.tim/y"]
        archive = tarred({name: plain_tim(k + 1) for k, name in enumerate(names)})
        hits = self.scan("a.tar", archive, "--extract", "x/y/out")["hits"]
        written = self.written(".")
        self.assertEqual(len({name.lower() for name in written}), 1 + 2 * len(names))
        for k, hit in enumerate(hits):
            self.assertEqual(written[hit["files"][0]], plain_tim(k + 1))
            self.assertRegex(hit["files"][0], r"^x/y/out/([\w -]+/)*[\w~. ]+$")

    def test_links_in_the_folder_are_not_followed(self):
        self.put({"elsewhere/keep": b"mine", "out/other": b"", "b": plain_tim(1)})
        (self.folder / "out/a_zip").symlink_to("../elsewhere")
        (self.folder / "out/b_00000000.tim").symlink_to("../elsewhere/keep")
        report = self.scan(
            "a.zip", zipped({"m": plain_tim(1)}), "b", "--extract", "out", "-f", exits=1
        )
        self.assert_one_error(report, "out/a_zip: cannot write: it is a link")
        self.assertEqual(self.written("elsewhere"), {"elsewhere/keep": b"mine"})
        shutil.rmtree(self.folder / "out")
        self.put({"out": b""})
        self.assert_one_error(self.report("scan", "b", "--extract", "out", exits=1), "^out: ")
