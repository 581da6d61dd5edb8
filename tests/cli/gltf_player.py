"""Poses a glTF file's vertices as its specification says, with none of the product's code."""

import bisect
import math

LARGEST = {5120: 127, 5121: 255, 5122: 32767, 5123: 65535}
IDENTITY = [[float(i == k) for k in range(4)] for i in range(4)]


def numbers(file, index):
    """An accessor's rows, as what they stand for."""
    accessor = file.json["accessors"][index]
    one = LARGEST[accessor["componentType"]] if accessor.get("normalized") else 1
    return [tuple(x / one for x in row) for row in file.rows(index)]


def dot(a, b):
    return sum(x * y for x, y in zip(a, b))


def unit(vector):
    return [x / math.hypot(*vector) for x in vector]


def degrees_between(a, b):
    return math.degrees(2 * math.asin(math.dist(unit(a), unit(b)) / 2))


def product(a, b):
    return [[dot(row, column) for column in zip(*b)] for row in a]


def of_columns(values):
    return [list(values[i::4]) for i in range(4)]


def local_matrix(node):
    if "matrix" in node:
        return of_columns(node["matrix"])
    x, y, z, w = unit(node.get("rotation", [0, 0, 0, 1]))
    turn = [
        [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
        [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
        [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
    ]
    scale, offset = node.get("scale", [1, 1, 1]), node.get("translation", [0, 0, 0])
    rows = [[r * s for r, s in zip(row, scale)] + [t] for row, t in zip(turn, offset)]
    return [*rows, IDENTITY[3]]


def sample(file, sampler, path, time):
    times = [t for (t,) in file.rows(sampler["input"])]
    flat = [x for row in numbers(file, sampler["output"]) for x in row]
    width = len(flat) // len(times)
    first = max(bisect.bisect_right(times, time) - 1, 0)
    a, b = (flat[width * i :][:width] for i in (first, first + 1))
    if not b or sampler.get("interpolation") == "STEP":
        return a
    t = max(time - times[first], 0) / (times[first + 1] - times[first])
    shares = 1 - t, t
    if path == "rotation":
        b = [x * math.copysign(1, dot(a, b)) for x in b]
        if angle := math.radians(degrees_between(a, b)):
            shares = [math.sin(share * angle) / math.sin(angle) for share in shares]
    return [dot(shares, pair) for pair in zip(a, b)]


def posed_nodes(file, time):
    nodes = [dict(node) for node in file.json["nodes"]]
    for clip in file.json.get("animations", [])[: 0 if time is None else 1]:
        for channel in clip["channels"]:
            node, path = channel["target"]["node"], channel["target"]["path"]
            nodes[node][path] = sample(file, clip["samplers"][channel["sampler"]], path, time)
    return nodes


def world_matrices(file, nodes):
    world, waiting = {}, [(root, IDENTITY) for root in file.json["scenes"][0]["nodes"]]
    while waiting:
        number, above = waiting.pop()
        world[number] = product(above, local_matrix(nodes[number]))
        waiting += [(child, world[number]) for child in nodes[number].get("children", [])]
    return world


def posed_primitive(file, primitive, weights, matrix, joints):
    attributes = primitive["attributes"]
    points = numbers(file, attributes["POSITION"])
    for weight, target in zip(weights, primitive.get("targets", [])):
        deltas = numbers(file, target["POSITION"])
        points = [[x + weight * d for x, d in zip(*pair)] for pair in zip(points, deltas)]
    influences = [[(matrix, 1)]] * len(points)
    if joints:
        pairs = zip(file.rows(attributes["JOINTS_0"]), numbers(file, attributes["WEIGHTS_0"]))
        influences = [[(joints[j], w) for j, w in zip(*pair)] for pair in pairs]
    return [
        tuple(sum(w * dot(m[i], [*point, 1]) for m, w in own) for i in range(3))
        for point, own in zip(points, influences)
    ]


def posed(file, time=None):
    """Each vertex in the world, by the name of the node that places it and its `_ID`."""
    nodes = posed_nodes(file, time)
    world = world_matrices(file, nodes)
    parents = {child: node for node in nodes for child in node.get("children", [])}
    found = {}
    for number, node in enumerate(nodes):
        if "mesh" not in node:
            continue
        joints = []
        if "skin" in node:
            skin = file.json["skins"][node["skin"]]
            binds = map(of_columns, file.rows(skin["inverseBindMatrices"]))
            joints = [product(world[j], bind) for j, bind in zip(skin["joints"], binds)]
        name = node.get("name") or parents[number]["name"]
        for primitive in file.primitives(node["mesh"]):
            points = posed_primitive(
                file, primitive, node.get("weights", []), world[number], joints
            )
            ids = file.rows(primitive["attributes"]["_ID"])
            found.update({(name, int(own)): point for (own,), point in zip(ids, points)})
    return found
