#include "pack/query/ray_triangle.h"

namespace trilace::lace {

double careful_side(const Point2& from, const Point2& to) {
  const double first = from[0] * to[1];
  const double second = from[1] * to[0];
  return (first - second) + (std::fma(from[0], to[1], -first) - std::fma(from[1], to[0], -second));
}

double ShearedRay::t_on_border(const Corners& corners, const Crossing& crossing) const {
  const auto& [t, weights, seen] = crossing;
  // The two ends, which for a vertex are the same.
  const std::size_t a = weights[0] != 0 ? 0 : weights[1] != 0 ? 1 : 2;
  const std::size_t b = weights[2] != 0 ? 2 : weights[1] != 0 ? 1 : 0;
  std::optional<std::size_t> level;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (corners[a][axis] == corners[b][axis] &&
        std::abs(direction[axis]) > (level ? std::abs(direction[*level]) : 0))
      level = axis;
  }
  if (level) return (corners[a][*level] - origin[*level]) / direction[*level];

  const double to_a = std::abs(seen[a][0]) + std::abs(seen[a][1]);
  const double to_b = std::abs(seen[b][0]) + std::abs(seen[b][1]);
  return ((to_b * (corners[a][z] - origin[z])) + (to_a * (corners[b][z] - origin[z]))) /
         ((to_a + to_b) * direction[z]);
}

}  // namespace trilace::lace
