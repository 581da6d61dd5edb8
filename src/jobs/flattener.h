#pragma once

#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "jobs/flat_vertices.h"
#include "jobs/prototype_geometry.h"

namespace trilace {

/// One copy of a node's prototype.
struct Placement {
  /// What its parts' group is named after.
  enum class Naming : std::uint8_t { node_and_prototype, prototype, nothing };

  Transform transform;
  std::uint32_t node = 0;
  /// If false, the node's skin and morph weights are ignored.
  bool is_posed = true;
  Naming naming = Naming::node_and_prototype;
};

/// Makes meshes of any of a scene's placements.
class Flattener {
 public:
  /// The scene has passed `check_scene`, and is not flat.
  Flattener(const Scene& scene, bool takes_points_and_lines, MorphOutput morphs);

  std::uint32_t prototype_of(const Placement& placement) const {
    return scene_.nodes[placement.node].prototype;
  }
  std::size_t estimate_triangles(const Placement& placement) const {
    return index_.estimate_triangles(prototype_of(placement));
  }
  /// The diagonal of its prototype's AABB.
  double size_of(const Placement& placement) const {
    return index_.size_of(prototype_of(placement));
  }
  /// False if the node poses the prototype in a way of its own, or its transform is singular.
  bool can_share(const Placement& placement) const;

  /// Those of the nodes that draw anything, with each of their instances.
  Result<std::vector<Placement>> placements_of(std::span<const std::uint32_t> nodes) const;
  /// Those that the default scene shows, in drawing order.
  Result<std::vector<Placement>> shown_placements() const;

  /// Neighboring parts of one material and group are joined, unless `first_parts` is given. That
  /// gets the number of each placement's first part, and then the number of parts.
  Result<Mesh> flatten(std::span<const Placement> placements,
                       std::vector<std::uint32_t>* first_parts = nullptr);

 private:
  /// The mesh that `flatten` is building.
  struct Output {
    FlatVertices vertices;
    std::map<std::uint32_t, PrototypeGeometry> geometries = {};
    std::vector<Part> parts = {};
    /// Nothing is added to the parts before this one.
    std::size_t first_open_part = 0;
    std::vector<PointLinePart> point_line_parts = {};
    std::vector<Group> groups = {};
    std::map<std::pair<std::string_view, std::string_view>, std::uint32_t> group_ids = {};
    /// For parts with a group of their own, by node.
    std::map<std::pair<std::uint32_t, const Group*>, std::uint32_t> subgroup_ids = {};
  };

  /// From the bind pose to the world. Empty for a node with no skin.
  std::span<const Transform> joint_transforms(std::uint32_t node);
  Result<void> check_size(double bytes) const;
  Result<void> allocate(std::span<const Placement> placements, Output& output);
  std::uint32_t group_of(const Placement& placement, Output& output) const;
  std::uint32_t subgroup_of(const Placement& placement, const Group& own, Output& output) const;
  Result<void> add(const Placement& placement, Output& output);

  const Scene& scene_;
  MorphOutput morphs_;
  PrototypeIndex index_;
  std::vector<Transform> world_;
  /// By skin, for those that were asked for.
  std::map<std::uint32_t, std::vector<Transform>> joints_;
};

/// Where copying a prototype for each of its placements would add fewer triangles than this, that
/// is quicker than taking it apart from the rest.
inline constexpr std::size_t least_instanced_triangles = 256;
/// So many more triangles take about a second to inspect or compare.
inline constexpr std::size_t most_copied_triangles = 1'000'000;

/// Joins the meshes of a flat scene into one.
Result<Mesh> join_meshes(std::vector<Mesh> meshes);

/// As `check_scene`, and fails with the scene's `unknown_geometry`.
Result<void> check_geometry_is_known(const Scene& scene);

/// The nodes of the default scene that are not hidden, depth first.
std::vector<std::uint32_t> shown_nodes(const Scene& scene);

}  // namespace trilace
