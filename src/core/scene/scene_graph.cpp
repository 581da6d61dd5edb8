#include "core/scene/scene_graph.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace trilace {
namespace {

/// Depth first, with siblings in the order of their names, and else of their numbers.
std::vector<std::uint32_t> nodes_by_name(std::span<const Node> nodes) {
  std::vector<std::uint32_t> order;
  std::vector<std::uint32_t> waiting;
  const auto wait_for = [&](std::span<const std::uint32_t> siblings) {
    const auto first = waiting.insert(waiting.end(), siblings.begin(), siblings.end());
    std::sort(first, waiting.end(), [&](std::uint32_t a, std::uint32_t b) {
      return std::tie(nodes[b].name, b) < std::tie(nodes[a].name, a);
    });
  };
  wait_for(root_nodes(nodes));
  while (!waiting.empty()) {
    order.push_back(waiting.back());
    waiting.pop_back();
    wait_for(nodes[order.back()].children);
  }
  return order;
}

void renumber_nodes(Scene& scene, std::span<const std::uint32_t> new_ids) {
  const auto renumber = [&](std::uint32_t& id) { id = id == no_id ? id : new_ids[id]; };
  std::vector<Node> nodes(scene.nodes.size());
  for (std::size_t id = 0; id < nodes.size(); ++id) {
    Node& node = nodes[new_ids[id]] = std::move(scene.nodes[id]);
    std::ranges::for_each(node.children, renumber);
    std::ranges::for_each(node.levels_of_detail, renumber);
  }
  scene.nodes = std::move(nodes);
  for (std::vector<std::uint32_t>& roots : scene.roots) std::ranges::for_each(roots, renumber);
  for (Skin& skin : scene.skins) std::ranges::for_each(skin.joints, renumber, &Skin::Joint::node);
  for (Clip& clip : scene.clips) std::ranges::for_each(clip.tracks, renumber, &Clip::Track::node);
}

}  // namespace

bool match_node_numbers(Scene& scene, const Scene& model) {
  const std::vector<std::uint32_t> own = nodes_by_name(scene.nodes);
  const std::vector<std::uint32_t> wanted = nodes_by_name(model.nodes);
  const auto are_alike = [&](std::uint32_t a, std::uint32_t b) {
    return scene.nodes[a].name == model.nodes[b].name &&
           scene.nodes[a].children.size() == model.nodes[b].children.size();
  };
  if (own != wanted && std::ranges::equal(own, wanted, are_alike)) {
    std::vector<std::uint32_t> new_ids(own.size());
    for (std::size_t i = 0; i < own.size(); ++i) new_ids[own[i]] = wanted[i];
    renumber_nodes(scene, new_ids);
  }
  return parents_of(scene.nodes) == parents_of(model.nodes);
}

std::vector<std::uint32_t> parents_of(std::span<const Node> nodes) {
  std::vector<std::uint32_t> parents(nodes.size(), no_id);
  for (std::uint32_t id = 0; id < nodes.size(); ++id) {
    for (const std::uint32_t child : nodes[id].children) parents[child] = id;
  }
  return parents;
}

std::vector<std::uint32_t> root_nodes(std::span<const Node> nodes) {
  const std::vector<std::uint32_t> parents = parents_of(nodes);
  std::vector<std::uint32_t> roots;
  for (std::uint32_t id = 0; id < nodes.size(); ++id) {
    if (parents[id] == no_id) roots.push_back(id);
  }
  return roots;
}

std::uint32_t find_node_outside_trees(std::span<const Node> nodes) {
  std::vector<bool> is_reached(nodes.size());
  std::uint32_t reached_twice = no_id;
  walk_nodes(nodes, root_nodes(nodes), [&](std::uint32_t id) {
    if (is_reached[id]) reached_twice = id;
    is_reached[id] = true;
    return reached_twice == no_id;
  });
  const auto unreached = std::find(is_reached.begin(), is_reached.end(), false);
  if (reached_twice != no_id || unreached == is_reached.end()) return reached_twice;
  return static_cast<std::uint32_t>(unreached - is_reached.begin());
}

std::vector<Transform> world_transforms(std::span<const Node> nodes) {
  std::vector<Transform> world(nodes.size());
  const std::vector<std::uint32_t> roots = root_nodes(nodes);
  for (const std::uint32_t root : roots) world[root] = nodes[root].transform;
  walk_nodes(nodes, roots, [&](std::uint32_t id) {
    for (const std::uint32_t child : nodes[id].children) {
      world[child] = world[id].after(nodes[child].transform);
    }
    return true;
  });
  return world;
}

std::span<const double> morph_weights_of(const Scene& scene, std::uint32_t node) {
  const Node& own = scene.nodes[node];
  std::span<const double> weights = own.morph_weights;
  if (weights.empty()) weights = scene.prototypes[own.prototype].morph_weights;
  while (!weights.empty() && weights.back() == 0) weights = weights.first(weights.size() - 1);
  return weights;
}

std::vector<Transform> joint_transforms_of(const Scene& scene, std::span<const Transform> world,
                                           std::uint32_t skin) {
  std::vector<Transform> transforms;
  if (skin == no_id) return transforms;
  for (const Skin::Joint& joint : scene.skins[skin].joints)
    transforms.push_back(world[joint.node].after(joint.inverse_bind));
  return transforms;
}

Transform instance_transform(const Node& node, const Transform& world, std::size_t instance) {
  if (!node.instances) return world;
  const auto item_or = [&]<class T>(const std::vector<T>& items, const T& otherwise) {
    return items.empty() ? otherwise : items[instance];
  };
  return world.after(Transform::of_parts(item_or(node.instances->translations, {}),
                                         item_or(node.instances->rotations, {0, 0, 0, 1}),
                                         item_or(node.instances->scales, {1, 1, 1})));
}

}  // namespace trilace
