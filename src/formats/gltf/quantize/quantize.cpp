#include "formats/gltf/quantize/quantize.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/checks.h"
#include "core/scene/scene_graph.h"
#include "core/try.h"
#include "formats/gltf/extensions.h"
#include "formats/gltf/quantize/quantizer.h"
#include "formats/gltf/read/nodes.h"
#include "formats/gltf/stated_error.h"

namespace trilace::io::gltf {
namespace {

/// Up to three digits, with a margin for the floats that a reader computes it in.
double rounded_up(double error) {
  const double raised = error * 1.0051;
  return Json::number_of(fmt::format("{:.2e}", raised)).number();
}

/// Whether core glTF lacks the type of any attribute.
bool needs_extension(const Asset& asset, const Model& model) {
  const std::span<const Json> accessors = model.root["accessors"].items();
  const auto needs_it = [&](const Attribute& attribute) {
    const AccessorType shape = shape_of(accessors[attribute.accessor]);
    const bool is_vector =
        attribute.name == "POSITION" || attribute.name == "NORMAL" || attribute.name == "TANGENT";
    const bool is_signed = shape.type == ScalarType::int8 || shape.type == ScalarType::int16;
    return is_integer(shape.type) &&
           (is_vector || (is_signed && attribute.name.starts_with("TEXCOORD_")));
  };
  return std::ranges::any_of(asset.primitives, [&](const Primitive& primitive) {
    return std::ranges::any_of(primitive.attributes, needs_it);
  });
}

}  // namespace

Result<void> check_options(const QuantizeOptions& options) {
  const auto check = [](std::string_view name, std::uint32_t bits, BitRange range) -> Result<void> {
    if (bits == 0 || (bits >= range.least && bits <= range.most)) return {};
    return invalid_argument(
        fmt::format("{} must be from {} to {}", mention_option(name), range.least, range.most));
  };
  TRILACE_CHECK(check("position_bits", options.position_bits, position_bit_range));
  TRILACE_CHECK(check("uv_bits", options.uv_bits, uv_bit_range));
  TRILACE_CHECK(check("normal_bits", options.normal_bits, direction_bit_range));
  TRILACE_CHECK(check("color_bits", options.color_bits, color_bit_range));
  TRILACE_CHECK(check("rotation_bits", std::max(options.rotation_bits, 1U), direction_bit_range));
  if (!std::isfinite(options.max_error) || options.max_error < 0) {
    return invalid_argument(mention_option("max_error") + " must be a finite distance");
  }
  if (options.position_bits == 0 || options.max_error == 0) return {};
  return invalid_argument(fmt::format("give only one of {} and {}", mention_option("position_bits"),
                                      mention_option("max_error")));
}

Model quantized(const Asset& asset, const QuantizeOptions& options, Compression compression,
                const Context& context, QuantizationError& error) {
  or_throw(check_options(options));
  if (asset.unknown_requirement != nullptr)
    throw unknown_extension_error(*asset.unknown_requirement);
  Scene scene;
  Budget budget = asset.budget;
  read_nodes(asset, budget, scene);
  Model model = asset.with_draco.value_or(asset.model);
  Quantizer quantizer{asset,   scene, world_transforms(scene.nodes), options, compression,
                      context, model, AccessorEditor(asset, model)};
  const std::vector<double> mesh_sizes = quantize_positions(quantizer);
  quantize_attributes(quantizer);
  quantize_animations(quantizer, mesh_sizes);
  if (needs_extension(asset, model)) require_extension(model.root, quantization_extension);

  for (const auto& [name, value] : quantization_error_kinds) {
    error.*value = rounded_up(quantizer.error.*value);
    if (value == &QuantizationError::position && options.max_error != 0) {
      error.*value = std::min(error.*value, options.max_error);
    }
  }
  state_error(model.root,
              quantization_error_of(asset, scene).value_or(QuantizationError{}) + error);
  return model;
}

}  // namespace trilace::io::gltf
