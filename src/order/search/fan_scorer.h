#pragma once

// Simulates the cache models along a partial order of fans, and scores it: the repeated loads so
// far, plus an estimate of those to come.

#include <algorithm>
#include <bit>
#include <utility>

#include "order/search/beam_states.h"
#include "order/search/fan_beam.h"

namespace trilace {

struct FanVertex : BeamVertex {
  /// The last batch to load it, or where hits refresh a vertex, the last index to name it. Then its
  /// timestamp in the AMD-like cache. Both wrap: a rare false hit only makes a score slightly
  /// wrong.
  std::uint16_t batch;
  std::uint16_t amd_loaded_at;

  /// Flags in `column`. `in_batch` is set only in the `LoadLog`'s copy.
  static constexpr std::uint32_t reloaded = 2 * untouched;
  static constexpr std::uint32_t in_batch = 2 * reloaded;
};

struct FanCache {
  std::uint32_t clock;
  /// The accumulated score, less the terms that are computed from the counters below. It wraps.
  std::uint32_t spent;
  /// The finished vertices, and the XOR of their keys. They determine the triangles emitted.
  std::uint32_t finished;
  std::uint32_t key;
  /// The center of the last triangle, and its other vertices.
  std::uint32_t last_center;
  std::array<std::uint32_t, 2> last_ring;

  std::uint32_t batch = 1;
  /// Where hits refresh a vertex: the indices so far, and a bit for each of the last 64, the latest
  /// lowest, that is set unless a later one names its vertex.
  std::uint32_t indices = 64;
  std::uint64_t latest;
  std::uint32_t batch_loads;
  std::uint32_t batch_triangles;
  std::uint32_t finished_before_batch;
  std::uint32_t amd_clock = amd_model.size + 1;
  std::uint32_t amd_start = amd_clock;
  std::uint32_t amd_triangles;

  /// The unfinished vertices of the batch.
  std::uint32_t batch_open() const { return batch_loads - (finished - finished_before_batch); }
};

using FanStates = BeamStates<FanVertex, FanCache>;
using FanState = FanStates::State;

struct FanEstimates {
  /// The state's score. It wraps, so only differences count.
  std::uint32_t score;
  /// For each FIFO slot, oldest first: the estimated cost of emitting that vertex's fan.
  std::array<int, largest_planned_cache + 1> centers;
  int least_center;
};

class FanScorer {
 public:
  /// The score of a finished vertex as a fan's center: too high ever to be chosen.
  static constexpr int no_center = 1 << 20;

  FanScorer(const FanBeamPlan& plan, const Context& context);

  static std::uint32_t key_of(std::uint32_t vertex) { return ((vertex + 1) * 0x9E3779B1U) >> 6; }

  void emit(FanState& state, const BeamGraph::Side* sides) const {
    make_room(state, sides);
    FanCache& cache = state.cache;
    FanVertex* const vertices = state.vertices;
    const std::uint32_t size = size_;
    std::uint32_t clock = cache.clock;
    std::uint32_t amd_clock = cache.amd_clock;
    std::uint32_t batch_loads = 0;
    std::uint64_t change = 0;
    std::uint32_t key = 0;
    std::array<LoadLog::Write, 3> writes;
    for (std::size_t k = 0; k < 3; ++k) {
      const std::uint32_t id = sides[k].vertex;
      FanVertex& vertex = vertices[id];
      const std::uint32_t timestamp = use_in_fifo(vertex.loaded_at, clock, size);
      use_in_fifo(vertex.amd_loaded_at, amd_clock, amd_model.size);
      const bool is_load = use_in_batch(cache, vertex, k);
      batch_loads += is_load ? 1 : 0;
      vertex.live_bits ^= sides[k].bit;
      const bool stays_at_cap = --vertex.live >= FanVertex::live_cap;
      const Use& use = uses_[(4 * vertex.column) + (is_load ? 2U : 0U) + (stays_at_cap ? 1U : 0U)];
      vertex.column = use.column;
      writes[k] = {timestamp, LoadLog::entry_of(id, use.column | FanVertex::in_batch)};
      change += use.change;
      key ^= use.key_mask & key_of(id);
    }
    state.log.set(writes);
    cache.clock = clock;
    cache.spent += static_cast<std::uint32_t>(change >> 32);
    cache.finished += static_cast<std::uint32_t>(change);
    cache.key ^= key;
    cache.amd_clock = amd_clock;
    cache.batch_loads += batch_loads;
    cache.indices += 3;
    ++cache.amd_triangles;
    if (++cache.batch_triangles == most_triangles_) end_batch(state);
  }

  void estimate(const FanState& state, FanEstimates& estimate) const {
    const FanCache& cache = state.cache;
    const std::uint32_t size = size_;
    const std::uint32_t oldest = cache.clock - size;
    const Fill& fill = fills_[fills_by_loads_ ? cache.batch_loads : cache.batch_triangles];
    int score = fill.score + amd_fills_[cache.amd_clock - cache.amd_start];
    int least = no_center;
    for (std::uint32_t slot = 0; slot < size; ++slot) {
      const std::uint32_t column = state.log.column_at(oldest + slot);
      const SlotScore& slot_score = slot_scores_[slot][column % FanVertex::in_batch];
      score += slot_score.score;
      estimate.centers[slot] = slot_score.center + fill.center[column];
      least = std::min(least, estimate.centers[slot]);
    }
    estimate.centers[size] = no_center;
    for (const std::uint32_t id : cache.last_ring) {
      int& center = estimate.centers[std::min(state.vertices[id].loaded_at - oldest, size)];
      least = std::min(least, center += weights_.center_in_last_triangle);
    }
    estimate.least_center = least;
    estimate.score = cache.spent + static_cast<std::uint32_t>(score) +
                     times(fill.open, cache.batch_open()) + times(weights_.miss, cache.clock) +
                     times(weights_.amd_miss, cache.amd_clock);
  }

 private:
  /// The effect on a vertex of emitting one of its triangles.
  struct Use {
    /// Added to `FanCache::spent` (the high half) and to `FanCache::finished` (the low).
    std::uint64_t change;
    /// All ones if the vertex is then finished.
    std::uint32_t key_mask;
    std::uint16_t column;
  };

  struct SlotScore {
    int score;
    int center;
  };

  struct Fill {
    int score;
    int open;
    /// By column.
    std::array<std::int16_t, 2 * std::size_t{FanVertex::in_batch}> center;
  };

  static std::uint32_t times(int weight, std::uint32_t count) {
    return static_cast<std::uint32_t>(weight) * count;
  }

  /// Whether the batch would load a vertex as corner `k` of the next triangle.
  bool misses_batch(const FanCache& cache, const FanVertex& vertex, std::size_t k) const {
    if (replacement_ == Replacement::fifo) {
      return vertex.batch != static_cast<std::uint16_t>(cache.batch);
    }
    const auto age = static_cast<std::uint16_t>(cache.indices + k - vertex.batch - 1);
    const bool is_outside = age >= (3 * std::size_t{cache.batch_triangles}) + k;
    if (replacement_ == Replacement::window) return is_outside || age >= batch_cache_size_;
    // An LRU that is small enough for a GPU seldom holds a vertex for 64 indices.
    const auto newer = std::popcount(cache.latest & ((std::uint64_t{1} << (age % 64)) - 1));
    return is_outside || age >= 64 || static_cast<std::uint32_t>(newer) >= batch_cache_size_;
  }

  bool use_in_batch(FanCache& cache, FanVertex& vertex, std::size_t k) const {
    const bool is_load = misses_batch(cache, vertex, k);
    if (replacement_ == Replacement::fifo) {
      vertex.batch = static_cast<std::uint16_t>(cache.batch);
      return is_load;
    }
    const auto now = static_cast<std::uint16_t>(cache.indices + k);
    const auto age = static_cast<std::uint16_t>(now - std::exchange(vertex.batch, now));
    cache.latest = ((2 * cache.latest) + 1) & ~(std::uint64_t{age < 64 ? 1U : 0U} << (age % 64));
    return is_load;
  }

  void make_room(FanState& state, const BeamGraph::Side* sides) const {
    const FanCache& cache = state.cache;
    // Most triangles would fit even with three misses, and need not be looked up twice.
    if (cache.batch_loads + 3 > most_loads_ || cache.amd_triangles == amd_model.batch_triangles ||
        cache.amd_clock - cache.amd_start + 3 > amd_model.batch_vertices) {
      end_full_batches(state, sides);
    }
  }

  void end_full_batches(FanState& state, const BeamGraph::Side* sides) const;
  void end_batch(FanState& state) const;
  void tabulate_uses();
  void tabulate_slot_scores();
  void tabulate_fills();

  const FanBeamWeights weights_;
  const std::uint32_t size_;
  const Replacement replacement_;
  const std::uint32_t batch_cache_size_;
  const std::uint32_t most_loads_;
  const std::uint32_t most_triangles_;
  /// The batch has no limit on triangles, so its loads say how full it is.
  const bool fills_by_loads_ = most_triangles_ == 0;
  /// Indexed by `BeamVertex::column`, whether the batch loads the vertex, and whether its live
  /// valence stays at the cap.
  std::array<Use, 4 * std::size_t{FanVertex::in_batch}> uses_;
  /// Indexed by FIFO slot, then by `BeamVertex::column`.
  Scratch<std::array<SlotScore, FanVertex::in_batch>> slot_scores_;
  /// By how full the batch is.
  Scratch<Fill> fills_;
  /// Indexed by the loads in the AMD-like batch. A triangle whose vertices evict each other can
  /// take those past the limit.
  std::array<int, amd_model.batch_vertices + 4> amd_fills_;
};

}  // namespace trilace
