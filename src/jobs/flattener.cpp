#include "jobs/flattener.h"

#include <algorithm>
#include <cmath>

#include "core/group_names.h"
#include "core/points_and_lines.h"
#include "core/scene/scene_graph.h"
#include "core/try.h"

namespace trilace {
namespace {

void append_placed(const Part& local, std::uint32_t first_vertex, bool is_mirrored, Part& part) {
  // One more index in front turns every triangle of a strip over.
  for_each_strip(local.strips, [&](std::span<const std::uint32_t> strip) {
    if (strip.empty()) return;
    if (!part.strips.empty()) part.strips.push_back(restart_index);
    if (is_mirrored) part.strips.push_back(first_vertex + strip[0]);
    for (const std::uint32_t index : strip) part.strips.push_back(first_vertex + index);
  });
  const std::size_t start = part.list.size();
  part.list.resize(start + local.list.size());
  for (std::size_t i = 0; i < local.list.size(); i += 3) {
    part.list[start + i] = first_vertex + local.list[i];
    part.list[start + i + 1] = first_vertex + local.list[i + (is_mirrored ? 2 : 1)];
    part.list[start + i + 2] = first_vertex + local.list[i + (is_mirrored ? 1 : 2)];
  }
}

/// A smaller prototype that is placed once is extracted again for that, since keeping it would take
/// several times its own size.
constexpr std::size_t least_kept_bytes = 1024;

/// What one more copy of a prototype takes.
struct CopySize {
  std::size_t vertices = 0;
  std::size_t part_bytes = 0;
};

CopySize copy_size_of(const PrototypeGeometry& geometry) {
  CopySize size;
  for (const Mesh* const block : geometry.blocks) size.vertices += block->positions.size();
  for (const auto& [block, part] : geometry.parts) {
    size.part_bytes += sizeof(part) + (4 * (part.strips.size() + part.list.size()));
  }
  for (const auto& [block, part] : geometry.point_line_parts) {
    size.part_bytes += sizeof(part) + (4 * (part.points.size() + part.lines.size()));
  }
  return size;
}

}  // namespace

std::vector<std::uint32_t> shown_nodes(const Scene& scene) {
  std::vector<std::uint32_t> shown;
  if (scene.roots.empty()) return shown;
  walk_nodes(scene.nodes, scene.roots[0], [&](std::uint32_t id) {
    if (scene.nodes[id].is_visible) shown.push_back(id);
    return scene.nodes[id].is_visible;
  });
  return shown;
}

Flattener::Flattener(const Scene& scene, bool takes_points_and_lines, MorphOutput morphs)
    : scene_(scene),
      morphs_(morphs),
      index_(scene, takes_points_and_lines),
      world_(world_transforms(scene.nodes)) {}

std::span<const Transform> Flattener::joint_transforms(std::uint32_t node) {
  const std::uint32_t skin = scene_.nodes[node].skin;
  if (skin == no_id) return {};
  const auto [known, is_new] = joints_.try_emplace(skin);
  if (is_new) known->second = joint_transforms_of(scene_, world_, skin);
  return known->second;
}

bool Flattener::can_share(const Placement& placement) const {
  const Node& node = scene_.nodes[placement.node];
  return node.skin == no_id && placement.transform.is_well_conditioned() &&
         (node.morph_weights.empty() ||
          node.morph_weights == scene_.prototypes[node.prototype].morph_weights);
}

Result<void> Flattener::check_size(double bytes) const {
  constexpr double mebibyte = 1 << 20;
  const double limit = (2048 * mebibyte) + (64 * static_cast<double>(scene_.bytes));
  if (bytes <= limit) return {};
  return Error{ErrorKind::too_large, "flattened, the scene expands to over " +
                                         std::to_string(std::llround(limit / mebibyte)) +
                                         " MiB, the limit for files of its size"};
}

Result<std::vector<Placement>> Flattener::placements_of(
    std::span<const std::uint32_t> nodes) const {
  const auto count_of = [&](const Node& node) {
    return node.prototype != no_id && index_.draws_anything(node.prototype) ? count_instances(node)
                                                                            : 0;
  };
  double count = 0;
  double bytes = 0;
  for (const std::uint32_t id : nodes) {
    const Node& node = scene_.nodes[id];
    const auto copies = static_cast<double>(count_of(node));
    if (copies == 0) continue;
    count += copies;
    // A caller keeps about as much again for each, and a copy of its name.
    bytes += copies * static_cast<double>((2 * sizeof(Placement)) + node.name.size() +
                                          scene_.prototypes[node.prototype].name.size());
  }
  TRILACE_CHECK(check_size(bytes));
  std::vector<Placement> placements;
  placements.reserve(static_cast<std::size_t>(count));
  for (const std::uint32_t id : nodes) {
    const Node& node = scene_.nodes[id];
    for (std::size_t i = 0, end = count_of(node); i < end; ++i) {
      placements.push_back({instance_transform(node, world_[id], i), id});
    }
  }
  return placements;
}

Result<std::vector<Placement>> Flattener::shown_placements() const {
  return placements_of(shown_nodes(scene_));
}

Result<void> Flattener::allocate(std::span<const Placement> placements, Output& output) {
  std::map<std::uint32_t, CopySize> sizes;
  double vertices = 0;
  double part_bytes = 0;
  const auto check = [&] {
    return check_size((vertices * static_cast<double>(output.vertices.vertex_size())) + part_bytes);
  };
  for (const Placement& placement : placements) {
    const std::uint32_t prototype = prototype_of(placement);
    const auto [size, is_new] = sizes.try_emplace(prototype);
    if (is_new) {
      TRILACE_CHECK(check());
      PrototypeGeometry geometry = index_.extract(prototype);
      for (const Mesh* const block : geometry.blocks) output.vertices.declare(*block);
      size->second = copy_size_of(geometry);
      if (size->second.part_bytes >= least_kept_bytes) {
        output.geometries[prototype] = std::move(geometry);
      }
    } else if (!output.geometries.contains(prototype)) {
      output.geometries[prototype] = index_.extract(prototype);
    }
    vertices += static_cast<double>(size->second.vertices);
    part_bytes += static_cast<double>(size->second.part_bytes);
  }
  TRILACE_CHECK(check());
  if (vertices > max_vertices)
    return Error{ErrorKind::too_large, "the scene has too many vertices"};
  output.vertices.allocate(static_cast<std::size_t>(vertices));
  return {};
}

std::uint32_t Flattener::group_of(const Placement& placement, Output& output) const {
  using enum Placement::Naming;
  const Node& node = scene_.nodes[placement.node];
  std::string_view object = node.name;
  const std::string_view name = scene_.prototypes[node.prototype].name;
  if (placement.naming == prototype) object = {};
  if (placement.naming == nothing || (object.empty() && name.empty())) return no_id;
  const auto [group, is_new] = output.group_ids.try_emplace({object, name}, output.groups.size());
  if (is_new) {
    output.groups.push_back({std::string(object == name ? "" : object), std::string(name)});
  }
  return group->second;
}

std::uint32_t Flattener::subgroup_of(const Placement& placement, const Group& own,
                                     Output& output) const {
  const auto [id, is_new] =
      output.subgroup_ids.try_emplace({placement.node, &own}, output.groups.size());
  if (is_new) {
    const bool is_named = placement.naming == Placement::Naming::node_and_prototype;
    output.groups.push_back(group_within(is_named ? scene_.nodes[placement.node].name : "", own));
  }
  return id->second;
}

Result<void> Flattener::add(const Placement& placement, Output& output) {
  const auto kept = output.geometries.find(prototype_of(placement));
  const bool is_kept = kept != output.geometries.end();
  PrototypeGeometry own;
  if (!is_kept) own = index_.extract(prototype_of(placement));
  const PrototypeGeometry& geometry = is_kept ? kept->second : own;
  std::span<const double> weights;
  std::span<const Transform> joints;
  if (placement.is_posed) {
    weights = morph_weights_of(scene_, placement.node);
    joints = joint_transforms(placement.node);
  }
  std::vector<std::uint32_t> first_vertices;
  for (const Mesh* const block : geometry.blocks) {
    const bool is_morphed = !weights.empty() && find_attribute(*block, Semantic::morph) != nullptr;
    TRILACE_TRY(const std::uint32_t first,
                is_morphed
                    ? output.vertices.add(morphed(*block, weights), placement.transform, joints)
                    : output.vertices.add(*block, placement.transform, joints));
    first_vertices.push_back(first);
  }

  std::vector<Part>& parts = output.parts;
  for (const auto& [block, local] : geometry.parts) {
    const std::uint32_t group =
        local.group == no_id ? group_of(placement, output)
                             : subgroup_of(placement, geometry.groups[block][local.group], output);
    if (parts.size() == output.first_open_part || parts.back().material != local.material ||
        parts.back().group != group || !local.strips.empty()) {
      parts.push_back({local.material, group});
    }
    // Even for a skin, it is the node that decides which side is the front (glTF 2.0, 3.7.4).
    append_placed(local, first_vertices[block], placement.transform.mirrors(), parts.back());
  }
  for (const auto& [block, local] : geometry.point_line_parts) {
    PointLinePart& placed = output.point_line_parts.emplace_back(
        PointLinePart{local.material, group_of(placement, output), local.points, local.lines});
    const std::uint32_t first = first_vertices[block];
    for_each_point_line_index(placed, [&](std::uint32_t& index) { index += first; });
  }
  return {};
}

Result<Mesh> Flattener::flatten(std::span<const Placement> placements,
                                std::vector<std::uint32_t>* first_parts) {
  Output output{FlatVertices(morphs_)};
  TRILACE_CHECK(allocate(placements, output));
  const auto close_parts = [&] {
    if (first_parts == nullptr) return;
    output.first_open_part = output.parts.size();
    first_parts->push_back(static_cast<std::uint32_t>(output.parts.size()));
  };
  for (const Placement& placement : placements) {
    close_parts();
    if (const Result<void> added = add(placement, output); !added) {
      std::string message = "nodes[";
      message.append(std::to_string(placement.node)).append("]: ").append(added.error().message);
      return Error{added.error().kind, std::move(message)};
    }
  }
  close_parts();

  Mesh mesh = output.vertices.finish();
  mesh.parts = std::move(output.parts);
  mesh.point_line_parts = std::move(output.point_line_parts);
  mesh.groups = std::move(output.groups);
  if (!scene_.meshes.empty()) {
    mesh.join = scene_.meshes[0].join;
    mesh.materials = scene_.meshes[0].materials;
  }
  if (count_triangles(mesh) > max_triangles) {
    return Error{ErrorKind::too_large, "the scene has too many triangles"};
  }
  return mesh;
}

}  // namespace trilace
