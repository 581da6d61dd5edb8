#pragma once

#include "core/adjacency.h"
#include "order/weights.h"
#include "trilace/vertex_cache.h"

namespace trilace {

enum class BeamGoal : std::uint8_t {
  fifo_list,
  /// A list for the FIFO, the plan's batches and the AMD-like model, as the weights say.
  batched_list,
  fifo_strips,
};

inline constexpr std::uint32_t largest_beam_width = 1024;
inline constexpr std::uint32_t largest_beam_batch = 256;
inline constexpr std::uint32_t most_jump_vertices = 10;

struct BeamPlan {
  BeamGoal goal = BeamGoal::fifo_list;
  std::uint32_t cache_size = 16;
  /// The partial orders kept at each step. Time and memory grow with it.
  std::uint32_t width = 8;
  /// Orders that score this much worse than the best are dropped, even if there is room.
  int margin = 256;
  /// An order may jump to the fan of the oldest unfinished vertex in the FIFO, and to those of the
  /// next `jump_vertices` that have at most `most_live_to_jump` triangles left.
  std::uint32_t jump_vertices = 2;
  std::uint32_t most_live_to_jump = 3;
  BeamWeights weights = {};
  /// Its cache holds a whole batch, of at most `largest_beam_batch` vertices.
  CacheModel batch = nvidia_model;
  /// Pieces can be lined up with the batches of only one model.
  bool favours_amd = false;
};

/// Writes the triangles of one piece to `ordered`, corners as they were. None may repeat a vertex.
/// Reports its progress, and writes nothing if cancelled.
void search_beam(const TriangleList& piece, const BeamPlan& plan, std::span<std::uint32_t> ordered,
                 const Context& context);

}  // namespace trilace
