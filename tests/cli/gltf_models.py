"""Models for the tests of quantizing. Each vertex has an `_ID`, by which it can be found again.

python3 gltf_models.py OUT.gltf writes the character, for the tests that draw it.
"""

import math
import struct
import sys

from gltf_files import Builder


def numbered(file, points, indices, **attributes):
    primitive = file.primitive(as_floats(points), indices)
    attributes["_ID"] = [(i,) for i in range(len(points))]
    for name, rows in attributes.items():
        code = "H" if name == "JOINTS_0" else "f"
        primitive["attributes"][name] = file.accessor(
            as_floats(rows) if code == "f" else rows, code
        )
    return primitive


def as_floats(rows):
    return [struct.unpack(f"{len(row)}f", struct.pack(f"{len(row)}f", *row)) for row in rows]


def sheet(columns, rows, point_at):
    """`point_at(u, v)` for both from 0 to 1, and the indices of the triangles between them."""
    points = [point_at(x / columns, y / rows) for y in range(rows + 1) for x in range(columns + 1)]
    step = columns + 1
    corners = [y * step + x for y in range(rows) for x in range(columns)]
    return points, [a + k for a in corners for k in (0, step + 1, 1, 0, step, step + 1)]


def floor(x, width, height=0.0, cells=3):
    """It faces up, and is 1.3 deep."""
    return sheet(cells, cells, lambda u, v: (x + u * width, height, v * 1.3))


def ball(radius, center=(0, 0, 0)):
    def point_at(u, v):
        around, up = 2 * math.pi * u, math.pi * (0.9 * v - 0.45)
        way = math.cos(around) * math.cos(up), math.sin(up), math.sin(around) * math.cos(up)
        return tuple(c + radius * x for c, x in zip(center, way))

    return sheet(12, 8, point_at)


def arm(file):
    """A tube with every attribute, on three joints, with a dense and a sparse morph target."""
    places, indices = sheet(16, 24, lambda u, v: (u, v))
    normals = [(math.cos(6.28 * u), 0, math.sin(6.28 * u)) for u, _ in places]
    shares = [((1 - v) ** 2, 2 * v * (1 - v), v * v, 0) for _, v in places]
    primitive = numbered(
        file,
        [(0.31 * x, 3 * v, 0.31 * z) for (x, _, z), (_, v) in zip(normals, places)],
        indices,
        NORMAL=normals,
        TANGENT=[(-z, 0, x, 1 if x > 0 else -1) for x, _, z in normals],
        TEXCOORD_0=places,
        TEXCOORD_1=[(7.3 * u - 2, 40 * v) for u, v in places],
        COLOR_0=[(u, v**3, 0.123) for u, v in places],
        JOINTS_0=[tuple(j if w else 0 for j, w in enumerate(own)) for own in shares],
        WEIGHTS_0=shares,
    )
    swell = [(0.2 * x * v, 0.01 * u, 0.2 * z * v) for (x, _, z), (u, v) in zip(normals, places)]
    bump = as_floats([(0.3, 0.07, 0), (0, 0.05, -0.21)])
    sparse = {
        "count": 2,
        "indices": {"bufferView": file.view(struct.pack("<2H", 200, 207)), "componentType": 5123},
        "values": {"bufferView": file.view(struct.pack("<6f", *bump[0], *bump[1]))},
    }
    still = [(0, 0, 0)] * (len(places) - 2)
    primitive["targets"] = [
        {"POSITION": file.accessor(as_floats(swell)), "NORMAL": file.accessor(as_floats(swell))},
        {"POSITION": file.describe(bump + still, sparse=sparse)},
    ]
    return primitive


def add_clip(file, tracks, keys=121):
    """Two seconds of each `(node, path, value_at)`, all with one accessor of times."""
    times = as_floats([(2 * i / (keys - 1),) for i in range(keys)])
    shared = file.accessor(times, target=None)
    samplers, channels = [], []
    for node, path, value_at in tracks:
        rows = [value_at(t) for (t,) in times]
        rows = [(x,) for row in rows for x in row] if path == "weights" else rows
        channels.append({"sampler": len(samplers), "target": {"node": node, "path": path}})
        samplers.append({"input": shared, "output": file.accessor(as_floats(rows), target=None)})
    file.add("animations", name="wave", samplers=samplers, channels=channels)


def about_z(angle):
    return 0, 0, math.sin(angle / 2), math.cos(angle / 2)


def character():
    """Nodes 0 to 2 are joints, 3 their mesh, 4 a ball that circles, and 5 one that morphs."""
    file = Builder()
    file.add("nodes", name="shoulder", children=[1])
    file.add("nodes", name="elbow", translation=[0, 1.5, 0], children=[2])
    file.add("nodes", name="wrist", translation=[0, 1.5, 0])
    file.json["scenes"][0]["nodes"].append(0)
    binds = [(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -1.5 * i, 0, 1) for i in range(3)]
    file.add("skins", joints=[0, 1, 2], inverseBindMatrices=file.accessor(binds, target=None))
    material = file.add("materials", pbrMetallicRoughness={"metallicFactor": 0}, doubleSided=True)
    file.show(arm(file) | {"material": material}, name="arm", skin=0, weights=[0.25, 0])
    moon = numbered(file, *ball(0.4)) | {"material": material}
    file.show(moon, name="moon", translation=[1.7, 1, 0], scale=[1, 2, 1])
    points, indices = ball(0.5)
    stretch = [{"POSITION": file.accessor(as_floats([(x, 0, 0) for x, _, _ in points]))}]
    blob = numbered(file, points, indices) | {"material": material, "targets": stretch}
    file.show(blob, name="blob", translation=[-1.9, 1, 0], weights=[0])
    tracks = [
        (0, "rotation", lambda t: about_z(0.3 * t)),
        (1, "rotation", lambda t: about_z(0.8 * math.sin(9 * t))),
        (2, "translation", lambda t: (0, 1.5, 0)),
        (3, "weights", lambda t: (t / 2, math.sin(t) ** 2)),
        (4, "translation", lambda t: (1.7, 1 + abs(t - 1), 0.1 * t)),
        (4, "scale", lambda t: (1, 2 - t / 2, 1)),
        (5, "weights", lambda t: (t / 2,)),
    ]
    add_clip(file, tracks)
    return file


if __name__ == "__main__":
    character().save(sys.argv[1])
