#pragma once

#include <variant>

#include "order/codec/codec_plan.h"
#include "order/search/annealing.h"
#include "order/search/beam_search.h"
#include "order/search/fan_beam.h"
#include "order/search/fan_walk.h"
#include "trilace/batches.h"
#include "trilace/compression_order.h"
#include "trilace/strips.h"
#include "trilace/triangle_order.h"

// What each option means for the searches.

namespace trilace {

FanPlan list_fan_plan(const CacheTarget& target);
/// For `normal` and `best`.
std::variant<FanBeamPlan, BeamPlan> list_beam_plan(const OrderOptions& options);

/// Parts that are repeated gain more from being walked alike, which deflate finds, than from short
/// deltas.
CodecPlan codec_plan(const CompressionOrderOptions& options, bool is_for_repeated_components);

/// For batches of at most `largest_beam_batch` vertices.
FanBeamPlan batch_beam_plan(const BatchOptions& options);

bool asks_for_fewest_indices(const StripOptions& options);
/// How the triangles that stay out of the strips are ordered.
OrderOptions list_options_of(const StripOptions& options);
FanPlan strip_fan_plan(const StripOptions& options);
/// For `normal` and `best`, with a cache.
BeamPlan strip_beam_plan(const StripOptions& options);
AnnealingPlan strip_annealing_plan(const StripOptions& options);

}  // namespace trilace
