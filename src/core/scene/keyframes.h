// Animation tracks with linear or step interpolation, as glTF defines them.

#pragma once

#include <optional>
#include <span>
#include <vector>

#include "trilace/scene.h"

namespace trilace {

struct Keyframes {
  enum class Kind : std::uint8_t { translation, rotation, scale, weights };

  Kind kind = Kind::translation;
  bool is_step = false;
  /// Rising.
  std::span<const float> times = {};
  /// `width()` for each time.
  std::span<const float> values = {};

  std::size_t width() const { return values.size() / times.size(); }
  std::span<const float> key(std::size_t i) const { return values.subspan(i * width(), width()); }

  /// The value at `time`, as if no key lay between these two.
  void interpolate(std::size_t from, std::size_t to, float time, std::vector<float>& value) const;
  /// How far apart two values are, in the terms of `QuantizationError`. For rotations it is the
  /// chord between them, which `degrees_of_chord` turns into half the angle.
  double distance(std::span<const float> a, std::span<const float> b) const;
};

/// None for a cubic spline, a track of anything but a node, or one that is not well formed.
std::optional<Keyframes> keyframes_of(const Clip::Track& track);

/// At any key of either, in the terms of `QuantizationError`. They have one kind and width.
double largest_difference(const Keyframes& a, const Keyframes& b);

/// The member for tracks of this kind.
double QuantizationError::* error_of(Keyframes::Kind kind);

}  // namespace trilace
