// Flattens the default scene into one mesh. Its size is counted before anything is placed.

#include <algorithm>
#include <map>

#include "io/formats.h"
#include "io/gltf/extensions.h"
#include "io/gltf/flat_mesh.h"
#include "io/gltf/images.h"
#include "io/gltf/material_reader.h"

namespace trilace::io {
namespace gltf {
namespace {

/// A mesh of the file, ready to be placed any number of times.
struct Prototype {
  std::vector<const Primitive*> primitives;
  bool is_prepared = false;
  std::vector<VertexBlock> blocks;
  /// Each with the block whose vertices in use it counts.
  std::vector<std::pair<std::size_t, Part>> parts;
  std::size_t vertices = 0;
  std::size_t part_bytes = 0;
};

/// A node that shows a mesh, or a mesh in a file with no nodes.
struct Use {
  const Json* node = nullptr;
  std::size_t mesh = 0;
  Transform transform = {};
};

const Json& instances_of(const Json& node) {
  return node["extensions"][instancing_extension]["attributes"];
}

void append_placed(const Part& local, FlatMesh::Added added, std::uint32_t group, Mesh& mesh) {
  const auto continues = [&](const Part& last) {
    return last.material == local.material && last.group == group && local.strips.empty();
  };
  if (mesh.parts.empty() || !continues(mesh.parts.back())) {
    mesh.parts.push_back({local.material, group});
  }
  Part& part = mesh.parts.back();
  // One more index in front turns every triangle of a strip over.
  if (added.is_mirrored && !local.strips.empty()) {
    part.strips.push_back(added.first_vertex + local.strips[0]);
  }
  for (const std::uint32_t index : local.strips) part.strips.push_back(added.first_vertex + index);
  for (std::size_t i = 0; i < local.list.size(); ++i) {
    const std::size_t corner = added.is_mirrored ? i - (i % 3) + ((3 - (i % 3)) % 3) : i;
    part.list.push_back(added.first_vertex + local.list[corner]);
  }
}

class Flattener {
 public:
  Flattener(const Asset& asset, Source& source)
      : asset_(asset),
        root_(asset.model.root),
        source_(source),
        budget_(asset.budget),
        elements_(asset, budget_),
        flat_(asset, elements_),
        prototypes_(root_["meshes"].size()) {
    for (const Primitive& primitive : asset.primitives) {
      prototypes_[primitive.mesh].primitives.push_back(&primitive);
    }
  }

  Mesh flatten() {
    const std::vector<Use> uses = find_uses();
    for (const Use& use : uses) prepare(prototypes_[use.mesh]);
    allocate(uses);
    Mesh outline;
    for (const Use& use : uses) place(use, outline);
    Mesh mesh = flat_.finish();
    mesh.parts = std::move(outline.parts);
    mesh.groups = std::move(outline.groups);
    mesh.join = StripJoin::degenerate;
    mesh.materials = read_materials(asset_, source_);
    if (count_triangles(mesh) > max_triangles) {
      refuse(root_, "the scene has too many triangles", ErrorKind::too_large);
    }
    pass_over_the_rest();
    return mesh;
  }

 private:
  std::vector<Use> find_uses() const {
    static const Json no_node;
    std::vector<Use> uses;
    for (const std::size_t id : asset_.shown_nodes) {
      const Json& node = root_["nodes"].items()[id];
      if (node["mesh"]) uses.push_back({&node, node["mesh"].whole(), asset_.world[id]});
    }
    if (root_["nodes"].size() + root_["scenes"].size() == 0) {
      for (std::size_t mesh = 0; mesh < prototypes_.size(); ++mesh) {
        uses.push_back({&no_node, mesh});
      }
    }
    return uses;
  }

  /// Finds the vertices that the parts use, and renumbers the parts to count only those.
  void compact(VertexBlock& block, std::span<Part* const> parts) {
    const Primitive& primitive = *block.primitive;
    if (primitive.vertex_count > new_ids_.size()) {
      budget_.spend(*primitive.json, primitive.vertex_count - new_ids_.size(), sizeof(no_id));
    }
    block.used = compact_vertices(parts, primitive.vertex_count, new_ids_);
  }

  void prepare(Prototype& prototype) {
    if (std::exchange(prototype.is_prepared, true)) return;
    std::map<std::vector<Attribute>, std::size_t> blocks;
    for (const Primitive* const primitive : prototype.primitives) {
      if (!primitive->has_triangles()) {
        source_.pass_over(primitive->mode < Mode::triangles ? "primitives of points or lines"
                                                            : "primitives without positions");
        continue;
      }
      Part part = read_triangles(asset_.model, *primitive, budget_);
      if (part.list.empty() && part.strips.size() < 3) continue;
      part.material = static_cast<std::uint32_t>((*primitive->json)["material"].whole_or(no_id));
      source_.pass_over("morph targets", (*primitive->json)["targets"].size());
      std::vector<Attribute> key = primitive->attributes;
      for (Attribute& each : key) each.accessor = asset_.first_aliases[each.accessor];
      const auto [block, is_new] = blocks.try_emplace(std::move(key), blocks.size());
      if (is_new) prototype.blocks.push_back({primitive});
      prototype.part_bytes +=
          sizeof(Part) + (sizeof(no_id) * (part.list.size() + part.strips.size()));
      prototype.parts.emplace_back(block->second, std::move(part));
    }
    std::vector<std::vector<Part*>> parts_by_block(blocks.size());
    for (auto& [block, part] : prototype.parts) parts_by_block[block].push_back(&part);
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      compact(prototype.blocks[i], parts_by_block[i]);
      flat_.declare(prototype.blocks[i]);
      prototype.vertices += prototype.blocks[i].used.size();
    }
  }

  std::size_t count_instances(const Json& node) const {
    std::size_t count = 0;
    for (const auto& [name, reference] : instances_of(node).members()) {
      const Json& accessor = reference.item_in(root_["accessors"]);
      const std::uint32_t components = name == "ROTATION" ? 4 : 3;
      if ((count != 0 && count_of(accessor) != count) ||
          (!name.starts_with('_') && shape_of(accessor).components != components)) {
        refuse(reference, "the accessor has the wrong type or count for these instances");
      }
      count = count_of(accessor);
    }
    return std::max<std::size_t>(count, 1);
  }

  void allocate(std::span<const Use> uses) {
    const std::size_t vertex_size = flat_.vertex_size();
    std::size_t vertices = 0;
    for (const Use& use : uses) {
      const Prototype& prototype = prototypes_[use.mesh];
      const std::size_t instances = count_instances(*use.node);
      budget_.spend(*use.node, instances,
                    (prototype.vertices * vertex_size) + prototype.part_bytes);
      budget_.spend(*use.node, 1, root_["meshes"].items()[use.mesh]["name"].text().size());
      vertices += instances * prototype.vertices;
    }
    if (vertices > max_vertices) {
      refuse(root_, "the scene has too many vertices", ErrorKind::too_large);
    }
    flat_.allocate(vertices);
  }

  template <std::size_t count>
  std::array<double, count> element_or(const Json& reference, std::size_t element,
                                       std::array<double, count> values) {
    if (!reference) return values;
    const Elements& elements = elements_[reference.whole()];
    for (std::size_t i = 0; i < count; ++i) values[i] = elements.at(element, i);
    return values;
  }

  std::span<const Transform> joints_of(const Json& node) {
    if (!node["skin"]) return {};
    const Json& skin = node["skin"].item_in(root_["skins"]);
    std::vector<Transform>& joints = skins_[&skin];
    if (!joints.empty()) return joints;
    const Json& binds = skin["inverseBindMatrices"];
    if (binds && (shape_of(binds.item_in(root_["accessors"])).components != 16 ||
                  count_of(asset_.accessor(binds.whole())) < skin["joints"].size())) {
      refuse(binds, "there is not a matrix for each joint");
    }
    for (const Json& joint : skin.need("joints").items()) {
      const Transform bind =
          binds ? Transform::of_matrix(element_or<16>(binds, joints.size(), {})) : Transform{};
      joints.push_back(asset_.world[joint.index_in(root_["nodes"])].after(bind));
    }
    return joints;
  }

  std::uint32_t group_of(const Use& use, Mesh& outline) {
    const std::string& object = (*use.node)["name"].text();
    const std::string& name = root_["meshes"].items()[use.mesh]["name"].text();
    if (object.empty() && name.empty()) return no_id;
    const auto [group, is_new] = groups_.try_emplace({object, name}, groups_.size());
    if (is_new) outline.groups.push_back({object == name ? "" : object, name});
    return group->second;
  }

  void place(const Use& use, Mesh& outline) {
    const Prototype& prototype = prototypes_[use.mesh];
    if (prototype.parts.empty()) return;
    const std::uint32_t group = group_of(use, outline);
    const Json& instances = instances_of(*use.node);
    Placement placement{use.transform, joints_of(*use.node)};
    std::vector<FlatMesh::Added> added(prototype.blocks.size());
    for (std::size_t i = 0, count = count_instances(*use.node); i < count; ++i) {
      if (instances) {
        placement.transform = use.transform.after(
            Transform::of_parts(element_or<3>(instances["TRANSLATION"], i, {}),
                                element_or<4>(instances["ROTATION"], i, {0, 0, 0, 1}),
                                element_or<3>(instances["SCALE"], i, {1, 1, 1})));
      }
      for (std::size_t b = 0; b < added.size(); ++b) {
        added[b] = flat_.add(prototype.blocks[b], placement);
      }
      for (const auto& [block, part] : prototype.parts) {
        append_placed(part, added[block], group, outline);
      }
    }
  }

  void pass_over_the_rest() {
    source_.pass_over("other scenes", std::max<std::size_t>(root_["scenes"].size(), 1) - 1);
    source_.pass_over(
        "meshes outside the scene",
        static_cast<std::size_t>(std::ranges::count(prototypes_, false, &Prototype::is_prepared)));
    for (const char* kind : {"animations", "skins", "cameras"}) {
      source_.pass_over(kind, root_[kind].size());
    }
    for (const auto& extension : root_["extensions"].members()) {
      source_.pass_over("extension " + excerpt(extension.first));
    }
  }

  const Asset& asset_;
  const Json& root_;
  Source& source_;
  Budget budget_;
  ElementCache elements_;
  FlatMesh flat_;
  std::vector<Prototype> prototypes_;
  std::vector<std::uint32_t> new_ids_;
  std::map<const Json*, std::vector<Transform>> skins_;
  std::map<std::pair<std::string_view, std::string_view>, std::uint32_t> groups_;
};

}  // namespace
}  // namespace gltf

Result<Mesh> read_gltf(Source& source) {
  gltf::Asset asset;
  return gltf::catch_refusals(source.path(), asset.model.root, [&] {
    gltf::load_asset(source, asset);
    gltf::warn_of_missing_images(asset, source);
    return gltf::Flattener(asset, source).flatten();
  });
}

}  // namespace trilace::io
