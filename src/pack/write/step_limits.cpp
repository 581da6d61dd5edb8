// How finely two features that are near each other must be rounded.
//
// Two triangles can only meet, separate or change sides by a vertex passing a face, or an edge
// passing an edge: the elementary tests of Provot, "Collision and Self-Collision Handling in Cloth
// Model Dedicated to Design Garments", 1997. So for each such pair, the step of every vertex is
// kept under a quarter of their distance. Features that touch are then not rounded at all.
//
// A vertex is limited only as far as it moves the closest point, by its barycentric weight, and
// only on the axes that change the distance. A rug on a level floor needs nothing but its height.

#include "pack/write/step_limits.h"

namespace trilace::lace {
namespace {

constexpr double steps_a_distance = 4;
/// A smaller weight is the noise of a zero.
constexpr double least_weight = 0x1p-24;

/// How much each axis counts in a distance that is measured along this direction.
Vector axis_weights_along(const Vector& direction) {
  const double factor = std::sqrt(3 / dot(direction, direction));
  const auto on = [&](std::size_t axis) {
    return std::min(1.0, std::abs(direction[axis]) * factor);
  };
  return {on(0), on(1), on(2)};
}

/// The same for a distance from a line.
Vector axis_weights_across(const Vector& line) {
  const auto [x, y, z] = line;
  const double factor = 1.5 / dot(line, line);
  const auto on = [&](double u, double v) {
    return std::sqrt(std::min(1.0, ((u * u) + (v * v)) * factor));
  };
  return {on(y, z), on(z, x), on(x, y)};
}

}  // namespace

/// The tests between two features, one from each of two triangles. Each test is the same for any
/// numbering of the vertices, so a mesh that is seen in buckets gets the same limits.
class StepLimits::Pair {
 public:
  Pair(StepLimits& limits, const Surface& surface, std::uint32_t one, std::uint32_t other,
       double steps_of_reach = steps_of_margin)
      : limits_(limits), surface_(surface) {
    const double reach = steps_of_reach * (step_of(one) + step_of(other));
    reach_squared_ = reach * reach;
    if (surface.finest_exponents.empty()) return;
    const auto [finer, coarser] =
        std::minmax(surface.finest_exponents[one], surface.finest_exponents[other]);
    if (finer != finest_step) shared_exponent_ = coarser;
  }

  /// No step is to be finer than this one, in the frame's units.
  void keep_above(double step) {
    if (step <= 0) return;
    shared_exponent_ = static_cast<std::int16_t>(
        std::max<int>(shared_exponent_, exponent_under(step / limits_.scale_) + 1));
  }

  void vertex_and_triangle(std::uint32_t vertex, const std::uint32_t* corners) const {
    const std::array to{way(vertex, corners[0]), way(vertex, corners[1]), way(vertex, corners[2])};
    const std::array edges{way(corners[1], corners[2]), way(corners[2], corners[0]),
                           way(corners[0], corners[1])};
    const Vector normal = cross(edges[1], edges[2]);
    const double area_squared = dot(normal, normal);
    const double height = dot(to[0], normal);
    if (height * height > reach_squared_ * area_squared) return;
    Vector weights;
    for (std::uint32_t k = 0; k < 3; ++k) {
      weights[k] = dot(cross(to[next_side(k)], edges[k]), normal);
      if (weights[k] < 0 &&
          weights[k] * weights[k] > reach_squared_ * area_squared * dot(edges[k], edges[k])) {
        return;
      }
    }
    if (area_squared > 0 && std::ranges::min(weights) >= 0) {
      const double distance = std::abs(height) / std::sqrt(area_squared);
      const Vector axes = axis_weights_along(normal);
      limit(vertex, 1, distance, axes);
      for (std::size_t k = 0; k < 3; ++k)
        limit(corners[k], 3 * weights[k] / area_squared, distance, axes);
    }
    for (std::uint32_t k = 0; k < 3; ++k)
      vertex_and_edge(vertex, corners[k], corners[next_side(k)]);
  }

  void vertex_and_edge(std::uint32_t vertex, std::uint32_t from, std::uint32_t to) const {
    const Vector edge = way(from, to);
    const Vector offset = way(from, vertex);
    const double length_squared = dot(edge, edge);
    if (dot(offset, offset) < reach_squared_) {
      for (const std::uint32_t end : {vertex, from})
        limit(end, 1, std::sqrt(dot(offset, offset)), {1, 1, 1});
    }
    const double along = dot(offset, edge);
    const Vector across = cross(offset, edge);
    if (along <= 0 || along >= length_squared ||
        dot(across, across) >= reach_squared_ * length_squared) {
      return;
    }
    const double distance = std::sqrt(dot(across, across) / length_squared);
    const Vector axes = axis_weights_across(edge);
    limit(vertex, 1, distance, axes);
    limit_ends(from, to, along / length_squared, distance, axes);
  }

  /// Where the closest points are inside both edges. Elsewhere one is a vertex.
  void edge_and_edge(Edge one, Edge other) const {
    if (surface_.positions[other[0]] < surface_.positions[one[0]]) std::swap(one, other);
    const Vector u = way(one[0], one[1]);
    const Vector v = way(other[0], other[1]);
    const Vector offset = way(one[0], other[0]);
    const Vector normal = cross(u, v);
    const double area_squared = dot(normal, normal);
    const double height = dot(offset, normal);
    if (height * height >= reach_squared_ * area_squared) return;
    const Vector side = cross(normal, offset);
    const double along_u = dot(side, v);
    const double along_v = dot(side, u);
    if (std::min(along_u, along_v) <= 0 || std::max(along_u, along_v) >= area_squared) return;
    const double distance = std::abs(height) / std::sqrt(area_squared);
    const Vector axes = axis_weights_along(normal);
    limit_ends(one[0], one[1], along_u / area_squared, distance, axes);
    limit_ends(other[0], other[1], along_v / area_squared, distance, axes);
  }

 private:
  double step_of(std::uint32_t vertex) const { return surface_.points[vertex][3]; }

  /// In the frame's units, where a product of six lengths stays in range.
  Vector way(std::uint32_t from, std::uint32_t to) const {
    return scaled(difference(surface_.positions[to], surface_.positions[from]), limits_.scale_);
  }

  void limit_ends(std::uint32_t from, std::uint32_t to, double along, double distance,
                  const Vector& axes) const {
    limit(from, 2 * (1 - along), distance, axes);
    limit(to, 2 * along, distance, axes);
  }

  /// A `share` of 1 or more means that the vertex moves the feature as much as any other does.
  void limit(std::uint32_t vertex, double share, double distance, const Vector& axes) const {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const double weight = std::min(share, 1.0) * axes[axis];
      if (weight < least_weight || distance > steps_a_distance * weight * step_of(vertex)) continue;
      const double step = distance / (steps_a_distance * weight * limits_.scale_);
      const int exponent = step > 0 ? exponent_under(step) : finest_step;
      limits_.lower(vertex, axis,
                    static_cast<std::int16_t>(std::max<int>(exponent, shared_exponent_)));
    }
  }

  StepLimits& limits_;
  const Surface& surface_;
  double reach_squared_;
  /// The finest that both can have. Equal coordinates stay equal only if they are rounded alike.
  std::int16_t shared_exponent_ = finest_step;
};

StepLimits::StepLimits(const UnitFrame& frame, std::size_t vertex_count, const Context& context)
    : scale_(frame.scale()), limits_(3 * vertex_count, context) {
  for (std::atomic<std::int16_t>& limit : limits_) limit.store(any_step, std::memory_order_relaxed);
}

void StepLimits::lower(std::uint32_t vertex, std::size_t axis, std::int16_t exponent) {
  if (3 * std::size_t{vertex} >= limits_.size()) return;
  std::atomic<std::int16_t>& limit = limits_[(3 * std::size_t{vertex}) + axis];
  std::int16_t known = limit.load(std::memory_order_relaxed);
  while (exponent < known &&
         !limit.compare_exchange_weak(known, exponent, std::memory_order_relaxed)) {
  }
}

void StepLimits::keep_apart(const Surface& surface, std::uint32_t vertex,
                            const std::uint32_t* triangle) {
  Pair(*this, surface, vertex, triangle[0]).vertex_and_triangle(vertex, triangle);
}

void StepLimits::keep_touching(const Surface& surface, std::uint32_t vertex,
                               const std::uint32_t* triangle) {
  // Well above the noise of floats, on the coarsest grid.
  constexpr double steps_of_reach = 1.0 / 128;
  Pair pair(*this, surface, vertex, triangle[0], steps_of_reach);
  // CAD meshes are full of T-junctions. Closing those to the last bit would double their size.
  const SurfacePart& own = surface.parts[vertex];
  const auto is_in_own_mesh = [&](std::uint32_t corner) {
    return surface.parts[corner].mesh == own.mesh;
  };
  if (own.mesh != no_id && own.component == surface.parts[triangle[0]].component &&
      std::all_of(triangle, triangle + 3, is_in_own_mesh)) {
    pair.keep_above(surface.points[vertex][3] / 64);
  }
  pair.vertex_and_triangle(vertex, triangle);
}

void StepLimits::keep_apart(const Surface& surface, Edge one, Edge other) {
  if (one[0] == other[0] || one[0] == other[1] || one[1] == other[0] || one[1] == other[1]) return;
  Pair(*this, surface, one[0], other[0]).edge_and_edge(one, other);
}

void StepLimits::keep_width(const Surface& surface, const std::uint32_t* triangle) {
  const Pair pair(*this, surface, triangle[0], triangle[0]);
  for (std::uint32_t k = 0; k < 3; ++k)
    pair.vertex_and_edge(triangle[k], triangle[next_side(k)], triangle[previous_side(k)]);
}

void StepLimits::keep_exact(const std::uint32_t* triangle) {
  for (const std::uint32_t vertex : std::span(triangle, 3)) {
    for (std::size_t axis = 0; axis < 3; ++axis) lower(vertex, axis, finest_step);
  }
}

}  // namespace trilace::lace
