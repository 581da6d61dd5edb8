#include "jobs/quantized_scenes.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/attribute_values.h"
#include "core/scene/scene_graph.h"
#include "jobs/motion_nearness.h"

namespace trilace {
namespace {

bool only_scales(const Transform& transform) {
  const double scale = transform.axes[0][0];
  return scale > 0 &&
         transform.axes == Transform::of_parts({}, {0, 0, 0, 1}, {scale, scale, scale}).axes;
}

std::vector<std::uint32_t> prototypes_by_primitive(const Scene& scene) {
  std::vector<std::uint32_t> prototypes(scene.primitives.size(), no_id);
  for (std::uint32_t id = 0; id < scene.prototypes.size(); ++id) {
    const Prototype& prototype = scene.prototypes[id];
    std::fill_n(prototypes.data() + prototype.first_primitive, prototype.primitive_count, id);
  }
  return prototypes;
}

std::set<std::uint32_t> primitives_of(const Mesh& mesh) {
  std::set<std::uint32_t> primitives;
  for (const Part& part : mesh.parts) primitives.insert(part.primitive);
  for (const PointLinePart& part : mesh.point_line_parts) primitives.insert(part.primitive);
  return primitives;
}

/// Spells out what an empty `Primitive::arrays` stands for.
std::vector<std::uint32_t> arrays_of(const Primitive& primitive, const Mesh& mesh) {
  if (!primitive.arrays.empty()) return primitive.arrays;
  std::vector<std::uint32_t> arrays{position_array};
  if (!mesh.normals.empty()) arrays.push_back(normal_array);
  if (!mesh.uvs.empty()) arrays.push_back(uv_array);
  if (!mesh.colors.empty()) arrays.push_back(color_array);
  for (std::uint32_t i = 0; i < mesh.custom_attributes.size(); ++i) {
    arrays.push_back(first_custom_array + i);
  }
  return arrays;
}

std::uint32_t position_array_of(std::span<const std::uint32_t> arrays, const Mesh& mesh) {
  const auto found = std::ranges::find_if(arrays, [&](std::uint32_t array) {
    return array >= first_custom_array &&
           mesh.custom_attributes[array - first_custom_array].semantic == Semantic::position;
  });
  return found == arrays.end() ? std::uint32_t{position_array} : *found;
}

std::vector<Position> moved_positions(const Mesh& mesh, std::uint32_t array,
                                      const Transform& transform) {
  std::vector<Position> positions =
      array == position_array
          ? mesh.positions
          : decode_attribute<Position>(mesh.custom_attributes[array - first_custom_array]);
  for (Position& position : positions) position = transform.point(position);
  return positions;
}

/// `transforms` is by primitive. Where those that share positions differ in theirs, each
/// transform gets a copy.
void transform_positions(Mesh& mesh, std::span<const Transform> transforms,
                         std::span<Primitive> primitives) {
  std::map<std::pair<std::uint32_t, std::array<double, 16>>, std::vector<std::uint32_t>> readers;
  for (const std::uint32_t id : primitives_of(mesh)) {
    readers[{position_array_of(primitives[id].arrays, mesh), matrix_of(transforms[id])}].push_back(
        id);
  }
  if (readers.size() == 1 && readers.begin()->first.first == position_array) {
    mesh.positions = moved_positions(mesh, position_array, transforms[readers.begin()->second[0]]);
    return;
  }
  for (const std::uint32_t id : primitives_of(mesh)) {
    primitives[id].arrays = arrays_of(primitives[id], mesh);
  }
  for (const auto& [key, ids] : readers) {
    if (transforms[ids[0]] == Transform{}) continue;
    CustomAttribute copy;
    copy.name = "POSITION";
    copy.semantic = Semantic::position;
    copy.type = ScalarType::float64;
    copy.components = 3;
    encode_attribute<Position>(moved_positions(mesh, key.first, transforms[ids[0]]), copy);
    const auto array =
        static_cast<std::uint32_t>(first_custom_array + mesh.custom_attributes.size());
    mesh.custom_attributes.push_back(std::move(copy));
    for (const std::uint32_t id : ids) {
      std::erase(primitives[id].arrays, key.first);
      primitives[id].arrays.push_back(array);
    }
  }
}

/// The morph targets of many meshes, as one sparse matrix.
class MorphTable {
 public:
  /// Row 0 is for vertices without targets.
  MorphTable() { table_->row_starts = {0, 0}; }

  /// Makes `rows` a plain attribute that points into the table. Positions' deltas are scaled.
  void take(CustomAttribute& rows, double scale) {
    const MorphTargets& own = *rows.morph_targets;
    std::vector<std::uint32_t> channels;
    for (const MorphTargets::Channel& channel : own.channels) {
      const auto [known, is_new] =
          channels_.try_emplace({channel.target, channel.attribute.name}, table_->channels.size());
      if (is_new) table_->channels.push_back(channel);
      channels.push_back(static_cast<std::uint32_t>(known->second));
    }
    const auto first = static_cast<std::uint32_t>(table_->row_starts.size() - 1);
    for (std::uint32_t row = 0; row + 1 < own.row_starts.size(); ++row) {
      for (MorphTargets::Delta delta : own.row(row)) {
        const bool is_position =
            own.channels[delta.channel].attribute.semantic == Semantic::position;
        for (float& x : delta.value) x = is_position ? static_cast<float>(x * scale) : x;
        table_->deltas.push_back({channels[delta.channel], delta.value});
      }
      std::ranges::sort(std::span(table_->deltas).subspan(table_->row_starts.back()), {},
                        &MorphTargets::Delta::channel);
      table_->row_starts.push_back(static_cast<std::uint32_t>(table_->deltas.size()));
    }
    for (std::size_t vertex = 0; vertex < rows.bytes.size() / rows.stride(); ++vertex) {
      store(&rows.bytes[vertex * rows.stride()], first + morph_row_of(rows, vertex));
    }
    rows.semantic = Semantic::custom;
    rows.morph_targets = table_;
  }

 private:
  std::shared_ptr<MorphTargets> table_ = std::make_shared<MorphTargets>();
  std::map<std::pair<std::uint32_t, std::string>, std::size_t> channels_;
};

std::span<const double> weights_of(const Scene& scene, const Node& node) {
  if (!node.morph_weights.empty() || node.prototype == no_id) return node.morph_weights;
  return scene.prototypes[node.prototype].morph_weights;
}

/// For each of the second scene's prototypes, the size of its units in the first one's.
std::vector<double> freeze_skins(const std::array<Scene*, 2>& scenes) {
  std::vector<double> scales(scenes[1]->prototypes.size(), 1);
  std::map<std::array<std::uint32_t, 2>, std::optional<Transform>> offsets;
  for (std::size_t id = 0; id < scenes[0]->nodes.size(); ++id) {
    const std::array skins{scenes[0]->nodes[id].skin, scenes[1]->nodes[id].skin};
    if (skins[0] == no_id || skins[1] == no_id) continue;
    const auto [known, is_new] = offsets.try_emplace(skins);
    if (is_new)
      known->second = find_skin_offset(scenes[0]->skins[skins[0]], scenes[1]->skins[skins[1]]);
    if (!known->second) return scales;
    if (const std::uint32_t prototype = scenes[1]->nodes[id].prototype; prototype != no_id) {
      scales[prototype] = known->second->axes[0][0];
    }
  }
  for (Scene* const scene : scenes) {
    for (Skin& skin : scene->skins) {
      if (!skin.joints.empty()) std::ranges::fill(skin.joints, Skin::Joint(skin.joints[0]));
    }
  }
  return scales;
}

/// Also gives all joint indices one type. `scales` is by prototype, or empty for 1.
void share_morph_table(Scene& scene, std::span<const double> scales, MorphTable& table) {
  const std::vector<std::uint32_t> prototypes = prototypes_by_primitive(scene);
  for (Mesh& mesh : scene.meshes) {
    std::vector<std::uint32_t> owners(first_custom_array + mesh.custom_attributes.size(), no_id);
    for (const std::uint32_t id : primitives_of(mesh)) {
      for (const std::uint32_t array : arrays_of(scene.primitives[id], mesh))
        owners[array] = prototypes[id];
    }
    for (std::size_t i = 0; i < mesh.custom_attributes.size(); ++i) {
      CustomAttribute& attribute = mesh.custom_attributes[i];
      const std::uint32_t owner = owners[first_custom_array + i];
      if (attribute.semantic == Semantic::joints) {
        attribute = with_type(attribute, ScalarType::uint16);
      }
      if (attribute.semantic == Semantic::morph) {
        table.take(attribute, owner < scales.size() ? scales[owner] : 1);
      }
    }
  }
}

}  // namespace

void fold_added_nodes(Scene& scene, const Scene& other) {
  const std::size_t kept = other.nodes.size();
  if (scene.nodes.size() <= kept) return;
  const std::vector<std::uint32_t> parents = parents_of(scene.nodes);
  std::vector<std::optional<Transform>> transforms(scene.prototypes.size());
  for (std::size_t id = kept; id < scene.nodes.size(); ++id) {
    const Node& node = scene.nodes[id];
    const std::uint32_t parent = parents[id];
    if (parent >= kept || scene.nodes[parent].prototype != no_id ||
        scene.nodes[parent].children.back() != id || node.prototype == no_id ||
        node.skin != no_id || node.instances || !node.is_visible || !node.children.empty() ||
        !only_scales(node.transform) ||
        transforms[node.prototype].value_or(node.transform) != node.transform) {
      return;
    }
    transforms[node.prototype] = node.transform;
  }
  const auto is_folded = [&](const Node& node) {
    return node.prototype != no_id && transforms[node.prototype];
  };
  const auto moves_added = [&](const Clip& clip) {
    return std::ranges::any_of(
        clip.tracks, [&](auto& track) { return track.node != no_id && track.node >= kept; });
  };
  if (std::ranges::any_of(std::span(scene.nodes).first(kept), is_folded) ||
      std::ranges::any_of(scene.clips, moves_added)) {
    return;
  }
  std::vector<Transform> by_primitive;
  for (const std::uint32_t prototype : prototypes_by_primitive(scene)) {
    by_primitive.push_back(prototype == no_id ? Transform{}
                                              : transforms[prototype].value_or(Transform{}));
  }
  for (Mesh& mesh : scene.meshes) transform_positions(mesh, by_primitive, scene.primitives);
  for (std::size_t id = kept; id < scene.nodes.size(); ++id) {
    scene.nodes[parents[id]].prototype = scene.nodes[id].prototype;
    scene.nodes[parents[id]].children.pop_back();
  }
  scene.nodes.resize(kept);
}

void replace_zero_directions(Scene& scene) {
  for (Mesh& mesh : scene.meshes) {
    std::ranges::replace(mesh.normals, Normal{}, Normal{0, 0, 1});
    for (CustomAttribute& attribute : mesh.custom_attributes) {
      const bool is_direction =
          attribute.semantic == Semantic::normal || attribute.semantic == Semantic::tangent;
      if (!is_direction || attribute.components > 4) continue;
      auto values = decode_attribute<std::array<float, 4>>(attribute);
      bool has_zero = false;
      for (auto& [x, y, z, w] : values) {
        if (x != 0 || y != 0 || z != 0) continue;
        z = 1;
        has_zero = true;
      }
      if (has_zero) encode_attribute<std::array<float, 4>>(values, attribute);
    }
  }
}

void unpose(std::array<Scene*, 2> scenes) {
  // Errors are stated in the source's units.
  if (!scenes[1]->quantization_error) std::swap(scenes[0], scenes[1]);
  const std::vector<double> scales = freeze_skins(scenes);
  for (std::size_t id = 0; id < scenes[0]->nodes.size(); ++id) {
    if (!std::ranges::equal(weights_of(*scenes[0], scenes[0]->nodes[id]),
                            weights_of(*scenes[1], scenes[1]->nodes[id]))) {
      return;
    }
  }
  MorphTable table;
  for (Scene* const scene : scenes) {
    for (Node& node : scene->nodes) node.morph_weights.clear();
    for (Prototype& prototype : scene->prototypes) prototype.morph_weights.clear();
    share_morph_table(*scene, scene == scenes[1] ? scales : std::vector<double>(), table);
  }
}

}  // namespace trilace
