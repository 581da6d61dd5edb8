#include "formats/gltf/stated_error.h"

#include <algorithm>
#include <numbers>

#include "core/scene/scene_graph.h"
#include "core/vector_math.h"
#include "formats/gltf/accessors.h"
#include "formats/gltf/extensions.h"
#include "formats/gltf/meshopt.h"

namespace trilace::io::gltf {
namespace {

constexpr std::string_view statement_key = "quantizationError";

/// Of stored positions, in their own units. 0 for floats, and for integers that span so few steps
/// that they are likelier to be exact than rounded.
double step_of(const Json& accessor) {
  constexpr double least_span = 255;
  const AccessorType shape = shape_of(accessor);
  if (!is_integer(shape.type)) return 0;
  const Vector sides =
      difference(accessor["max"].numbers_or<3>({}), accessor["min"].numbers_or<3>({}));
  if (std::ranges::max(sides) < least_span) return 0;
  return with_scalar_type(shape.type,
                          [&]<class T>(T) { return decode_scalar(T{1}, shape.normalized); });
}

void add_implied(const Attribute& attribute, const Json& accessor, QuantizationError& error) {
  // The worst for octahedral codes of 8 bits, decoded to 8 bits.
  constexpr double byte_angle = 1.5;
  const AccessorType shape = shape_of(accessor);
  if (!shape.normalized || attribute.morph_target != no_id) return;
  const bool is_byte = scalar_size(shape.type) == 1;
  const double step = is_byte ? 1.0 / 255 : 1.0 / 32767;
  const auto raise = [](double& value, double least) { value = std::max(value, least); };
  if (attribute.name == "NORMAL") raise(error.normal, is_byte ? byte_angle : byte_angle / 2);
  if (attribute.name == "TANGENT") raise(error.tangent, is_byte ? byte_angle : byte_angle / 2);
  if (attribute.name.starts_with("TEXCOORD_")) raise(error.uv, std::max(step, 0x1p-12));
  if (attribute.name.starts_with("COLOR_")) raise(error.color, 2 * step);
  if (attribute.name.starts_with("WEIGHTS_")) raise(error.joint_weight, 2 * step);
}

}  // namespace

std::optional<QuantizationError> read_stated_error(const Json& root) {
  for (const Json& buffer : root["buffers"].items()) {
    if (buffer["extras"].kind() != Json::Kind::object) continue;
    const Json& statement = buffer["extras"][statement_key];
    if (statement.kind() != Json::Kind::object) continue;
    QuantizationError error;
    for (const auto& [name, value] : quantization_error_kinds) {
      if (statement[name].kind() == Json::Kind::number)
        error.*value = std::abs(statement[name].number());
    }
    return error;
  }
  return std::nullopt;
}

void state_error(Json& root, const QuantizationError& error) {
  Json statement = Json::object();
  for (const auto& [name, value] : quantization_error_kinds) {
    if (error.*value != 0) statement.edit(name) = error.*value;
  }
  // The container keeps the first buffer that is no fallback.
  const std::span<const Json> buffers = root["buffers"].items();
  const auto has_data = [](const Json& buffer) { return meshopt_extension_of(buffer).empty(); };
  const auto place =
      static_cast<std::size_t>(std::ranges::find_if(buffers, has_data) - buffers.begin());
  if (place == buffers.size()) root.edit("buffers").push(Json::object());
  Json& extras = root.edit("buffers", place).edit("extras");
  if (!extras || extras.kind() == Json::Kind::object) extras.edit(statement_key) = statement;
}

std::optional<QuantizationError> quantization_error_of(const Asset& asset, const Scene& scene) {
  const Json& root = asset.model.root;
  if (const auto stated = read_stated_error(root)) return stated;
  if (!is_required(root, quantization_extension)) return std::nullopt;
  QuantizationError error;
  std::vector<double> steps(scene.prototypes.size());
  for (const Primitive& primitive : asset.primitives) {
    for (const Attribute& attribute : primitive.attributes) {
      add_implied(attribute, asset.accessor(attribute.accessor), error);
    }
    if (const Attribute* const positions = primitive.find("POSITION")) {
      steps[primitive.mesh] =
          std::max(steps[primitive.mesh], step_of(asset.accessor(positions->accessor)));
    }
  }
  // Half a step on each axis, and a little for the rounding of the transform.
  constexpr double steps_moved = 0.51 * std::numbers::sqrt3;
  const std::vector<Transform> world = world_transforms(scene.nodes);
  for (std::size_t id = 0; id < scene.nodes.size(); ++id) {
    const std::uint32_t mesh = scene.nodes[id].prototype;
    if (mesh == no_id || steps[mesh] == 0) continue;
    for_each_rigid_placement(scene, world, id, [&](const Transform& transform) {
      error.position = std::max(error.position, steps_moved * steps[mesh] * transform.stretch());
    });
  }
  return error;
}

}  // namespace trilace::io::gltf
