#include "ps1/display/rest_mesh.h"

#include <algorithm>

#include "core/float_rounding.h"
#include "core/points_and_lines.h"
#include "core/vector_math.h"
#include "ps1/display/vertex_table.h"

namespace trilace::ps1::display {
namespace {

template <std::size_t Size>
CustomAttribute sprite_attribute(std::string_view name, std::span<const Vertex> vertices,
                                 std::array<float, Size> SpriteShape::* field) {
  CustomAttribute attribute{std::string(name), ScalarType::float32, Size, {}};
  for (const Vertex& vertex : vertices) {
    const auto bytes = std::as_bytes(std::span(vertex.sprite.*field));
    attribute.bytes.insert(attribute.bytes.end(), bytes.begin(), bytes.end());
  }
  return attribute;
}

}  // namespace

std::vector<bool> hidden_nodes(const Model& model) {
  std::vector<bool> hidden;
  hidden.reserve(model.nodes.size());
  for (const Node& node : model.nodes) {
    hidden.push_back(node.is_hidden || (node.parent != no_id && hidden[node.parent]));
  }
  return hidden;
}

Model as_shown_at_rest(Model model) {
  const std::vector<bool> hidden = hidden_nodes(model);
  const auto is_hidden = [&](const auto& primitive) { return hidden[primitive.node]; };
  std::erase_if(model.triangles, is_hidden);
  std::erase_if(model.lines, is_hidden);
  std::erase_if(model.sprites, is_hidden);
  for (Morph& morph : model.morphs) {
    const auto apply = [&](std::span<const Morph::Change> changes, std::vector<NodeVector>& list) {
      for (const auto& [index, by] : changes)
        list[index].value = sum(list[index].value, scaled(by, morph.rest_weight));
    };
    apply(morph.vertices, model.vertices);
    apply(morph.normals, model.normals);
    morph.rest_weight = 0;
  }
  return model;
}

Result<std::vector<Transform>> rest_transforms(const Model& model, std::string_view name) {
  constexpr double farthest = 1e24;
  std::vector<Transform> world;
  world.reserve(model.nodes.size());
  for (const Node& node : model.nodes) {
    const Transform place = node.parent == no_id ? node.rest : world[node.parent].after(node.rest);
    if (place.stretch() + std::sqrt(dot(place.origin, place.origin)) > farthest) {
      return Error{ErrorKind::too_large, std::string(name) + ": " + node.name +
                                             ": its parents scale it beyond what floats hold"};
    }
    world.push_back(place);
  }
  return world;
}

Mesh rest_mesh(const Model& model, std::span<const Transform> world) {
  Mesh mesh;
  VertexTable table(model, world, world);
  std::vector<std::uint32_t> groups(model.nodes.size(), no_id);
  bool has_uvs = false;
  // The last of `parts`, after starting another if the primitive needs one.
  const auto part_for = [&](const auto& primitive, auto& parts) -> auto& {
    std::uint32_t& group = groups[primitive.node];
    if (group == no_id) {
      group = static_cast<std::uint32_t>(mesh.groups.size());
      mesh.groups.push_back({"", model.nodes[primitive.node].name});
    }
    if (parts.empty() || parts.back().material != primitive.surface ||
        parts.back().group != group) {
      parts.push_back({primitive.surface, group});
    }
    has_uvs = has_uvs || model.surfaces[primitive.surface].is_textured;
    return parts.back();
  };
  for (const Triangle& triangle : model.triangles) {
    table.add(triangle, part_for(triangle, mesh.parts).list);
  }
  for (const Line& line : model.lines) {
    std::vector<std::uint32_t> ends;
    table.add(line, ends);
    append_polyline(part_for(line, mesh.point_line_parts), ends);
  }

  for (const Sprite& sprite : model.sprites) {
    table.add(sprite, part_for(sprite, mesh.point_line_parts).points);
  }
  if (!model.sprites.empty()) {
    mesh.custom_attributes = {
        sprite_attribute(sprite_rectangle_name, table.vertices(), &SpriteShape::rectangle),
        sprite_attribute(sprite_uv_size_name, table.vertices(), &SpriteShape::uv_size)};
  }

  const bool has_normals = std::ranges::any_of(
      table.vertices(), [](const Vertex& vertex) { return vertex.corner.normal != no_id; });
  for (const Vertex& vertex : table.vertices()) {
    mesh.positions.push_back(vertex.position);
    if (has_normals) mesh.normals.push_back(vertex.normal);
    if (has_uvs) mesh.uvs.push_back(vertex.uv);
    mesh.colors.push_back(vertex.color);
    for (const double x : vertex.position) {
      if (round_to_float(x) != x) mesh.precision = Precision::float64;
    }
  }
  return mesh;
}

}  // namespace trilace::ps1::display
