"""Builds small PlayStation files, and decodes PNGs and poses glTF with no code of the product."""

import itertools
import struct
import zlib

LIT, UNLIT, DOUBLE_SIDED = 0, 1, 2
SQUARE = [(0, 0, 0), (100, 0, 0), (0, 100, 0), (100, 100, 0)]
UPRIGHT = (4096, 0, 0, 0, 4096, 0, 0, 0, 4096)


def words(*values):
    return struct.pack(f"<{len(values)}I", *(value & 0xFFFFFFFF for value in values))


def halves(*values):
    return struct.pack(f"<{len(values)}H", *(value & 0xFFFF for value in values))


def vectors(rows):
    return b"".join(halves(*row, 0) for row in rows)


def tim(bits, cells, at=(640, 0), size=(16, 16), palette=None, palette_at=(0, 480)):
    """`cells` are repeated to fill `size`, which is in cells."""

    def block(place, width, height, values):
        filled = itertools.islice(itertools.cycle(values), width * height)
        return words(12 + 2 * width * height) + halves(*place, width, height, *filled)

    flags = {4: 0, 8: 1, 16: 2}[bits] | (8 if palette else 0)
    colours = block(palette_at, 1 << bits, 1, palette) if palette else b""
    return words(0x10, flags) + colours + block(at, *size, cells)


def quad(bits=16, uv=(0, 0, 15, 15), palette_at=(0, 480), colour=None, blend=None, flag=LIT):
    """A TMD primitive on page 10. With a colour it is unlit."""
    left, top, right, bottom = uv
    tsb = 10 | (blend or 0) << 5 | {4: 0, 8: 1, 16: 2}[bits] << 7
    extras = (palette_at[0] // 16 | palette_at[1] << 6, tsb, 0, 0)
    corners = ((left, top), (right, top), (left, bottom), (right, bottom))
    body = b"".join(bytes(corner) + halves(extra) for corner, extra in zip(corners, extras))
    body += bytes((*colour, 0)) + halves(0, 1, 2, 3) if colour else halves(0, 0, 1, 2, 3, 0)
    mode = 0x2C | (0 if blend is None else 2)
    return bytes((0, len(body) // 4, flag | (UNLIT if colour else LIT), mode)) + body


def tmd(*primitives, objects=1, normal=(0, 0, -4096)):
    """Every object is these primitives on a square."""
    at = 28 * objects
    row = words(at, 4, at + 32, 1, at + 40, len(primitives), 0)
    return (
        words(0x41, 0, objects) + row * objects + vectors([*SQUARE, normal]) + b"".join(primitives)
    )


def tod(models=1, copies=0):
    """Shows so many models, and moves the last 60 along x in a second. Copies are of the first."""

    def packet(identity, kind, flag, data=b""):
        return halves(identity) + bytes((kind | flag << 4, 1 + len(data) // 4)) + data

    def frame(number, packets):
        body = b"".join(packets)
        return halves(2 + len(body) // 4, len(packets)) + words(number) + body

    shown = [packet(k, 2, 0, words(k)) for k in range(1, models + 1)]
    shown += [packet(100 + k, 2, 0, words(1)) for k in range(copies)]
    moves = [packet(models, 1, 8, words(x, 0, 0)) for x in (0, 60)]
    return halves(0x50, 60) + words(2) + frame(0, [*shown, moves[0]]) + frame(1, moves[1:])


def hmd(coordinates, is_skinned=False, change=None, weights=()):
    """Each of the (matrix, translation, parent) draws a triangle.

    The skin is one more, from the first to the last. `change` is a morph of the first vertex,
    whose weight goes through `weights`, one a second.
    """
    blocks, last = len(coordinates) + 2, len(coordinates)
    first_coordinate = 5 + blocks
    data = bytearray(words(last))
    for matrix, move, parent in coordinates:
        pointer = 0 if parent is None else first_coordinate + 20 * parent
        data += words(0) + halves(*matrix, 0) + words(*move) + bytes(40) + words(pointer)

    def put(chunk):
        data.extend(chunk)
        return 4 + blocks + (len(data) - len(chunk)) // 4

    def area(chunk):
        return put(chunk) | 1 << 31

    def header(*fields):
        return put(words(len(fields), *fields))

    def primitive(of, *sections):
        bodies = (words(kind) + halves(1 + len(b) // 4, 0x8001) + b for kind, b in sections)
        return put(words(-1, of, 1 << 31 | len(sections)) + b"".join(bodies))

    packets = area(bytes((200, 100, 50, 0)) + halves(0, 0, 0, 1, 0, 2))
    vertices = area(vectors([(10, 20, 30), (900, 0, 50), (0, 700, -80)]))
    normals, slots, weight = area(vectors([(0, 0, -4096)])), area(bytes(48)), area(bytes(4))
    differences = area(halves(0, 1) + words(1, 3, 0) + halves(0, 1) + vectors([change or (0,) * 3]))
    types, keys = area(words(1 << 31 | 1, 0x03010110)), area(words(*weights))
    controls = area(words(*(60 << 16 | k for k in range(len(weights))), 0xC0800000))
    headers_at = put(words(4))
    animation = header(5, types, controls, keys, weight)
    plain = header(packets, vertices, normals)
    shared = header(packets, vertices, slots, normals, slots + 6)
    mime = header(weight, 1, 0, differences, slots, vertices, normals)

    starts = [primitive(plain, (0x0C, words(0))) for _ in coordinates]
    if is_skinned:
        for block, fill in ((0, (2, 0, 0, 1, 0, 0)), (last - 1, (1, 2, 2, 0, 0, 0))):
            start = primitive(shared, (0x01000000, words(*fill)))
            struct.pack_into("<I", data, 4 * (start - 4 - blocks), starts[block])
            starts[block] = start
    before = primitive(mime, (0x04010020, words(0))) if change else 0
    if weights:
        track = primitive(animation, (0x03000000, words(4 << 24, 0x10007, 0, 0x1000, 0, 0, 0)))
        struct.pack_into("<I", data, 4 * (track - 4 - blocks), before)
        before = track
    after = primitive(shared, (0x0100000C, words(0))) if is_skinned else 0
    return words(0x50, 0, headers_at, blocks, before, *starts, after) + data


def paeth(left, above, corner):
    guess = left + above - corner
    a, b, c = abs(guess - left), abs(guess - above), abs(guess - corner)
    return left if a <= b and a <= c else above if b <= c else corner


class Png:
    """Of 8-bit RGBA. A row is decoded when it is first asked for."""

    def __init__(self, data):
        self.width, self.height, *kind = struct.unpack_from(">II2B", data, 16)
        assert data.startswith(b"\x89PNG\r\n\x1a\n") and kind == [8, 6]
        at, packed = 8, b""
        while at < len(data):
            size, name = struct.unpack_from(">I4s", data, at)
            packed += data[at + 8 : at + 8 + size] if name == b"IDAT" else b""
            at += 12 + size
        self.filtered, self.rows = zlib.decompress(packed), [bytes(4 + 4 * self.width)]

    def decode_row(self):
        start = (len(self.rows) - 1) * (1 + 4 * self.width)
        kind, above = self.filtered[start], self.rows[-1]
        row = bytearray(4) + self.filtered[start + 1 : start + 1 + 4 * self.width]
        guess = (None, lambda a, b, c: a, lambda a, b, c: b, lambda a, b, c: (a + b) // 2, paeth)
        for i in range(4, len(row) if kind else 0):
            row[i] = row[i] + guess[kind](row[i - 4], above[i], above[i - 4]) & 255
        self.rows.append(row)

    def pixel(self, x, y):
        while len(self.rows) < y + 2:
            self.decode_row()
        return tuple(self.rows[y + 1][4 + 4 * x : 8 + 4 * x])

    def pixels(self):
        return [self.pixel(x, y) for y in range(self.height) for x in range(self.width)]


def pixel_of(cell):
    levels = (cell >> shift & 31 for shift in (0, 5, 10))
    return (*(level << 3 | level >> 2 for level in levels), 255 if cell else 0)


def apply(matrix, point):
    """Of three rows of four."""
    return tuple(x * point[0] + y * point[1] + z * point[2] + w for x, y, z, w in matrix)


def determinant(m):
    return sum(
        m[0][k] * (m[1][k - 2] * m[2][k - 1] - m[1][k - 1] * m[2][k - 2])
        for m, k in itertools.product([[row[:3] for row in m]], range(3))
    )


def product(outer, inner):
    columns = list(zip(*inner, (0, 0, 0, 1)))
    return [[sum(a * b for a, b in zip(row, column)) for column in columns] for row in outer]


def matrix_of(node):
    x, y, z, w = node.get("rotation", (0, 0, 0, 1))
    turn = (
        (1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)),
        (2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)),
        (2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)),
    )
    scale, move = node.get("scale", (1, 1, 1)), node.get("translation", (0, 0, 0))
    return [[*(a * s for a, s in zip(row, scale)), t] for row, t in zip(turn, move)]


def posed_triangles(gltf, weight=0, pose=None):
    """The default scene's, as points. `pose` has members that replace those of nodes."""
    nodes, world = gltf.json["nodes"], {}
    waiting = [(index, matrix_of({})) for index in gltf.json["scenes"][0]["nodes"]]
    for index, parent in waiting:
        world[index] = product(parent, matrix_of(nodes[index] | (pose or {}).get(index, {})))
        waiting += [(child, world[index]) for child in nodes[index].get("children", [])]

    def places(node, own, primitive):
        if "skin" not in node:
            return itertools.repeat(own)
        skin = gltf.json["skins"][node["skin"]]
        binds = ([m[row::4] for row in range(3)] for m in gltf.rows(skin["inverseBindMatrices"]))
        joints = [product(world[joint], bind) for joint, bind in zip(skin["joints"], binds)]
        return [joints[row[0]] for row in gltf.rows(primitive["attributes"]["JOINTS_0"])]

    triangles = []
    for index in sorted(world):
        node = nodes[index]
        for primitive in gltf.primitives(node["mesh"]) if "mesh" in node else []:
            points = gltf.rows(primitive["attributes"]["POSITION"])
            for target in primitive.get("targets", []) if weight else []:
                changes = zip(points, gltf.rows(target["POSITION"]))
                points = [[a + weight * b for a, b in zip(*pair)] for pair in changes]
            points = list(map(apply, places(node, world[index], primitive), points))
            step = -1 if determinant(world[index]) < 0 else 1
            triangles += [[points[i] for i in t[::step]] for t in gltf.triangles(primitive)]
    return triangles
