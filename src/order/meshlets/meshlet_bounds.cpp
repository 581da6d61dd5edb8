// Normal cones after Shirman and Abi-Ezzi, "The Cone of Normals Technique for Fast Processing of
// Curved Patches", 1993. Each value is fitted to the floats of those before it, and rounded to the
// side on which less is culled.

#include <algorithm>

#include "core/float_rounding.h"
#include "core/try.h"
#include "core/vector_math.h"
#include "order/arguments.h"
#include "trilace/meshlets.h"

namespace trilace {
namespace {

double squared_distance(const Vector& a, const Vector& b) {
  return dot(difference(a, b), difference(a, b));
}

std::pair<Vector, double> farthest_from(const Vector& center, std::span<const Vector> points) {
  std::size_t farthest = 0;
  double most = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const double distance = squared_distance(points[i], center);
    farthest = distance > most ? i : farthest;
    most = std::max(most, distance);
  }
  return {points[farthest], most};
}

/// Of nearly the smallest sphere round the points, by the Frank-Wolfe steps of Yildirim, "Two
/// Algorithms for the Minimum Enclosing Ball Problem", 2008.
Vector center_of(std::span<const Vector> points) {
  constexpr int most_steps = 16;
  const Vector start = farthest_from(points[0], points).first;
  const auto [end, span] = farthest_from(start, points);
  Vector center = scaled(sum(start, end), 0.5);
  // The squared radius lies between these.
  double lower = span / 4;
  double upper = HUGE_VAL;
  Vector best = center;
  for (int step = 0; step < most_steps; ++step) {
    const auto [point, distance] = farthest_from(center, points);
    if (distance < upper) best = center;
    upper = std::min(upper, distance);
    if (upper <= lower * 1.01) break;
    const double share = (distance - lower) / (2 * distance);
    center = sum(center, scaled(difference(point, center), share));
    lower += share * (distance - lower) / 2;
  }
  return best;
}

Vector as_floats(const Vector& v) {
  return {round_to_float(v[0]), round_to_float(v[1]), round_to_float(v[2])};
}

/// `corners` has a point of each triangle.
void fit_cone(std::span<const Vector> normals, std::span<const Vector> corners,
              const Vector& center, MeshletBounds& bounds) {
  // A wider cone culls almost nothing, and its apex is far away.
  constexpr double least_cosine = 0.1;
  // For the rounding in a shader's test.
  constexpr double margin = 1e-5;
  const Vector axis = as_floats(normalized(center_of(normals)));
  double cosine = 1;
  for (const Vector& normal : normals) cosine = std::min(cosine, dot(normal, axis));
  if (cosine < least_cosine) return;
  double back = 0;
  for (std::size_t i = 0; i < normals.size(); ++i) {
    back = std::max(back, dot(difference(center, corners[i]), normals[i]) / dot(axis, normals[i]));
  }
  back += (std::sqrt(dot(center, center)) + back) * 0x1p-23 / cosine;
  const Vector apex = as_floats(difference(center, scaled(axis, back)));
  if (!is_finite(apex)) return;
  cosine -= 0x1p-22;
  const double cutoff = std::sqrt(1 - (cosine * cosine)) + margin;
  bounds.cone_apex = to_floats(apex);
  bounds.cone_axis = to_floats(axis);
  bounds.cone_cutoff = static_cast<float>(cutoff);

  std::array<std::int8_t, 3> codes = {};
  Vector decoded = {};
  for (std::size_t k = 0; k < 3; ++k) {
    codes[k] = static_cast<std::int8_t>(nearest_integer(127 * axis[k]));
    decoded[k] = codes[k] / 127.0;
  }
  const double code = std::ceil(127 * (cutoff + std::sqrt(squared_distance(axis, decoded))));
  if (code >= 127) return;
  bounds.cone_axis_s8 = codes;
  bounds.cone_cutoff_s8 = static_cast<std::int8_t>(code);
}

std::span<const std::uint32_t> vertices_of(const Meshlets& all, const Meshlet& meshlet) {
  return std::span(all.vertices).subspan(meshlet.vertex_offset, meshlet.vertex_count);
}

std::span<const std::uint8_t> triangles_of(const Meshlets& all, const Meshlet& meshlet) {
  return std::span(all.triangles)
      .subspan(meshlet.triangle_offset, 3 * std::size_t{meshlet.triangle_count});
}

Result<void> check_meshlets(const Meshlets& all) {
  for (const Meshlet& meshlet : all.meshlets) {
    const auto is_own = [&](std::uint8_t index) { return index < meshlet.vertex_count; };
    if (meshlet.vertex_count > max_meshlet_vertices ||
        meshlet.triangle_count > max_meshlet_triangles ||
        std::uint64_t{meshlet.vertex_offset} + meshlet.vertex_count > all.vertices.size() ||
        meshlet.triangle_offset + (std::uint64_t{3} * meshlet.triangle_count) >
            all.triangles.size() ||
        !std::ranges::all_of(triangles_of(all, meshlet), is_own)) {
      return invalid_argument("meshlet " + std::to_string(&meshlet - all.meshlets.data()) +
                              " has an offset, a count or an index that is out of range");
    }
  }
  return {};
}

class MeshletBounder {
 public:
  MeshletBounder(const Meshlets& all, PositionSpan positions, const Context& context)
      : all_(all), positions_(positions), points_(context), normals_(context), corners_(context) {}

  MeshletBounds bounds_of(const Meshlet& meshlet) {
    MeshletBounds bounds;
    if (meshlet.vertex_count == 0) return bounds;
    points_.clear();
    for (const std::uint32_t vertex : vertices_of(all_, meshlet)) {
      const auto [x, y, z] = positions_[vertex];
      points_.push_back({x, y, z});
    }
    const Vector center = as_floats(center_of(points_));
    bounds.center = bounds.cone_apex = to_floats(center);
    bounds.radius =
        static_cast<float>(std::sqrt(farthest_from(center, points_).second) * (1 + 0x1p-22));

    normals_.clear();
    corners_.clear();
    const std::span<const std::uint8_t> ids = triangles_of(all_, meshlet);
    for (std::size_t i = 0; i < ids.size(); i += 3) {
      const Vector normal =
          normalized(area_normal(points_[ids[i]], points_[ids[i + 1]], points_[ids[i + 2]]));
      // A triangle without area is never drawn.
      if (normal == Vector{}) continue;
      normals_.push_back(normal);
      corners_.push_back(points_[ids[i]]);
    }
    if (!normals_.empty()) fit_cone(normals_, corners_, center, bounds);
    return bounds;
  }

 private:
  const Meshlets& all_;
  PositionSpan positions_;
  Scratch<Vector> points_;
  Scratch<Vector> normals_;
  Scratch<Vector> corners_;
};

}  // namespace

Result<std::vector<MeshletBounds>> bound_meshlets(const Meshlets& meshlets, PositionSpan positions,
                                                  const Context& context) {
  constexpr std::size_t per_task = 256;
  TRILACE_CHECK(check_positions(positions));
  TRILACE_CHECK(check_meshlets(meshlets));
  TRILACE_CHECK(check_indices(meshlets.vertices, positions.size()));
  for (const std::uint32_t vertex : meshlets.vertices)
    TRILACE_CHECK(check_position(positions, vertex));
  std::vector<MeshletBounds> bounds(meshlets.meshlets.size());
  context.for_each((bounds.size() + per_task - 1) / per_task, [&](std::size_t task) {
    MeshletBounder bounder(meshlets, positions, context);
    for (std::size_t i = task * per_task; i < std::min(bounds.size(), (task + 1) * per_task); ++i) {
      if (!context.advance(meshlets.meshlets[i].triangle_count)) return;
      bounds[i] = bounder.bounds_of(meshlets.meshlets[i]);
    }
  });
  TRILACE_CHECK(check_not_cancelled(context));
  return bounds;
}

}  // namespace trilace
