// Walks over a scene's nodes, whose numbers must be in range.

#pragma once

#include <span>
#include <vector>

#include "core/byte_reader.h"
#include "trilace/scene.h"

namespace trilace {

/// `no_id` for a root. Of two parents, the later.
std::vector<std::uint32_t> parents_of(std::span<const Node> nodes);

/// A node with two parents or with no root above it, or else `no_id`.
std::uint32_t find_node_outside_trees(std::span<const Node> nodes);

/// Visits the trees under `roots`, depth first. A node's children are skipped if `visit(id)` gives
/// false.
template <class Visit>
void walk_nodes(std::span<const Node> nodes, std::span<const std::uint32_t> roots, Visit&& visit) {
  std::vector<std::uint32_t> waiting(roots.rbegin(), roots.rend());
  while (!waiting.empty()) {
    const std::uint32_t id = waiting.back();
    waiting.pop_back();
    if (!visit(id)) continue;
    waiting.insert(waiting.end(), nodes[id].children.rbegin(), nodes[id].children.rend());
  }
}

/// The nodes that have no parent.
std::vector<std::uint32_t> root_nodes(std::span<const Node> nodes);

/// If `scene` has the same trees of named nodes as `model`, gives its nodes the numbers that they
/// have there. Returns whether each node then has the same parent in both.
bool match_node_numbers(Scene& scene, const Scene& model);

/// From each node's space to the world.
std::vector<Transform> world_transforms(std::span<const Node> nodes);

/// The weights of a node's morph targets at rest, without the zeros at the end.
std::span<const double> morph_weights_of(const Scene& scene, std::uint32_t node);

/// From the bind pose to the world. Empty for `no_id`.
std::vector<Transform> joint_transforms_of(const Scene& scene, std::span<const Transform> world,
                                           std::uint32_t skin);

/// How often the node places its prototype.
inline std::size_t count_instances(const Node& node) {
  return node.instances ? node.instances->count : 1;
}

/// From one instance's space to the world.
Transform instance_transform(const Node& node, const Transform& world, std::size_t instance);

/// Calls `visit(transform)` for each copy of a node's prototype. A skinned one is taken to move
/// with its first joint, as it does in its bind pose.
template <class Visit>
void for_each_rigid_placement(const Scene& scene, std::span<const Transform> world, std::size_t id,
                              Visit&& visit) {
  const Node& node = scene.nodes[id];
  if (node.skin != no_id && !scene.skins[node.skin].joints.empty()) {
    const Skin::Joint& joint = scene.skins[node.skin].joints[0];
    visit(world[joint.node].after(joint.inverse_bind));
    return;
  }
  for (std::size_t i = 0; i < count_instances(node); ++i)
    visit(instance_transform(node, world[id], i));
}

/// Of an attribute whose semantic is `morph`.
inline std::uint32_t morph_row_of(const CustomAttribute& rows, std::size_t vertex) {
  return load<std::uint32_t>(&rows.bytes[vertex * sizeof(std::uint32_t)]);
}

}  // namespace trilace
