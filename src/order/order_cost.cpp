#include "order/order_cost.h"

#include "core/local_list.h"
#include "core/simd.h"
#include "core/try.h"
#include "core/wide_indices.h"
#include "order/arguments.h"
#include "order/plans.h"
#include "order/recency_simulator.h"
#include "order/strip_joining.h"

namespace trilace {
namespace {

/// Simulates the three models of `CacheTarget::gpu` in the lanes of one SIMD vector. The fast order
/// is checked twice on all of them, and three `CacheSimulator`s would show in its time.
class GpuSimulator {
 public:
  GpuSimulator(std::size_t vertex_count, const Context& context)
      : loaded_at_(vertex_count, Uint4{}, context) {}

  void draw(std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    const Uint4 absent = -(is_miss(a) + is_miss(b) + is_miss(c));
    const auto ends_batch = convert<Uint4>((batch_fill_ == most_triangles) |
                                           (loads_ - batch_start_ + absent > most_loads));
    // A branch keeps this test out of the clock's dependency chain.
    if ((ends_batch[0] | ends_batch[1]) != 0) {
      // Moving the clock on by a cacheful empties the cache.
      clock_ += sizes & ends_batch;
      batch_start_ += (loads_ - batch_start_) & ends_batch;
      batch_fill_ &= ~ends_batch;
    }
    batch_fill_ += 1;
    for (const std::uint32_t vertex : {a, b, c}) {
      const Uint4 miss = is_miss(vertex);
      loaded_at_[vertex] += (clock_ - loaded_at_[vertex]) & miss;
      clock_ -= miss;
      loads_ -= miss;
    }
  }

  std::uint64_t loads() const { return std::uint64_t{loads_[0]} + loads_[1] + loads_[2]; }

 private:
  static constexpr Uint4 sizes{nvidia_model.size, amd_model.size, fifo16_model.size};
  static constexpr Uint4 most_loads{nvidia_model.batch_vertices, amd_model.batch_vertices, ~0U};
  static constexpr Uint4 most_triangles{nvidia_model.batch_triangles, amd_model.batch_triangles,
                                        ~0U};

  /// A mask of the models in which the vertex is not cached.
  Uint4 is_miss(std::uint32_t vertex) const {
    return convert<Uint4>(clock_ - loaded_at_[vertex] > sizes);
  }

  Scratch<Uint4> loaded_at_;
  Uint4 clock_ = sizes + 1;
  Uint4 loads_ = {};
  Uint4 batch_start_ = {};
  Uint4 batch_fill_ = {};
};

template <class Simulator>
std::uint64_t simulate(const TriangleList& list, std::uint64_t limit, Simulator cache) {
  constexpr std::uint32_t triangles_per_check = 256;
  const std::uint32_t count = list.size();
  for (std::uint32_t start = 0; start < count && cache.loads() <= limit;
       start += triangles_per_check) {
    const std::uint32_t* const end = list[std::min(count, start + triangles_per_check)];
    for (const std::uint32_t* triangle = list[start]; triangle != end; triangle += 3) {
      cache.draw(triangle[0], triangle[1], triangle[2]);
    }
  }
  return cache.loads();
}

}  // namespace

std::uint64_t order_cost(const TriangleList& list, const CacheModel& model, const Context& context,
                         std::uint64_t limit) {
  if (model == CacheModel{model.size}) {
    return simulate(list, limit, CacheSimulator<false>(model, list.vertex_count, context));
  }
  return with_simulator(model, list.vertex_count, context,
                        [&](auto cache) { return simulate(list, limit, std::move(cache)); });
}

std::uint64_t order_cost(const TriangleList& list, const CacheTarget& target,
                         const Context& context, std::uint64_t limit) {
  if (target.kind != CacheTarget::Kind::gpu) {
    CacheModel model = models_of(target).front();
    // The vertices have yet to be numbered by first use, after which this costs little.
    model.compares_16_bits = false;
    return order_cost(list, model, context, limit);
  }
  return simulate(list, limit, GpuSimulator(list.vertex_count, context));
}

std::uint64_t strip_cost(std::span<const std::uint32_t> strips, std::size_t vertex_count,
                         const StripOptions& options, const Context& context) {
  std::uint64_t indices = strips.size();
  if (options.join == StripJoin::degenerate) {
    indices = stitch_strips(strips, options.max_strip).size();
  }
  if (options.join == StripJoin::none) {
    indices -= static_cast<std::uint64_t>(std::ranges::count(strips, restart_index));
  }
  if (asks_for_fewest_indices(options)) return indices;

  Scratch<std::uint32_t> list(context);
  for_each_strip_triangle(strips, [&](auto... corners) { (list.push_back(corners), ...); });
  const CacheTarget target = list_options_of(options).cache;
  const std::uint64_t indices_per_miss = target.kind == CacheTarget::Kind::fifo ? 2 : 6;
  return (indices * models_of(target).size()) +
         (indices_per_miss * order_cost({list, vertex_count}, target, context));
}

Result<std::uint64_t> count_cache_misses(ConstIndexSpan indices, std::size_t vertex_count,
                                         const CacheModel& model, const Context& context) {
  WideIndices wide(indices, context);
  TRILACE_TRY(const TriangleList list, check_list(wide.span(), vertex_count));
  TRILACE_CHECK(check_cache_model(model));
  if (!is_sparse(list)) return order_cost(list, model, context);

  const LocalList local(list, context);
  const TriangleList dense = local.list();
  if (!model.compares_16_bits) return order_cost(dense, model, context);
  RecencySimulator cache(model, dense.vertex_count, context);
  for (std::uint32_t t = 0; t < list.size(); ++t) {
    cache.draw({dense[t][0], dense[t][1], dense[t][2]}, {list[t][0], list[t][1], list[t][2]});
  }
  return cache.loads();
}

}  // namespace trilace
