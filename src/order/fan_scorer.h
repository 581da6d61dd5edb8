#pragma once

// Follows a partial order of fans through the cache models, and scores it: the reloads so far, plus
// a guess at those to come.

#include <algorithm>
#include <utility>

#include "order/beam_states.h"
#include "order/fan_beam.h"

namespace trilace {

struct FanVertex : BeamVertex {
  /// These wrap. A false hit once in 65,536 only makes a score slightly wrong.
  std::uint16_t batch;
  std::uint16_t amd_loaded_at;

  /// Bits of `column`. Only the log has the second.
  static constexpr std::uint32_t reloaded = 2 * untouched;
  static constexpr std::uint32_t in_batch = 2 * reloaded;
};

struct FanCache {
  std::uint32_t clock;
  /// The part of the score that follows from no other count. It wraps.
  std::uint32_t spent;
  /// The finished vertices, and the XOR of their keys. They determine the triangles emitted.
  std::uint32_t finished;
  std::uint32_t key;
  /// The vertices of the last triangle other than its hub.
  std::array<std::uint32_t, 2> last_rim;

  std::uint32_t batch = 1;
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

struct FanSurvey {
  /// It wraps, so only differences count.
  std::uint32_t score;
  /// For each place in the FIFO, oldest first, what its vertex's fan is likely to add to that.
  std::array<int, largest_planned_cache + 1> hubs;
  int least_hub;
};

class FanScorer {
 public:
  /// About what a finished vertex scores as a hub.
  static constexpr int no_hub = 1 << 20;

  FanScorer(const FanBeamPlan& plan, const Context& context);

  static std::uint32_t key_of(std::uint32_t vertex) { return ((vertex + 1) * 0x9E3779B1U) >> 6; }

  void emit(FanState& state, const BeamGraph::Side* sides) const {
    make_room(state, sides);
    FanCache& cache = state.cache;
    FanVertex* const vertices = state.vertices;
    const std::uint32_t size = size_;
    const auto batch = static_cast<std::uint16_t>(cache.batch);
    std::uint32_t clock = cache.clock;
    std::uint32_t amd_clock = cache.amd_clock;
    std::uint32_t batch_loads = 0;
    std::uint64_t change = 0;
    std::uint32_t key = 0;
    std::array<LoadLog::Write, 3> writes;
    for (std::size_t k = 0; k < 3; ++k) {
      const std::uint32_t id = sides[k].vertex;
      FanVertex& vertex = vertices[id];
      const std::uint32_t tick = use_in_fifo(vertex.loaded_at, clock, size);
      use_in_fifo(vertex.amd_loaded_at, amd_clock, amd_model.size);
      const bool is_load = std::exchange(vertex.batch, batch) != batch;
      batch_loads += is_load ? 1 : 0;
      vertex.live_bits ^= sides[k].bit;
      const bool is_crowded = --vertex.live >= FanVertex::live_cap;
      const Use& use = uses_[(4 * vertex.column) + (is_load ? 2U : 0U) + (is_crowded ? 1U : 0U)];
      vertex.column = use.column;
      writes[k] = {tick, LoadLog::entry_of(id, use.column | FanVertex::in_batch)};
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
    ++cache.amd_triangles;
    if (++cache.batch_triangles == most_triangles_) end_batch(state);
  }

  void survey(const FanState& state, FanSurvey& survey) const {
    const FanCache& cache = state.cache;
    const std::uint32_t size = size_;
    const std::uint32_t oldest = cache.clock - size;
    const Fill& fill = fills_[fills_by_loads_ ? cache.batch_loads : cache.batch_triangles];
    int score = fill.score + amd_fills_[cache.amd_clock - cache.amd_start];
    int least = no_hub;
    for (std::uint32_t slot = 0; slot < size; ++slot) {
      const std::uint32_t column = state.log.column_at(oldest + slot);
      const Cell& cell = cells_[slot][column % FanVertex::in_batch];
      score += cell.score;
      survey.hubs[slot] = cell.hub + fill.hub[column];
      least = std::min(least, survey.hubs[slot]);
    }
    survey.hubs[size] = no_hub;
    for (const std::uint32_t id : cache.last_rim) {
      int& hub = survey.hubs[std::min(state.vertices[id].loaded_at - oldest, size)];
      least = std::min(least, hub += weights_.hub_in_last_triangle);
    }
    survey.least_hub = least;
    survey.score = cache.spent + static_cast<std::uint32_t>(score) +
                   times(fill.open, cache.batch_open()) + times(weights_.miss, cache.clock) +
                   times(weights_.amd_miss, cache.amd_clock);
  }

 private:
  /// What one more triangle does at a corner.
  struct Use {
    /// To `spent` in the high half, and to `finished` in the low.
    std::uint64_t change;
    /// All ones if the vertex is then finished.
    std::uint32_t key_mask;
    std::uint16_t column;
  };

  struct Cell {
    int score;
    int hub;
  };

  struct Fill {
    int score;
    int open;
    /// By column.
    std::array<std::int16_t, 2 * std::size_t{FanVertex::in_batch}> hub;
  };

  static std::uint32_t times(int weight, std::uint32_t count) {
    return static_cast<std::uint32_t>(weight) * count;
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
  void tabulate_cells();
  void tabulate_fills();

  const FanBeamWeights weights_;
  const std::uint32_t size_;
  const std::uint32_t most_loads_;
  const std::uint32_t most_triangles_;
  /// The batch has no limit on triangles, so its loads say how full it is.
  const bool fills_by_loads_ = most_triangles_ == 0;
  /// By column, then by whether the vertex is loaded, then by whether its column stays capped.
  std::array<Use, 4 * std::size_t{FanVertex::in_batch}> uses_;
  /// By slot, then by column.
  Scratch<std::array<Cell, FanVertex::in_batch>> cells_;
  /// By how full the batch is.
  Scratch<Fill> fills_;
  /// By the loads in the batch, which corners that evict each other can take past its limit.
  std::array<int, amd_model.batch_vertices + 4> amd_fills_;
};

}  // namespace trilace
