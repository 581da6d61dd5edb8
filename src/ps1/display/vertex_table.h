#pragma once

#include <map>
#include <span>
#include <tuple>

#include "core/sprites.h"
#include "trilace/ps1_model.h"

namespace trilace::ps1::display {

/// A textured surface's colour that leaves its texels as they are.
inline constexpr unsigned neutral_level = 128;

/// A corner in the terms of a `Mesh`.
struct Vertex {
  Position position = {};
  /// Of length 1, or zero if it is unlit.
  Normal normal = {};
  Uv uv = {};
  /// On a textured surface it reaches almost 2.
  Color color = {};
  Corner corner = {};
  SpriteShape sprite = {};
};

/// Turns corners into vertices, each distinct one once.
class VertexTable {
 public:
  /// `world` is each node's place at rest, and `output` leads from its space to the vertices'.
  VertexTable(const Model& model, std::span<const Transform> world,
              std::span<const Transform> output)
      : model_(model), world_(world), output_(output) {}

  /// Appends the indices of the primitive's corners.
  template <std::size_t Corners>
  void add(const Primitive<Corners>& primitive, std::vector<std::uint32_t>& indices) {
    for (const Corner& corner : primitive.corners) {
      indices.push_back(index_of(corner, primitive.corners, model_.surfaces[primitive.surface]));
    }
  }
  void add(const Sprite& sprite, std::vector<std::uint32_t>& indices);

  const std::vector<Vertex>& vertices() const { return vertices_; }

  const Transform& output_of(const Corner& corner) const {
    return output_[model_.vertices[corner.vertex].node];
  }
  /// Of length 1, or zero: the corner's normal once `change` is added to the stored one.
  Vector normal_of(const Corner& corner, const Vector& change = {}) const;

 private:
  Position position_of(const Corner& corner) const;
  std::uint32_t index_of(const Corner& corner, std::span<const Corner> all, const Surface& surface,
                         const SpriteShape& sprite = {});

  const Model& model_;
  std::span<const Transform> world_;
  std::span<const Transform> output_;
  std::vector<Vertex> vertices_;
  std::map<std::tuple<std::uint32_t, std::uint32_t, Normal, Uv, Color, SpriteShape>, std::uint32_t>
      indices_;
};

}  // namespace trilace::ps1::display
