#pragma once

#include "core/checks.h"
#include "trilace/batches.h"
#include "trilace/meshlets.h"
#include "trilace/overdraw.h"
#include "trilace/result.h"
#include "trilace/strips.h"
#include "trilace/triangle_order.h"
#include "trilace/vertex_cache.h"

namespace trilace {

Result<void> check_cache_model(const CacheModel& model);
Result<void> check_options(const OrderOptions& options);
Result<void> check_options(const StripOptions& options);
Result<void> check_options(const OverdrawOptions& options);
Result<void> check_options(const BatchOptions& options);
Result<void> check_options(const MeshletOptions& options);

Result<void> check_position(PositionSpan positions, std::uint32_t vertex);

/// The models whose misses a target counts.
std::vector<CacheModel> models_of(const CacheTarget& target);

}  // namespace trilace
