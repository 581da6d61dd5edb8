#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "trilace/mesh.h"
#include "trilace/transform.h"

namespace trilace {

/// Named meshes, of which some may be instances of the same triangles.
struct Assembly {
  struct Member {
    std::string name;
    /// Its run of `stock.parts`. Two runs are the same or do not overlap.
    std::uint32_t first_part = 0;
    std::uint32_t part_count = 0;
    /// For an instance, whose triangles are in a space of their own. It is well conditioned.
    std::optional<Transform> transform = {};
  };

  /// Every member's triangles, once.
  Mesh stock;
  std::vector<Member> members;
};

/// Adds the other's members after the target's. Custom attributes are dropped, and vertices without
/// an attribute that others have get zeros, or white. Fails if there would be too many vertices.
Result<void> append(Assembly& target, Assembly other);

/// Adds the materials that the list did not have before, and returns each one's number in it.
std::vector<std::uint32_t> merge_materials(std::vector<Material>& list, std::vector<Material> more);

}  // namespace trilace
