// Watertight ray-triangle test, after Woop, Benthin and Wald, "Watertight Ray/Triangle
// Intersection", Journal of Computer Graphics Techniques 2(1), 2013.
//
// Space is sheared so that the ray becomes the z axis. A hit is then a question in 2D: is the
// origin on the same side of all three edges? Each vertex lands on one point whichever triangle
// asks, and the side is exact for those points, so no ray passes between triangles.
//
// Unlike the paper, this works in double and shears with no division, so a ray that is aimed
// exactly at a vertex lands exactly on it. It alone decides a hit; all before it only sifts.

#pragma once

#include "pack/query/search.h"

namespace trilace::lace {

using Point2 = std::array<double, 2>;

/// The cross product of two points that nearly cancels, to the last bits.
double careful_side(const Point2& from, const Point2& to);

/// Its sign is exact, and swapping the ends negates it.
inline double side_of_edge(const Point2& from, const Point2& to) {
  const double product = from[0] * to[1];
  const double side = product - (from[1] * to[0]);
  return std::abs(side) >= std::abs(product) * 0x1p-20 ? side : careful_side(from, to);
}

/// In an order that does not depend on that of the terms, so copies of a triangle tie.
inline double sum_in_order(double a, double b, double c) {
  const double low = std::min(a, b);
  const double high = std::max(a, b);
  return (std::min(low, c) + std::max(high, c)) + std::max(low, std::min(high, c));
}

struct Crossing {
  double t;
  /// Of the corners. They have one sign, and any sum.
  std::array<double, 3> weights;
  /// The corners as the ray sees them.
  std::array<Point2, 3> seen;

  bool is_on_border() const { return (weights[0] == 0) | (weights[1] == 0) | (weights[2] == 0); }
};

struct ShearedRay {
  Position origin;
  Vector direction;
  /// On which the direction is longest, and the two others.
  unsigned z;
  unsigned x;
  unsigned y;

  /// For the whole line. A triangle that it lies in the plane of is not crossed.
  bool crosses(const Corners& corners, Crossing& crossing) const {
    std::array<double, 3> depths;
    auto& [t, weights, seen] = crossing;
    for (std::size_t k = 0; k < 3; ++k) {
      depths[k] = corners[k][z] - origin[z];
      seen[k] = {((corners[k][x] - origin[x]) * direction[z]) - (depths[k] * direction[x]),
                 ((corners[k][y] - origin[y]) * direction[z]) - (depths[k] * direction[y])};
    }
    weights = {side_of_edge(seen[1], seen[2]), side_of_edge(seen[2], seen[0]),
               side_of_edge(seen[0], seen[1])};
    const double lowest = std::min({weights[0], weights[1], weights[2]});
    const double highest = std::max({weights[0], weights[1], weights[2]});
    if ((lowest < 0) == (highest > 0)) return false;
    if ((lowest == 0) | (highest == 0)) {
      t = t_on_border(corners, crossing);
      return true;
    }
    // Triangles in one plane along the axes, as floors and walls are, give one t.
    const auto is_level = [&](std::size_t axis) {
      return (corners[0][axis] == corners[1][axis]) & (corners[0][axis] == corners[2][axis]);
    };
    const unsigned level = (is_level(1) ? 1U : 0U) + (is_level(2) ? 2U : 0U);
    if (is_level(0) | (level != 0)) {
      t = (corners[0][level] - origin[level]) / direction[level];
    } else {
      t = sum_in_order(weights[0] * depths[0], weights[1] * depths[1], weights[2] * depths[2]) /
          (sum_in_order(weights[0], weights[1], weights[2]) * direction[z]);
    }
    return true;
  }

  /// From the edge or the vertex alone, so that all triangles there give one t.
  double t_on_border(const Corners& corners, const Crossing& crossing) const;
};

}  // namespace trilace::lace
