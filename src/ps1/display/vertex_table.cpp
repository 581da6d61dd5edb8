#include "ps1/display/vertex_table.h"

#include "core/vector_math.h"
#include "ps1/display/sampling.h"

namespace trilace::ps1::display {

Position VertexTable::position_of(const Corner& corner) const {
  return output_of(corner).point(model_.vertices[corner.vertex].value);
}

Vector VertexTable::normal_of(const Corner& corner, const Vector& change) const {
  const std::uint32_t node = model_.vertices[corner.vertex].node;
  const NodeVector& stored = model_.normals[corner.normal];
  Vector normal = sum(stored.value, change);
  if (stored.node != node) {
    normal = world_[node].inverse().normal(world_[stored.node].normal(normal));
  }
  return normalized(output_[node].normal(normal));
}

void VertexTable::add(const Sprite& sprite, std::vector<std::uint32_t>& indices) {
  const Surface& surface = model_.surfaces[sprite.surface];
  const auto [width, height] = uv_size_of(model_, surface);
  // From the center of its first texel to that of its last.
  const auto reach = [](std::uint16_t texels) {
    return static_cast<float>(std::max(texels - 1, 0));
  };
  const SpriteShape shape{sprite.rectangle,
                          {reach(sprite.width) / width, reach(sprite.height) / height}};
  indices.push_back(index_of(sprite.corners[0], sprite.corners, surface, shape));
}

std::uint32_t VertexTable::index_of(const Corner& corner, std::span<const Corner> all,
                                    const Surface& surface, const SpriteShape& sprite) {
  Vertex vertex{.position = position_of(corner), .corner = corner, .sprite = sprite};
  if (corner.normal != no_id) {
    Vector normal = normal_of(corner);
    if (normal == Vector{}) {
      const Vector face = area_normal(position_of(all.front()), position_of(all[all.size() / 2]),
                                      position_of(all.back()));
      normal = normalized(face, {0, 0, 1});
    }
    vertex.normal = to_floats(normal);
  }
  if (surface.is_textured) {
    const auto [width, height] = uv_size_of(model_, surface);
    vertex.uv = {(corner.uv[0] + 0.5F) / width, 1 - ((corner.uv[1] + 0.5F) / height)};
  }
  const float full = surface.is_textured ? neutral_level : 255;
  for (std::size_t i = 0; i < 3; ++i) vertex.color[i] = static_cast<float>(corner.color[i]) / full;
  vertex.color[3] = 1;

  const auto [known, is_new] = indices_.try_emplace(
      {corner.vertex, corner.normal, vertex.normal, vertex.uv, vertex.color, sprite},
      static_cast<std::uint32_t>(vertices_.size()));
  if (is_new) vertices_.push_back(vertex);
  return known->second;
}

}  // namespace trilace::ps1::display
