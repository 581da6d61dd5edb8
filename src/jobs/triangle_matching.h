#pragma once

#include <array>

#include "core/scratch.h"
#include "trilace/mesh.h"

namespace trilace {

/// A corner as the comparison sees it. Equal numbers mean equal values, in either mesh.
struct CornerIdentity {
  /// The first vertex at this position.
  std::uint32_t position;
  /// The first vertex with these other attributes.
  std::uint32_t attributes;

  auto operator<=>(const CornerIdentity&) const = default;
};

struct DrawnTriangle {
  std::array<CornerIdentity, 3> corners;
  std::uint32_t material;
  /// Its place in its mesh's drawing order.
  std::uint32_t number;

  bool is_degenerate() const {
    return corners[0].position == corners[1].position ||
           corners[1].position == corners[2].position || corners[2].position == corners[0].position;
  }
};

/// The different triangles of one mesh, for looking others up in.
class TriangleSet {
 public:
  /// `positions` holds the vertices of both meshes.
  TriangleSet(Scratch<DrawnTriangle> triangles, std::span<const Position> positions,
              double tolerance, const Context& context);

  std::span<const DrawnTriangle> triangles() const { return triangles_; }

  /// Whether some rotation of `triangle` is in the set, with each corner within the tolerance.
  bool has(const DrawnTriangle& triangle) const;

 private:
  using Cell = std::array<std::int64_t, 3>;

  Cell cell_of(const DrawnTriangle& triangle, double shift) const;
  std::size_t bucket_of(const DrawnTriangle& triangle, const Cell& cell) const;
  bool bucket_has(std::size_t bucket, const DrawnTriangle& triangle) const;
  bool is_near(CornerIdentity a, CornerIdentity b) const;

  Scratch<DrawnTriangle> triangles_;
  std::span<const Position> positions_;
  double tolerance_;
  /// Hash chains: each bucket's first triangle, and each triangle's next.
  Scratch<std::uint32_t> firsts_;
  Scratch<std::uint32_t> nexts_;
};

}  // namespace trilace
