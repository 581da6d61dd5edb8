#include "core/scene/keyframes.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/vector_math.h"

namespace trilace {
namespace {

double dot_of(std::span<const float> a, std::span<const float> b) {
  double total = 0;
  for (std::size_t i = 0; i < a.size(); ++i) total += double{a[i]} * b[i];
  return total;
}

/// sin(t θ) / sin θ for a cosine that is not negative, by the series of Eberly, "A Fast and
/// Accurate Algorithm for Computing SLERP", 2011. Unlike `std::sin`, it is the same on every
/// machine.
double slerp_weight(double cosine, double t) {
  double term = t;
  double total = t;
  for (int i = 1; std::abs(term) > 1e-9; ++i) {
    term *= ((t * t) - (i * i)) / (i * ((2 * i) + 1)) * (cosine - 1);
    total += term;
  }
  return total;
}

double largest_at_keys(const Keyframes& own, const Keyframes& other) {
  std::vector<float> value;
  double largest = 0;
  std::size_t from = 0;
  for (std::size_t i = 0; i < own.times.size(); ++i) {
    while (from + 1 < other.times.size() && other.times[from + 1] <= own.times[i]) ++from;
    other.interpolate(from, std::min(from + 1, other.times.size() - 1), own.times[i], value);
    largest = std::max(largest, own.distance(own.key(i), value));
  }
  return largest;
}

}  // namespace

void Keyframes::interpolate(std::size_t from, std::size_t to, float time,
                            std::vector<float>& value) const {
  const std::span<const float> a = key(from);
  const std::span<const float> b = key(to);
  value.assign(a.begin(), a.end());
  if (is_step || from == to) return;
  const double t = as_fraction((double{time} - times[from]) / (double{times[to]} - times[from]));
  std::array weights{1 - t, t};
  if (kind == Kind::rotation) {
    const double cosine = dot_of(a, b);
    for (double& weight : weights) weight = slerp_weight(std::min(std::abs(cosine), 1.0), weight);
    weights[1] = std::copysign(weights[1], cosine);
  }
  for (std::size_t i = 0; i < value.size(); ++i) {
    value[i] = static_cast<float>((weights[0] * a[i]) + (weights[1] * b[i]));
  }
}

double Keyframes::distance(std::span<const float> a, std::span<const float> b) const {
  std::array factors{1.0, 1.0};
  if (kind == Kind::rotation) {
    factors = {1 / std::sqrt(dot_of(a, a)),
               std::copysign(1 / std::sqrt(dot_of(b, b)), dot_of(a, b))};
  }
  double squares = 0;
  double largest = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const double gap = (factors[0] * a[i]) - (factors[1] * b[i]);
    squares += gap * gap;
    const float unit = kind == Kind::scale ? std::max(std::abs(a[i]), std::abs(b[i])) : 1;
    if (gap != 0) largest = std::max(largest, std::abs(gap) / unit);
  }
  return kind == Kind::weights || kind == Kind::scale ? largest : std::sqrt(squares);
}

std::optional<Keyframes> keyframes_of(const Clip::Track& track) {
  constexpr std::array<std::string_view, 4> properties{"translation", "rotation", "scale",
                                                       "weights"};
  const auto property = std::ranges::find(properties, track.property);
  if (track.node == no_id || property == properties.end() || track.times->empty() ||
      (track.interpolation != "LINEAR" && track.interpolation != "STEP")) {
    return std::nullopt;
  }
  const Keyframes keys{static_cast<Keyframes::Kind>(property - properties.begin()),
                       track.interpolation == "STEP", *track.times, *track.values};
  const bool is_rotation = keys.kind == Keyframes::Kind::rotation;
  const std::size_t width = keys.kind == Keyframes::Kind::weights ? keys.width()
                            : is_rotation                         ? 4
                                                                  : 3;
  const auto is_in_range = [](float x) { return std::abs(x) < 1e30F; };
  if (width == 0 || keys.values.size() != width * keys.times.size() ||
      !std::ranges::all_of(keys.values, is_in_range) ||
      !std::ranges::all_of(keys.times, is_in_range) ||
      std::ranges::adjacent_find(keys.times, std::greater_equal<>()) != keys.times.end()) {
    return std::nullopt;
  }
  for (std::size_t i = 0; i < keys.times.size() && is_rotation; ++i) {
    if (std::abs(dot_of(keys.key(i), keys.key(i)) - 1) > 0.01) return std::nullopt;
  }
  return keys;
}

double largest_difference(const Keyframes& a, const Keyframes& b) {
  const double largest = std::max(largest_at_keys(a, b), largest_at_keys(b, a));
  return a.kind == Keyframes::Kind::rotation ? 2 * degrees_of_chord(largest) : largest;
}

double QuantizationError::* error_of(Keyframes::Kind kind) {
  constexpr std::array members{&QuantizationError::translation, &QuantizationError::rotation,
                               &QuantizationError::scale, &QuantizationError::morph_weight};
  return members[static_cast<std::size_t>(kind)];
}

}  // namespace trilace
