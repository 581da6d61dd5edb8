#include "trilace/compression_order.h"

#include <algorithm>
#include <cmath>

#include "core/local_list.h"
#include "core/try.h"
#include "core/wide_indices.h"
#include "order/arguments.h"
#include "order/codec/codec_beam.h"
#include "order/codec/repeated_components.h"
#include "order/codec/size_estimate.h"
#include "order/order_cost.h"
#include "order/partitions.h"
#include "order/plans.h"
#include "order/redundant_triangles.h"

namespace trilace {
namespace {

/// A cut costs more here than for a cache, since it parts a vertex from its neighbors in space.
constexpr std::size_t most_codec_triangles = 2 * most_partition_triangles;

Result<void> check_values(const TriangleList& list, std::span<const float> values,
                          std::size_t components) {
  // Differences of differences must stay finite.
  const auto is_in_range = [](float value) { return std::abs(value) <= 1e30F; };
  for (const std::uint32_t vertex : list.indices) {
    if (!std::ranges::all_of(values.subspan(vertex * components, components), is_in_range)) {
      return invalid_argument("vertex " + std::to_string(vertex) +
                              " has a value over 1e30, or NaN");
    }
  }
  return {};
}

/// Cuts `copy`, which holds the list, into runs. Gives none if those would share many vertices.
Scratch<Partition> cut_as_given(const TriangleList& list, std::span<std::uint32_t> copy,
                                const Context& context) {
  const std::size_t count = (list.size() + most_codec_triangles - 1) / most_codec_triangles;
  Scratch<Partition> runs(context);
  Scratch<std::uint32_t> last_run(count > 1 ? list.vertex_count : 0, 0, context);
  std::uint64_t uses = 0;
  for (std::uint32_t run = 1; run <= count; ++run) {
    runs.push_back(slice_of(copy, run - 1, count));
    if (count == 1) break;
    for (const std::uint32_t vertex : runs.back())
      uses += std::exchange(last_run[vertex], run) != run ? 1U : 0U;
  }
  if (uses > list.vertex_count + (list.vertex_count / 16)) runs.clear();
  return runs;
}

/// Keeps the best of the orders that it is shown.
class BestOrder {
 public:
  BestOrder(const TriangleList& given, const VertexValues& values, bool weighs_misses,
            std::span<std::uint32_t> best, const Context& context)
      : vertex_count_(given.vertex_count),
        values_(values),
        weighs_misses_(weighs_misses),
        best_(best),
        context_(context) {}

  void consider(std::span<const std::uint32_t> ordered) {
    const TriangleList list{ordered, vertex_count_};
    auto cost = static_cast<double>(estimate_coded_bits(list, values_, context_));
    if (weighs_misses_) {
      // A percent of the misses counts for as much as four of the bytes. The constant keeps the
      // rows of a flat grid, which gzip to nearly nothing, from winning at any cost in misses.
      cost += 4.0 * list.size();
      const auto misses = static_cast<double>(order_cost(list, CacheTarget::gpu(), context_));
      cost *= misses * misses * misses * misses;
    }
    if (cost >= least_cost_) return;
    least_cost_ = cost;
    std::ranges::copy(ordered, best_.begin());
  }

 private:
  std::size_t vertex_count_;
  const VertexValues& values_;
  bool weighs_misses_;
  std::span<std::uint32_t> best_;
  const Context& context_;
  double least_cost_ = HUGE_VAL;
};

/// The beam does best on most meshes. On a regular grid, any order that is as regular can beat it.
void order_partition(const TriangleList& list, const VertexValues& values,
                     const CompressionOrderOptions& options, std::span<std::uint32_t> best,
                     const Context& context) {
  const Context silent{context.executor, context.memory};
  const bool repeats = !options.weighs_misses && has_many_repeated_components(list, context);
  // A cancelled search writes nothing.
  Scratch<std::uint32_t> ordered(list.indices.begin(), list.indices.end(), context);
  BestOrder best_order(list, values, options.weighs_misses, best, context);
  search_codec_beam(list, values, codec_plan(options, repeats), ordered, context);
  best_order.consider(ordered);
  best_order.consider(list.indices);
  if (options.weighs_misses) {
    walk_fans(list, list_fan_plan(CacheTarget::gpu()), ordered, silent);
    best_order.consider(ordered);
  }
}

/// Puts each redundant triangle where the last of its vertices has just come in, since it then
/// most likely takes one byte. Any with a vertex of their own go last.
void merge_redundant(const TriangleList& ordered, const TriangleList& given,
                     std::span<const std::uint32_t> redundant, std::span<std::uint32_t> merged,
                     const Context& context) {
  Scratch<std::uint32_t> first_use(given.vertex_count, ordered.size(), context);
  for (std::size_t i = ordered.indices.size(); i-- > 0;) {
    first_use[ordered.indices[i]] = static_cast<std::uint32_t>(i / 3);
  }
  Scratch<std::pair<std::uint32_t, std::uint32_t>> places(context);
  for (const std::uint32_t t : redundant) {
    places.emplace_back(
        std::max({first_use[given[t][0]], first_use[given[t][1]], first_use[given[t][2]]}), t);
  }
  std::ranges::sort(places);
  std::uint32_t* out = merged.data();
  std::uint32_t copied = 0;
  for (const auto& [after, t] : places) {
    const std::uint32_t end = std::min(after + 1, ordered.size());
    out = std::copy(ordered[std::exchange(copied, end)], ordered[end], out);
    out = std::copy_n(given[t], 3, out);
  }
  std::copy(ordered[copied], ordered[ordered.size()], out);
}

}  // namespace

Result<void> order_for_compression(IndexSpan indices, std::span<const float> values,
                                   std::size_t components, const CompressionOrderOptions& options,
                                   const Context& context) {
  if (components < 3 || components > max_coded_components || values.size() % components != 0) {
    return invalid_argument("each vertex must have 3 to 16 values");
  }
  WideIndices wide(indices, context);
  TRILACE_TRY(const TriangleList global, check_list(wide.span(), values.size() / components));
  TRILACE_CHECK(check_options(OrderOptions{.effort = options.effort}));
  TRILACE_CHECK(check_values(global, values, components));

  const LocalList local(global, context);
  const TriangleList given = local.list();
  const Scratch<std::uint32_t> degenerates = find_degenerates(given, context);
  Scratch<std::uint32_t> storage(context);
  const TriangleList proper = without(given, degenerates, storage);
  Scratch<std::uint32_t> ordered(proper.indices.begin(), proper.indices.end(), context);
  Scratch<Partition> partitions = cut_as_given(proper, ordered, context);
  if (partitions.empty() && !ordered.empty()) {
    partitions = cut_into_partitions(proper, ordered, context, most_codec_triangles);
  }
  context.for_each(partitions.size(), [&](std::size_t i) {
    if (!context.advance(0)) return;
    const LocalList own({partitions[i], given.vertex_count}, context);
    const VertexValues own_values(
        own.list().vertex_count, components, context,
        [&](std::uint32_t id) { return &values[local.global_id(own.global_id(id)) * components]; });
    order_partition(own.list(), own_values, options, partitions[i], context);
    own.to_global(partitions[i], partitions[i]);
  });
  context.advance(degenerates.size());
  TRILACE_CHECK(check_not_cancelled(context));

  merge_redundant({ordered, given.vertex_count}, given, degenerates, wide.span(), context);
  local.to_global(wide.span(), wide.span());
  wide.write_back();
  return {};
}

}  // namespace trilace
