// As Sander, Nehab and Barczak do ("Fast Triangle Reordering for Vertex Locality and Reduced
// Overdraw", SIGGRAPH 2007), we cut a cache-ordered list into runs and sort them by how likely each
// is to hide the others.
//
// They guess that from a run's normal; we draw the mesh and count. That also tells where a cut
// pays: neighbouring runs are merged, cheapest first, by Ward's criterion over the misses that the
// cut between them would cost. A search then undoes as many merges as the cache can afford.

#include "trilace/overdraw.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <queue>
#include <utility>

#include "core/local_list.h"
#include "core/try.h"
#include "core/vector_math.h"
#include "core/wide_indices.h"
#include "order/arguments.h"
#include "order/occlusion.h"
#include "order/order_cost.h"
#include "order/recency_simulator.h"

namespace trilace {
namespace {

struct Run {
  std::uint32_t first = 0;
  std::uint32_t end = 0;
  /// The pixels that it occludes less those of its own that are occluded; and the sum of the two.
  double net_occlusion = 0;
  double weight = 0;

  /// From -1 to 1; higher is drawn sooner.
  double occluder_score() const { return weight == 0 ? 0 : net_occlusion / weight; }

  void absorb(const Run& next) {
    end = next.end;
    net_occlusion += next.net_occlusion;
    weight += next.weight;
  }
};

bool has_nvidia_batches(const CacheTarget& cache) {
  return cache.kind == CacheTarget::Kind::gpu || cache.kind == CacheTarget::Kind::nvidia;
}

/// The shortest runs that are moved. NVIDIA-like batches stay whole, or all after a cut would
/// suffer.
Scratch<Run> shortest_runs(const TriangleList& list, const CacheTarget& cache,
                           const Context& context) {
  CacheModel model{16, 0, 4};
  if (has_nvidia_batches(cache)) {
    model = cache.kind == CacheTarget::Kind::gpu ? nvidia_model : nvidia_measured_model;
  }
  Scratch<Run> runs(context);
  with_simulator(model, list.vertex_count, context, [&](auto batches) {
    for (std::uint32_t t = 0; t < list.size(); ++t) {
      batches.draw(list[t][0], list[t][1], list[t][2]);
      if (batches.batch_fill() == 1) runs.push_back({.first = t});
      runs.back().end = t + 1;
    }
  });
  // The last batch is not full, so it must stay last.
  if (has_nvidia_batches(cache)) runs.pop_back();
  return runs;
}

void score_runs(std::span<Run> runs, const OcclusionSurvey& survey, std::uint32_t triangles,
                const Context& context) {
  Scratch<std::uint32_t> run_of(triangles, static_cast<std::uint32_t>(runs.size()), context);
  for (std::uint32_t i = 0; i < runs.size(); ++i) {
    std::fill(run_of.data() + runs[i].first, run_of.data() + runs[i].end, i);
  }
  Scratch<Occlusion> occlusion(runs.size() + 1, context);
  survey.add_occlusion(run_of, occlusion);
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const double hides = occlusion[i].hides;
    const double is_hidden = occlusion[i].is_hidden;
    runs[i].net_occlusion = hides - is_hidden;
    runs[i].weight = hides + is_hidden;
  }
}

/// For each triangle, the vertices that a cut before it would force to be loaded again.
Scratch<int> cut_costs(const TriangleList& list, const Context& context) {
  constexpr std::uint32_t reach = 32;
  Scratch<int> costs(list.size() + 1, 0, context);
  Scratch<std::uint32_t> used_before(list.vertex_count, 0, context);
  for (std::uint32_t t = 0; t < list.size(); ++t) {
    for (const std::uint32_t vertex : std::span(list[t], 3)) {
      const std::uint32_t since = std::exchange(used_before[vertex], t + 1);
      if (since == 0 || t + 1 - since > reach) continue;
      ++costs[since];
      --costs[t + 1];
    }
  }
  std::partial_sum(costs.begin(), costs.end(), costs.begin());
  return costs;
}

/// A cut also scatters the fetches of a mesh that is too large for the fetch cache, so there it
/// must save more pixels, unless the caller's factor says that pixels matter most.
double least_cut_worth(const TriangleList& list, std::uint64_t pixels_covered, double miss_factor) {
  constexpr std::size_t vertices_in_fetch_cache = 4096;
  const double share = list.vertex_count <= vertices_in_fetch_cache
                           ? 0.084
                           : 0.05 / std::clamp(miss_factor - 1, 0.05, 0.6);
  return share * static_cast<double>(pixels_covered) / list.size();
}

/// The runs before which a cut is worth making, the least useful first.
Scratch<std::uint32_t> rank_cuts(Scratch<Run> runs, std::span<const int> costs, double least_worth,
                                 const Context& context) {
  const auto count = static_cast<std::uint32_t>(runs.size());
  Scratch<std::uint32_t> previous(count + 1, context);
  Scratch<std::uint32_t> next(count, context);
  for (std::uint32_t i = 0; i < count; ++i) {
    previous[i + 1] = i;
    next[i] = i + 1;
  }
  const auto worth_of = [&](std::uint32_t cut) {
    const Run& a = runs[previous[cut]];
    const Run& b = runs[cut];
    if (a.weight == 0 || b.weight == 0) return 0.0;
    const double gap = a.occluder_score() - b.occluder_score();
    // So few pixels are sampled that two runs which are alike differ by about this much.
    constexpr double noise = 2;
    const double gain = (a.weight * b.weight / (a.weight + b.weight) * gap * gap) - noise;
    return std::max(0.0, gain) / (costs[b.first] + 0.5);
  };
  using Entry = std::pair<double, std::uint32_t>;
  std::priority_queue<Entry, Scratch<Entry>, std::greater<>> queue({}, Scratch<Entry>(context));
  // An entry is stale if its worth is no longer the one here.
  Scratch<double> worths(count, -1, context);
  const auto update = [&](std::uint32_t cut) {
    if (cut > 0 && cut < count) queue.emplace(worths[cut] = worth_of(cut), cut);
  };
  for (std::uint32_t cut = 1; cut < count; ++cut) update(cut);

  Scratch<std::uint32_t> ranked(context);
  while (!queue.empty()) {
    const auto [worth, cut] = queue.top();
    queue.pop();
    if (worth != worths[cut]) continue;
    worths[cut] = -1;
    if (worth > least_worth) ranked.push_back(cut);
    runs[previous[cut]].absorb(runs[cut]);
    next[previous[cut]] = next[cut];
    previous[next[cut]] = previous[cut];
    update(previous[cut]);
    update(next[cut]);
  }
  return ranked;
}

/// Joins the runs that no cut parts, and sorts them into drawing order.
Scratch<Run> sorted_runs(std::span<const Run> runs, std::span<const std::uint32_t> cuts,
                         const Context& context) {
  Scratch<std::uint8_t> is_cut(runs.size(), 0, context);
  for (const std::uint32_t cut : cuts) is_cut[cut] = 1;
  Scratch<Run> merged(context);
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (i == 0 || is_cut[i] != 0) merged.push_back({.first = runs[i].first});
    merged.back().absorb(runs[i]);
  }
  std::ranges::sort(merged, {},
                    [](const Run& run) { return std::pair(-run.occluder_score(), run.first); });
  return merged;
}

/// Triangles past the runs stay where they are.
Result<void> move_runs(const TriangleList& list, const CacheTarget& cache,
                       std::span<const Run> runs, std::span<std::uint32_t> sorted,
                       const Context& context) {
  std::uint32_t* out = sorted.data();
  for (const Run& run : runs) {
    const std::span<std::uint32_t> moved(out, 3 * std::size_t{run.end - run.first});
    out = std::copy(list[run.first], list[run.end], out);
    // A FIFO that enters a tight band cold can miss all along it, so the run gets a fresh order if
    // that is better. The end of an NVIDIA-like batch is no such place.
    if (has_nvidia_batches(cache)) continue;
    TRILACE_CHECK(order_triangles(moved, list.vertex_count, {cache, Effort::fast},
                                  {.memory = context.memory}));
  }
  std::copy(list.indices.begin() + (out - sorted.data()), list.indices.end(), out);
  return {};
}

bool saves_pixels(std::span<const Run> order, const OcclusionSurvey& survey,
                  std::uint32_t triangles, const Context& context) {
  Scratch<std::uint32_t> time_of(triangles, context);
  std::iota(time_of.begin(), time_of.end(), 0U);
  const std::uint64_t before = survey.pixels_wasted(time_of);
  std::uint32_t time = 0;
  for (const Run& run : order) {
    std::iota(time_of.data() + run.first, time_of.data() + run.end, time);
    time += run.end - run.first;
  }
  return survey.pixels_wasted(time_of) < before;
}

/// A list with its vertices numbered anew, if it uses few of them.
class DenseList {
 public:
  DenseList(const TriangleList& given, const Context& context) : given_(given) {
    if (is_sparse(given)) local_.emplace(given, context);
  }

  TriangleList list() const { return local_ ? local_->list() : given_; }

  /// A vertex that is not in use gets the position of one that is.
  Result<Scratch<FloatPosition>> gather(PositionSpan positions, const Context& context) const {
    const TriangleList own = list();
    Scratch<std::uint8_t> is_used(own.vertex_count, 0, context);
    for (const std::uint32_t vertex : own.indices) is_used[vertex] = 1;
    Scratch<FloatPosition> gathered(own.vertex_count, context);
    for (std::uint32_t vertex = 0; vertex < gathered.size(); ++vertex) {
      const std::uint32_t used = is_used[vertex] != 0 ? vertex : own.indices[0];
      const std::uint32_t id = local_ ? local_->global_id(used) : used;
      TRILACE_CHECK(check_position(positions, id));
      gathered[vertex] = positions[id];
    }
    return gathered;
  }

  void to_given(std::span<const std::uint32_t> own, std::span<std::uint32_t> given) const {
    if (local_) {
      local_->to_global(own, given);
    } else {
      std::ranges::copy(own, given.begin());
    }
  }

 private:
  TriangleList given_;
  std::optional<LocalList> local_;
};

/// The most cuts that cost at most `budget`, or nearly. `cost_of` rises with their number.
template <class CostOf>
Result<std::size_t> most_affordable(std::size_t cuts, double least_cost, double budget,
                                    const CostOf& cost_of) {
  TRILACE_TRY(double high_cost, cost_of(cuts));
  if (high_cost <= budget) return cuts;
  std::size_t low = 0;
  std::size_t high = cuts;
  for (double low_cost = least_cost; low + 1 + (low / 8) < high;) {
    // False position, kept off the ends so that it always gains.
    const double share = std::clamp((budget - low_cost) / (high_cost - low_cost), 0.15, 0.85);
    const std::size_t count =
        low +
        std::max<std::size_t>(1, static_cast<std::size_t>(share * static_cast<double>(high - low)));
    TRILACE_TRY(const double cost, cost_of(count));
    (cost <= budget ? low : high) = count;
    (cost <= budget ? low_cost : high_cost) = cost;
  }
  return low;
}

}  // namespace

Result<Overdraw> measure_overdraw_at(double picture_size, ConstIndexSpan indices,
                                     PositionSpan positions, const Context& context) {
  TRILACE_CHECK(check_positions(positions));
  WideIndices wide(indices, context);
  TRILACE_TRY(const TriangleList given, check_list(wide.span(), positions.size()));
  if (given.indices.empty()) return Overdraw{};
  const DenseList dense(given, context);
  TRILACE_TRY(auto used, dense.gather(positions, context));
  return OcclusionViews(dense.list(), std::move(used), context).measure(picture_size);
}

Result<Overdraw> measure_overdraw(ConstIndexSpan indices, PositionSpan positions,
                                  const Context& context) {
  return measure_overdraw_at(usual_picture_size, indices, positions, context);
}

Result<void> order_for_overdraw(IndexSpan indices, PositionSpan positions,
                                const OverdrawOptions& options, const Context& context) {
  TRILACE_CHECK(check_positions(positions));
  WideIndices wide(indices, context);
  TRILACE_TRY(const TriangleList given, check_list(wide.span(), positions.size()));
  TRILACE_CHECK(check_options(options));
  if (given.indices.empty()) return {};
  const DenseList dense(given, context);
  const TriangleList list = dense.list();
  TRILACE_TRY(auto used, dense.gather(positions, context));
  Scratch<Run> runs = shortest_runs(list, options.cache, context);
  if (runs.size() < 2) return {};
  const OcclusionSurvey survey = OcclusionViews(list, std::move(used), context).survey();
  score_runs(runs, survey, list.size(), context);
  const double least_worth = least_cut_worth(list, survey.pixels_covered(), options.miss_factor);
  const Scratch<std::uint32_t> cuts =
      rank_cuts(runs, cut_costs(list, context), least_worth, context);
  if (cuts.empty()) return {};

  const auto given_cost = static_cast<double>(order_cost(list, options.cache, context));
  const double budget = options.miss_factor * given_cost;
  Scratch<std::uint32_t> trial(given.indices.size(), context);
  Scratch<std::uint32_t> best(context);
  Scratch<Run> best_order(context);
  const auto try_cuts = [&](std::size_t count) -> Result<double> {
    Scratch<Run> order = sorted_runs(runs, std::span(cuts).last(count), context);
    trial.resize(given.indices.size());
    TRILACE_CHECK(move_runs(list, options.cache, order, trial, context));
    const auto cost =
        static_cast<double>(order_cost({trial, list.vertex_count}, options.cache, context));
    if (cost <= budget) {
      best.swap(trial);
      best_order = std::move(order);
    }
    return cost;
  };
  TRILACE_TRY(const std::size_t count, most_affordable(cuts.size(), given_cost, budget, try_cuts));
  TRILACE_CHECK(check_not_cancelled(context));
  if (count != 0 && saves_pixels(best_order, survey, list.size(), context)) {
    dense.to_given(best, wide.span());
    wide.write_back();
  }
  return {};
}

}  // namespace trilace
