#pragma once

#include "pack/codec/attributes.h"

namespace trilace::lace {

/// Guesses at an attribute that a cell's positions allow. They use integers alone.
class AttributeGuesses {
 public:
  AttributeGuesses(const CellGeometry& cell, const Context& context)
      : cell_(cell), vertex_normals_(context) {}

  /// The normal of the triangle, and the sum of those of a vertex's triangles.
  Code flat_normal(std::uint32_t triangle, unsigned bits) const;
  Code smooth_normal(std::uint32_t vertex, unsigned bits);

  /// The value at the triangle's third corner, if it were unfolded into the plane of its parent and
  /// values went on evenly. They are given at a, b and o, the parent's apex.
  Code unfolded(std::uint32_t triangle, const Code& a, const Code& b, const Code& o) const;

 private:
  using Wide = std::array<std::int64_t, 3>;

  Wide normal_of(std::uint32_t triangle) const;

  const CellGeometry& cell_;
  Scratch<Wide> vertex_normals_;
};

}  // namespace trilace::lace
