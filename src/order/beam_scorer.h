#pragma once

// What a partial order has cost, plus a guess at what its unfinished vertices will cost. The
// guess depends on each one's place in the FIFO and on the triangles that it has left.

#include <algorithm>
#include <bit>

#include "order/beam_graph.h"
#include "order/beam_search.h"
#include "trilace/vertex_cache.h"

namespace trilace {

/// Clocks wrap. A false hit once in 65,536 loads only makes a score slightly wrong.
using BeamClock = std::uint16_t;

struct FifoVertex {
  /// A bit for each of its triangles that is not yet emitted.
  std::uint32_t live_bits;
  BeamClock loaded_at;
  std::uint8_t live;
  /// A column of the score tables: `live`, capped, plus `untouched` until it is first loaded.
  std::uint8_t column;

  static constexpr std::uint8_t live_cap = live_classes + 1;
  static constexpr std::uint8_t untouched = live_cap + 1;

  bool is_open() const { return column != 0 && column < untouched; }
};

struct FifoCache {
  std::array<std::uint32_t, largest_planned_cache> ring;
  BeamClock clock;
};

/// A triangle's corners, in the order in which they are loaded.
using BeamTriangle = std::array<const BeamGraph::Side*, 3>;

/// One pass over the FIFO, shared by all the moves from a state.
struct CacheSurvey {
  /// What 0 to 3 misses add to the score, with the ageing that they cause.
  std::array<int, 4> by_misses = {};
  /// Bit i is set if the i-th oldest vertex is unfinished.
  std::uint64_t live_slots = 0;
  /// The same for vertices with few enough triangles left to jump to.
  std::uint64_t nearly_done_slots = 0;
};

class FifoScorer {
 public:
  using Vertex = FifoVertex;
  using Cache = FifoCache;

  explicit FifoScorer(const BeamPlan& plan);

  Cache empty_cache(std::uint32_t idle_vertex) const {
    Cache cache{.ring = {}, .clock = static_cast<BeamClock>(size_ + 1)};
    cache.ring.fill(idle_vertex);
    return cache;
  }

  std::uint32_t vertex_in_slot(const FifoCache& cache, std::uint32_t slot) const {
    return cache.ring[(cache.clock - size_ + slot) % largest_planned_cache];
  }

  template <class V>
  bool is_free(const FifoCache& cache, const V* vertices, const BeamTriangle& triangle) const {
    std::uint32_t oldest = 0;
    for (const BeamGraph::Side* side : triangle) {
      oldest = std::max(oldest, age(cache.clock, vertices[side->vertex].loaded_at));
    }
    return oldest < size_;
  }

  template <class V>
  CacheSurvey survey(const FifoCache& cache, const V* vertices) const {
    std::uint64_t ageing = lane_bias * (1 + (1ULL << lane_bits) + (1ULL << (2 * lane_bits)));
    std::uint64_t live_slots = 0;
    std::uint64_t nearly_done_slots = 0;
    for (std::uint32_t slot = size_; slot-- > 0;) {
      const std::uint32_t column = vertices[vertex_in_slot(cache, slot)].column;
      ageing += ageing_[slot][column];
      live_slots = (2 * live_slots) + (column != 0 ? 1 : 0);
      nearly_done_slots = (2 * nearly_done_slots) + (column - 1 < most_live_to_jump_ ? 1 : 0);
    }
    CacheSurvey survey{.live_slots = live_slots, .nearly_done_slots = nearly_done_slots};
    for (int misses = 1; misses <= 3; ++misses, ageing >>= lane_bits) {
      survey.by_misses[static_cast<std::size_t>(misses)] =
          static_cast<int>(ageing % (2 * lane_bias)) - static_cast<int>(lane_bias) +
          (misses * miss_);
    }
    return survey;
  }

  template <class V>
  int cost(const FifoCache& cache, const V* vertices, const CacheSurvey& survey,
           const BeamTriangle& triangle) const {
    std::uint32_t misses = 0;
    std::array<std::uint32_t, 3> cells;
    for (std::size_t k = 0; k < 3; ++k) {
      const V& vertex = vertices[triangle[k]->vertex];
      const std::uint32_t vertex_age = age(cache.clock, vertex.loaded_at);
      const std::uint32_t miss = vertex_age + misses >= size_ ? 1 : 0;
      misses += miss;
      const std::uint32_t row = vertex_age ^ ((vertex_age ^ (loaded_row - misses)) & (0 - miss));
      cells[k] = (row * columns) + vertex.column;
    }
    const int* const aged = &corner_cost_[std::size_t{misses} * columns];
    return survey.by_misses[misses] + aged[cells[0]] + aged[cells[1]] + aged[cells[2]];
  }

  template <class V>
  void emit(FifoCache& cache, V* vertices, const BeamTriangle& triangle) const {
    BeamClock clock = cache.clock;
    for (const BeamGraph::Side* side : triangle) {
      V& vertex = vertices[side->vertex];
      const bool miss = age(clock, vertex.loaded_at) >= size_;
      std::uint32_t& entry = cache.ring[clock % largest_planned_cache];
      entry ^= (entry ^ side->vertex) & (miss ? ~0U : 0U);
      vertex.loaded_at ^= (vertex.loaded_at ^ clock) & (miss ? 0xFFFF : 0);
      clock = static_cast<BeamClock>(clock + (miss ? 1 : 0));
      vertex.live_bits ^= side->bit;
      vertex.column = std::min(--vertex.live, FifoVertex::live_cap);
    }
    cache.clock = clock;
  }

  /// The loads since this one.
  static std::uint32_t age(BeamClock clock, BeamClock loaded_at) {
    return static_cast<BeamClock>(clock - loaded_at - 1);
  }

 private:
  static constexpr int lane_bits = 21;
  static constexpr std::uint64_t lane_bias = 1 << (lane_bits - 1);
  static constexpr std::uint32_t columns = 2 * FifoVertex::untouched;
  static constexpr std::uint32_t loaded_row = largest_planned_cache + 3;

  std::uint32_t size_;
  std::uint32_t most_live_to_jump_;
  int miss_;
  /// What a triangle changes at one corner, by row and column. The row is the vertex's age after
  /// the triangle, counted from `loaded_row` if the triangle loads it.
  std::array<int, std::size_t{loaded_row + 3} * columns> corner_cost_ = {};
  /// By slot, then by column: the change in score after 1, 2 and 3 loads, as three lanes of a sum.
  std::array<std::array<std::uint64_t, columns>, largest_planned_cache> ageing_ = {};
};

struct alignas(16) BatchedVertex : FifoVertex {
  BeamClock batch;
  BeamClock amd_loaded_at;
};

struct BatchedCache : FifoCache {
  BeamClock batch;
  BeamClock amd_clock;
  std::uint32_t batch_loads;
  std::uint32_t batch_triangles;
  /// The unfinished vertices of the batch.
  int batch_open;
  std::uint32_t amd_loads;
  std::uint32_t amd_triangles;
};

/// Adds the plan's batches and the AMD-like model, both followed exactly.
class BatchedScorer : public FifoScorer {
 public:
  using Vertex = BatchedVertex;
  using Cache = BatchedCache;

  explicit BatchedScorer(const BeamPlan& plan);

  Cache empty_cache(std::uint32_t idle_vertex) const {
    return {FifoScorer::empty_cache(idle_vertex), 1, amd_model.size + 1, 0, 0, 0, 0, 0};
  }

  bool is_free(const Cache& cache, const Vertex* vertices, const BeamTriangle& triangle) const {
    if (!fills_by_loads_) return FifoScorer::is_free(cache, vertices, triangle);
    return std::ranges::all_of(triangle, [&](const BeamGraph::Side* side) {
      return vertices[side->vertex].batch == cache.batch;
    });
  }

  int cost(const Cache& cache, const Vertex* vertices, const CacheSurvey& survey,
           const BeamTriangle& triangle) const {
    const Step step = step_of(cache, vertices, triangle);
    const std::uint32_t old_fill = fills_by_loads_ ? cache.batch_loads : cache.batch_triangles;
    const std::uint32_t fill =
        (step.ends_batch ? 0 : old_fill) + (fills_by_loads_ ? step.batch_misses : 1);
    return FifoScorer::cost(cache, vertices, survey, triangle) +
           (batch_miss_ * static_cast<int>(step.batch_misses)) +
           (amd_miss_ * static_cast<int>(step.amd_misses)) + (batch_open_[fill] * step.batch_open) -
           (batch_open_[old_fill] * cache.batch_open) +
           amd_fill_[(step.ends_amd_batch ? 0 : cache.amd_loads) + step.amd_misses] -
           amd_fill_[cache.amd_loads];
  }

  void emit(Cache& cache, Vertex* vertices, const BeamTriangle& triangle) const {
    const Step step = step_of(cache, vertices, triangle);
    if (step.ends_batch) {
      ++cache.batch;
      cache.batch_loads = cache.batch_triangles = 0;
    }
    if (step.ends_amd_batch) {
      cache.amd_clock = static_cast<BeamClock>(cache.amd_clock + amd_model.size);
      cache.amd_loads = cache.amd_triangles = 0;
    }
    cache.batch_loads += step.batch_misses;
    cache.batch_open = step.batch_open;
    cache.amd_loads += step.amd_misses;
    ++cache.batch_triangles;
    ++cache.amd_triangles;
    BeamClock clock = cache.amd_clock;
    for (const BeamGraph::Side* side : triangle) {
      Vertex& vertex = vertices[side->vertex];
      vertex.batch = cache.batch;
      const bool miss = age(clock, vertex.amd_loaded_at) >= amd_model.size;
      vertex.amd_loaded_at ^= (vertex.amd_loaded_at ^ clock) & (miss ? 0xFFFF : 0);
      clock = static_cast<BeamClock>(clock + (miss ? 1 : 0));
    }
    cache.amd_clock = clock;
    FifoScorer::emit(cache, vertices, triangle);
  }

 private:
  struct Step {
    std::uint32_t batch_misses = 0;
    std::uint32_t amd_misses = 0;
    int batch_open = 0;
    bool ends_batch = false;
    bool ends_amd_batch = false;
  };

  Step step_of(const Cache& cache, const Vertex* vertices, const BeamTriangle& triangle) const {
    Step step;
    std::uint32_t amd_absent = 0;
    int still_open = 0;
    for (const BeamGraph::Side* side : triangle) {
      const Vertex& vertex = vertices[side->vertex];
      const std::uint32_t amd_age = age(cache.amd_clock, vertex.amd_loaded_at);
      step.batch_misses += vertex.batch != cache.batch ? 1 : 0;
      step.amd_misses += amd_age + step.amd_misses >= amd_model.size ? 1 : 0;
      amd_absent += amd_age >= amd_model.size ? 1 : 0;
      still_open += vertex.live > 1 ? 1 : 0;
    }
    step.batch_open = cache.batch_open + static_cast<int>(step.batch_misses) - 3 + still_open;
    step.ends_batch = cache.batch_triangles == most_triangles_ ||
                      cache.batch_loads + step.batch_misses > most_loads_;
    step.ends_amd_batch = cache.amd_triangles == amd_model.batch_triangles ||
                          cache.amd_loads + amd_absent > amd_model.batch_vertices;
    if (step.ends_batch) {
      step.batch_misses = 3;
      step.batch_open = still_open;
    }
    if (step.ends_amd_batch) step.amd_misses = 3;
    return step;
  }

  /// The batch has no limit on triangles, so its loads say how full it is.
  bool fills_by_loads_;
  std::uint32_t most_loads_;
  std::uint32_t most_triangles_;
  int batch_miss_;
  int amd_miss_;
  /// By how full the batch is.
  std::array<int, largest_beam_batch + 1> batch_open_ = {};
  /// By the loads in the batch, which corners that evict each other can take past its limit.
  std::array<int, amd_model.batch_vertices + 4> amd_fill_ = {};
};

}  // namespace trilace
