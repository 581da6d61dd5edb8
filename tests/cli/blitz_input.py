"""Builds Blitz Games' files."""

import struct

from playstation_input import halves, vectors, words

MAGENTA = 0x7C1F
TRIANGLE = [(0, 0, 0), (100, 0, 0), (0, 0, 100)]


def name_hash(name):
    """As polynomial division, and so not as the product does it."""
    rest = int.from_bytes(name.encode(), "big") << 32
    while rest.bit_length() > 32:
        rest ^= 0x104C11DB7 << (rest.bit_length() - 33)
    return rest


def spt(*pieces):
    """Each is a name, a width, a height, colours for the columns in turn, a left edge and flags."""
    table, data = b"", b""
    for number, (name, width, height, colours, left, flags) in enumerate(pieces):
        clut = 20 * len(pieces) + len(data)
        row = bytes(x % len(colours) for x in range(width)).ljust(width + width % 2, b"\0")
        data += halves(*colours).ljust(512, b"\0") + words(width * height) + row * height
        data += bytes(-len(data) % 4)
        flags |= 2 | (number == len(pieces) - 1)
        table += words(clut + 512, clut) + bytes((width, height)) + halves(left, 0, flags)
        table += words(name_hash(name))
    return table + data


def block(kind, version, name, body):
    return kind + bytes([version]) + words(12 + len(body), name_hash(name)) + body


def fmm(name, points=TRIANGLE, texture="SKIN", version=0, count=1, sprites=b""):
    """`count` times one triangle, whose UVs span the texture."""
    indices = halves(0, 4, 8, 0) if version in (0, 5, 6) else words(0, 4, 8)
    uvs = (0, 0), (127, 0), (0, 127)
    if version in (4, 6):
        corners = b"".join(b"\x80\x80\x80\x34" + bytes(4) + bytes((*uv, 0, 0)) for uv in uvs)
        polygon = indices + bytes(4) + corners
    else:
        polygon = b"".join(b"\x80\x80\x80\x34" + bytes((*uv, 0, 0)) for uv in uvs) + indices
    vertices, polygons = (len(points), 112), (count, 112 + 8 * len(points))
    end = polygons[1] + count * len(polygon)
    place = bytes(24) + bytes(12) + halves(0, 0, 0, 4096) + words(0)
    if version == 0:
        head = (
            bytes(8) + place + words(*vertices, *polygons, 0, end, len(sprites) // 24, end, 1, 108)
        )
    else:
        head = place + words(*vertices, *polygons, 0, end, 1, 108, 0, end, 0, end)
    body = head + words(name_hash(texture)) + vectors(points) + polygon * count + sprites
    return block(b"FMM", version, name, body)


def fmw(name, *meshes):
    return block(b"FMW", 0, name, words(len(meshes), *map(name_hash, meshes)))


def psi(meshes, clips=(), texture="SKIN", is_skinned=False):
    """A chain of meshes, each of scale, translation and rotation keys. Each draws a triangle.

    Skinned, the last corner of each is the first mesh's.
    """
    lists = texture.encode().ljust(32, b"\0") + b"".join(halves(*clip) for clip in clips)
    tree, primitives = b"", b""
    for number, keys in enumerate(meshes):
        packed = [b"".join(halves(*key) for key in channel) for channel in keys]
        data = vectors(TRIANGLE) + halves(5 * number, 0) + b"".join(packed)
        data += bytes(-len(data) % 4)
        child = 120 + len(data) if number + 1 < len(meshes) else 0
        starts = 148, 148 + len(packed[0]), 148 + len(packed[0]) + len(packed[1])
        head = (
            words(120, 3, 120, 0, 0) + f"bone{number}".encode().ljust(16, b"\0") + words(child, 0)
        )
        head += halves(*map(len, keys), 0) + words(*starts) + halves(1, *[0] * 7) + words(144)
        tree += head.ljust(120, b"\0") + data
        first = 3 * number
        body = struct.pack("<2BH2BH2BH", 0, 0, 1, 3, 0, 0, 0, 1, first) + b"\xff\xff\xff\0" * 3
        last = 2 if is_skinned else first + 2
        primitives += words(0, 0x34 << 24) + body + halves(first + 1, last, 0, 0)
    root = 88 + len(lists)
    counts = words(len(meshes), 3 * len(meshes), len(meshes), root + len(tree)) + halves(0, 0)
    head = b"PSI\0" + words(1, 0) + bytes(32) + counts + words(len(clips), 120, 1, 88, root, 0)
    return head + lists + tree + primitives


def pil(actors):
    at, offsets, body = 4 + 4 * len(actors), [], b""
    for name, actor in actors.items():
        offsets.append(at + len(body))
        body += name.encode().ljust(16, b"\0") + words(name_hash(name)) + actor
    return words(len(actors), *offsets) + body
