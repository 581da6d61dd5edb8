#include "order/beam_scorer.h"

namespace trilace {
namespace {

/// The weight of a vertex that was loaded `age` loads ago.
int open_weight(const BeamPlan& plan, std::size_t live, std::size_t age) {
  if (live == 0) return 0;
  if (age >= plan.cache_size) return plan.weights.evicted[std::min(live, live_classes) - 1];
  return weight_in_cache(plan.weights.cached, live, plan.cache_size - 1 - age, plan.cache_size);
}

/// The value `step` of `steps` along the straight lines between evenly spaced knots.
template <std::size_t Count>
int interpolate(const std::array<int, Count>& knots, int step, int steps) {
  const int place = step * static_cast<int>(Count - 1);
  const auto left = std::min(static_cast<std::size_t>(place / steps), Count - 2);
  const int past_left = place - (static_cast<int>(left) * steps);
  return knots[left] + ((knots[left + 1] - knots[left]) * past_left / steps);
}

}  // namespace

FifoScorer::FifoScorer(const BeamPlan& plan)
    : size_(plan.cache_size), most_live_to_jump_(plan.most_live_to_jump), miss_(plan.weights.miss) {
  for (std::size_t live = 1; live <= FifoVertex::live_cap; ++live) {
    for (std::size_t age = 0; age < size_ + 3; ++age) {
      corner_cost_[(age * columns) + live] =
          open_weight(plan, live - 1, age) - open_weight(plan, live, age);
    }
    for (std::size_t age = 0; age < 3; ++age) {
      int* const row = &corner_cost_[(loaded_row + age) * columns];
      row[FifoVertex::untouched + live] = open_weight(plan, live - 1, age);
      row[live] =
          open_weight(plan, live - 1, age) - open_weight(plan, live, size_) + plan.weights.reload;
    }
    for (std::size_t age = 0; age < size_; ++age) {
      for (std::size_t lane = 0; lane < 3; ++lane) {
        const int change = open_weight(plan, live, age + lane + 1) - open_weight(plan, live, age);
        ageing_[size_ - 1 - age][live] += static_cast<std::uint64_t>(change) << (lane_bits * lane);
      }
    }
  }
}

BatchedScorer::BatchedScorer(const BeamPlan& plan)
    : FifoScorer(plan),
      fills_by_loads_(plan.batch.batch_triangles == 0),
      most_loads_(plan.batch.batch_vertices),
      most_triangles_(fills_by_loads_ ? ~0U : plan.batch.batch_triangles),
      batch_miss_(plan.weights.batch_miss),
      amd_miss_(plan.weights.amd_miss) {
  const std::uint32_t full = fills_by_loads_ ? most_loads_ : most_triangles_;
  for (std::size_t fill = 0; fill <= full; ++fill) {
    batch_open_[fill] =
        interpolate(plan.weights.batch_open, static_cast<int>(fill), static_cast<int>(full));
  }
  for (std::size_t fill = 0; fill < amd_fill_.size(); ++fill) {
    amd_fill_[fill] =
        4 * interpolate(plan.weights.amd_fill, static_cast<int>(fill), amd_model.batch_vertices);
  }
}

}  // namespace trilace
