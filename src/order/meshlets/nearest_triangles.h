#pragma once

#include "core/adjacency.h"
#include "core/simd.h"

namespace trilace {

inline float squared_length(Float4 v) {
  v *= v;
  return v[0] + v[1] + v[2];
}

/// Taken triangles may be freed again, but spent ones never.
enum class TriangleState : std::uint8_t { free, taken, spent };

/// A k-d tree over triangles' centroids, from which triangles drop out as they are used. A node is
/// split when a search first reaches it, so a mesh that is searched seldom pays little.
class NearestTriangles {
 public:
  static constexpr std::uint32_t none = 0xFFFFFFFF;

  NearestTriangles(const TriangleList& list, std::span<const Float4> points,
                   std::span<const TriangleState> states, const Context& context);

  /// A free triangle that is nearest or nearly so, within the root of `squared_reach`; or `none`.
  std::uint32_t find(Float4 point, float squared_reach);

 private:
  struct Item {
    std::array<float, 3> centroid;
    std::uint32_t triangle;
  };

  struct Node {
    Float4 low;
    Float4 high;
    std::uint32_t first;
    std::uint32_t count;
    /// The other child follows it. 0 in a leaf.
    std::uint32_t child;
  };

  struct Search {
    Float4 point;
    float squared_distance;
    std::uint32_t triangle;
    std::uint32_t leaves;
  };

  void add_node(std::uint32_t first, std::uint32_t count);
  void drop_spent(Node& node);
  void split(std::uint32_t id);
  void visit(std::uint32_t id, Search& search);

  TriangleList list_;
  std::span<const Float4> points_;
  std::span<const TriangleState> states_;
  Scratch<Item> items_;
  Scratch<Node> nodes_;
};

}  // namespace trilace
