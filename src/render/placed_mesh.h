#pragma once

#include <span>
#include <vector>

#include "core/bounds.h"
#include "trilace/flatten.h"

namespace trilace::render {

/// A mesh that has passed `check_mesh`, and its instances. It borrows both.
struct PlacedMesh {
  PlacedMesh(const Mesh& given, std::span<const Transform> transforms);

  /// Points whose convex hull holds one instance: its vertices if it is the only one, and else the
  /// corners of its box.
  template <class Visit>
  void for_each_hull_point(const Transform& instance, const Visit& visit) const {
    if (instances.size() == 1) {
      for (const std::uint32_t vertex : used) visit(instance.point(mesh.positions[vertex]));
      return;
    }
    for (unsigned corner = 0; corner < 8 && !used.empty(); ++corner) {
      const auto at = [&](unsigned axis) {
        return ((corner >> axis & 1) != 0 ? box.max : box.min)[axis];
      };
      visit(instance.point({at(0), at(1), at(2)}));
    }
  }

  const Mesh& mesh;
  std::span<const Transform> instances;
  /// The vertices that are shown, rising, and the box round them. At first they are its triangles'.
  std::vector<std::uint32_t> used;
  Bounds box;
};

/// All that a page or a picture shows.
struct PlacedMeshes {
  /// These two borrow their argument. They fail as `render_meshes` does, but for its limit.
  static Result<PlacedMeshes> of(const Mesh& mesh);
  static Result<PlacedMeshes> of(std::span<const InstancedMesh> given);

  template <class Visit>
  void for_each_hull_point(const Visit& visit) const {
    for (const PlacedMesh& placed : meshes) {
      for (const Transform& instance : placed.instances)
        placed.for_each_hull_point(instance, visit);
    }
  }

  /// Sets `bounds`. False if a point is not finite.
  bool measure();

  /// Those with an instance.
  std::vector<PlacedMesh> meshes = {};
  MaterialList materials = {};
  /// Round the hull points; all zero if there are none.
  Bounds bounds = {};
  std::uint64_t drawn_triangles = 0;
};

inline Position middle_of(const Bounds& bounds) {
  // Halving first keeps the largest doubles finite.
  const auto at = [&](std::size_t axis) { return (bounds.min[axis] / 2) + (bounds.max[axis] / 2); };
  return {at(0), at(1), at(2)};
}

}  // namespace trilace::render
