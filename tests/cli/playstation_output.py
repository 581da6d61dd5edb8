"""Makes meshes and images for the PlayStation writers, and reads what they write by the oracle."""

import collections
import itertools
import struct
import sys
import zlib
from unittest import mock

from support import TESTS

sys.path.insert(0, str(TESTS / "ps1" / "reference"))
import oracle  # noqa: E402

Corner = oracle.Corner


class Model(oracle.File):
    """Also notes each triangle's (tsb, cba), and an HMD's sections as (type, count)."""

    def __init__(self, path):
        super().__init__(path.read_bytes())
        self.pages, self.sections = [], []
        read_section = oracle.hmd_section

        def note_section(f, kind, count, *rest):
            self.sections.append((kind, count))
            read_section(f, kind, count, *rest)

        with mock.patch.object(oracle, "hmd_section", note_section):
            oracle.READERS[path.suffix[1:].lower()](self)

    def get(self, form, at):
        # Two bytes are only ever a UV, and the palette or page follows it.
        return super().get("2BH" if form == "2B" else form, at)

    def add(self, positions, normals, uvs, colours, odd=False):
        super().add(positions, normals, [uv[:2] for uv in uvs], colours, odd)
        page = (uvs[1][2], uvs[0][2]) if uvs else None
        self.pages += [page] * (len(positions) - 2)

    def types(self):
        return {kind & ~0x800000 for kind, _ in self.sections}


class Vram:
    def __init__(self, paths=(), model=None):
        self.cells, self.rectangles = {}, []
        for f in [*map(oracle.read, paths), *filter(None, [model])]:
            for x, y, w, h, at in f.images:
                self.rectangles.append((x, y, w, h))
                places = ((x + i, y + j) for j in range(h) for i in range(w))
                self.cells.update(zip(places, f.get(f"{w * h}H", at)))

    def texel(self, page, u, v):
        """None where no image lies."""
        tsb, cba = page
        bits = 4 << (tsb >> 7 & 3)
        cell = self.cells.get(((tsb & 15) * 64 + u * bits // 16, (tsb >> 4 & 1) * 256 + v))
        if bits == 16 or cell is None:
            return cell
        index = cell >> (u * bits % 16) & ((1 << bits) - 1)
        return self.cells.get(((cba & 63) * 16 + index, cba >> 6))


def tally(triangles):
    """How often each triangle of whole corners is drawn, whichever corner comes first."""
    return collections.Counter(
        frozenset([(a, b, c), (b, c, a), (c, a, b)]) for a, b, c in triangles
    )


def shapes(triangles):
    return tally([corner.position for corner in t] for t in triangles)


def blend(points, weights):
    return [sum(x * w for x, w in zip(axis, weights)) for axis in zip(*points)]


def cell_of(pixel):
    red, green, blue = (round(level * 31 / 255) for level in pixel[:3])
    return (red | green << 5 | blue << 10 or 0x8000) if pixel[3] >= 128 else 0


def levels_of(cell):
    return [cell >> shift & 31 for shift in (0, 5, 10)]


def png(width, height, pixel_at):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    rows = (b"\0" + b"".join(bytes(pixel_at(x, y)) for x in range(width)) for y in range(height))
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0)
    pixels = b"IDAT" + zlib.compress(b"".join(rows))
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(pixels) + chunk(b"IEND")


def jpeg(blocks):
    """A row of flat 8 x 8 blocks, each given as (Y, Cb, Cr)."""

    def segment(marker, body):
        return bytes([0xFF, marker]) + struct.pack(">H", len(body) + 2) + bytes(body)

    bits = ""
    for before, block in itertools.pairwise([(128, 128, 128), *blocks]):
        for step in (level - old for level, old in zip(block, before)):
            size = abs(step).bit_length()
            value = f"{step if step > 0 else step + (1 << size) - 1:0{size}b}" if size else ""
            bits += f"{size:04b}{value}0"
    bits += "1" * (-len(bits) % 8)
    frame = struct.pack(">BHHB", 8, 8, 8 * len(blocks), 3) + b"\1\x11\0\2\x11\0\3\x11\0"
    return (
        b"\xff\xd8"
        + segment(0xDB, [0] + [8] * 64)
        + segment(0xC0, frame)
        + segment(0xC4, [0x00, 0, 0, 0, 12] + [0] * 12 + list(range(12)))
        + segment(0xC4, [0x10, 1] + [0] * 15 + [0])
        + segment(0xDA, [3, 1, 0, 2, 0, 3, 0, 0, 63, 0])
        + int(bits, 2).to_bytes(len(bits) // 8, "big").replace(b"\xff", b"\xff\0")
        + b"\xff\xd9"
    )
