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

/// The bytes that a list or strips read from a buffer of vertices of `vertex_size` bytes, through a
/// direct-mapped cache of 128 KiB in lines of 64. At best that is each vertex in use, once.
///
/// Fails if an index is not below `vertex_count`, or the size is 0 or over 65,536.
Result<std::uint64_t> count_fetched_bytes(std::span<const std::uint32_t> indices,
                                          std::size_t vertex_count, std::size_t vertex_size);

}  // namespace trilace
