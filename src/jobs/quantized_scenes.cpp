#include "jobs/quantized_scenes.h"

#include <algorithm>
#include <map>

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

/// For each of the mesh's `VertexArray`s, a prototype that reads it, or `no_id`.
class ArrayOwners {
 public:
  explicit ArrayOwners(const Scene& scene)
      : scene_(scene), by_primitive_(scene.primitives.size(), no_id) {
    for (std::uint32_t id = 0; id < scene.prototypes.size(); ++id) {
      const Prototype& prototype = scene.prototypes[id];
      std::fill_n(by_primitive_.data() + prototype.first_primitive, prototype.primitive_count, id);
    }
  }

  std::vector<std::uint32_t> of(const Mesh& mesh) const {
    std::vector<std::uint32_t> owners(first_custom_array + mesh.custom_attributes.size(), no_id);
    const auto add = [&](const auto& part) {
      const std::vector<std::uint32_t>& arrays = scene_.primitives[part.primitive].arrays;
      if (arrays.empty()) std::ranges::fill(owners, by_primitive_[part.primitive]);
      for (const std::uint32_t array : arrays) owners[array] = by_primitive_[part.primitive];
    };
    std::ranges::for_each(mesh.parts, add);
    std::ranges::for_each(mesh.point_line_parts, add);
    return owners;
  }

 private:
  const Scene& scene_;
  std::vector<std::uint32_t> by_primitive_;
};

/// `transforms` is by prototype.
void transform_positions(Scene& scene, std::span<const std::optional<Transform>> transforms) {
  const ArrayOwners all_owners(scene);
  for (Mesh& mesh : scene.meshes) {
    const std::vector<std::uint32_t> owners = all_owners.of(mesh);
    const auto move = [&](std::size_t array, std::vector<Position>& positions) {
      if (owners[array] == no_id || !transforms[owners[array]]) return;
      for (Position& position : positions) position = transforms[owners[array]]->point(position);
    };
    move(position_array, mesh.positions);
    for (std::size_t i = 0; i < mesh.custom_attributes.size(); ++i) {
      CustomAttribute& attribute = mesh.custom_attributes[i];
      if (attribute.semantic != Semantic::position) continue;
      std::vector<Position> positions = decode_attribute<Position>(attribute);
      move(first_custom_array + i, positions);
      attribute.type = ScalarType::float64;
      encode_attribute<Position>(positions, attribute);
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
  transform_positions(scene, transforms);
  for (std::size_t id = kept; id < scene.nodes.size(); ++id) {
    scene.nodes[parents[id]].prototype = scene.nodes[id].prototype;
    scene.nodes[parents[id]].children.pop_back();
  }
  scene.nodes.resize(kept);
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
    const ArrayOwners all_owners(*scene);
    for (Mesh& mesh : scene->meshes) {
      const std::vector<std::uint32_t> owners = all_owners.of(mesh);
      for (std::size_t i = 0; i < mesh.custom_attributes.size(); ++i) {
        CustomAttribute& attribute = mesh.custom_attributes[i];
        const std::uint32_t owner = owners[first_custom_array + i];
        if (attribute.semantic == Semantic::joints)
          attribute = with_type(attribute, ScalarType::uint16);
        if (attribute.semantic == Semantic::morph) {
          table.take(attribute, scene == scenes[1] && owner != no_id ? scales[owner] : 1);
        }
      }
    }
  }
}

}  // namespace trilace
