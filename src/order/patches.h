#pragma once

#include "core/adjacency.h"

namespace trilace {

/// Writes a list to `ordered` as round patches of at most `most_vertices` each. Each grows
/// breadth-first from the oldest unfinished vertex of the earlier ones.
void order_in_patches(const TriangleList& list, std::uint32_t most_vertices,
                      std::span<std::uint32_t> ordered, const Context& context);

}  // namespace trilace
