#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "trilace/indices.h"
#include "trilace/material.h"
#include "trilace/result.h"

namespace trilace {

using Position = std::array<double, 3>;
/// All zero on a vertex that has none, in a mesh where others do.
using Normal = std::array<float, 3>;
using Uv = std::array<float, 2>;

/// How red, green and blue are encoded. Alpha is linear in both.
enum class ColorSpace : std::uint8_t {
  srgb,    ///< As a display takes them: PLY, OBJ, consoles and most other formats.
  linear,  ///< In proportion to light: glTF.
};

/// The corner of an image that UV (0, 0) names. Flipping `v` rounds, so a mesh states its own.
enum class UvOrigin : std::uint8_t { lower_left, upper_left };

enum class Precision : std::uint8_t {
  float32,  ///< Rounding the positions to `float` loses nothing that their source held.
  float64,
};

enum class ScalarType : std::uint8_t {
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  float32,
  float64
};

std::size_t scalar_size(ScalarType type);

/// What a vertex attribute means.
enum class Semantic : std::uint8_t {
  custom,
  position,
  normal,
  tangent,  ///< A direction, then the sign of the bitangent.
  uv,
  color,
  joints,
  weights,
  morph,  ///< One `uint32`: the vertex's row in `CustomAttribute::morph_targets`.
};

struct MorphTargets;

/// Per-vertex data beyond a mesh's own arrays, in the type that its file stores. It moves with its
/// vertex, byte for byte.
struct CustomAttribute {
  std::string name;
  ScalarType type = ScalarType::float32;
  std::uint32_t components = 1;
  /// `stride()` bytes a vertex, little-endian.
  std::vector<std::byte> bytes;
  Semantic semantic = Semantic::custom;
  /// Its number among those of its semantic: 1 for the second UV set.
  std::uint32_t set = 0;
  /// Integers stand for 0 to 1, or for -1 to 1 if they are signed.
  bool is_normalized = false;
  std::shared_ptr<const MorphTargets> morph_targets = {};

  std::size_t stride() const { return scalar_size(type) * components; }
};

/// Where triangles stand in their author's outline. Any field may be empty.
struct Group {
  std::string object;
  std::string name;
  /// OBJ's smoothing group; 0 is off.
  std::uint32_t smoothing = 0;
};

/// Stands for "none" in place of a material, a group or any other number in a list.
inline constexpr std::uint32_t no_id = 0xFFFFFFFF;

/// Triangles of one material and group: first the strips are drawn, then the list.
struct Part {
  std::uint32_t material = no_id;
  std::uint32_t group = no_id;
  /// Strips with `restart_index` between them.
  std::vector<std::uint32_t> strips = {};
  /// Three indices a triangle, counter-clockwise from the front.
  std::vector<std::uint32_t> list = {};
  /// The order of its triangles shows or is relied on, so no job changes the part.
  bool keeps_order = false;
  /// Its place in `Scene::primitives`. Jobs join no parts that differ in it.
  std::uint32_t primitive = no_id;
  /// If its triangles are a sequence of meshlets, the number of triangles in each. Ordering it anew
  /// clears this.
  std::vector<std::uint32_t> meshlet_sizes = {};
};

/// Points and lines of one material and group. No job changes their order.
struct PointLinePart {
  std::uint32_t material = no_id;
  std::uint32_t group = no_id;
  /// An index a point.
  std::vector<std::uint32_t> points = {};
  /// Polylines of two vertices or more, with `restart_index` between them.
  std::vector<std::uint32_t> lines = {};
  std::uint32_t primitive = no_id;
};

/// Indexed triangles, lines and points. Each attribute array is empty or as long as `positions`.
struct Mesh {
  std::vector<Position> positions;
  Precision precision = Precision::float32;
  std::vector<Normal> normals;
  std::vector<Uv> uvs;
  std::vector<Color> colors;
  std::vector<CustomAttribute> custom_attributes;

  /// In drawing order. Several may have the same material and group.
  std::vector<Part> parts;
  StripJoin join = StripJoin::restart;
  MaterialList materials;
  std::vector<Group> groups;
  /// Something else refers to the vertices by number, so no job joins, drops or moves any.
  bool keeps_vertices = false;
  /// Each part is a batch for some hardware, and shares no vertex with another.
  bool has_batches = false;
  /// Drawn after the triangles, from the same vertices.
  std::vector<PointLinePart> point_line_parts = {};
  /// If its source lets vertices share a position, as OBJ does: a number for each vertex, which is
  /// equal for those that did. It counts only while it is as long as `positions`.
  std::vector<std::uint32_t> position_ids = {};
  /// Of `colors`, and of every further colour set.
  ColorSpace color_space = ColorSpace::srgb;
  /// Of `uvs`, and of every further UV set. It is `lower_left` in a flattened mesh.
  UvOrigin uv_origin = UvOrigin::lower_left;
  /// Jobs join vertices only if every bit is equal, so -0 differs from 0.
  bool keeps_signed_zeros = false;
};

/// Fails if an array has the wrong length, an index or id is out of range, a position in use is
/// not finite, or the mesh is past `max_triangles` or `max_vertices`.
Result<void> check_mesh(const Mesh& mesh);

/// Calls `visit(a, b, c)` for each triangle of the part, in drawing order.
template <class Visit>
void for_each_triangle(const Part& part, Visit&& visit) {
  for_each_strip_triangle(part.strips, visit);
  for (std::size_t i = 0; i + 2 < part.list.size(); i += 3) {
    visit(part.list[i], part.list[i + 1], part.list[i + 2]);
  }
}

std::size_t count_triangles(const Part& part);
std::size_t count_triangles(const Mesh& mesh);

/// Calls `visit(a, b)` for each line segment of the part, in drawing order.
template <class Visit>
void for_each_line(const PointLinePart& part, Visit&& visit) {
  for_each_strip(part.lines, [&](std::span<const std::uint32_t> polyline) {
    for (std::size_t i = 1; i < polyline.size(); ++i) visit(polyline[i - 1], polyline[i]);
  });
}

/// True for a mesh with vertices and no indices at all. Each of its vertices is a point.
bool is_point_cloud(const Mesh& mesh);

std::size_t count_points(const Mesh& mesh);
/// Each segment of a polyline counts.
std::size_t count_lines(const Mesh& mesh);

/// Moves the strips' triangles to the front of the list.
void unroll_strips(Part& part);

}  // namespace trilace
