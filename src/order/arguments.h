#pragma once

#include "core/adjacency.h"
#include "trilace/batches.h"
#include "trilace/overdraw.h"
#include "trilace/result.h"
#include "trilace/strips.h"
#include "trilace/triangle_order.h"
#include "trilace/vertex_cache.h"

namespace trilace {

Result<TriangleList> check_list(std::span<const std::uint32_t> indices, std::size_t vertex_count);
/// As `check_list`, for indices that may hold restart markers and come in any number.
Result<void> check_strips(std::span<const std::uint32_t> indices, std::size_t vertex_count);
Result<void> check_cache_model(const CacheModel& model);
Result<void> check_options(const OrderOptions& options);
Result<void> check_options(const StripOptions& options);
Result<void> check_options(const OverdrawOptions& options);
Result<void> check_options(const BatchOptions& options);

/// The models whose misses a target counts.
std::vector<CacheModel> models_of(const CacheTarget& target);

Error invalid_argument(std::string message);
/// Fails if the job has been cancelled.
Result<void> check_not_cancelled(const Context& context);

}  // namespace trilace
