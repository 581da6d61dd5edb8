#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace trilace {

/// A signed number of 8, 16 or 32 bits, such as 4.12.
struct FixedPoint {
  /// With the sign.
  std::uint32_t integer_bits = 16;
  std::uint32_t fraction_bits = 0;

  bool is_valid() const {
    const std::uint64_t bits = std::uint64_t{integer_bits} + fraction_bits;
    return integer_bits > 0 && (bits == 8 || bits == 16 || bits == 32);
  }
};

/// As a scale, asks for the largest power of two at which the positions fit.
inline constexpr double fitted_scale = 0;

/// How a `.h` file holds its arrays.
struct HeaderOptions {
  /// Starts every identifier. If empty, the file's name does.
  std::string name = {};
  /// If false, vertices are written out in the order in which they are drawn.
  bool indexed = true;
  /// With none, positions are floats. A position that does not fit is an error.
  std::optional<FixedPoint> fixed = {};
  /// Multiplies the positions.
  double scale = 1;
};

}  // namespace trilace
