// What the simplifier takes and gives. A *vertex* is the caller's. The vertices at one place are a
// *point*, and those of a point that differ are its *wedges*, as in Hoppe, "Efficient
// Implementation of Progressive Meshes", 1998.

#pragma once

#include "core/adjacency.h"
#include "core/bounds.h"
#include "core/first_seen.h"
#include "core/vector_math.h"
#include "simplify/lane_geometry.h"
#include "trilace/simplify.h"

namespace trilace::simplifier {

/// These two cannot overflow.
Position center_of(const Bounds& bounds);
double half_extent_of(const Bounds& bounds);

/// Coordinates in which products of six lengths stay within `float`. Floats near the origin convert
/// exactly.
class Frame {
 public:
  /// There is room for `half_extent` on each side of the origin too.
  explicit Frame(const Bounds& bounds, double half_extent = 0);

  const Position& origin() const { return origin_; }

  double scale() const { return scale_; }
  Position to_exact_frame(const Position& p) const {
    return scaled(difference(p, origin_), scale_);
  }
  Float4 to_frame(const Position& p) const {
    const auto [x, y, z] = to_floats(to_exact_frame(p));
    // Adding zero turns -0 into 0.
    return Float4{x, y, z, 0} + 0.0F;
  }
  Position from_frame(Float4 p) const {
    return {origin_[0] + (p[0] / scale_), origin_[1] + (p[1] / scale_),
            origin_[2] + (p[2] / scale_)};
  }

 private:
  Position origin_ = {};
  double scale_ = 1;
};

inline std::uint64_t hash_of(Float4 position, std::uint32_t seed) {
  const auto words = std::bit_cast<std::array<std::uint64_t, 2>>(position);
  return mix_hash(mix_hash(seed, words[0]), words[1]);
}

enum class Freedom : std::uint8_t {
  free,
  /// `pinned` if its point has several wedges.
  pinned_on_seam,
  /// It may go, but neither move nor change.
  pinned,
  locked,
};

/// Meshes in one space are joined wherever their vertices are at one place.
struct Space {
  /// How often each triangle counts toward the goal.
  std::uint64_t copies = 1;
  /// A factor on the cost of its errors.
  float importance = 1;
};

/// The values, for each vertex, whose errors count beside those of its position.
struct Channels {
  /// The first channels are lengths, in the frame's units.
  std::uint32_t lengths = 0;
  /// The others have no unit, such as colors and normals. An error in one counts as that fraction
  /// of the width of the area which it covers.
  std::uint32_t count = 0;
  Scratch<float> values;

  std::span<float> of(std::size_t vertex) {
    return std::span(values).subspan(vertex * count, count);
  }
  std::span<const float> of(std::size_t vertex) const {
    return std::span(values).subspan(vertex * count, count);
  }
};

struct Surface {
  explicit Surface(const Context& context)
      : positions(context),
        channels{.values = Scratch<float>(context)},
        freedoms(context),
        meshes(context),
        mesh_spaces(context),
        must_remain(context),
        spaces(1, Space{}, context) {}

  TriangleList list;
  /// By triangle, or empty.
  std::span<const std::uint32_t> materials;
  /// In a `Frame`. Finite, for unused vertices too.
  Scratch<Float4> positions;
  Channels channels;
  /// By vertex. The last two may be empty: all are then free, and of one mesh.
  Scratch<Freedom> freedoms;
  Scratch<std::uint32_t> meshes;
  /// By mesh. The largest connected component of one that must remain is never removed, nor is the
  /// largest of all others.
  Scratch<std::uint32_t> mesh_spaces;
  Scratch<std::uint8_t> must_remain;
  Scratch<Space> spaces;

  std::uint32_t mesh_of(std::uint32_t vertex) const { return meshes.empty() ? 0 : meshes[vertex]; }
  std::uint32_t space_of(std::uint32_t vertex) const {
    return meshes.empty() ? 0 : mesh_spaces[meshes[vertex]];
  }
  std::uint32_t material_of(std::uint32_t triangle) const {
    return materials.empty() ? 0 : materials[triangle];
  }
};

/// A simplified surface.
struct Reduced {
  struct Vertex {
    /// In the frame.
    Float4 position;
    /// A given vertex of its wedge. Unless it `is_moved`, it is just that vertex.
    std::uint32_t given;
    bool is_moved;
    VertexSource source;
  };

  Scratch<Vertex> vertices;
  Scratch<std::uint32_t> indices;
  /// For each triangle, the given one whose place it takes. They rise.
  Scratch<std::uint32_t> triangles;
};

/// The factor that turns UVs into lengths on these triangles, so that an error is how far the
/// texture slides.
template <class UvOf>
float length_per_uv(const TriangleList& list, std::span<const Float4> positions,
                    const UvOf& uv_of) {
  double area = 0;
  double uv_area = 0;
  for (std::uint32_t t = 0; t < list.size(); ++t) {
    const auto [a, b, c] = std::array{list[t][0], list[t][1], list[t][2]};
    area += std::sqrt(length2(cross3(positions[b] - positions[a], positions[c] - positions[a])));
    const float own = std::abs(cross3(uv_of(b) - uv_of(a), uv_of(c) - uv_of(a))[2]);
    uv_area += std::isfinite(own) ? own : 0;
  }
  // UVs that pick colors from a palette have no area.
  constexpr double least_uv_area = 1e-3;
  return static_cast<float>(std::sqrt(area / std::max(uv_area, least_uv_area)));
}

/// What a unit of each kind of attribute is worth in its channel.
inline constexpr float uv_weight = 0.5F;
inline constexpr float normal_weight = 0.1F;
inline constexpr float color_weight = 0.3F;

/// Keeps products of channels within `float`. NaN becomes 0.
inline float clamped_to_float(double value) {
  return std::isfinite(value) ? static_cast<float>(std::clamp(value, -1e7, 1e7)) : 0;
}

}  // namespace trilace::simplifier
