"""Input past a limit of docs/limits.md is refused within 1 GB. Each format's tests have more."""

import json
import struct
import zlib

from blitz_input import pil, psi
from gltf_files import TRIANGLE, Builder, data_uri, png
from limit_support import CORNERS, LimitTest, extend_sparsely
from playstation_input import halves, quad, tmd, tod, vectors, words
from test_lace_format import n


def ply(properties, values, faces):
    """Each face has UVs of its own."""
    head = ["ply", "format ascii 1.0", "element vertex 3"]
    head += [f"property {each}" for each in ["float x", "float y", "float z", *properties]]
    head += [f"element face {faces}", "property list uchar int vertex_indices"]
    head += ["property list uchar float texcoord", "end_header"]
    rows = [f"{x} {y} {z} {values}" for x, y, z in TRIANGLE]
    rows += [f"3 0 1 2 6 {k} 0 {k} 1 {k} 2" for k in range(faces)]
    return "\n".join(head + rows)


def png_claiming(width, height):
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    return png(0)[:12] + header + struct.pack(">I", zlib.crc32(header)) + png(0)[33:]


def instanced(instances, triangles, primitives=1, is_morphed=False):
    """An accessor with no view is all zeros, and takes no room in the file."""
    file = Builder()
    primitive = file.primitive(TRIANGLE, [0, 1, 2] * triangles)
    if is_morphed:
        primitive["targets"] = [{"POSITION": file.accessor([(0, 0, 1)] * 3)}]
    places = file.add("accessors", componentType=5126, type="VEC3", count=instances)
    extensions = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": places}}}
    file.show(*[primitive] * primitives, extensions=extensions)
    return file


def ctm(vertices=3, uv_maps=0, other_maps=0):
    """Only the header."""
    return b"OCTM" + words(5) + b"MG1\0" + words(vertices, 1, uv_maps, other_maps, 0, 0)


def vdf(differences):
    return words(differences) + (words(0, 0, 1) + vectors([(1, 0, 0)])) * differences


def pages(count):
    """Quads that each have a texture of their own."""
    return [quad(4, palette_at=(16 * (k % 64), k // 64)) for k in range(count)]


class Limits(LimitTest):
    def gltf(self, **members):
        file = Builder()
        file.show(file.primitive(TRIANGLE))
        file.json |= members
        return file.save(self.folder / "a.gltf").read_text()

    def test_counts_in_a_header(self):
        head = ply([], "", 0).replace("vertex 3", "vertex 1900000000")
        for name, contents in {
            "text.ply": head,
            "binary.ply": head.replace("ascii", "binary_little_endian"),
            "a.stl": bytes(80) + words(900_000_000) + bytes(51),
            "a.off": "OFF\n1900000000 900000000 0\n0 0 0\n",
            "a.strip": words(1_900_000_000) + bytes(48),
        }.items():
            with self.subTest(name):
                cause = r"900000000 .* are declared but only \d+ bytes follow"
                self.assert_not_converted(name, contents, cause)

    def test_decoded_draco_and_openctm(self):
        cause = "are declared, which take over 512 MiB, the limit"
        self.assert_not_converted("a.ctm", ctm(vertices=8_400_000), cause)
        edgebreaker = b"DRACO" + bytes((2, 2, 1, 1, 0, 0, 0))
        self.assert_not_converted("a.drc", edgebreaker + n(3, 11_200_000) + bytes(16), cause)

    def test_maps_in_openctm(self):
        for header in ctm(uv_maps=257), ctm(other_maps=257):
            self.assert_not_converted("a.ctm", header, "257 maps .* at most 256")

    def test_decompressed_views(self):
        file = Builder()
        file.show(file.primitive(TRIANGLE))
        file.use("EXT_meshopt_compression", required=True)
        count = 22_500_000
        packed = {"buffer": 0, "byteLength": 36, "byteStride": 12, "mode": "ATTRIBUTES"}
        file.json["bufferViews"][0] |= {
            "buffer": 1,
            "byteLength": 12 * count,
            "extensions": {"EXT_meshopt_compression": packed | {"count": count}},
        }
        file.json["buffers"] = [
            {"byteLength": 36, "uri": data_uri(file.data)},
            {
                "byteLength": 12 * count,
                "extensions": {"EXT_meshopt_compression": {"fallback": True}},
            },
        ]
        source = file.save(self.folder / "a.gltf")
        self.assert_refused(r"bufferViews.0.*expands to over 256 MiB", "convert", source, "a.ply")

    def test_instances_of_a_morphed_mesh_to_simplify(self):
        source = instanced(5002, 10_000, is_morphed=True).save(self.folder / "a.gltf")
        arguments = "simplify", source, "out.glb", "--triangles", 5
        self.assert_refused("add more than 50000000 triangles", *arguments)

    def test_names_in_an_obj(self):
        def obj(length, groups):
            faces = "".join(f"g {k}\nf 1 2 3\n" for k in range(groups))
            return f"{CORNERS}o {'x' * length}\n{faces}"

        self.run_command("info", self.put("a.obj", obj(16384, 2)))
        self.assert_not_converted("a.obj", obj(16385, 2), "line 4: the name is over 16384 bytes")
        self.assert_not_converted("a.obj", obj(16384, 10000), "expands to over 2.. MiB")

    def test_properties_of_a_ply(self):
        scalars = [f"uchar p{k}" for k in range(4094)]
        self.run_command("info", self.put("a.ply", ply(scalars[1:], "1 " * 4093, 1)))
        self.assert_not_converted("a.ply", ply(scalars, "1 " * 4094, 1), "over 4096 properties")
        long_list = ply(["list int double q"], "20000" + " 1" * 20000, 4000)
        self.assert_not_converted("a.ply", long_list, "expands to over")

    def test_members_of_a_json_object(self):
        many = dict.fromkeys(map(str, range(8193)), 0)
        self.assert_not_converted("a.gltf", self.gltf(**many), "an object of over 8192 members")
        kept = {"extras": {"ids": many}, "extensions": {"X_ids": {"ids": many}}}
        self.run_command("optimize", self.put("a.gltf", self.gltf(**kept)), "b.gltf")
        self.assertLessEqual(kept.items(), json.loads((self.folder / "b.gltf").read_text()).items())

    def test_the_path_of_an_image(self):
        document = self.gltf(
            images=[{"uri": "x" * 4097}],
            textures=[{"source": 0}],
            materials=[{"emissiveTexture": {"index": 0}}],
            meshes=[{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        )
        done = self.run_capped("convert", self.put("a.gltf", document), "out.obj")
        self.assertIn("emissiveTexture: the path is over 4096", done.stdout)
        self.assertNotIn(b"xxxx", b"".join(path.read_bytes() for path in self.folder.glob("out.*")))

    def test_the_vertices_of_a_binary_file(self):
        def put_sparse(name, header, size):
            extend_sparsely(self, self.folder / self.put(name, header), len(header) + size - 1)
            with (self.folder / name).open("ab") as file:
                file.write(b"\1")

        put_sparse("a.stl", bytes(80) + struct.pack("<I", 666_666_667), 50 * 666_666_667)
        axes = "".join(f"property uchar {axis}\n" for axis in "xyz")
        head = (
            f"ply\nformat binary_little_endian 1.0\nelement vertex 2000000001\n{axes}end_header\n"
        )
        put_sparse("a.ply", head.encode(), 3 * 2_000_000_001)
        for name in "a.stl", "a.ply":
            self.assert_refused(f"{name}: .* 2000000000 vertices", "convert", name, "out.ply")

    def test_the_pixels_of_an_image_that_is_joined_with_another(self):
        self.put_mapped_triangle("map_d", png_claiming(8193, 8192))
        self.assertIn(
            "8193 by 8192 pixels are over", self.run_capped("convert", "a.obj", "a.glb").stdout
        )

    def test_the_pixels_of_an_image(self):
        self.put_mapped_triangle("map_Kd", png_claiming(30000, 30000))
        self.assert_refused("30000 by 30000 pixels are over", "convert", "a.obj", "out.tmd")

    def test_playstation_models(self):
        self.assert_not_converted("a.tmd", tmd(*[quad()] * 800, objects=800), "past the limit")
        self.assert_not_converted("a.tmd", tmd(*pages(4097)), "over 4096 textures")
        pieces = tmd(*pages(130), objects=130)
        self.assert_not_converted("a.tmd", pieces, "over 16384 primitives", "out.glb")

    def test_playstation_motions(self):
        self.put("a.tmd", tmd(quad(), objects=130))
        (self.folder / "motions").mkdir()
        for k in range(130):
            self.put(f"motions/{k}.tod", tod(models=130))
        arguments = "convert", "a.tmd", "out.glb", "--motion", "motions"
        self.assert_refused("over 16384 tracks", *arguments)

    def test_playstation_morphs(self):
        self.put("a.tmd", tmd(*pages(30)))
        arguments = "convert", "a.tmd", "out.glb", "--motion", "a.vdf"
        self.put("a.vdf", vdf(4097))
        self.assert_refused("a.vdf: .*over 4096 differences", *arguments)
        self.put("a.vdf", vdf(4096))
        self.assert_refused("a.tmd: .*limit of 16000000 vectors", *arguments)

    def test_samples_of_motion(self):
        moves = [(frame % 2, 0, 0, frame) for frame in range(1000)]
        keys = [(1024, 1024, 1024, 0)], moves, [(0, 0, 0, 4096, 0)]
        self.put("a.psi", psi([keys], [(0, 999)] * 600))
        done = self.run_capped("info", "a.psi", "--json")
        self.assertIn("clips past the limit", done.stdout)
        self.assertIn(len(json.loads(done.stdout)["clips"]), range(524, 600))

    def test_joints(self):
        # One actor's 16-bit indices do not reach so many.
        actor = psi([([], [], [])] * 8193, is_skinned=True)
        actors = pil({f"A{k}": actor for k in range(8)})
        self.assert_not_converted("a.pil", actors, "at most 65536 joints", "out.glb")

    def test_pictures_of_every_palette(self):
        def image(palettes):
            colors = words(12 + 32 * palettes) + halves(0, 0, 256, palettes // 16)
            pixels = words(14) + halves(0, 0, 1, 1, 0x1234)
            return words(0x10, 8) + colors + halves(*range(16)) * palettes + pixels

        arguments = "convert", self.put("a.tim", image(4112)), "a.png", "--palette", "all"
        self.assert_refused("over 4096 pictures", *arguments)

    def test_a_lace_file_of_more_triangles_than_a_mesh_holds(self):
        file = Builder()
        mesh = file.show(file.primitive(TRIANGLE, [0, 1, 2] * 100000))
        for k in range(10000):
            file.json["scenes"][0]["nodes"] += [file.add("nodes", mesh=mesh, translation=[k, 0, 1])]
        self.run_command("pack", file.save(self.folder / "a.gltf"), "a.lace")
        self.assert_refused("a.lace: flattened, the scene expands", "convert", "a.lace", "out.ply")


class PackingLimits(LimitTest):
    def assert_not_packed(self, cause, low, high, *options):
        self.put("a.obj", f"v {low} 0 0\nv {high} 0 0\nv {low} 1 0\nf 1 2 3\n")
        self.assert_refused(f"a.obj: .*{cause}", "pack", "a.obj", "out.lace", *options)

    def test_a_coordinate(self):
        self.assert_not_packed("larger than 1e50", 0, 1.01e50)

    def test_steps_along_a_mesh(self):
        self.assert_not_packed(r"at most 2\^30 steps", 0, 2**30 + 1, "--grid-step", 1)

    def test_steps_from_the_origin(self):
        self.assert_not_packed(r"2\^51 steps from", 2**51, 2**51 + 1, "--grid-step", 1)


class OutputLimits(LimitTest):
    def assert_not_viewed(self, file, cause):
        self.assert_refused(cause, "view", file.save(self.folder / "a.gltf"), "out.html")

    def test_the_size_of_a_glb(self):
        file = Builder()
        file.show(file.primitive(TRIANGLE))
        view = file.add("bufferViews", buffer=1, byteLength=1 << 32)
        file.add("images", bufferView=view, mimeType="image/png")
        file.json["buffers"] = [
            {"byteLength": len(file.data), "uri": data_uri(file.data)},
            {"byteLength": 1 << 32, "uri": self.put("a.bin", b"")},
        ]
        extend_sparsely(self, self.folder / "a.bin", 1 << 32)
        source = file.save(self.folder / "a.gltf")
        self.assert_refused("out.glb: GLB holds at most 4 GiB", "convert", source, "out.glb")

    def test_textures_in_vram(self):
        names = range(4097)
        self.put("a.mtl", "".join(f"newmtl {k}\nmap_Kd {k}.png\n" for k in names))
        faces = "".join(f"usemtl {k}\nf 1/1 2/1 3/1\n" for k in names)
        self.put("a.obj", f"mtllib a.mtl\n{CORNERS}vt 0 0\n{faces}")
        self.assert_refused(r"4097 textures do not fit .*VRAM", "convert", "a.obj", "out.tmd")

    def test_triangles_in_a_page(self):
        self.assert_not_viewed(instanced(1, 10_000, 1001), "triangles are more than the 10000000 ")
        self.assert_not_viewed(instanced(20_001, 10_000), "instances are more than the 200000000 ")

    def test_instances_in_a_page(self):
        self.assert_not_viewed(
            instanced(2_000_001, 1), " 2000001 instances are more than the 2000000 "
        )

    def test_the_bytes_of_a_page(self):
        self.put_mapped_triangle("map_Kd", png(0))
        extend_sparsely(self, self.folder / "a.png", 360_000_001)
        self.assert_refused("bytes are more than the 360000000 ", "view", "a.obj", "out.html")

    def test_the_side_of_a_picture(self):
        self.put("a.obj", f"{CORNERS}f 1 2 3\n")
        for size in "8193x1", "1x8193":
            self.assert_refused("8192x8192", "view", "a.obj", "out.png", "--size", size, exits=2)
