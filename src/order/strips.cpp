#include "trilace/strips.h"

#include <algorithm>
#include <array>

#include "core/local_list.h"
#include "core/try.h"
#include "core/wide_indices.h"
#include "order/arguments.h"
#include "order/order_cost.h"
#include "order/partitions.h"
#include "order/plans.h"
#include "order/redundant_triangles.h"
#include "order/search/beam_order.h"
#include "order/strip_cutting.h"
#include "order/strip_joining.h"
#include "order/strip_writer.h"

namespace trilace {
namespace {

void order_by_annealing(const TriangleList& list, const AnnealingPlan& plan,
                        std::span<std::uint32_t> ordered, const Context& context) {
  const auto search = [&](const TriangleList& partition, std::span<std::uint32_t> out) {
    anneal_strips(partition, plan, out, context);
  };
  reorder_partitions(cut_into_partitions(list, ordered, context), list.vertex_count, search,
                     context);
}

/// The better of the fan walk's strips and, where the options ask for one, a search's.
std::vector<std::uint32_t> stripify(const TriangleList& list, const StripOptions& options,
                                    const Context& context) {
  const bool searches =
      (options.effort != Effort::fast || asks_for_fewest_indices(options)) && list.size() > 1;
  std::array<std::vector<std::uint32_t>, 2> strips;
  std::array<std::uint64_t, 2> costs{0, no_cost_limit};
  context.for_each(searches ? 2 : 1, [&](std::size_t method) {
    Scratch<std::uint32_t> ordered(list.indices.size(), context);
    if (method == 0) {
      walk_fans(list, strip_fan_plan(options), ordered, context);
    } else if (asks_for_fewest_indices(options)) {
      order_by_annealing(list, strip_annealing_plan(options), ordered, context);
    } else {
      order_by_beam(list, strip_beam_plan(options), ordered, context);
    }
    strips[method] = write_strips(ordered);
    if (options.max_strip != 0 || !options.allows_swaps) {
      strips[method] = cut_strips(strips[method], options, context);
    }
    if (searches) costs[method] = strip_cost(strips[method], list.vertex_count, options, context);
  });
  if (!searches) context.advance(list.size());
  return std::move(strips[costs[1] < costs[0] ? 1 : 0]);
}

Result<Strips> strip_dense_list(const TriangleList& given, const StripOptions& options,
                                const Context& context) {
  Strips strips;
  Scratch<std::uint32_t> storage(context);
  const EssentialTriangles essential =
      find_essential(given, options.keep_duplicates, storage, context);
  const TriangleList& list = essential.list;
  strips.degenerates_removed = essential.degenerates;
  strips.duplicates_removed = essential.duplicates;
  context.advance(given.size() - list.size());

  strips.indices = stripify(list, options, context);
  TRILACE_CHECK(check_not_cancelled(context));
  if (options.min_strip > 1) {
    strips.list = take_short_strips(strips.indices, options.min_strip);
    // These triangles have been reported once already.
    TRILACE_CHECK(order_triangles(strips.list, given.vertex_count, list_options_of(options),
                                  {.executor = context.executor, .memory = context.memory}));
  }
  if (options.join == StripJoin::degenerate) {
    strips.indices = stitch_strips(strips.indices, options.max_strip);
  }
  return strips;
}

}  // namespace

Result<Strips> make_strips(ConstIndexSpan indices, std::size_t vertex_count,
                           const StripOptions& options, const Context& context) {
  WideIndices wide(indices, context);
  TRILACE_TRY(const TriangleList list, check_list(wide.span(), vertex_count));
  TRILACE_CHECK(check_options(options));
  if (!is_sparse(list)) return strip_dense_list(list, options, context);

  const LocalList local(list, context);
  TRILACE_TRY(Strips strips, strip_dense_list(local.list(), options, context));
  local.to_global(strips.indices, strips.indices);
  local.to_global(strips.list, strips.list);
  return strips;
}

Result<std::vector<std::uint16_t>> narrow_indices(std::span<const std::uint32_t> indices) {
  TRILACE_CHECK(check_strips(indices, restart_index_16));
  std::vector<std::uint16_t> narrow(indices.size());
  std::ranges::transform(indices, narrow.begin(),
                         [](std::uint32_t index) { return static_cast<std::uint16_t>(index); });
  return narrow;
}

}  // namespace trilace
