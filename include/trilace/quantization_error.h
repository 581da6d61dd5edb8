#pragma once

#include <array>
#include <string_view>

namespace trilace {

/// The most that quantizing has changed each kind of value.
struct QuantizationError {
  /// A distance in the scene at rest.
  double position = 0;
  /// These two are angles, in degrees.
  double normal = 0;
  double tangent = 0;
  /// These are for any one component.
  double uv = 0;
  double color = 0;
  /// Of one joint's share in a vertex.
  double joint_weight = 0;
  /// Of a morph target's deltas: for positions, in their mesh's own units, and for directions.
  double morph_position = 0;
  double morph_direction = 0;
  /// These are for animation tracks, at any time: a distance in the parent node's units, an angle
  /// in degrees, a share of the scale on any one axis, and a morph target's weight.
  double translation = 0;
  double rotation = 0;
  double scale = 0;
  double morph_weight = 0;

  bool operator==(const QuantizationError&) const = default;
};

struct QuantizationErrorKind {
  std::string_view name;
  double QuantizationError::* value;
};

inline constexpr std::array<QuantizationErrorKind, 12> quantization_error_kinds{{
    {"position", &QuantizationError::position},
    {"normal", &QuantizationError::normal},
    {"tangent", &QuantizationError::tangent},
    {"uv", &QuantizationError::uv},
    {"color", &QuantizationError::color},
    {"joint_weight", &QuantizationError::joint_weight},
    {"morph_position", &QuantizationError::morph_position},
    {"morph_direction", &QuantizationError::morph_direction},
    {"translation", &QuantizationError::translation},
    {"rotation", &QuantizationError::rotation},
    {"scale", &QuantizationError::scale},
    {"morph_weight", &QuantizationError::morph_weight},
}};

/// Of one after the other.
inline QuantizationError operator+(QuantizationError a, const QuantizationError& b) {
  for (const QuantizationErrorKind& kind : quantization_error_kinds) a.*kind.value += b.*kind.value;
  return a;
}

}  // namespace trilace
