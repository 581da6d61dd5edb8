#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "trilace/context.h"
#include "trilace/result.h"

namespace trilace {

/// Numbers vertices from 0 in the order in which the draws first use them, so that they are fetched
/// front to back. Draws are lists or strips, and are rewritten in place; restart markers stay.
///
/// Returns the old number of each new vertex: `new_vertices[i] = old_vertices[result[i]]`. Unused
/// vertices get no number.
///
/// Fails, changing nothing, if an index is not below `vertex_count`.
Result<std::vector<std::uint32_t>> order_vertices(std::span<const std::span<std::uint32_t>> draws,
                                                  std::size_t vertex_count,
                                                  const Context& context = {});

}  // namespace trilace
