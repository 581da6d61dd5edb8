#pragma once

#include "pack/query/world.h"

namespace trilace::lace {

using Corners = std::array<Position, 3>;

/// A triangle that a search has come to.
struct Found {
  TriangleId id;
  /// In the world, in stored order.
  Corners corners;
  /// For each unpacked corner, the stored one.
  std::array<std::uint8_t, 3> order;

  template <class T>
  std::array<T, 3> in_unpacked_order(const std::array<T, 3>& stored) const {
    return {stored[order[0]], stored[order[1]], stored[order[2]]};
  }

  /// The weights are in stored order, and add up to 1.
  SurfacePoint point_at(const std::array<double, 3>& weights, const Position& point) const {
    const Corners unpacked = in_unpacked_order(corners);
    return {id, point, normalized(area_normal(unpacked[0], unpacked[1], unpacked[2])),
            in_unpacked_order(weights)};
  }
};

inline bool comes_before(const TriangleId& a, const TriangleId& b) {
  return a.mesh != b.mesh ? a.mesh < b.mesh : a.triangle < b.triangle;
}

/// One query's way through the world: it loads what it reaches, and stops at the first error.
class Search {
 public:
  explicit Search(World& searched) : world(searched), pin_(searched.cache) {}

  /// Each gives null or false after an error.
  const Node* enter_directory(Slot& slot) {
    const void* const loaded = slot.loaded.load(std::memory_order_acquire);
    return loaded != nullptr ? static_cast<const Node*>(loaded) : load_directory(slot);
  }
  bool enter_mesh(Slot& slot) {
    mesh = static_cast<OpenMesh*>(slot.loaded.load(std::memory_order_acquire));
    return mesh != nullptr || load_mesh(slot);
  }
  bool enter_cell(Slot& slot) {
    cell = pin_.hold(slot);
    return cell != nullptr || load_cell(slot);
  }

  /// Of a triangle in the present cell, exactly as unpacking gives them.
  bool read_corners(const Leaf& leaf, std::size_t triangle, Corners& corners) {
    if (!mesh->exact_indices.empty()) return read_exact_corners(leaf.ids()[triangle], corners);
    const std::array<unsigned, 3> vertices = leaf.corners(triangle);
    for (std::size_t k = 0; k < 3; ++k)
      corners[k] = mesh->open.shape.grid.position_of(cell->point(leaf, vertices[k]));
    if (mesh->transform) place(corners);
    return true;
  }

  /// Fills in all but the corners.
  bool identify(std::uint32_t stored, Found& found) {
    DecodedCell::Tag tag{corner_of(cell->first_triangle + stored, 0), cell->material};
    if (cell->has_tags && !read_tag(stored, tag)) return false;
    static constexpr std::array<std::array<std::uint8_t, 3>, 6> orders{
        {{0, 1, 2}, {2, 0, 1}, {1, 2, 0}, {0, 2, 1}, {2, 1, 0}, {1, 0, 2}}};
    found.id = {mesh->number, triangle_of(tag.numbered_corner), tag.material};
    found.order = orders[side_of(tag.numbered_corner) + (mesh->is_mirrored ? 3 : 0)];
    return true;
  }

  World& world;
  const OpenMesh* mesh = nullptr;
  DecodedCell* cell = nullptr;
  std::optional<Error> error;

 private:
  const Node* load_directory(Slot& slot);
  bool load_mesh(Slot& slot);
  bool load_cell(Slot& slot);
  bool read_tag(std::uint32_t stored, DecodedCell::Tag& tag);
  bool read_exact_corners(std::uint32_t stored, Corners& corners);
  void place(Corners& corners) const;
  template <class T>
  T* or_stop(const Result<T*>& result);

  CellCache::Pin pin_;
};

}  // namespace trilace::lace
