#pragma once

#include <array>
#include <functional>

#include "core/scratch.h"
#include "trilace/mesh.h"

namespace trilace {

/// A vertex as the comparison sees it. Equal numbers mean equal values, in either mesh.
struct VertexKey {
  /// The first vertex at this position.
  std::uint32_t position;
  /// The first vertex with these other attributes.
  std::uint32_t attributes;

  auto operator<=>(const VertexKey&) const = default;
};

struct DrawnTriangle {
  std::array<VertexKey, 3> corners;
  std::uint32_t material;
  /// Its place in its mesh's drawing order.
  std::uint32_t number;

  bool is_degenerate() const {
    return corners[0].position == corners[1].position ||
           corners[1].position == corners[2].position || corners[2].position == corners[0].position;
  }
};

/// When two vertices count as the same.
struct Nearness {
  /// Those of both meshes.
  std::span<const Position> positions;
  double tolerance = 0;
  /// If set, it is asked about each two `VertexKey::attributes` that differ.
  std::function<bool(std::uint32_t, std::uint32_t)> are_attributes_near = {};
};

/// Whether they are equal in some rotation, with each corner within the tolerance.
bool are_same(const DrawnTriangle& a, const DrawnTriangle& b, const Nearness& nearness);

/// Removes later copies, whatever their rotation.
void keep_distinct(Scratch<DrawnTriangle>& triangles, const Context& context);

/// Removes those of `sought` that are among `others` in some rotation, with each corner within the
/// tolerance.
void remove_matched(Scratch<DrawnTriangle>& sought, std::span<const DrawnTriangle> others,
                    const Nearness& nearness, const Context& context);

}  // namespace trilace
