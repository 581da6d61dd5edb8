#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

// The constants that steer the searches. Lower scores win.

namespace trilace {

/// The searches plan for a FIFO of at most this size; a larger one gains almost nothing more.
inline constexpr std::uint32_t largest_planned_cache = 64;

/// Scores depend on a vertex's *live valence*, the triangles that it has left: 1 to 5, or more.
inline constexpr std::size_t live_classes = 6;
using ByLive = std::array<int, live_classes>;

/// 0 for a finished vertex.
inline int by_live(const ByLive& weights, std::size_t live) {
  return live == 0 ? 0 : weights[std::min(live, live_classes) - 1];
}

/// A cached vertex's *slack* is the number of further loads that it will survive. The tables are
/// piecewise linear in slack, with these knots for a FIFO of 16.
inline constexpr std::array<int, 8> slack_knots{0, 1, 2, 4, 8, 12, 14, 15};
using BySlack = std::array<ByLive, slack_knots.size()>;

/// Interpolates between the knots. Other cache sizes stretch the middle of the table, since what
/// matters at its ends is the exact number of loads.
int weight_in_cache(const BySlack& table, std::size_t live, std::size_t slack,
                    std::size_t cache_size);

/// The value `step` of `steps` along the straight lines between evenly spaced knots.
int interpolate(std::span<const int> knots, std::size_t step, std::size_t steps);

/// How the fan walk picks the vertex that starts a row, where its fan starts, and how long a row
/// goes on. The ends of a fan count only where the walk follows batches.
struct FanWeights {
  BySlack cached;
  /// For a vertex that was loaded before the current row.
  ByLive earlier_row;
  ByLive in_last_triangle;
  /// For each cached vertex at an end of its fan.
  ByLive end;
  /// Added for such an end vertex if it is in the last triangle, or not in the batch. Index 0 is
  /// for a fan of several triangles, and 1 for a fan of one.
  std::array<int, 2> end_in_last_triangle;
  std::array<int, 2> end_outside_batch;
  /// In place of those, for an end vertex that is not cached.
  std::array<int, 2> end_uncached;
  /// For starting a fan at a cached end. Each load that the end will survive adds 8.
  ByLive start;
  int start_outside_batch;
  /// For starting at one that is not cached.
  ByLive start_uncached;
  /// For starting at an end that shares an edge with the last triangle.
  int start_goes_on;
  /// By the quarter of the batch that is being filled.
  std::array<ByLive, 4> by_batch_quarter;
  /// For a fan that would straddle the end of an NVIDIA-like batch.
  int straddles_batch;
  /// For a vertex that the batch has yet to load.
  int outside_batch;
  /// A row goes on only through vertices with at most this many triangles left.
  int most_live_to_go_on;
  /// And only if the ends of the fan score less than this.
  ByLive ends_to_go_on;
  /// The loads in a row for a cache of 16, in each quarter of a batch. With no batches, the first.
  std::array<int, 4> row_loads;
};

/// How the beam over triangles scores a partial order. A cache miss is about 100.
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
};

/// How the beam over fans scores a partial order, and guesses which fans are worth trying next. A
/// reload in all the models together is about 400.
struct FanBeamWeights {
  /// For each vertex that is touched but not finished.
  ByLive open;
  /// More for each one that is in the FIFO.
  BySlack cached;
  /// And more if that was not its first load.
  ByLive reloaded;
  int first_load;
  int triangle;
  /// For each level by which an order has run ahead, and for being ahead at all.
  int ahead;
  int waits;
  /// For each load but a vertex's first, in the FIFO and in the AMD-like model.
  int miss;
  int amd_miss;
  /// For each unfinished vertex of a batch that ends.
  int batch_carry;
  /// For each unfinished vertex of the current batch, at evenly spaced knots from an empty batch to
  /// a full one. The next two are for the fill itself, of the NVIDIA-like and the AMD-like batch.
  std::array<int, 5> batch_open;
  std::array<int, 9> batch_fill;
  std::array<int, 9> amd_fill;

  /// What the fan of a cached vertex is likely to add to the score.
  BySlack center;
  ByLive center_reloaded;
  int center_in_last_triangle;
  /// For a vertex that the batch has yet to load, as that goes from empty to full.
  std::array<int, 5> center_outside;
  /// For a fan that would straddle the end of the batch, and for one that would just fill it.
  int center_straddles;
  int center_fills;
  /// For a fan that starts afresh because no cached vertex has triangles left.
  int dead_end;
  /// For a fan that does not start at an edge of the last triangle, which costs bytes in meshopt's
  /// codec. Unless it is 0, a fan that can start at one does.
  int apart = 0;
  /// For each load but a vertex's first, in the model whose batches are followed.
  int reload = 0;
};

}  // namespace trilace
