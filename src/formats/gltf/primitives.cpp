#include "formats/gltf/primitives.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "formats/common/mesh_builder.h"
#include "formats/common/names.h"
#include "formats/gltf/accessors.h"

namespace trilace::io::gltf {
namespace {

/// False if an attribute that is interpreted has too few or too many components.
bool has_its_type(std::string_view name, const Json& accessor) {
  const std::uint32_t components = shape_of(accessor).components;
  if (name == "POSITION" || name == "NORMAL") return components == 3;
  if (name == "TEXCOORD_0") return components == 2;
  if (name == "COLOR_0") return components == 3 || components == 4;
  const bool needs_four =
      name == "TANGENT" || name.starts_with("JOINTS_") || name.starts_with("WEIGHTS_");
  return !needs_four || components == 4;
}

void add_attributes(const Json& root, const Json& attributes, std::uint32_t morph_target,
                    Primitive& primitive) {
  for (const auto& [key, reference] : attributes.members()) {
    const Json& accessor = reference.item_in(root["accessors"]);
    const std::size_t count = count_of(accessor);
    if (primitive.attributes.empty()) primitive.vertex_count = count;
    if (count != primitive.vertex_count) {
      throw_error(reference,
                  fmt::format("the accessor has {} elements, and the primitive's first has {}",
                              count, primitive.vertex_count));
    }
    if (count > max_vertices) throw_error(reference, "too many vertices", ErrorKind::too_large);
    if (morph_target == no_id ? !has_its_type(key, accessor) : shape_of(accessor).components > 4) {
      throw_error(reference, fmt::format("this attribute cannot be a {}", accessor["type"].text()));
    }
    primitive.attributes.push_back({morph_target, std::string(key), reference.whole()});
  }
}

std::pair<std::uint32_t, std::string_view> role_of(const Attribute& attribute) {
  return {attribute.morph_target, attribute.name};
}

Primitive read_primitive(const Json& root, const Json& json, std::size_t mesh) {
  const std::size_t mode = json["mode"].whole_or(static_cast<std::size_t>(Mode::triangles));
  if (mode > static_cast<std::size_t>(Mode::fan)) {
    throw_error(json["mode"], fmt::format("{} is no primitive mode", mode));
  }
  Primitive primitive{&json, mesh, static_cast<Mode>(mode)};
  add_attributes(root, json.need("attributes"), no_id, primitive);
  for (std::uint32_t i = 0; i < json["targets"].size(); ++i) {
    add_attributes(root, json["targets"].items()[i], i, primitive);
  }
  std::ranges::sort(primitive.attributes);
  const auto twice = std::ranges::adjacent_find(primitive.attributes, {}, role_of);
  if (twice != primitive.attributes.end())
    throw_error(json, excerpt(twice->name) + " is given twice");
  if (json["indices"]) index_shape_of(json["indices"].item_in(root["accessors"]));
  if (json["material"]) json["material"].index_in(root["materials"]);
  return primitive;
}

void stitch(std::vector<std::uint32_t>& joined, std::span<const std::uint32_t> strip) {
  // Each strip must start at an even place, or its triangles would turn over.
  joined.push_back(joined.back());
  joined.insert(joined.end(), joined.size() % 2 == 0 ? 2 : 1, strip.front());
  joined.insert(joined.end(), strip.begin(), strip.end());
}

}  // namespace

const Attribute* Primitive::find(std::string_view name) const {
  const auto found = std::ranges::lower_bound(attributes, std::pair(no_id, name), {}, role_of);
  return found != attributes.end() && found->name == name ? &*found : nullptr;
}

CustomAttribute attribute_of(std::string_view name, const Json& accessor) {
  const auto [type, components, normalized] = shape_of(accessor);
  CustomAttribute attribute{std::string(name), type, components, {}};
  attribute.is_normalized = normalized;
  set_semantic_by_name(attribute);
  return attribute;
}

std::vector<Primitive> read_primitives(const Json& root) {
  std::vector<Primitive> primitives;
  primitives.reserve(root["meshes"].size());
  for (std::size_t mesh = 0; mesh < root["meshes"].size(); ++mesh) {
    for (const Json& json : root["meshes"].items()[mesh].need("primitives").items()) {
      primitives.push_back(read_primitive(root, json, mesh));
    }
  }
  return primitives;
}

std::vector<std::uint32_t> read_indices(const Model& model, const Primitive& primitive,
                                        Budget& budget) {
  const Json& reference = (*primitive.json)["indices"];
  if (!reference) {
    budget.spend(*primitive.json, primitive.vertex_count, sizeof(std::uint32_t));
    std::vector<std::uint32_t> indices(primitive.vertex_count);
    std::iota(indices.begin(), indices.end(), 0);
    return indices;
  }
  const Elements elements =
      read_elements(model, reference.item_in(model.root["accessors"]), budget);
  budget.spend(reference, elements.count(), sizeof(std::uint32_t) - elements.shape.size());
  std::vector<std::uint32_t> indices = indices_of(elements);
  if (const std::uint32_t highest = std::ranges::max(indices); highest >= primitive.vertex_count) {
    throw_error(reference, out_of_range(highest, primitive.vertex_count));
  }
  return indices;
}

Part read_triangles(const Model& model, const Primitive& primitive, Budget& budget) {
  std::vector<std::uint32_t> indices = read_indices(model, primitive, budget);
  if (primitive.mode == Mode::triangles) {
    if (indices.size() % 3 != 0) {
      throw_error(*primitive.json, fmt::format("{} indices are no multiple of 3", indices.size()));
    }
    return {.list = std::move(indices)};
  }
  // Jobs unroll strips too.
  budget.spend(*primitive.json, indices.size(), 2 * sizeof(std::uint32_t));
  if (primitive.mode == Mode::strip) return {.strips = std::move(indices)};
  Part part;
  for (std::size_t i = 2; i < indices.size(); ++i) {
    part.list.insert(part.list.end(), {indices[i - 1], indices[i], indices[0]});
  }
  return part;
}

PointLinePart read_points_or_lines(const Model& model, const Primitive& primitive, Budget& budget) {
  std::vector<std::uint32_t> indices = read_indices(model, primitive, budget);
  if (primitive.mode == Mode::points) return {.points = std::move(indices)};
  if (indices.size() < 2) return {};
  if (primitive.mode == Mode::line_loop) indices.push_back(indices.front());
  if (primitive.mode != Mode::lines) return {.lines = std::move(indices)};
  budget.spend(*primitive.json, indices.size(), sizeof(std::uint32_t) / 2);
  PointLinePart part;
  for (std::size_t i = 0; i + 1 < indices.size(); i += 2) {
    append_polyline(part, std::span(indices).subspan(i, 2));
  }
  return part;
}

std::vector<Draw> draws_of(const Part& part, StripJoin join) {
  std::vector<Draw> draws;
  for_each_strip(part.strips, [&](std::span<const std::uint32_t> strip) {
    if (strip.size() < 3) return;
    if (join == StripJoin::restart && !draws.empty()) {
      stitch(draws.back().indices, strip);
    } else {
      draws.push_back({Mode::strip, {strip.begin(), strip.end()}});
    }
  });
  if (!part.list.empty()) draws.push_back({Mode::triangles, part.list});
  return draws;
}

std::vector<Draw> draws_of(const PointLinePart& part, StripJoin /*join*/) {
  std::vector<Draw> draws;
  if (!part.points.empty()) draws.push_back({Mode::points, part.points});
  if (part.lines.size() > 2 && std::ranges::count(part.lines, restart_index) == 0) {
    draws.push_back({Mode::line_strip, part.lines});
    return draws;
  }
  Draw segments{Mode::lines, {}};
  for_each_line(part, [&](auto... ends) { (segments.indices.push_back(ends), ...); });
  if (!segments.indices.empty()) draws.push_back(std::move(segments));
  return draws;
}

void restore_fan(Draw& draw) {
  if (draw.mode != Mode::triangles) return;
  const std::vector<std::uint32_t>& list = draw.indices;
  std::vector<std::uint32_t> fan{list[2], list[0]};
  for (std::size_t i = 0; i < list.size(); i += 3) {
    if (list[i] != fan.back() || list[i + 2] != fan.front()) return;
    fan.push_back(list[i + 1]);
  }
  draw = {Mode::fan, std::move(fan)};
}

void set_mode(Json& primitive, Mode mode) {
  if (mode != Mode::triangles || primitive["mode"]) primitive.set("mode", static_cast<int>(mode));
}

}  // namespace trilace::io::gltf
