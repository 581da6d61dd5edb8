#pragma once

#include "pack/write/space.h"

namespace trilace::lace {

/// A space, and where the world shows it.
struct PlacedSpace {
  Space* space;
  /// None for the space whose coordinates are the world's.
  std::vector<Transform> instances;
  /// For `Contacts::visible`: each vertex's mesh, or `no_id` where meshes share it.
  std::span<const std::uint32_t> meshes = {};
};

/// The most triangles that are laid out in the world for a search, instances included.
constexpr std::uint64_t most_searched_triangles(std::uint64_t stored) {
  // A space has at most three vertices a triangle, and each needs a 32-bit number.
  return std::min<std::uint64_t>((1 << 18) + (2 * stored), max_triangles);
}

enum class Contacts : std::uint8_t {
  /// All that a query could tell.
  all,
  /// Only borders that touch a surface, and layers of different components that face the same way.
  visible,
};

/// Sets the spaces' `refinements`, so that what meets in the world still does once it is rounded,
/// and what is apart stays apart. Each space has its grid, whose steps are powers of two.
void refine_spaces(std::span<const PlacedSpace> spaces, const Box& world, Precision precision,
                   const PackOptions& options, Contacts contacts, const Context& context);

}  // namespace trilace::lace
