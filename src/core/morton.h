#pragma once

#include <array>
#include <cstdint>

namespace trilace {

/// Each number with two zeros before each of its bits. Three of these, shifted by 0, 1 and 2, make
/// a Morton code.
inline constexpr std::array<std::uint32_t, 2048> morton_spread = [] {
  std::array<std::uint32_t, 2048> table = {};
  for (std::uint32_t i = 1; i < table.size(); ++i) table[i] = (table[i / 2] << 3) | (i % 2);
  return table;
}();

}  // namespace trilace
