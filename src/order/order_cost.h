#pragma once

#include <limits>

#include "core/adjacency.h"
#include "trilace/strips.h"
#include "trilace/triangle_order.h"
#include "trilace/vertex_cache.h"

namespace trilace {

inline constexpr std::uint64_t no_cost_limit = std::numeric_limits<std::uint64_t>::max();

/// The misses of a list, or some number over `limit` once they pass it.
std::uint64_t order_cost(const TriangleList& list, const CacheModel& model, const Context& context,
                         std::uint64_t limit = no_cost_limit);

/// The same, summed over the target's models.
std::uint64_t order_cost(const TriangleList& list, const CacheTarget& target,
                         const Context& context, std::uint64_t limit = no_cost_limit);

/// What strips with restart markers will cost once joined: their indices, and with a cache their
/// misses too.
std::uint64_t strip_cost(std::span<const std::uint32_t> strips, std::size_t vertex_count,
                         const StripOptions& options, const Context& context);

}  // namespace trilace
