"""Builds and decodes glTF files with none of the product's code."""

import base64
import collections
import json
import pathlib
import random
import struct
import urllib.parse
import zlib

from support import decode_strip

CODES = {5120: "b", 5121: "B", 5122: "h", 5123: "H", 5125: "I", 5126: "f"}
COMPONENT_TYPES = {code: number for number, code in CODES.items()}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
TYPES = {width: name for name, width in WIDTHS.items()}
VERTICES, INDICES = 34962, 34963
TRIANGLE = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]


def png(shade):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">IIBBBBB", 1, 1, 8, 0, 0, 0, 0)
    pixels = b"IDAT" + zlib.compress(bytes([0, shade]))
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(pixels) + chunk(b"IEND")


def data_uri(data, media_type="application/octet-stream"):
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"


def grid(side):
    """Points, and the indices of their triangles in a poor order."""
    row = side + 1
    points = [(x, y, (x * 7 + y * 3) % 5) for y in range(row) for x in range(row)]
    corners = [y * row + x for y in range(side) for x in range(side)]
    triangles = [t for a in corners for t in ((a, a + 1, a + row + 1), (a, a + row + 1, a + row))]
    random.Random(1).shuffle(triangles)
    return points, [index for triangle in triangles for index in triangle]


class Builder:
    def __init__(self):
        self.json = {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": []}]}
        self.data = b""

    def add(self, kind, **fields):
        self.json.setdefault(kind, []).append(fields)
        return len(self.json[kind]) - 1

    def use(self, extension, required=False):
        for key in ["extensionsUsed"] + ["extensionsRequired"] * required:
            self.json.setdefault(key, []).append(extension)

    def view(self, data, **fields):
        offset = len(self.data)
        self.data += data + bytes(-len(data) % 4)
        return self.add("bufferViews", buffer=0, byteOffset=offset, byteLength=len(data), **fields)

    def describe(self, rows, code="f", **fields):
        """An accessor for rows that lie wherever the fields say."""
        bounds = {"min": list(map(min, zip(*rows))), "max": list(map(max, zip(*rows)))}
        shape = {"componentType": COMPONENT_TYPES[code], "type": TYPES[len(rows[0])]}
        return self.add("accessors", **shape, count=len(rows), **bounds, **fields)

    def accessor(self, rows, code="f", target=VERTICES, **fields):
        packed = [struct.pack(f"<{len(row)}{code}", *row) for row in rows]
        where = {"target": target} if target else {}
        if target == VERTICES and len(packed[0]) % 4:
            packed = [row + bytes(-len(row) % 4) for row in packed]
            where["byteStride"] = len(packed[0])
        return self.describe(rows, code, bufferView=self.view(b"".join(packed), **where), **fields)

    def indices(self, values, code="H"):
        return self.accessor([(value,) for value in values], code, INDICES)

    def primitive(self, points, indices=None, **fields):
        if indices:
            fields["indices"] = self.indices(indices, "H" if len(points) < 65536 else "I")
        return {"attributes": {"POSITION": self.accessor(points)}, **fields}

    def show(self, *primitives, **node):
        mesh = self.add("meshes", primitives=list(primitives))
        self.json["scenes"][0]["nodes"].append(self.add("nodes", mesh=mesh, **node))
        return mesh

    def save(self, path, uri=None):
        """As .gltf, with the data in a data URI unless another is given."""
        buffer = {"byteLength": len(self.data), "uri": uri or data_uri(self.data)}
        pathlib.Path(path).write_text(json.dumps({"buffers": [buffer], **self.json}))
        return path


class Gltf:
    def __init__(self, path):
        self.path = pathlib.Path(path)
        self.text, chunk = self.path.read_bytes(), None
        if self.text.startswith(b"glTF"):
            (size,) = struct.unpack_from("<I", self.text, 12)
            self.text, chunk = self.text[20 : 20 + size], self.text[28 + size :]
        self.json = json.loads(self.text)
        buffers = self.json.get("buffers", [])
        self.buffers = [self.fetch(each["uri"]) if "uri" in each else chunk for each in buffers]

    def fetch(self, uri):
        if uri.startswith("data:"):
            return base64.b64decode(uri.split(",")[1])
        return (self.path.parent / urllib.parse.unquote(uri)).read_bytes()

    def view(self, index):
        view = self.json["bufferViews"][index]
        start = view.get("byteOffset", 0)
        return self.buffers[view["buffer"]][start : start + view["byteLength"]]

    def image(self, index):
        image = self.json["images"][index]
        return self.fetch(image["uri"]) if "uri" in image else self.view(image["bufferView"])

    def unpack(self, holder, layout, count):
        view = holder["bufferView"]
        stride = self.json["bufferViews"][view].get("byteStride", struct.calcsize(layout))
        data, start = self.view(view), holder.get("byteOffset", 0)
        return [struct.unpack_from(layout, data, start + i * stride) for i in range(count)]

    def rows(self, index):
        accessor = self.json["accessors"][index]
        width = WIDTHS[accessor["type"]]
        layout = f"<{width}{CODES[accessor['componentType']]}"
        rows = [(0,) * width] * accessor["count"]
        if "bufferView" in accessor:
            rows = self.unpack(accessor, layout, accessor["count"])
        if sparse := accessor.get("sparse"):
            index_layout = "<" + CODES[sparse["indices"]["componentType"]]
            places = self.unpack(sparse["indices"], index_layout, sparse["count"])
            for (place,), row in zip(places, self.unpack(sparse["values"], layout, len(places))):
                rows[place] = row
        return rows

    def primitives(self, mesh=0):
        meshes = self.json["meshes"]
        named = (each for each in meshes if each.get("name") == mesh)
        return (meshes[mesh] if isinstance(mesh, int) else next(named))["primitives"]

    def vertices(self, primitive):
        """Each with every attribute and morph target, POSITION first."""
        sets = [primitive["attributes"], *primitive.get("targets", [])]
        names = [(each, name) for each in sets for name in sorted(each, key="POSITION".__ne__)]
        return list(zip(*(self.rows(each[name]) for each, name in names)))

    def indices(self, primitive):
        if "indices" in primitive:
            return [index for (index,) in self.rows(primitive["indices"])]
        return list(range(len(self.vertices(primitive))))

    def triangles(self, primitive):
        indices, mode = self.indices(primitive), primitive.get("mode", 4)
        if mode == 5:
            return list(decode_strip(indices))
        if mode == 6:
            return [(a, b, indices[0]) for a, b in zip(indices[1:], indices[2:])]
        return list(zip(indices[::3], indices[1::3], indices[2::3])) if mode == 4 else []

    def sequence(self, primitive):
        """The whole vertices, in the order that they are sent."""
        vertices = self.vertices(primitive)
        return [vertices[index] for index in self.indices(primitive)]

    def drawn(self, mesh=0):
        """How often each triangle of whole vertices is drawn with each material."""
        counts = collections.Counter()
        for primitive in self.primitives(mesh):
            vertices = self.vertices(primitive)
            for a, b, c in ([vertices[i] for i in t] for t in self.triangles(primitive)):
                counts[primitive.get("material"), min((a, b, c), (b, c, a), (c, a, b))] += 1
        return counts
