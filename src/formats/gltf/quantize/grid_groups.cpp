#include "formats/gltf/quantize/grid_groups.h"

#include <numeric>

#include "core/scene/scene_graph.h"
#include "core/union_find.h"
#include "formats/gltf/extensions.h"
#include "formats/gltf/references.h"

namespace trilace::io::gltf {
namespace {

/// These hold for a node's children too.
bool is_inherited(std::string_view extension) {
  return extension.starts_with("KHR_node_") || extension == "KHR_lights_punctual" ||
         extension.starts_with("KHR_xmp");
}

class GroupFinder {
 public:
  explicit GroupFinder(Quantizer& quantizer)
      : quantizer_(quantizer),
        asset_(quantizer.asset),
        root_(asset_.model.root),
        scene_(quantizer.scene),
        parents_(scene_.prototypes.size()),
        is_read_(asset_.first_aliases.size()),
        bounds_(is_read_.size()),
        is_named_(guess_references(root_).accessors),
        // A thickness is in its mesh's units, and any mesh may get a variant's material.
        allows_integers_(
            !quantizer.options.float_positions &&
            !(is_used(root_, "KHR_materials_volume") && is_used(root_, "KHR_materials_variants")) &&
            std::ranges::none_of(root_["extensionsUsed"].items(), may_read_meshes, &Json::text)) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  GridGroups run() {
    unite_meshes();
    GridGroups found{std::vector<GridGroup>(parents_.size()), std::vector<double>(parents_.size())};
    const auto group_of = [&](std::size_t mesh) -> GridGroup& {
      return found.groups[find_root(parents_, mesh)];
    };
    for (const Primitive& primitive : asset_.primitives) {
      double& size = found.mesh_sizes[primitive.mesh];
      size = std::max(size, add_primitive(primitive, group_of(primitive.mesh)));
    }
    for (std::size_t id = 0; id < scene_.nodes.size(); ++id) {
      if (scene_.nodes[id].prototype != no_id) add_node(id, group_of(scene_.nodes[id].prototype));
    }
    // A script may place a mesh that no node does.
    std::vector<bool> is_placed(parents_.size());
    for (const Json& node : root_["nodes"].items()) {
      if (node["mesh"]) is_placed[node["mesh"].whole()] = true;
    }
    for (std::size_t mesh = 0; mesh < is_placed.size(); ++mesh) {
      if (is_placed[mesh]) continue;
      group_of(mesh).may_be_integers = false;
      add_placement({}, group_of(mesh));
    }
    std::erase_if(found.groups, [](const GridGroup& group) { return !group.bounds; });
    return found;
  }

 private:
  void unite_meshes() {
    std::map<std::size_t, std::size_t> by_accessor;
    std::map<std::size_t, std::size_t> by_skin;
    const auto join = [&](auto& meshes, std::size_t key, std::size_t mesh) {
      unite(parents_, meshes.try_emplace(key, mesh).first->second, mesh);
    };
    for (const Primitive& primitive : asset_.primitives) {
      for (const Attribute& attribute : primitive.attributes) {
        if (attribute.name == "POSITION")
          join(by_accessor, asset_.first_aliases[attribute.accessor], primitive.mesh);
      }
    }
    for (const Node& node : scene_.nodes) {
      if (node.skin == no_id) continue;
      join(by_skin, node.skin, node.prototype);
      const Json& matrices = root_["skins"].items()[node.skin]["inverseBindMatrices"];
      if (matrices) join(by_accessor, matrices.whole(), node.prototype);
    }
  }

  /// Returns its longest side.
  double add_primitive(const Primitive& primitive, GridGroup& group) {
    const Json& material = (*primitive.json)["material"];
    group.may_be_integers &=
        allows_integers_ &&
        !(material && material.item_in(root_["materials"])["extensions"]["KHR_materials_volume"]);
    double size = 0;
    for (const Attribute& attribute : primitive.attributes) {
      if (attribute.name != "POSITION") continue;
      const std::size_t id = asset_.first_aliases[attribute.accessor];
      if (!is_read_[id])
        attribute.morph_target == no_id ? add_array(id, group) : add_deltas(id, group);
      is_read_[id] = true;
      if (attribute.morph_target == no_id) size = lace::longest_side(bounds_[id]);
    }
    return size;
  }

  bool may_round(std::size_t id) const {
    const auto data = quantizer_.editor.vertex_data().find(id);
    const QuantizeOptions& options = quantizer_.options;
    return data != quantizer_.editor.vertex_data().end() &&
           (!data->second.is_quantized || options.position_bits != 0 || options.max_error != 0);
  }

  void add_deltas(std::size_t id, GridGroup& group) const {
    const bool is_rounded = may_round(id) && shape_of(asset_.accessor(id)).components == 3;
    if (is_rounded) group.deltas.push_back(id);
    group.may_be_integers &= is_rounded;
  }

  void add_array(std::size_t id, GridGroup& group) {
    PositionArray array{id, quantizer_.editor.read(id), !may_round(id)};
    group.may_be_integers &= !array.is_exact && !array.values.empty();
    if (array.values.empty()) return;
    Box& bounds = bounds_[id] = {array[0], array[0]};
    for (std::size_t i = 0; i < array.values.size(); ++i) bounds.add({array[i], array[i]});
    if (!group.bounds) group.bounds = bounds;
    group.bounds->add(bounds);
    group.arrays.push_back(std::move(array));
  }

  /// One that hides its mesh is likely to show it later at about its own size.
  static void add_placement(const Transform& transform, GridGroup& group) {
    const double stretch = transform.stretch();
    const bool is_usable =
        stretch > 1e-15 && stretch < 1e15 && dot(transform.origin, transform.origin) < 1e30;
    const Transform used = is_usable ? transform : Transform{};
    if (group.placements.empty() || group.placements.back() != used)
      group.placements.push_back(used);
    group.stretch = std::max({group.stretch, used.stretch(), used.is_well_conditioned() ? 0 : 1.0});
  }

  void add_node(std::size_t id, GridGroup& group) {
    const Node& node = scene_.nodes[id];
    // A file without nodes is read as if each mesh had one.
    if (id >= root_["nodes"].size()) return;
    const Json& json = root_["nodes"].items()[id];
    quantizer_.editor.budget().spend(json, count_instances(node), sizeof(Transform));
    for_each_rigid_placement(scene_, quantizer_.world, id,
                             [&](const Transform& transform) { add_placement(transform, group); });
    group.nodes.push_back(id);
    // Its integers would need both a new node and new inverse bind matrices.
    group.may_be_integers &= (node.skin == no_id) == (scene_.nodes[group.nodes[0]].skin == no_id);
    group.may_be_integers &=
        node.skin == no_id ? may_give_mesh_to_child(json) : may_change_skin(node);
  }

  /// Clips and scripts set morph weights on the node that has the mesh.
  bool may_give_mesh_to_child(const Json& node) const {
    const auto has_targets = [](const Json& primitive) { return primitive["targets"].size() != 0; };
    const auto extensions = node["extensions"].members();
    return std::ranges::none_of(node["mesh"].item_in(root_["meshes"])["primitives"].items(),
                                has_targets) &&
           std::ranges::all_of(extensions,
                               [](const auto& each) { return is_inherited(each.first); });
  }

  /// A primitive without joints is drawn by its node, not by the skin.
  bool may_change_skin(const Node& node) const {
    const Json& matrices = root_["skins"].items()[node.skin]["inverseBindMatrices"];
    const Prototype& prototype = scene_.prototypes[node.prototype];
    return matrices && !is_named_[matrices.whole()] &&
           std::ranges::all_of(std::span(asset_.primitives)
                                   .subspan(prototype.first_primitive, prototype.primitive_count),
                               [](const Primitive& each) {
                                 return each.find("JOINTS_0") && each.find("WEIGHTS_0");
                               });
  }

  Quantizer& quantizer_;
  const Asset& asset_;
  const Json& root_;
  const Scene& scene_;
  /// For union-find, by mesh.
  std::vector<std::size_t> parents_;
  /// These three are by accessor.
  std::vector<bool> is_read_;
  std::vector<Box> bounds_;
  const std::vector<bool> is_named_;
  const bool allows_integers_;
};

}  // namespace

GridGroups find_grid_groups(Quantizer& quantizer) { return GroupFinder(quantizer).run(); }

}  // namespace trilace::io::gltf
