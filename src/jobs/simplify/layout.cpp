#include "jobs/simplify/layout.h"

#include <cmath>
#include <map>

#include "core/checks.h"
#include "core/scene/scene_graph.h"
#include "core/try.h"
#include "jobs/flattener.h"

namespace trilace::simplifier {
namespace {

bool cannot_change(const Mesh& mesh) {
  // Its primitives differ in their positions, or something refers to its triangles by number.
  return find_attribute(mesh, Semantic::position) != nullptr ||
         (mesh.keeps_vertices && std::ranges::any_of(mesh.parts, &Part::keeps_order));
}

template <class ListOf>
void add_pieces(const Mesh& mesh, std::uint32_t number, const ListOf& list_of, Layout& layout) {
  std::map<std::uint32_t, std::size_t> places;
  const bool is_fixed = cannot_change(mesh);
  for (std::uint32_t part = 0; part < mesh.parts.size(); ++part) {
    if (count_triangles(mesh.parts[part]) == 0) continue;
    const auto [place, is_new] = places.try_emplace(list_of(part), layout.pieces.size());
    if (is_new)
      layout.pieces.push_back({.mesh = number, .instances = place->first, .is_fixed = is_fixed});
    layout.pieces[place->second].parts.push_back(part);
  }
}

Transform rigid_transform(const Layout& layout, std::uint32_t node, const Transform& own) {
  Transform rigid = own;
  if (layout.scene->nodes[node].skin != no_id &&
      !layout.scene->skins[layout.scene->nodes[node].skin].joints.empty()) {
    for_each_rigid_placement(*layout.scene, layout.world, node,
                             [&](const Transform& found) { rigid = found; });
  }
  return rigid;
}

/// By node: the most that tracks scale it up, with its ancestors.
std::vector<double> growths_of(const Scene& scene) {
  std::vector<double> growths(scene.nodes.size(), 1);
  for (const Clip& clip : scene.clips) {
    for (const Clip::Track& track : clip.tracks) {
      if (track.property != "scale" || track.node >= growths.size() || !track.values) continue;
      const double rest = scene.nodes[track.node].transform.stretch();
      for (const float scale : *track.values) {
        if (std::isfinite(scale / rest))
          growths[track.node] = std::max(growths[track.node], std::abs(scale) / rest);
      }
    }
  }
  walk_nodes(scene.nodes, root_nodes(scene.nodes), [&](std::uint32_t node) {
    for (const std::uint32_t child : scene.nodes[node].children) growths[child] *= growths[node];
    return true;
  });
  return growths;
}

/// A list for each prototype, and a last one for parts of none.
Result<void> add_instance_lists(const Scene& scene, Layout& layout) {
  std::vector<InstanceList>& lists = layout.instance_lists;
  lists.resize(scene.prototypes.size() + 1);
  TRILACE_TRY(const auto shown, Flattener(scene, false, MorphOutput::none).shown_placements());
  const std::vector<double> growths = growths_of(scene);
  for (const Placement& placement : shown) {
    double& growth = lists[scene.nodes[placement.node].prototype].growth;
    const std::uint32_t skin = scene.nodes[placement.node].skin;
    const bool has_joints = skin != no_id && !scene.skins[skin].joints.empty();
    const double own = growths[has_joints ? scene.skins[skin].joints[0].node : placement.node];
    if (own > 2) growth = std::max(growth, own);
    lists[scene.nodes[placement.node].prototype].instances.push_back(
        {rigid_transform(layout, placement.node, placement.transform), placement.node});
  }
  // Where nothing is drawn, as in a library of meshes, each counts once.
  for (InstanceList& list : lists) list.is_drawn = !list.instances.empty() || shown.empty();
  for (std::uint32_t node = 0; node < scene.nodes.size(); ++node) {
    const std::uint32_t prototype = scene.nodes[node].prototype;
    if (prototype == no_id || !lists[prototype].instances.empty()) continue;
    lists[prototype].instances.push_back({rigid_transform(layout, node, layout.world[node]), node});
  }
  for (InstanceList& list : lists) {
    if (list.instances.empty()) list.instances.emplace_back();
  }
  return {};
}

}  // namespace

Result<Layout> layout_of(const Scene& scene) {
  Layout layout;
  std::vector<std::uint32_t> lists(scene.primitives.size(),
                                   static_cast<std::uint32_t>(scene.prototypes.size()));
  if (scene.is_flat()) {
    layout.instance_lists = {{{Instance{}}}};
  } else {
    layout.scene = &scene;
    layout.world = world_transforms(scene.nodes);
    TRILACE_CHECK(add_instance_lists(scene, layout));
    for (std::uint32_t i = 0; i < scene.prototypes.size(); ++i) {
      std::fill_n(lists.begin() + scene.prototypes[i].first_primitive,
                  scene.prototypes[i].primitive_count, i);
    }
  }
  for (std::uint32_t number = 0; number < scene.meshes.size(); ++number) {
    const std::vector<Part>& parts = scene.meshes[number].parts;
    add_pieces(
        scene.meshes[number], number,
        [&](std::uint32_t part) { return scene.is_flat() ? 0 : lists[parts[part].primitive]; },
        layout);
  }
  for (Piece& piece : layout.pieces) {
    const std::uint32_t primitive = scene.meshes[piece.mesh].parts[piece.parts[0]].primitive;
    if (primitive >= scene.primitives.size()) continue;
    piece.position_type = scene.primitives[primitive].position_type;
    piece.is_normalized = scene.primitives[primitive].has_normalized_positions;
  }
  return layout;
}

Result<Layout> layout_of(const Assembly& assembly) {
  Layout layout;
  layout.instance_lists = {{{Instance{}}, false}};
  std::vector<std::uint32_t> lists(assembly.geometry.parts.size(), 0);
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> runs;
  for (const Assembly::Instance& instance : assembly.instances) {
    TRILACE_CHECK(check_instance(instance, lists.size()));
    const auto [run, is_new] =
        runs.try_emplace({instance.first_part, instance.part_count}, layout.instance_lists.size());
    if (is_new) {
      layout.instance_lists.emplace_back();
      for (std::uint32_t& list :
           std::span(lists).subspan(instance.first_part, instance.part_count)) {
        if (std::exchange(list, run->second) != 0)
          return invalid_argument("two instances share only some of their parts");
      }
    }
    layout.instance_lists[run->second].instances.push_back(
        {instance.transform.value_or(Transform{})});
  }
  add_pieces(assembly.geometry, 0, [&](std::uint32_t part) { return lists[part]; }, layout);
  return layout;
}

bool deforms(const Mesh& mesh) {
  return std::ranges::any_of(mesh.custom_attributes, [](const CustomAttribute& attribute) {
    return attribute.semantic == Semantic::morph || attribute.semantic == Semantic::weights;
  });
}

std::vector<Position> posed_positions(const Mesh& mesh, const Instance& instance,
                                      const Layout& layout) {
  if (instance.node != no_id && deforms(mesh)) {
    const Scene& scene = *layout.scene;
    const std::span<const double> weights = morph_weights_of(scene, instance.node);
    const bool is_morphed = !weights.empty() && find_attribute(mesh, Semantic::morph) != nullptr;
    FlatVertices vertices(MorphOutput::none);
    vertices.declare(mesh);
    vertices.allocate(mesh.positions.size());
    // A skin that names a joint it lacks has no pose, and is taken as rigid.
    if (vertices.add(is_morphed ? morphed(mesh, weights) : mesh, instance.transform,
                     joint_transforms_of(scene, layout.world, scene.nodes[instance.node].skin))) {
      return vertices.finish().positions;
    }
  }
  std::vector<Position> positions(mesh.positions.size());
  std::ranges::transform(mesh.positions, positions.begin(),
                         [&](const Position& p) { return instance.transform.point(p); });
  return positions;
}

}  // namespace trilace::simplifier
