// Builds a new document from meshes: a node for each group, and a primitive, with vertices of its
// own, for each material in it. For a list of instances, each is a node above those.

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "core/material/uv_mapping.h"
#include "core/scalars.h"
#include "formats/common/colors.h"
#include "formats/common/writing.h"
#include "formats/formats.h"
#include "formats/gltf/container.h"
#include "formats/gltf/read/origins.h"
#include "formats/gltf/write/building.h"
#include "formats/gltf/write/finishing.h"
#include "formats/gltf/write/material_writer.h"
#include "formats/gltf/write/stored_values.h"
#include "os/text.h"

namespace trilace::io {
namespace gltf {
namespace {

/// Joins parts of one material and name, unless each is a batch or that would change the order of
/// blended triangles. Leaves out those with no draw.
std::vector<Part> joined_parts(const Mesh& mesh) {
  std::map<std::tuple<std::string_view, std::string_view, std::uint32_t, std::uint32_t>,
           std::size_t>
      places;
  std::vector<Part> joined;
  std::size_t last_blended = 0;
  for (const Part& part : mesh.parts) {
    if (count_triangles(part) == 0) continue;
    const Group& group = group_of(mesh, part);
    const auto [place, is_new] = places.try_emplace(
        {group.object, group.name, part.material, part.primitive}, joined.size());
    const bool blends = mesh.materials.of(part.material).is_blended();
    const bool would_move = !is_new && blends &&
                            (place->second != last_blended ||
                             (!part.strips.empty() && !joined[last_blended].list.empty()));
    if (is_new || mesh.has_batches || would_move) {
      place->second = joined.size();
      if (blends) last_blended = joined.size();
      joined.push_back(part);
      continue;
    }
    Part& target = joined[place->second];
    if (!target.strips.empty() && !part.strips.empty()) target.strips.push_back(restart_index);
    target.strips.insert(target.strips.end(), part.strips.begin(), part.strips.end());
    target.list.insert(target.list.end(), part.list.begin(), part.list.end());
  }
  return joined;
}

/// Joins those of one material and group.
std::vector<PointLinePart> joined_points_and_lines(const Mesh& mesh) {
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::size_t> places;
  std::vector<PointLinePart> joined;
  for (const PointLinePart& part : mesh.point_line_parts) {
    const auto [place, is_new] = places.try_emplace({part.material, part.group}, joined.size());
    if (is_new) joined.push_back({part.material, part.group});
    PointLinePart& target = joined[place->second];
    target.points.insert(target.points.end(), part.points.begin(), part.points.end());
    for_each_strip(part.lines, [&](auto polyline) { append_polyline(target, polyline); });
  }
  return joined;
}

bool has_normal(const Mesh& mesh, std::uint32_t vertex) {
  return !mesh.normals.empty() && mesh.normals[vertex] != Normal{};
}

/// How many of the part's corners lack a normal, and how many have one.
std::array<std::size_t, 2> count_normals(const Mesh& mesh, const Part& part) {
  std::array<std::size_t, 2> counts{};
  for_each_index(part, [&](std::uint32_t vertex) { ++counts[has_normal(mesh, vertex) ? 1 : 0]; });
  return counts;
}

/// A primitive has a normal for every vertex or for none.
std::vector<Part> parted_by_normals(const Mesh& mesh, std::vector<Part> parts) {
  std::vector<Part> parted;
  for (Part& part : parts) {
    if (std::ranges::min(count_normals(mesh, part)) == 0) {
      parted.push_back(std::move(part));
      continue;
    }
    const bool blends = mesh.materials.of(part.material).is_blended();
    // Where the triangles without normals go, and those with.
    std::array<std::optional<std::size_t>, 2> sides;
    for_each_triangle(part, [&](auto... corners) {
      std::optional<std::size_t>& side = sides[(has_normal(mesh, corners) && ...) ? 1 : 0];
      if (!side || (blends && *side + 1 != parted.size())) {
        side = parted.size();
        parted.push_back(
            {.material = part.material, .group = part.group, .primitive = part.primitive});
      }
      std::vector<std::uint32_t>& list = parted[*side].list;
      list.insert(list.end(), {corners...});
    });
  }
  return parted;
}

/// Whether these are the indices that a primitive without any has.
bool counts_up(std::span<const std::uint32_t> indices, std::size_t vertex_count) {
  return indices.size() == vertex_count &&
         std::ranges::adjacent_find(indices, std::greater_equal<>()) == indices.end();
}

/// The smallest that holds them exactly.
ScalarType color_type_for(std::span<const Color> colors) {
  if (are_bytes(colors)) return ScalarType::uint8;
  const auto is_held = [](const Color& color) { return in_16_bits(color) == color; };
  return std::ranges::all_of(colors, is_held) ? ScalarType::uint16 : ScalarType::float32;
}

/// The cosine of the angle between two of the axes.
double skew_of(const Transform::Axes& axes, std::size_t i, std::size_t k) {
  return dot(normalized(axes[i]), normalized(axes[k]));
}

/// A node's matrix may not shear. Turns `outer` until its axes are at right angles, by one-sided
/// Jacobi rotations, and returns the rotation that a child then needs.
Transform take_out_shear(Transform& outer) {
  constexpr int sweeps = 8;
  Transform turn;
  for (std::size_t step = 0; step < std::size_t{3} * sweeps; ++step) {
    const std::size_t i = step % 3;
    const std::size_t k = (step + 1) % 3;
    const Transform::Axes& axes = outer.axes;
    if (std::abs(skew_of(axes, i, k)) < 1e-15) continue;
    const double z = (dot(axes[k], axes[k]) - dot(axes[i], axes[i])) / (2 * dot(axes[i], axes[k]));
    const double tangent = std::copysign(1.0, z) / (std::abs(z) + std::sqrt(1 + (z * z)));
    const double cosine = 1 / std::sqrt(1 + (tangent * tangent));
    for (Transform* const each : {&outer, &turn}) {
      const Vector x = scaled(each->axes[i], cosine);
      const Vector y = scaled(each->axes[k], cosine);
      each->axes[i] = difference(x, scaled(y, tangent));
      each->axes[k] = sum(y, scaled(x, tangent));
    }
  }
  return turn.inverse();
}

/// By more than a matrix of floats does that was made from a rotation and a scale.
bool shears(const Transform& transform) {
  return std::ranges::any_of(std::array{0U, 1U, 2U}, [&](std::size_t i) {
    return std::abs(skew_of(transform.axes, i, (i + 1) % 3)) > 1e-6;
  });
}

void set_transform(Json& node, const Transform& transform) {
  if (transform.axes != Transform::unit_axes) {
    node.edit("matrix") = Json::array_of(matrix_of(transform));
  } else if (transform.origin != Vector{}) {
    node.edit("translation") = Json::array_of(transform.origin);
  }
}

class DocumentBuilder {
 public:
  /// `scene` is flat, or a list of instances.
  DocumentBuilder(const Scene& scene, const std::filesystem::path& path, OutputSet& output)
      : scene_(scene), path_(path), output_(output), materials_(model_, path, output) {}

  void add(const Mesh& mesh) {
    const auto is_smooth = [](const Group& group) { return group.smoothing != 0; };
    if (std::ranges::any_of(mesh.groups, is_smooth)) output_.lose("smoothing groups");

    std::vector<Part> parts = parted_by_normals(mesh, joined_parts(mesh));
    MeshPlan plan{mesh, color_type_for(mesh.colors), has_alpha(mesh.colors) ? 4U : 3U};
    for (const Material& material : mesh.materials) {
      plan.materials.push_back(materials_.add(material, plan.materials.size()));
    }
    const Origins origins(mesh);
    for (Part& part : parts) {
      const std::uint32_t primitive = scene_.is_flat() ? no_id : part.primitive;
      for (auto& placed : origins.place(std::move(part))) add_part(plan, placed, primitive);
    }
    for (PointLinePart& part : joined_points_and_lines(mesh)) {
      for (auto& placed : origins.place(std::move(part))) add_part(plan, placed, no_id);
    }
  }

  void write() {
    if (scene_.is_flat()) {
      for (const Piece& piece : pieces_[no_id]) add_root(node_of(piece));
    } else {
      for (const std::uint32_t id : scene_.roots[0]) add_root(node_of(scene_.nodes[id]));
    }
    note_rounding({.distance = rounding_}, output_);
    finish_model(model_, nullptr, output_);
    write_container(model_, path_, output_);
  }

 private:
  struct MeshPlan {
    const Mesh& mesh;
    ScalarType color_type;
    std::uint32_t color_channels;
    std::vector<std::size_t> materials = {};
  };

  /// One of the document's meshes.
  struct Piece {
    std::size_t mesh;
    Group group;
    Position origin;
  };

  Json& root() { return model_.root; }

  std::size_t add_node(Json node) { return root().edit("nodes").push(std::move(node)); }

  void add_root(Json node) {
    const std::size_t id = add_node(std::move(node));
    root().edit("scenes", 0).edit("nodes").push(id);
  }

  static Json node_of(const Piece& piece) {
    Json node;
    const std::string& name = piece.group.object.empty() ? piece.group.name : piece.group.object;
    if (!name.empty()) node.edit("name") = name;
    node.edit("mesh") = piece.mesh;
    set_transform(node, {.origin = piece.origin});
    return node;
  }

  Json node_of(const Node& instance) {
    Json node = Json::object();
    if (!instance.name.empty()) node.edit("name") = to_utf8(instance.name);
    const auto& pieces = pieces_[scene_.prototypes[instance.prototype].first_primitive];
    Transform transform = instance.transform;
    Json turned = shears(transform) ? Json::object() : Json();
    Json& holder = turned ? turned : node;
    if (pieces.size() == 1 && pieces[0].origin == Position{} && pieces[0].group.object.empty()) {
      holder.edit("mesh") = pieces[0].mesh;
    } else {
      for (const Piece& piece : pieces) holder.edit("children").push(add_node(node_of(piece)));
    }
    if (turned) {
      set_transform(turned, take_out_shear(transform));
      node.edit("children").push(add_node(std::move(turned)));
    }
    set_transform(node, transform);
    return node;
  }

  std::size_t add_attribute(const Elements& elements, Limits limits = Limits::none) {
    return add_accessor(model_, elements, vertex_target, limits);
  }

  static Elements colors_of(const MeshPlan& plan, std::span<const std::uint32_t> used) {
    const std::vector<Color>& colors = plan.mesh.colors;
    const AccessorType shape{plan.color_type, plan.color_channels, is_integer(plan.color_type)};
    if (shape.type == ScalarType::uint8) {
      return gather(shape, used, [&](auto v) { return levels_of<std::uint8_t>(colors[v]); });
    }
    if (shape.type == ScalarType::uint16) {
      return gather(shape, used, [&](auto v) { return levels_of<std::uint16_t>(colors[v]); });
    }
    return gather(shape, used, [&](auto v) { return colors[v]; });
  }

  void add_custom(const CustomAttribute& custom, std::span<const std::uint32_t> used,
                  Json& attributes) {
    const auto bytes = [&](auto v) { return &custom.bytes[v * custom.stride()]; };
    const AccessorType shape{custom.type, custom.components,
                             custom.is_normalized && is_integer(custom.type)};
    if (custom.name == "TANGENT") {
      // Zeros fill in for the primitives that had none.
      const auto has_one = [&](auto v) { return load<Normal>(bytes(v)) != Normal{}; };
      if (!attributes["NORMAL"] || !std::ranges::all_of(used, has_one)) {
        if (std::ranges::any_of(used, has_one)) output_.lose("tangents");
        return;
      }
    }
    const auto uv = [&](auto v) { return flipped(load<Uv>(bytes(v))); };
    attributes.edit(custom.name) =
        add_attribute(is_uv_set(custom) ? gather(shape, used, uv) : gather(shape, used, bytes));
  }

  Json add_vertices(const MeshPlan& plan, std::span<const std::uint32_t> used,
                    const Position& origin, bool has_triangles) {
    const Mesh& mesh = plan.mesh;
    const AccessorType vectors{ScalarType::float32, 3};
    const auto position = [&](std::uint32_t vertex) {
      return to_floats(sum(mesh.positions[vertex], {-origin[0], -origin[1], -origin[2]}));
    };
    Json attributes;
    attributes.edit("POSITION") = add_attribute(gather(vectors, used, position), Limits::stated);
    const auto with_normal = [&](std::uint32_t vertex) { return has_normal(mesh, vertex); };
    if (std::ranges::all_of(used, with_normal)) {
      attributes.edit("NORMAL") =
          add_attribute(gather(vectors, used, [&](auto v) { return mesh.normals[v]; }));
    } else if (std::ranges::any_of(used, with_normal)) {
      output_.lose(has_triangles ? "normals of triangles that lack one at a corner"
                                 : "normals of points and lines, where some lack one");
    }
    if (!mesh.uvs.empty()) {
      attributes.edit("TEXCOORD_0") = add_attribute(
          gather({ScalarType::float32, 2}, used, [&](auto v) { return flipped(mesh.uvs[v]); }));
    }
    if (!mesh.colors.empty()) attributes.edit("COLOR_0") = add_attribute(colors_of(plan, used));
    for (const CustomAttribute& custom : mesh.custom_attributes)
      add_custom(custom, used, attributes);
    return attributes;
  }

  std::size_t mesh_for(const Group& group, const Position& origin, std::uint32_t primitive) {
    const auto [known, is_new] = meshes_.try_emplace({primitive, group.object, group.name, origin});
    if (!is_new) return known->second;
    Json mesh = Json::object();
    if (!group.name.empty()) mesh.edit("name") = group.name;
    known->second = root().edit("meshes").push(std::move(mesh));
    pieces_[primitive].push_back({known->second, group, origin});
    return known->second;
  }

  template <class AnyPart>
  void add_part(const MeshPlan& plan, PlacedPart<AnyPart>& placed, std::uint32_t in_scene) {
    const Mesh& mesh = plan.mesh;
    constexpr bool has_triangles = std::is_same_v<AnyPart, Part>;
    AnyPart& part = placed.part;
    const double rounding = rounding_from(placed.origin, mesh, part);
    if (!std::isfinite(rounding)) {
      throw_error({ErrorKind::too_large, path_.string() +
                                             (has_triangles ? ": a triangle" : ": a line") +
                                             " is too large for glTF's floats"});
    }
    if (mesh.precision == Precision::float64) rounding_ = std::max(rounding_, rounding);
    const std::size_t target =
        mesh_for(group_of(mesh, {part.material, part.group}), placed.origin, in_scene);
    const std::vector<std::uint32_t> used =
        compact_vertices(index_lists_of(part), mesh.positions.size(), new_ids_);
    const Json attributes = add_vertices(plan, used, placed.origin, has_triangles);
    for (const Draw& draw : draws_of(part, mesh.join)) {
      Json primitive = Json::object({{"attributes", attributes}});
      if (draw.mode != Mode::points || !counts_up(draw.indices, used.size())) {
        primitive.edit("indices") = add_indices(model_, draw.indices);
      }
      if (part.material != no_id) primitive.edit("material") = plan.materials[part.material];
      set_mode(primitive, draw.mode);
      root().edit("meshes", target).edit("primitives").push(std::move(primitive));
    }
  }

  const Scene& scene_;
  const std::filesystem::path& path_;
  OutputSet& output_;
  Model model_ = new_document();
  MaterialWriter materials_;
  std::map<std::tuple<std::uint32_t, std::string, std::string, Position>, std::size_t> meshes_;
  /// By the scene's primitive, or under `no_id` if it is flat.
  std::map<std::uint32_t, std::vector<Piece>> pieces_;
  std::vector<std::uint32_t> new_ids_;
  double rounding_ = 0;
};

}  // namespace
}  // namespace gltf

Result<void> write_gltf(std::span<const Mesh> meshes, const std::filesystem::path& path,
                        OutputSet& output) {
  return write_gltf_instances(meshes, {}, path, output);
}

Result<void> write_gltf_instances(std::span<const Mesh> meshes, const Scene& scene,
                                  const std::filesystem::path& path, OutputSet& output) {
  return catch_errors(path, {}, [&] {
    gltf::DocumentBuilder builder(scene, path, output);
    for (const Mesh& mesh : meshes) builder.add(mesh);
    builder.write();
  });
}

double gltf_position_tolerance(const Mesh& mesh) { return gltf::Origins(mesh).tolerance(); }

}  // namespace trilace::io
