#pragma once

#include <vector>

#include "core/adjacency.h"

namespace trilace {

/// Turns triangles into strips with restart markers between them, keeping their order and winding.
/// A strip goes on while the next triangle lies across an edge. No triangle may repeat a vertex.
std::vector<std::uint32_t> write_strips(std::span<const std::uint32_t> triangles);

}  // namespace trilace
