#pragma once

#include <cstddef>
#include <span>

#include "trilace/context.h"
#include "trilace/result.h"
#include "trilace/spans.h"
#include "trilace/triangle_order.h"

namespace trilace {

inline constexpr std::size_t max_coded_components = 16;

struct CompressionOrderOptions {
  /// Also keeps down the misses of `CacheTarget::gpu`. If false, only bytes count.
  bool weighs_misses = true;
  Effort effort = Effort::normal;
};

/// Reorders the triangle list of one draw in place, so that its indices and vertices take fewer
/// bytes in glTF's meshopt compression, after gzip. Number the vertices by first use afterwards.
///
/// `values` has `components` numbers for each vertex, 3 to 16: its position, then whatever else is
/// stored for it, each in units of the step that it is quantized to.
///
/// Every triangle and its winding are kept, but its corners may rotate, as they do in that codec.
/// The same input gives the same order on every machine and with any executor. Time and memory are
/// linear in the number of triangles.
///
/// Fails, leaving `indices` as it was, if its size is no multiple of 3, an index is past the last
/// vertex, a value is not finite, an option is out of range, or the job is cancelled.
Result<void> order_for_compression(IndexSpan indices, std::span<const float> values,
                                   std::size_t components,
                                   const CompressionOrderOptions& options = {},
                                   const Context& context = {});

}  // namespace trilace
