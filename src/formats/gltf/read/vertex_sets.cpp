// Makes a mesh of each set of primitives that share vertex data.

#include "formats/gltf/read/vertex_sets.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "core/sorting.h"
#include "core/union_find.h"
#include "core/vector_math.h"
#include "formats/gltf/accessors.h"
#include "formats/gltf/extensions.h"
#include "formats/gltf/morph_targets.h"

namespace trilace::io::gltf {
namespace {

/// The primitives of each set, those without triangles too.
std::vector<std::vector<std::size_t>> group_by_shared_vertices(const Asset& asset) {
  std::vector<std::size_t> parents(asset.first_aliases.size());
  std::iota(parents.begin(), parents.end(), 0);
  for (const Primitive& primitive : asset.primitives) {
    for (const Attribute& attribute : primitive.attributes) {
      unite(parents, primitive.attributes[0].accessor, attribute.accessor);
    }
    // Other attributes may be aliases only because they happen to be equal.
    if (const Attribute* const positions = primitive.find("POSITION")) {
      unite(parents, positions->accessor, asset.first_aliases[positions->accessor]);
    }
  }
  std::vector<std::size_t> places(parents.size(), SIZE_MAX);
  std::vector<std::vector<std::size_t>> groups;
  for (std::size_t i = 0; i < asset.primitives.size(); ++i) {
    const std::vector<Attribute>& attributes = asset.primitives[i].attributes;
    if (attributes.empty()) continue;
    std::size_t& place = places[find_root(parents, attributes[0].accessor)];
    if (place == SIZE_MAX) {
      place = groups.size();
      groups.emplace_back();
    }
    groups[place].push_back(i);
  }
  return groups;
}

/// Gathers the meshes that are locked for one reason into one line.
class LockReport {
 public:
  void add(std::string_view what, const std::string& reason, std::size_t mesh) {
    meshes_[{what, reason}].push_back(mesh);
  }

  std::vector<std::string> lines(const Json& root) {
    constexpr std::size_t most_names = 12;
    std::vector<std::string> all;
    for (auto& [cause, meshes] : meshes_) {
      std::ranges::sort(meshes);
      meshes.erase(std::unique(meshes.begin(), meshes.end()), meshes.end());
      std::vector<std::string> names;
      for (const std::size_t mesh : std::span(meshes).first(std::min(meshes.size(), most_names))) {
        const std::string_view name = root["meshes"].items()[mesh]["name"].text();
        names.push_back(name.empty() ? fmt::format("mesh {}", mesh) : excerpt(name));
      }
      if (meshes.size() > most_names) {
        names.push_back(fmt::format("{} more", meshes.size() - most_names));
      }
      all.push_back(
          fmt::format("{} of {} ({})", cause.first, fmt::join(names, ", "), cause.second));
    }
    return all;
  }

 private:
  std::map<std::pair<std::string_view, std::string>, std::vector<std::size_t>> meshes_;
};

/// Builds one set's mesh, a primitive at a time.
class SetReader {
 public:
  SetReader(const Asset& asset, Budget& budget, VertexSet& set, Mesh& mesh)
      : asset_(asset), budget_(budget), set_(set), mesh_(mesh) {}

  /// Returns the arrays that the primitive reads.
  std::vector<std::uint32_t> add(std::size_t id) {
    const Primitive& primitive = asset_.primitives[id];
    std::vector<std::uint32_t> arrays;
    std::vector<Attribute> deltas;
    for (Attribute attribute : primitive.attributes) {
      attribute.accessor = asset_.first_aliases[attribute.accessor];
      if (attribute.morph_target != no_id) {
        deltas.push_back(std::move(attribute));
        continue;
      }
      const auto [array, is_new] = arrays_.try_emplace({attribute});
      if (is_new) array->second = read_array(attribute);
      arrays.push_back(array->second);
    }
    if (!deltas.empty()) {
      const auto [array, is_new] = arrays_.try_emplace(deltas);
      if (is_new) array->second = read_deltas(deltas, primitive.vertex_count);
      arrays.push_back(array->second);
    }
    if (primitive.has_triangles()) {
      set_.primitives.push_back(id);
      add_part(id, read_triangles(asset_.model, primitive, budget_), mesh_.parts);
    } else {
      add_part(id, read_points_or_lines(asset_.model, primitive, budget_), mesh_.point_line_parts);
    }
    return arrays;
  }

  std::size_t array_count() const { return arrays_.size(); }

 private:
  std::uint32_t add_custom(CustomAttribute attribute) {
    mesh_.custom_attributes.push_back(std::move(attribute));
    return static_cast<std::uint32_t>(first_custom_array + mesh_.custom_attributes.size() - 1);
  }

  /// The first position, normal, UV and colour go to the mesh's own arrays.
  std::uint32_t hold(CustomAttribute stored, const Json& accessor) {
    const auto takes = [&]<class Value>(Semantic semantic, std::vector<Value>& values,
                                        const Value& blank) {
      if (stored.semantic != semantic || stored.set != 0 || !values.empty()) return false;
      budget_.spend(accessor, count_of(accessor), sizeof(Value));
      values = decode_attribute(stored, blank);
      return true;
    };
    if (takes(Semantic::position, mesh_.positions, {})) return position_array;
    if (takes(Semantic::normal, mesh_.normals, {})) return normal_array;
    if (takes(Semantic::uv, mesh_.uvs, {})) return uv_array;
    if (takes(Semantic::color, mesh_.colors, {1, 1, 1, 1})) return color_array;
    return add_custom(std::move(stored));
  }

  std::uint32_t read_array(const Attribute& attribute) {
    const Json& accessor = asset_.accessor(attribute.accessor);
    CustomAttribute stored = attribute_of(attribute.name, accessor);
    stored.bytes = read_elements(asset_.model, accessor, budget_).bytes;
    const std::uint32_t array = hold(std::move(stored), accessor);
    if (array == position_array) are_finite_ = std::ranges::all_of(mesh_.positions, is_finite);
    set_.bindings.push_back({attribute.accessor, array});
    return array;
  }

  std::uint32_t read_deltas(std::span<const Attribute> deltas, std::size_t vertex_count) {
    const std::uint32_t array =
        add_custom(read_morph_targets(asset_, deltas, vertex_count, budget_));
    for (std::uint32_t channel = 0; channel < deltas.size(); ++channel) {
      set_.bindings.push_back({deltas[channel].accessor, array, channel});
    }
    return array;
  }

  template <class AnyPart>
  void add_part(std::size_t id, AnyPart part, std::vector<AnyPart>& parts) {
    const Primitive& primitive = asset_.primitives[id];
    part.material = static_cast<std::uint32_t>((*primitive.json)["material"].whole_or(no_id));
    part.primitive = static_cast<std::uint32_t>(id);
    const auto check_position = [&](std::uint32_t vertex) {
      if (is_finite(mesh_.positions[vertex])) return;
      throw_error(asset_.accessor(primitive.find("POSITION")->accessor),
                  fmt::format("a {} uses vertex {}, whose place is NaN or infinite",
                              primitive.has_triangles() ? "triangle" : "point or line", vertex));
    };
    if (!are_finite_) for_each_index(part, check_position);
    parts.push_back(std::move(part));
  }

  const Asset& asset_;
  Budget& budget_;
  VertexSet& set_;
  Mesh& mesh_;
  /// By the attribute, or the morph targets, that each holds.
  std::map<std::vector<Attribute>, std::uint32_t> arrays_;
  bool are_finite_ = true;
};

void read_set(const Asset& asset, std::span<const std::size_t> primitives, Budget& budget,
              VertexSet& set, Scene& scene) {
  Mesh& mesh = scene.meshes.emplace_back();
  mesh.join = StripJoin::degenerate;
  mesh.color_space = ColorSpace::linear;
  mesh.uv_origin = UvOrigin::upper_left;
  mesh.keeps_signed_zeros = true;
  SetReader reader(asset, budget, set, mesh);
  for (const std::size_t id : primitives) scene.primitives[id].arrays = reader.add(id);
  for (const std::size_t id : primitives) {
    const CustomAttribute stored =
        attribute_of("", asset.accessor(asset.primitives[id].find("POSITION")->accessor));
    scene.primitives[id].position_type = stored.type;
    scene.primitives[id].has_normalized_positions = stored.is_normalized;
    std::vector<std::uint32_t>& arrays = scene.primitives[id].arrays;
    if (arrays.size() == reader.array_count()) arrays = std::vector<std::uint32_t>();
  }
  sort_stably(set.bindings, &VertexSet::Binding::accessor);
  const auto repeats = std::ranges::unique(set.bindings, {}, &VertexSet::Binding::accessor);
  set.bindings.erase(repeats.begin(), repeats.end());
}

}  // namespace

void read_vertex_sets(Document& document, const MaterialList& materials, Budget& budget,
                      Scene& scene) {
  const Asset& asset = document.asset;
  const std::vector<OrderLocks> locks = find_order_locks(asset);
  std::vector<std::vector<std::size_t>> groups = group_by_shared_vertices(asset);
  scene.primitives.resize(asset.primitives.size());
  scene.meshes.reserve(groups.size());
  document.sets.reserve(groups.size());
  LockReport report;
  for (std::vector<std::size_t>& group : groups) {
    const auto locked =
        std::ranges::find_if(group, [&](std::size_t id) { return !locks[id].vertices.empty(); });
    const OrderLocks* const vertex_lock = locked == group.end() ? nullptr : &locks[*locked];
    std::erase_if(group, [&](std::size_t id) { return !asset.primitives[id].find("POSITION"); });
    if (group.empty()) continue;
    read_set(asset, group, budget, document.sets.emplace_back(), scene);
    Mesh& mesh = scene.meshes.back();
    mesh.materials = materials;
    mesh.keeps_vertices = vertex_lock != nullptr;
    for (Part& part : mesh.parts) {
      const std::size_t owner = asset.primitives[part.primitive].mesh;
      const std::string& reason = locks[part.primitive].triangles;
      part.keeps_order = !reason.empty();
      if (part.keeps_order) report.add("triangles", reason, owner);
      if (mesh.keeps_vertices) report.add("vertices", vertex_lock->vertices, owner);
    }
  }
  scene.kept_in_order = report.lines(asset.model.root);
}

}  // namespace trilace::io::gltf
