#pragma once

#include <vector>

#include "core/vector_math.h"
#include "io/gltf/json.h"

namespace trilace::io::gltf {

/// An affine map.
struct Transform {
  using Axes = std::array<Vector, 3>;
  static constexpr Axes unit_axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

  Axes axes = unit_axes;
  Vector origin = {};

  /// From sixteen numbers, column by column.
  static Transform of_matrix(const std::array<double, 16>& matrix);
  static Transform of_parts(const Vector& translation, const std::array<double, 4>& rotation,
                            const Vector& scale);

  Vector direction(const Vector& v) const;
  Vector point(const Vector& p) const { return sum(direction(p), origin); }
  /// Not of unit length.
  Vector normal(const Vector& n) const;
  bool mirrors() const;
  /// First `inner`, then this.
  Transform after(const Transform& inner) const;
  /// For blending: adds a multiple of another.
  void add(const Transform& other, double weight);
};

/// Each node's place in the world. Refuses nodes that do not form trees.
std::vector<Transform> world_transforms(const Json& root);

/// The nodes of the default scene, depth first. A file with no scene shows every node.
std::vector<std::size_t> default_scene_nodes(const Json& root);

}  // namespace trilace::io::gltf
