// What PlayStation 1 files hold. Everything is on glTF's axes, in the model's own units: a stored
// (x, y, z) is (x, -y, -z) here, and front faces are counter-clockwise.

#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "trilace/mesh.h"
#include "trilace/transform.h"

namespace trilace::ps1 {

/// A rectangle of halfwords (16 bits each), and its place in VRAM, the console's 1024 by 512
/// halfwords of frame buffer and texture memory. It may run past the edge.
struct Block {
  std::uint16_t x = 0;
  std::uint16_t y = 0;
  std::uint16_t width = 0;
  std::uint16_t height = 0;
  /// Row by row, from the top.
  std::vector<std::uint16_t> halfwords = {};

  bool operator==(const Block&) const = default;
};

/// A TIM, or an image inside an HMD or an SPT. Pixels of 4 and 8 bits index a CLUT (color look-up
/// table).
struct Tim {
  /// 4, 8, 16 or 24. An HMD does not store it, so there it is a guess from the CLUT's width.
  unsigned bits = 16;
  /// Empty in a file of CLUTs alone.
  Block pixels;
  std::optional<Block> cluts = {};
  /// Set if polygons ask for it by name. It then has no place in VRAM.
  std::optional<std::uint32_t> name_hash = {};

  bool operator==(const Tim&) const = default;
};

/// A texture that polygons ask for by name, and not by its place in VRAM.
struct NamedTexture {
  /// In hexadecimal, where only the hash is stored.
  std::string name;
  /// That of its image.
  std::uint32_t hash = 0;
  /// The UVs at the image's far corner.
  std::array<std::uint16_t, 2> uv_size = {256, 256};
  /// UVs count texels, so `uv_size` is right only once the image is found.
  bool is_in_texels = true;
};

/// An image from another file, that a model took a texture from.
struct ImageUse {
  /// Its file, and its offset if the file holds other things too.
  std::string name;
  /// Only its place in VRAM speaks for it, or another image would have fitted as well.
  bool is_guess = false;
};

/// How a primitive is drawn. Fields that have no effect on it are 0.
struct Surface {
  bool is_textured = false;
  bool is_lit = false;
  bool is_double_sided = false;
  bool is_semi_transparent = false;
  /// The GPU's registers. TSB holds the texture page, its bit depth and the blend mode; CBA is the
  /// CLUT's address in VRAM; `window` is the texture window, which tiles a part of the page.
  std::uint16_t tsb = 0;
  std::uint16_t cba = 0;
  std::uint32_t window = 0;
  /// One of `Model::named_textures`, if it has one. Of the registers only the blend mode is left.
  std::uint32_t named_texture = no_id;

  auto operator<=>(const Surface&) const = default;
};

/// A position or a normal, in its node's space. Normals may be zero or not of length 1.
struct NodeVector {
  Vector value = {};
  std::uint32_t node = 0;
  /// Its offset in the file.
  std::uint64_t stored_at = 0;
};

struct Corner {
  std::uint32_t vertex = 0;
  /// `no_id` if it is unlit.
  std::uint32_t normal = no_id;
  std::array<std::uint8_t, 2> uv = {};
  /// On a textured surface 128 leaves the texel as it is, and stands where no colour is stored.
  std::array<std::uint8_t, 3> color = {};
};

template <std::size_t Corners>
struct Primitive {
  std::array<Corner, Corners> corners = {};
  std::uint32_t surface = 0;
  /// The node that draws it. Its vertices belong to other nodes only where it is skinned.
  std::uint32_t node = 0;
};

using Triangle = Primitive<3>;
using Line = Primitive<2>;

/// A rectangle of texels that faces the camera. Its corner has the UV of its top left.
struct Sprite : Primitive<1> {
  /// In the units of the UVs.
  std::uint16_t width = 0;
  std::uint16_t height = 0;
  /// Its left, top, right and bottom on the screen, from its vertex, with y downwards.
  std::array<float, 4> rectangle = {};
};

struct Node {
  std::string name;
  /// An earlier node, or `no_id`.
  std::uint32_t parent = no_id;
  /// To its parent's space, at rest. Fixed point leaves it slightly sheared, and it may be flat.
  Transform rest = {};
  /// A motion has hidden it at rest, with a scale of 0.
  bool is_hidden = false;
};

struct Pose {
  Vector translation = {};
  /// A quaternion: x, y, z, w.
  std::array<double, 4> rotation = {0, 0, 0, 1};
  Vector scale = {1, 1, 1};
};

/// A node's poses, close enough together to be blended linearly.
struct Track {
  std::uint32_t node = 0;
  /// Rising, from 0 or more, with a pose for each.
  std::vector<float> seconds;
  std::vector<Pose> poses;
};

/// A morph target's weight over time.
struct WeightTrack {
  std::uint32_t morph = 0;
  /// Rising, from 0 or more, with a weight for each. There is at least one.
  std::vector<float> seconds;
  std::vector<float> weights;

  /// Blended linearly, and held past the ends.
  float at(float time) const {
    const auto next =
        static_cast<std::size_t>(std::ranges::upper_bound(seconds, time) - seconds.begin());
    if (next == 0 || next == seconds.size()) return next == 0 ? weights.front() : weights.back();
    const float share = (time - seconds[next - 1]) / (seconds[next] - seconds[next - 1]);
    return weights[next - 1] + (share * (weights[next] - weights[next - 1]));
  }
};

struct Clip {
  std::string name;
  /// At most one for a node.
  std::vector<Track> tracks;
  /// At most one for a morph.
  std::vector<WeightTrack> weights = {};
  /// A tick is 1/60 of a second.
  std::uint32_t ticks_per_frame = 1;
  /// Its model's file stores no place for the parts.
  bool places_parts = false;
};

/// What a weight of 1 adds to some vertices and normals.
struct Morph {
  struct Change {
    std::uint32_t index = 0;
    Vector by = {};
  };

  std::string name;
  std::vector<Change> vertices;
  std::vector<Change> normals;
  float rest_weight = 0;
};

/// Where a TMD stores an object's vectors. Morph files count in these lists.
struct StoredObject {
  struct List {
    std::uint64_t at = 0;
    std::uint32_t count = 0;
  };

  List vertices;
  List normals;
};

/// A model of any of the formats. Every index in it is in range.
struct Model {
  std::vector<Node> nodes;
  std::vector<NodeVector> vertices;
  std::vector<NodeVector> normals;
  std::vector<Surface> surfaces;
  /// In drawing order.
  std::vector<Triangle> triangles;
  std::vector<Line> lines;
  std::vector<Sprite> sprites;
  /// In the order in which they are loaded.
  std::vector<Tim> images;
  std::vector<Clip> clips;
  std::vector<Morph> morphs;
  std::vector<NamedTexture> named_textures;
  std::vector<StoredObject> objects;
  /// How many strips some of the triangles were stored in.
  std::uint32_t strips = 0;
  /// What was passed over, each kind once.
  std::vector<std::string> warnings;
};

}  // namespace trilace::ps1
