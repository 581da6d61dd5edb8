#pragma once

#include <map>
#include <string>

#include "ps1/read/builder.h"
#include "ps1/read/tod_objects.h"

namespace trilace::ps1::decoding {

/// Finds and makes the nodes that a TOD moves.
class TodNodes {
 public:
  explicit TodNodes(Model& model) : model_(model) {
    for (std::uint32_t i = 0; i < model.nodes.size(); ++i) nodes_[model.nodes[i].name] = i;
    while (nodes_.contains(object_name(objects_))) ++objects_;
  }

  std::uint32_t objects() const { return objects_; }
  std::uint32_t object(std::uint32_t index) const { return nodes_.at(object_name(index)); }
  std::uint32_t joint(std::uint32_t tod_object) const { return find(joint_name(tod_object)); }
  std::uint32_t node_of(std::uint32_t tod_object, std::uint32_t shown) const {
    return bindings_.at({tod_object, shown});
  }
  const auto& bindings() const { return bindings_; }

  /// An object that several TOD objects show is copied. The copies are hidden at rest.
  bool bind_objects(const TodHierarchy& hierarchy, SampleBudget& budget) {
    std::map<std::uint32_t, std::uint32_t> uses;
    std::multimap<std::uint32_t, std::uint32_t> copies;
    for (const auto& [binding, at] : hierarchy.bindings) {
      const std::uint32_t original = object(binding.second - 1);
      const std::uint32_t use = uses[original]++;
      std::string name = model_.nodes[original].name;
      if (use > 0) name += "_copy_" + std::to_string(use);
      if (find(name) == no_id)
        copies.emplace(original, add_node({name, no_id, {.axes = {}}, true}));
      bindings_[binding] = find(name);
    }
    return copy(model_.triangles, copies, budget) && copy(model_.lines, copies, budget) &&
           copy(model_.sprites, copies, budget);
  }

  /// Whether the TOD's hierarchy agrees with the one that earlier TODs gave the model.
  bool fits(const TodHierarchy& hierarchy) const {
    const auto has_its_parent = [&](const auto& entry) {
      const auto [tod_object, parent] = entry;
      if (joint(tod_object) == no_id) return true;
      const std::uint32_t has = model_.nodes[joint(tod_object)].parent;
      return parent == no_id ? has == no_id : has != no_id && has == joint(parent);
    };
    const auto is_free = [&](const auto& entry) {
      const std::uint32_t has = model_.nodes[entry.second].parent;
      return has == no_id || has == joint(entry.first.first);
    };
    return !hierarchy.do_parents_change && std::ranges::all_of(hierarchy.parents, has_its_parent) &&
           std::ranges::all_of(bindings_, is_free);
  }

  void add_joints(const TodHierarchy& hierarchy) {
    for (const auto& [tod_object, parent] : hierarchy.parents) {
      if (joint(tod_object) == no_id) add_node({joint_name(tod_object)});
    }
    for (const auto& [tod_object, parent] : hierarchy.parents) {
      if (parent != no_id) model_.nodes[joint(tod_object)].parent = joint(parent);
    }
    for (const auto& [binding, node] : bindings_) model_.nodes[node].parent = joint(binding.first);
  }

 private:
  using Copied = std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t>;

  static std::string joint_name(std::uint32_t tod_object) {
    return "joint_" + std::to_string(tod_object);
  }

  std::uint32_t find(const std::string& name) const {
    const auto found = nodes_.find(name);
    return found == nodes_.end() ? no_id : found->second;
  }

  std::uint32_t add_node(const Node& node) {
    model_.nodes.push_back(node);
    return nodes_[node.name] = static_cast<std::uint32_t>(model_.nodes.size() - 1);
  }

  static void copy_vector(std::uint32_t& index, std::uint32_t node, std::vector<NodeVector>& list,
                          Copied& copied) {
    if (index == no_id) return;
    const auto [entry, is_new] =
        copied.try_emplace({node, index}, static_cast<std::uint32_t>(list.size()));
    if (is_new) list.push_back({list[index].value, node, list[index].stored_at});
    index = entry->second;
  }

  template <class Primitives>
  bool copy(Primitives& primitives, const std::multimap<std::uint32_t, std::uint32_t>& copies,
            SampleBudget& budget) {
    for (std::size_t i = 0, count = primitives.size(); i < count; ++i) {
      for (auto [entry, end] = copies.equal_range(primitives[i].node); entry != end; ++entry) {
        if (!budget.spend(2)) return false;
        auto primitive = primitives[i];
        primitive.node = entry->second;
        for (Corner& corner : primitive.corners) {
          copy_vector(corner.vertex, primitive.node, model_.vertices, copied_vertices_);
          copy_vector(corner.normal, primitive.node, model_.normals, copied_normals_);
        }
        primitives.push_back(primitive);
      }
    }
    return true;
  }

  Model& model_;
  std::map<std::string, std::uint32_t> nodes_;
  std::uint32_t objects_ = 0;
  /// The node for each pair of TOD object and model object.
  Copied bindings_;
  Copied copied_vertices_;
  Copied copied_normals_;
};

}  // namespace trilace::ps1::decoding
