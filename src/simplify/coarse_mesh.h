#pragma once

#include "simplify/quadric.h"
#include "simplify/surface.h"

namespace trilace::simplifier {

/// What the collapses leave, with its points numbered anew.
struct CoarseMesh {
  struct Point {
    /// About `position`.
    Quadric quadric;
    Float4 position;
    /// Of its component.
    Float4 up;
    bool may_move;
    /// Its triangles stay as they are.
    bool is_frozen;
  };

  Scratch<Point> points;
  /// Three points for each triangle, and the wedge at each.
  Scratch<std::uint32_t> indices;
  Scratch<std::uint32_t> wedges;
  /// As in `Reduced`.
  Scratch<std::uint32_t> triangles;
  /// For each given vertex, the point that absorbed it or `no_id`, and its wedge.
  Scratch<std::uint32_t> point_of_vertex;
  Scratch<std::uint32_t> wedge_of_vertex;
  /// For each given triangle: false if it had no area, was a copy, or went with its component.
  Scratch<std::uint8_t> is_represented;

  TriangleList list() const { return {indices, points.size()}; }
};

}  // namespace trilace::simplifier
