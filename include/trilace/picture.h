#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace trilace {

/// Red, green, blue and alpha.
using Pixel = std::array<std::uint8_t, 4>;

struct Picture {
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  /// Row by row, from the top.
  std::vector<Pixel> pixels = {};
};

}  // namespace trilace
