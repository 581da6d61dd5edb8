// Made of operations that IEEE 754 rounds exactly. C libraries differ in the last bit of theirs,
// which would give a posed model other bytes on each system.

#pragma once

#include <cmath>
#include <numbers>

namespace trilace::ps1::decoding {

/// The sine of `angle` plus so many quarter turns, by Taylor's series within an eighth of a turn.
inline double sine(double angle, unsigned quarter_turns = 0) {
  int quotient = 0;
  const double x = std::remquo(angle, std::numbers::pi / 2, &quotient);
  const unsigned quadrant = (static_cast<unsigned>(quotient) + quarter_turns) % 4;
  const bool is_cosine = quadrant % 2 == 1;
  double sum = 1;
  for (int n = is_cosine ? 18 : 19; n > 1; n -= 2) sum = 1 - (sum * x * x / (n * (n - 1)));
  const double value = is_cosine ? sum : x * sum;
  return quadrant < 2 ? value : -value;
}

inline double cosine(double angle) { return sine(angle, 1); }

/// For `x` from -1 to 1. The angle is halved until the series of the arctangent is short.
inline double arc_cosine(double x) {
  constexpr int halvings = 3;
  const double size = std::abs(x);
  double tangent = std::sqrt((1 - size) / (1 + size));
  for (int i = 0; i < halvings; ++i) tangent /= 1 + std::sqrt(1 + (tangent * tangent));
  double sum = 0;
  for (int n = 17; n > 0; n -= 2) sum = (1.0 / n) - (sum * tangent * tangent);
  const double angle = (2 << halvings) * tangent * sum;
  return x < 0 ? std::numbers::pi - angle : angle;
}

}  // namespace trilace::ps1::decoding
