#include "order/search/fan_scorer.h"

namespace trilace {
namespace {

constexpr std::uint32_t live_in(std::uint32_t column) { return column & FanVertex::live_cap; }

}  // namespace

FanScorer::FanScorer(const FanBeamPlan& plan, const Context& context)
    : weights_(plan.weights),
      size_(plan.cache_size),
      replacement_(plan.batch.replacement),
      batch_cache_size_(plan.batch.size),
      most_loads_(plan.batch.batch_vertices == 0 ? ~0U : plan.batch.batch_vertices),
      most_triangles_(plan.batch.batch_triangles),
      slot_scores_(size_, context),
      fills_((fills_by_loads_ ? most_loads_ : most_triangles_) + 1, context) {
  tabulate_uses();
  tabulate_slot_scores();
  tabulate_fills();
}

void FanScorer::tabulate_uses() {
  for (std::uint32_t i = 0; i < uses_.size(); ++i) {
    const std::uint32_t column = i / 4;
    const bool is_first = (column & FanVertex::untouched) != 0;
    const bool is_reload = (i & 2) != 0 && !is_first;
    const std::uint32_t live = live_in(column - 1 + (i & 1));
    // A third of the triangle's weight goes to each corner.
    int cost = by_live(weights_.open, live) + (weights_.triangle / 3);
    cost += is_first ? weights_.first_load - weights_.miss - weights_.amd_miss
                     : -by_live(weights_.open, live_in(column));
    cost += is_reload ? weights_.reload : 0;
    const std::uint32_t history = (is_reload ? ~0U : column) & FanVertex::reloaded;
    uses_[i] = {.change = (static_cast<std::uint64_t>(cost) << 32) + (live == 0 ? 1 : 0),
                .key_mask = live == 0 ? ~0U : 0,
                .column = static_cast<std::uint16_t>(live | history)};
  }
}

void FanScorer::tabulate_slot_scores() {
  for (std::uint32_t slot = 0; slot < size_; ++slot) {
    auto& row = slot_scores_[slot];
    row[0] = row[FanVertex::reloaded] = {0, no_center};
    for (std::uint32_t live = 1; live <= FanVertex::live_cap; ++live) {
      row[live] = {weight_in_cache(weights_.cached, live, slot, size_),
                   weight_in_cache(weights_.center, live, slot, size_)};
      row[FanVertex::reloaded + live] = {
          row[live].score + by_live(weights_.reloaded, live),
          row[live].center + by_live(weights_.center_reloaded, live)};
    }
  }
}

void FanScorer::tabulate_fills() {
  const auto full = static_cast<std::uint32_t>(fills_.size() - 1);
  for (std::uint32_t used = 0; used <= full; ++used) {
    Fill& fill = fills_[used];
    fill.score = interpolate(weights_.batch_fill, used, full);
    fill.open = interpolate(weights_.batch_open, used, full);
    const int outside = interpolate(weights_.center_outside, used, full);
    for (std::uint32_t column = 0; column < fill.center.size(); ++column) {
      // A fan has about one load fewer than it has triangles.
      const std::uint32_t after = used + live_in(column) - (fills_by_loads_ ? 1 : 0);
      fill.center[column] =
          static_cast<std::int16_t>((column < FanVertex::in_batch ? outside : 0) +
                                    (after > full ? weights_.center_straddles : 0) +
                                    (after == full ? weights_.center_fills : 0));
    }
  }
  for (std::size_t used = 0; used < amd_fills_.size(); ++used) {
    amd_fills_[used] = interpolate(weights_.amd_fill, used, amd_model.batch_vertices);
  }
}

void FanScorer::end_full_batches(FanState& state, const BeamGraph::Side* sides) const {
  FanCache& cache = state.cache;
  std::uint32_t loads = cache.batch_loads;
  std::uint32_t amd_loads = cache.amd_clock - cache.amd_start;
  for (std::size_t k = 0; k < 3; ++k) {
    const FanVertex& vertex = state.vertices[sides[k].vertex];
    loads += misses_batch(cache, vertex, k) ? 1U : 0U;
    const auto amd_age = static_cast<std::uint16_t>(cache.amd_clock - vertex.amd_loaded_at);
    amd_loads += amd_age > amd_model.size ? 1U : 0U;
  }
  if (loads > most_loads_) end_batch(state);
  if (amd_loads > amd_model.batch_vertices || cache.amd_triangles == amd_model.batch_triangles) {
    // Moving the clock on by a cacheful empties the cache.
    cache.amd_start = cache.amd_clock += amd_model.size;
    cache.spent -= times(weights_.amd_miss, amd_model.size);
    cache.amd_triangles = 0;
  }
}

void FanScorer::end_batch(FanState& state) const {
  FanCache& cache = state.cache;
  cache.spent += times(weights_.batch_carry, cache.batch_open());
  ++cache.batch;
  cache.batch_loads = cache.batch_triangles = 0;
  cache.finished_before_batch = cache.finished;
  for (std::uint32_t timestamp = cache.clock - size_; timestamp < cache.clock; ++timestamp) {
    state.log.clear_flag(timestamp, FanVertex::in_batch);
  }
}

}  // namespace trilace
