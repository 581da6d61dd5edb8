#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace trilace {

/// One strip that draws the same triangles, with degenerate ones in place of the restart markers.
/// Every strip must have at least three indices. A marker stays where the stitched strip would
/// pass `most_indices`, unless that is 0.
std::vector<std::uint32_t> stitch_strips(std::span<const std::uint32_t> strips,
                                         std::size_t most_indices);

/// Removes the strips that draw fewer than `min_strip` triangles, and returns those as a list.
std::vector<std::uint32_t> take_short_strips(std::vector<std::uint32_t>& strips,
                                             std::uint32_t min_strip);

}  // namespace trilace
