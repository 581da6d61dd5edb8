#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <utility>

namespace trilace {

/// Calls `visit(corners, starts_run)` for each triangle that the strip draws. A swap leaves out one
/// triangle, and a stitch, which starts a run, two or more in a row.
template <class Visit>
void for_each_in_runs(std::span<const std::uint32_t> strip, const Visit& visit) {
  std::size_t left_out = 2;
  for (std::size_t i = 0; i + 2 < strip.size(); ++i) {
    const std::array corners{strip[i + (i % 2)], strip[i + 1 - (i % 2)], strip[i + 2]};
    if (corners[0] == corners[1] || corners[1] == corners[2] || corners[2] == corners[0]) {
      ++left_out;
    } else {
      visit(corners, std::exchange(left_out, 0) >= 2);
    }
  }
}

}  // namespace trilace
