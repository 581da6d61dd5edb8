#pragma once

#include <atomic>

#include "core/adjacency.h"
#include "pack/split.h"
#include "pack/write/exponents.h"

namespace trilace::lace {

/// Maps the world into a cube from -1/2 to 1/2, where floats serve for culling.
class UnitFrame {
 public:
  explicit UnitFrame(const Box& world)
      : center_(scaled(sum(world.min, world.max), 0.5)),
        scale_(std::ldexp(1, -1 - exponent_under(std::max(longest_side(world), 1e-100)))) {}

  double scale() const { return scale_; }

  /// The last lane holds the step of the grid that the vertex would be rounded to.
  Float4 point_of(const Position& position, double step) const {
    const auto on = [&](std::size_t axis) {
      return static_cast<float>(std::clamp((position[axis] - center_[axis]) * scale_, -4.0, 4.0));
    };
    return Float4{on(0), on(1), on(2), static_cast<float>(std::min(step * scale_, 1.0))};
  }

 private:
  Position center_;
  double scale_;
};

/// Two features are near if they are closer than this many times the sum of their steps.
inline constexpr float steps_of_margin = 2;

/// Around a point of a `UnitFrame`, with room for the rounding of floats.
inline float margin_of(Float4 point) { return (steps_of_margin * point[3]) + 0x1p-23F; }

/// Where a vertex is in a surface.
struct SurfacePart {
  /// Of one placement.
  std::uint32_t component = 0;
  /// `no_id` where meshes share it.
  std::uint32_t mesh = 0;
  /// It ends an edge that has a triangle on only one side.
  bool is_on_border = false;
};

/// Triangles in the world, joined through their vertices. Those that are joined have one step.
struct Surface {
  std::span<const Position> positions;
  /// The same vertices, from `UnitFrame::point_of`.
  std::span<const Float4> points;
  std::span<const std::uint32_t> indices;
  /// For each vertex, the finest exponent that its shape's grid has, or `finest_step` if that grid
  /// is not the world's. Empty where all have the same.
  std::span<const std::int16_t> finest_exponents = {};

  /// For each vertex, or empty if every contact counts. Otherwise only those do that can be seen.
  std::span<const SurfacePart> parts = {};

  TriangleList list() const { return {indices, positions.size()}; }

  /// Grown by its margin.
  Aabb box_of(std::uint32_t triangle) const {
    const std::uint32_t* const corners = list()[triangle];
    const Float4 a = points[corners[0]];
    const Float4 b = points[corners[1]];
    const Float4 c = points[corners[2]];
    const float margin = margin_of(a);
    return {lane_min(lane_min(a, b), c) - margin, lane_max(lane_max(a, b), c) + margin};
  }
};

using Edge = std::array<std::uint32_t, 2>;

/// The coarsest step that each vertex can have on each axis, given the features that are near it.
/// Many threads may add to it. It ignores vertices past its own count.
class StepLimits {
 public:
  StepLimits(const UnitFrame& frame, std::size_t vertex_count, const Context& context);

  /// The vertex is no corner of the triangle.
  void keep_apart(const Surface& surface, std::uint32_t vertex, const std::uint32_t* triangle);
  /// The same, but only if the vertex lies on the triangle.
  void keep_touching(const Surface& surface, std::uint32_t vertex, const std::uint32_t* triangle);
  /// Does nothing if the two share a vertex.
  void keep_apart(const Surface& surface, Edge one, Edge other);
  /// Keeps each corner from the opposite edge.
  void keep_width(const Surface& surface, const std::uint32_t* triangle);
  void keep_exact(const std::uint32_t* triangle);

  AxisExponents operator[](std::size_t vertex) const {
    return {limits_[3 * vertex], limits_[(3 * vertex) + 1], limits_[(3 * vertex) + 2]};
  }

 private:
  class Pair;

  void lower(std::uint32_t vertex, std::size_t axis, std::int16_t exponent);

  double scale_;
  Scratch<std::atomic<std::int16_t>> limits_;
};

}  // namespace trilace::lace
