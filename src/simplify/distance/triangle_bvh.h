#pragma once

#include "simplify/surface.h"

namespace trilace::simplifier {

/// A 4-wide BVH that finds a triangle near a point: the nearest, unless the search runs long.
class TriangleBvh {
 public:
  struct Hit {
    std::uint32_t triangle = no_id;
    float distance2 = std::numeric_limits<float>::infinity();
  };

  TriangleBvh(const TriangleList& list, std::span<const Float4> positions, const Context& context);

  /// Returns `known` unless some triangle is nearer. It stops at one within `enough2`, a squared
  /// distance. Each leaf visited adds 1 to `work`.
  Hit nearest(Float4 point, Hit known, float enough2, std::size_t& work) const;

  /// Each triangle once, with neighbors in space together.
  std::span<const std::uint32_t> order() const { return order_; }

 private:
  struct Node {
    Points4 low, high;
    /// A slab round each child that is a bundle of slivers, such as part of a fan, whose AABBs
    /// would all overlap. Otherwise zero.
    Points4 across;
    Float4 slab_low, slab_high;
    /// Twice a node's number, or twice a leaf's plus 1.
    std::array<std::uint32_t, 4> children;
  };
  struct Leaf {
    std::array<Points4, 3> corners;
    std::array<std::uint32_t, 4> triangles;
  };
  class Builder;

  Scratch<Node> nodes_;
  Scratch<Leaf> leaves_;
  Scratch<std::uint32_t> order_;
};

}  // namespace trilace::simplifier
