#include "formats/gltf/quantize/tracks.h"

#include <algorithm>

#include "pack/write/exponents.h"

namespace trilace::io::gltf {
namespace {

using Kind = Keyframes::Kind;

constexpr int scale_bits = 14;
constexpr int weight_bits = 10;
/// Below this share of its size, a float's digits are noise.
constexpr double least_share = 0x1p-21;

double largest_of(std::span<const float> values) {
  const auto [least, most] = std::ranges::minmax(values);
  return std::max(-least, most);
}

/// In the terms of `Keyframes::distance`.
double tolerance_of(const Keyframes& keys, const TrackPrecision& precision) {
  if (keys.kind == Kind::rotation) return 1.0 / (1U << precision.rotation_bits);
  if (keys.kind == Kind::scale) return 1.0 / (1 << scale_bits);
  if (keys.kind == Kind::weights) return 1.0 / (1 << weight_bits);
  const double size = largest_of(keys.values);
  const auto& [distance, is_by_meshes] = precision.translation;
  return std::max(is_by_meshes ? distance : std::min(distance, size * 0x1p-16), size * least_share);
}

int exponent_of(const Keyframes& keys, const TrackPrecision& precision) {
  double step = tolerance_of(keys, precision);
  if (keys.kind == Kind::scale) {
    double smallest = HUGE_VAL;
    for (const float scale : keys.values) {
      if (scale != 0) smallest = std::min<double>(smallest, std::abs(scale));
    }
    step *= smallest;
  }
  return std::isnormal(step) ? lace::exponent_under(step * 1.001) : 0;
}

}  // namespace

std::vector<std::size_t> find_needed_keys(const Keyframes& keys, const TrackPrecision& precision) {
  const double tolerance = tolerance_of(keys, precision);
  std::vector<float> value;
  const auto spans = [&](std::size_t from, std::size_t to) {
    // A chord of 1 is a turn of 120 degrees. Near 180, rounding could reverse the shorter way.
    if (keys.kind == Kind::rotation && keys.distance(keys.key(from), keys.key(to)) > 1)
      return false;
    for (std::size_t i = from + 1; i < to; ++i) {
      keys.interpolate(from, to, keys.times[i], value);
      if (keys.distance(keys.key(i), value) > tolerance) return false;
    }
    return true;
  };
  // A galloping search for each next key keeps the time near linear.
  const std::size_t last = keys.times.size() - 1;
  std::vector<std::size_t> kept{0};
  while (kept.back() != last) {
    const std::size_t from = kept.back();
    std::size_t good = from + 1;
    std::size_t bad = last + 1;
    while (good + 1 < bad) {
      const std::size_t tried = bad > last ? std::min((2 * good) - from, last) : (good + bad) / 2;
      (spans(from, tried) ? good : bad) = tried;
    }
    kept.push_back(good);
  }
  return kept;
}

Encoded encode_keys(const Keyframes& keys, std::span<const std::size_t> kept,
                    const TrackPrecision& precision) {
  const std::uint32_t components =
      keys.kind == Kind::weights ? 1 : static_cast<std::uint32_t>(keys.width());
  std::vector<Value> values;
  for (const std::size_t key : kept) {
    for (std::size_t i = 0; i < keys.width(); ++i) {
      if (i % components == 0) values.emplace_back();
      values.back()[i % components] = keys.key(key)[i];
    }
  }
  if (keys.kind != Kind::rotation)
    return encode_multiples(values, components, exponent_of(keys, precision));
  return encode(
      {ScalarType::int16, 4, true}, meshopt::Filter::quaternion, values.size(),
      [&](std::size_t i) { return meshopt::quaternion_code(values[i], precision.rotation_bits); });
}

}  // namespace trilace::io::gltf
