#pragma once

#include <array>
#include <cstdint>

// The constants that steer the searches. Lower scores win.

namespace trilace {

/// The searches plan for a FIFO of at most this size; a larger one gains almost nothing more.
inline constexpr std::uint32_t largest_planned_cache = 64;

/// Vertices are told apart by the triangles that they have left: 1 to 5, and more.
inline constexpr std::size_t live_classes = 6;
using ByLive = std::array<int, live_classes>;

/// Places in a FIFO of 16, as the loads that a vertex will survive: its slack.
inline constexpr std::array<int, 8> slack_knots{0, 1, 2, 4, 8, 12, 14, 15};
using BySlack = std::array<ByLive, slack_knots.size()>;

/// Interpolates between the knots. Other cache sizes stretch the middle of the table, since what
/// matters at its ends is the exact number of loads.
int weight_in_cache(const BySlack& table, std::size_t live, std::size_t slack,
                    std::size_t cache_size);

/// How the fan walk picks the vertex that starts a row, and how long a row goes on.
struct FanWeights {
  BySlack cached;
  /// For a vertex that was loaded before the current row.
  ByLive earlier_row;
  int in_last_triangle;
  /// For a fan that would straddle the end of an NVIDIA-like batch.
  int straddles_batch;
  /// For a vertex that the batch has yet to load.
  int outside_batch;
  /// A row goes on only through vertices with at most this many triangles left.
  int most_live_to_go_on;
  /// The loads in a row for a cache of 16, in each quarter of a batch. With no batches, the first.
  std::array<int, 4> row_loads;
};

/// How the beam search scores a partial order. A cache miss is about 100.
struct BeamWeights {
  /// For each vertex that is touched but not finished, and has left the FIFO.
  ByLive evicted;
  /// For each one that is still in it.
  BySlack cached;
  int miss;
  /// More for a miss of a vertex that was loaded before.
  int reload;
  /// For a triangle, by the neighbours that it leaves behind: 0 to 3.
  std::array<int, 4> open_sides;
  /// For a triangle that shares no edge with the last: in strips, a restart.
  int jump;
  /// For a strip's swap.
  int swap;
  int batch_miss;
  int amd_miss;
  /// For each unfinished vertex in the current batch, as that goes from empty to full.
  std::array<int, 5> batch_open;
  /// In fours, for an AMD-like batch as it goes from empty to full.
  std::array<int, 5> amd_fill;
};

}  // namespace trilace
