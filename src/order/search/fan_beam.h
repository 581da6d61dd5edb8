#pragma once

#include "core/adjacency.h"
#include "order/search/weights.h"
#include "trilace/vertex_cache.h"

namespace trilace {

inline constexpr std::uint32_t largest_beam_batch = 256;

struct FanBeamPlan {
  std::uint32_t cache_size = 16;
  /// The partial orders kept at each step. Time and memory grow with it.
  std::uint32_t width = 8;
  /// Orders that score this much worse than the best are dropped, even if there is room.
  int margin = 400;
  FanBeamWeights weights = {};
  /// Followed beside the FIFO and the AMD-like model. If it is a FIFO, it holds a whole batch, of
  /// at most `largest_beam_batch` vertices.
  CacheModel batch = nvidia_model;
};

/// Writes the triangles of one partition to `ordered`, corners as they were. None may repeat a
/// vertex. Reports its progress, and writes nothing if cancelled.
void search_beam(const TriangleList& partition, const FanBeamPlan& plan,
                 std::span<std::uint32_t> ordered, const Context& context);

}  // namespace trilace
