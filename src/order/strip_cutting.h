#pragma once

#include <vector>

#include "core/scratch.h"
#include "trilace/strips.h"

namespace trilace {

/// Cuts the output of `write_strips` to `options.max_strip` and, unless swaps are allowed, at each
/// swap. Of all such cuts that keep the triangles' order, this one needs the fewest indices.
std::vector<std::uint32_t> cut_strips(std::span<const std::uint32_t> strips,
                                      const StripOptions& options, const Context& context);

}  // namespace trilace
