#include "formats/ps1/gltf_primitives.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/vector_math.h"
#include "formats/common/colors.h"
#include "formats/gltf/write/building.h"
#include "formats/gltf/write/stored_values.h"
#include "os/text.h"
#include "trilace/color.h"

namespace trilace::io::from_ps1 {
namespace {

using ps1::display::Vertex;

constexpr gltf::AccessorType three_floats{ScalarType::float32, 3};

bool is_lit(const PrimitiveData& batch) { return batch.table.vertices()[0].corner.normal != no_id; }

}  // namespace

void check_pieces(std::size_t count, const char* what, const std::filesystem::path& name) {
  if (count <= most_pieces) return;
  throw_error({ErrorKind::too_large, fmt::format("{}: as glTF it would have over {} {}, the limit",
                                                 name.string(), most_pieces, what)});
}

PrimitiveWriter::PrimitiveWriter(const ps1::Model& model, const std::filesystem::path& name,
                                 gltf::Model& document)
    : model_(model), name_(name), document_(document) {
  for (std::size_t morph = 0; morph < model.morphs.size(); ++morph) {
    const auto add = [morph](std::span<const ps1::Morph::Change> list, Changes& changes) {
      for (const auto& [index, by] : list) {
        Vector& total = changes[{index, morph}];
        total = sum(total, by);
      }
    };
    add(model.morphs[morph].vertices, vertex_changes_);
    add(model.morphs[morph].normals, normal_changes_);
  }
}

Json PrimitiveWriter::attributes_of(const PrimitiveData& batch,
                                    std::span<const std::uint32_t> joints) {
  Json attributes;
  const auto add = [&](std::string_view name, const gltf::AccessorType& shape, auto value) {
    const auto limits = name == "POSITION" ? gltf::Limits::stated : gltf::Limits::none;
    attributes.edit(name) = add_accessor(
        document_, gltf::gather(shape, batch.table.vertices(), value), gltf::vertex_target, limits);
  };
  add("POSITION", three_floats, [](const Vertex& vertex) { return to_floats(vertex.position); });
  if (is_lit(batch)) add("NORMAL", three_floats, [](const Vertex& v) { return v.normal; });
  if (model_.surfaces[batch.surface].is_textured) {
    add("TEXCOORD_0", {ScalarType::float32, 2},
        [](const Vertex& vertex) { return gltf::flipped(vertex.uv); });
    add("COLOR_0", three_floats, [gain = batch.gain](const Vertex& vertex) {
      return srgb_to_linear(
          Rgb{vertex.color[0] / gain, vertex.color[1] / gain, vertex.color[2] / gain});
    });
  } else {
    add("COLOR_0", {ScalarType::uint16, 3, true}, [](const Vertex& vertex) {
      return levels_of<std::uint16_t>(
          convert_color(vertex.color, ColorSpace::srgb, ColorSpace::linear));
    });
  }
  if (batch.mode == gltf::Mode::points) {
    add(sprite_rectangle_name, {ScalarType::float32, 4},
        [](const Vertex& vertex) { return vertex.sprite.rectangle; });
    add(sprite_uv_size_name, {ScalarType::float32, 2},
        [](const Vertex& vertex) { return vertex.sprite.uv_size; });
  }
  if (!joints.empty()) {
    add("JOINTS_0", {ScalarType::uint16, 4}, [&](const Vertex& vertex) {
      const std::uint32_t joint = joints[model_.vertices[vertex.corner.vertex].node];
      return std::array<std::uint16_t, 4>{static_cast<std::uint16_t>(joint)};
    });
    add("WEIGHTS_0", {ScalarType::uint8, 4, true},
        [](const Vertex&) { return std::array<std::uint8_t, 4>{255}; });
  }
  return attributes;
}

void PrimitiveWriter::spend_on_morphs(std::size_t values) {
  morph_values_ += values;
  if (morph_values_ <= most_morph_values) return;
  throw_error({ErrorKind::too_large, fmt::format("{}: the morph targets are over the limit of {} "
                                                 "vectors",
                                                 name_.string(), most_morph_values)});
}

std::vector<std::size_t> PrimitiveWriter::morphs_of(std::span<const PrimitiveData> batches) {
  std::set<std::size_t> morphs;
  const auto collect = [&](const Changes& changes, std::uint32_t index) {
    for (auto change = changes.lower_bound({index, 0});
         change != changes.end() && change->first.first == index; ++change) {
      morphs.insert(change->first.second);
      spend_on_morphs(1);
    }
  };
  for (const PrimitiveData& batch : batches) {
    for (const Vertex& vertex : batch.table.vertices()) {
      collect(vertex_changes_, vertex.corner.vertex);
      collect(normal_changes_, vertex.corner.normal);
    }
  }
  for (const PrimitiveData& batch : batches) {
    spend_on_morphs(morphs.size() * (batch.table.vertices().size() + accessor_cost));
  }
  return {morphs.begin(), morphs.end()};
}

Json PrimitiveWriter::target_of(const PrimitiveData& batch, std::size_t morph) {
  const auto moved = [&](const Vertex& vertex) {
    const auto change = vertex_changes_.find({vertex.corner.vertex, morph});
    if (change == vertex_changes_.end()) return Normal{};
    return to_floats(batch.table.output_of(vertex.corner).direction(change->second));
  };
  const auto turned = [&](const Vertex& vertex) {
    const auto change = normal_changes_.find({vertex.corner.normal, morph});
    if (change == normal_changes_.end()) return Normal{};
    const Vector before{vertex.normal[0], vertex.normal[1], vertex.normal[2]};
    const Vector after = batch.table.normal_of(vertex.corner, change->second);
    return after == Vector{} ? Normal{} : to_floats(difference(after, before));
  };
  const auto add = [&](auto value, gltf::Limits limits) {
    return add_accessor(document_, gltf::gather(three_floats, batch.table.vertices(), value),
                        gltf::vertex_target, limits);
  };
  Json target = Json::object({{"POSITION", add(moved, gltf::Limits::stated)}});
  if (is_lit(batch) && !normal_changes_.empty()) {
    target.edit("NORMAL") = add(turned, gltf::Limits::none);
  }
  return target;
}

Json PrimitiveWriter::mesh_of(std::span<const PrimitiveData> batches,
                              std::span<const std::size_t> morphs,
                              std::span<const std::uint32_t> joints) {
  Json mesh;
  for (const PrimitiveData& batch : batches) {
    Json primitive = Json::object({{"attributes", attributes_of(batch, joints)},
                                   {"indices", add_indices(document_, batch.indices)}});
    gltf::set_mode(primitive, batch.mode);
    if (batch.mode == gltf::Mode::points) {
      primitive.edit("extras").edit("spriteSize") = Json::array_of(batch.sprite_size);
    }
    for (const std::size_t morph : morphs) primitive.edit("targets").push(target_of(batch, morph));
    mesh.edit("primitives").push(std::move(primitive));
  }
  for (const std::size_t morph : morphs) {
    mesh.edit("weights").push(double{model_.morphs[morph].rest_weight});
    mesh.edit("extras").edit("targetNames").push(to_utf8(model_.morphs[morph].name));
  }
  return mesh;
}

}  // namespace trilace::io::from_ps1
