// Rounds the attributes that need no grid: directions, UVs, colours and skin weights.

#include <algorithm>
#include <numeric>
#include <ranges>
#include <set>

#include "core/vector_math.h"
#include "formats/gltf/quantize/quantizer.h"
#include "formats/gltf/references.h"

namespace trilace::io::gltf {
namespace {

using meshopt::Code;
using VertexData = AccessorEditor::VertexData;

constexpr std::uint32_t usual_normal_bits = 8;
constexpr std::uint32_t usual_uv_bits = 12;
/// Linear colours need about as many for a step to be one level of sRGB in the darks.
constexpr std::uint32_t fine_color_bits = 12;

Vector vector_of(const Value& value) { return {value[0], value[1], value[2]}; }

bool lie_within(std::span<const Value> values, double least, double most) {
  return std::ranges::all_of(values, [&](const Value& value) {
    return std::ranges::min(value) >= least && std::ranges::max(value) <= most;
  });
}

/// As normalized integers of 8 or 16 bits, of which only the top `bits` are in use. The greatest
/// value stays exact.
Encoded encode_normalized(std::span<const Value> values, std::uint32_t components,
                          std::uint32_t bits, bool is_signed) {
  const std::uint32_t stored_bits = bits <= 8 ? 8 : 16;
  const std::int32_t one = (1 << (stored_bits - (is_signed ? 1 : 0))) - 1;
  const std::int32_t step = 1 << (stored_bits - bits);
  const std::array types{ScalarType::uint8, ScalarType::int8, ScalarType::uint16,
                         ScalarType::int16};
  const AccessorType shape{types[(stored_bits == 8 ? 0 : 2) + (is_signed ? 1 : 0)], components,
                           true};
  return encode(shape, meshopt::Filter::none, values.size(), [&](std::size_t i) {
    Code code = {};
    for (std::size_t k = 0; k < components; ++k) {
      code[k] = std::clamp(step * nearest_integer(values[i][k] * one / step), -one, one);
    }
    return code;
  });
}

class AttributeQuantizer {
 public:
  explicit AttributeQuantizer(Quantizer& quantizer)
      : quantizer_(quantizer), options_(quantizer.options), editor_(quantizer.editor) {}

  void round(std::size_t id, const VertexData& data) {
    const std::uint32_t given_bits = bits_given_for(data.semantic);
    if (given_bits == no_bits || (data.is_quantized && given_bits == 0)) return;
    std::vector<Value> values = editor_.read(id, data.is_delta);
    const std::uint32_t components = shape_of(quantizer_.asset.accessor(id)).components;
    if (values.empty()) return;
    if (data.semantic == Semantic::uv) {
      if (!data.is_delta) round_uvs(id, data, values, components);
    } else if (data.semantic == Semantic::color) {
      if (!data.is_delta) round_colors(id, values, components);
    } else if (data.is_delta) {
      round_direction_deltas(id, values, components);
    } else {
      round_directions(id, data.semantic, std::move(values), components);
    }
  }

 private:
  static constexpr std::uint32_t no_bits = UINT32_MAX;

  std::uint32_t bits_given_for(Semantic semantic) const {
    if (semantic == Semantic::normal || semantic == Semantic::tangent) return options_.normal_bits;
    if (semantic == Semantic::uv) return options_.uv_bits;
    return semantic == Semantic::color ? options_.color_bits : no_bits;
  }

  std::uint32_t normal_bits() const {
    return options_.normal_bits != 0 ? options_.normal_bits : usual_normal_bits;
  }

  void round_directions(std::size_t id, Semantic semantic, std::vector<Value> values,
                        std::uint32_t components) {
    const std::uint32_t bits = normal_bits();
    for (Value& value : values) {
      // glTF has no normal of length 0.
      const auto [x, y, z] = normalized(vector_of(value), {0, 0, 1});
      value = {x, y, z, components == 4 ? std::copysign(1.0, value[3]) : 0};
    }
    const AccessorType shape{bits <= 8 ? ScalarType::int8 : ScalarType::int16, components, true};
    const auto octahedral_of = [&](std::size_t i) {
      Code code = meshopt::octahedral_code(vector_of(values[i]), bits);
      code[3] = static_cast<std::int32_t>(values[i][3]) * (bits <= 8 ? INT8_MAX : INT16_MAX);
      return code;
    };
    // Plain components are closer, but only with all of a type's bits are they of unit length.
    const bool is_plain = quantizer_.compression == Compression::none && bits % 8 == 0;
    const std::vector<Value> rounded = editor_.replace(
        id, is_plain ? encode_normalized(values, components, bits, true)
                     : encode(shape, meshopt::Filter::octahedral, values.size(), octahedral_of));
    double chord = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Vector gap = difference(vector_of(values[i]), normalized(vector_of(rounded[i])));
      chord = std::max(chord, dot(gap, gap));
    }
    quantizer_.raise(
        semantic == Semantic::normal ? &QuantizationError::normal : &QuantizationError::tangent,
        degrees_of_chord(std::sqrt(chord)));
  }

  void round_direction_deltas(std::size_t id, std::span<const Value> values,
                              std::uint32_t components) {
    const std::uint32_t bits = normal_bits();
    Encoded encoded = lie_within(values, -1, 1)
                          ? encode_normalized(values, components, bits, true)
                          : encode_multiples(values, components, 1 - static_cast<int>(bits));
    quantizer_.raise(&QuantizationError::morph_direction,
                     largest_gap(values, editor_.replace(id, std::move(encoded), true)));
  }

  /// A texture that a material repeats magnifies the error of its UVs.
  std::uint32_t uv_bits_for(const Json& material) {
    const auto [known, is_new] = uv_bits_.try_emplace(&material, usual_uv_bits);
    if (!is_new) return known->second;
    double scale = 1;
    for_each_member(material, [&](std::string_view key, const Json& value) {
      if (key != "KHR_texture_transform") return;
      for (const double x : value["scale"].numbers_or<2>({})) scale = std::max(scale, std::abs(x));
    });
    for (; scale > 1 && known->second < 23; scale /= 2) ++known->second;
    return known->second;
  }

  void round_uvs(std::size_t id, const VertexData& data, std::span<const Value> values,
                 std::uint32_t components) {
    std::uint32_t bits = options_.uv_bits;
    const Json& materials = quantizer_.asset.model.root["materials"];
    for (std::size_t i = 0; i < data.primitives.size() && options_.uv_bits == 0; ++i) {
      const Json& json = *quantizer_.asset.primitives[data.primitives[i]].json;
      const bool has_one = json["material"] && !json["extensions"]["KHR_materials_variants"];
      bits = std::max(bits, uv_bits_for(has_one ? json["material"].item_in(materials) : materials));
    }
    // Scaling UVs into range would take a change to every material. Floats hold any range, and the
    // exponential filter stores no more of them than of integers.
    const bool are_integers =
        quantizer_.compression == Compression::none && bits <= 16 && lie_within(values, 0, 1);
    Encoded encoded = are_integers ? encode_normalized(values, components, 16, false)
                                   : encode_multiples(values, components, -static_cast<int>(bits));
    quantizer_.raise(&QuantizationError::uv,
                     largest_gap(values, editor_.replace(id, std::move(encoded))));
  }

  void round_colors(std::size_t id, std::span<const Value> values, std::uint32_t components) {
    if (!lie_within(values, 0, 1)) return;
    const auto is_byte = [](const Value& value) {
      return std::ranges::all_of(
          value, [](double x) { return std::abs((x * 255) - std::round(x * 255)) < 1e-4; });
    };
    const bool is_exact = options_.color_bits == 0 && std::ranges::all_of(values, is_byte);
    const std::uint32_t bits = is_exact                   ? 8
                               : options_.color_bits != 0 ? options_.color_bits
                                                          : fine_color_bits;
    const auto filtered = [&](std::size_t i) {
      Value color = values[i];
      if (components < 4) color[3] = 1;
      return meshopt::color_code(color, bits);
    };
    const AccessorType shape{bits <= 8 ? ScalarType::uint8 : ScalarType::uint16, components, true};
    Encoded encoded =
        quantizer_.compression == Compression::meshopt_khr && !is_exact && components >= 3
            ? encode(shape, meshopt::Filter::color, values.size(), filtered)
            : encode_normalized(values, components, bits, false);
    quantizer_.raise(&QuantizationError::color,
                     largest_gap(values, editor_.replace(id, std::move(encoded))));
  }

  Quantizer& quantizer_;
  const QuantizeOptions& options_;
  AccessorEditor& editor_;
  std::map<const Json*, std::uint32_t> uv_bits_;
};

/// A primitive's joints and weights, set by set.
struct Influences {
  std::vector<std::size_t> joints;
  std::vector<std::size_t> weights;

  auto operator<=>(const Influences&) const = default;
};

Influences influences_of(const Primitive& primitive, const Asset& asset) {
  Influences found;
  for (std::size_t set = 0;; ++set) {
    const Attribute* const joints = primitive.find("JOINTS_" + std::to_string(set));
    const Attribute* const weights = primitive.find("WEIGHTS_" + std::to_string(set));
    if (joints == nullptr || weights == nullptr) return found;
    found.joints.push_back(asset.first_aliases[joints->accessor]);
    found.weights.push_back(asset.first_aliases[weights->accessor]);
  }
}

/// Gives one vertex bytes that add up to 255, by the largest remainders. Ties go by joint, so that
/// copies of a vertex stay together however their sets are ordered. False if the weights are not
/// shares of 1.
bool round_shares(std::span<const double> joints, std::span<double> weights) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  if (std::abs(total - 1) > 0.01 || std::ranges::min(weights) < 0) return false;
  double left = 255;
  for (double& weight : weights) left -= std::floor(weight *= 255 / total);
  for (; left > 0; --left) {
    const auto claim = [&](std::size_t i) {
      return std::pair(weights[i] - std::floor(weights[i]), joints[i]);
    };
    double& most =
        weights[std::ranges::max(std::views::iota(std::size_t{0}, weights.size()), {}, claim)];
    most = std::floor(most) + 1;
  }
  for (double& weight : weights) weight = std::floor(weight) / 255;
  return true;
}

void round_influences(const Influences& ids, bool owns_joints, Quantizer& quantizer) {
  AccessorEditor& editor = quantizer.editor;
  std::vector<std::vector<Value>> joints;
  std::vector<std::vector<Value>> weights;
  for (std::size_t set = 0; set < ids.joints.size(); ++set) {
    if (joints.emplace_back(editor.read(ids.joints[set])).empty() ||
        weights.emplace_back(editor.read(ids.weights[set])).empty()) {
      return;
    }
  }
  std::vector<std::vector<Value>> rounded = weights;
  std::vector<double> own_joints(4 * joints.size());
  std::vector<double> shares(own_joints.size());
  for (std::size_t vertex = 0; vertex < joints[0].size(); ++vertex) {
    for (std::size_t i = 0; i < shares.size(); ++i) {
      own_joints[i] = joints[i / 4][vertex][i % 4];
      shares[i] = weights[i / 4][vertex][i % 4];
    }
    if (!round_shares(own_joints, shares)) return;
    for (std::size_t i = 0; i < shares.size(); ++i) {
      rounded[i / 4][vertex][i % 4] = shares[i];
      if (shares[i] == 0) joints[i / 4][vertex][i % 4] = 0;
    }
  }
  for (std::size_t set = 0; set < joints.size(); ++set) {
    const std::vector<Value> stored =
        editor.replace(ids.weights[set], encode_normalized(rounded[set], 4, 8, false));
    quantizer.raise(&QuantizationError::joint_weight, largest_gap(weights[set], stored));
    if (!owns_joints || !lie_within(joints[set], 0, UINT16_MAX)) continue;
    const AccessorType shape{
        lie_within(joints[set], 0, UINT8_MAX) ? ScalarType::uint8 : ScalarType::uint16, 4};
    editor.replace(ids.joints[set],
                   encode(shape, meshopt::Filter::none, stored.size(), [&](std::size_t i) {
                     Code code;
                     std::ranges::transform(joints[set][i], code.begin(), nearest_integer);
                     return code;
                   }));
  }
}

void quantize_skin_weights(Quantizer& quantizer) {
  std::set<Influences> all;
  for (const Primitive& primitive : quantizer.asset.primitives)
    all.insert(influences_of(primitive, quantizer.asset));
  std::map<std::size_t, std::size_t> uses;
  for (const Influences& ids : all) {
    for (const std::size_t id : ids.joints) ++uses[id];
    for (const std::size_t id : ids.weights) ++uses[id];
  }
  const auto is_own = [&](std::size_t id) {
    return uses[id] == 1 && quantizer.editor.vertex_data().contains(id);
  };
  const auto is_bytes = [&](std::size_t id) {
    return shape_of(quantizer.asset.accessor(id)).type == ScalarType::uint8;
  };
  for (const Influences& ids : all) {
    if (std::ranges::all_of(ids.weights, is_own) && !std::ranges::all_of(ids.weights, is_bytes)) {
      round_influences(ids, std::ranges::all_of(ids.joints, is_own), quantizer);
    }
  }
}

}  // namespace

void quantize_attributes(Quantizer& quantizer) {
  AttributeQuantizer attributes(quantizer);
  for (const auto& [id, data] : quantizer.editor.vertex_data()) attributes.round(id, data);
  quantize_skin_weights(quantizer);
}

}  // namespace trilace::io::gltf
