#include "trilace/triangle_order.h"

#include <algorithm>

#include "core/local_list.h"
#include "core/try.h"
#include "order/arguments.h"
#include "order/cache_simulator.h"
#include "order/order_cost.h"
#include "order/pieces.h"
#include "order/plans.h"
#include "order/redundant_triangles.h"

namespace trilace {
namespace {

struct Candidate {
  Scratch<std::uint32_t> indices;
  std::uint64_t cost = no_cost_limit;
};

/// Each piece was ordered from the start of a batch. With the pieces' unfilled last batches moved
/// behind them all, each still meets one.
void align_pieces_with_batches(std::span<const Piece> pieces, std::size_t vertex_count,
                               const CacheModel& model, const Context& context) {
  Scratch<std::size_t> tail_sizes(pieces.size(), context);
  context.for_each(pieces.size(), [&](std::size_t i) {
    const LocalList local({pieces[i], vertex_count}, context);
    const TriangleList list = local.list();
    CacheSimulator<true> cache(model, list.vertex_count, context);
    for (std::uint32_t t = 0; t < list.size(); ++t) cache.draw(list[t][0], list[t][1], list[t][2]);
    tail_sizes[i] = 3 * std::size_t{cache.batch_fill()};
  });
  Scratch<std::uint32_t> tails(context);
  auto out = pieces.front().data();
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const Piece tail = pieces[i].last(tail_sizes[i]);
    const Piece head = pieces[i].first(pieces[i].size() - tail.size());
    tails.insert(tails.end(), tail.begin(), tail.end());
    out = out == head.data() ? tail.data() : std::ranges::copy(head, out).out;
  }
  std::ranges::copy(tails, out);
}

void order_by_beam(const TriangleList& list, const OrderOptions& options,
                   std::span<std::uint32_t> ordered, const Context& context) {
  const BeamPlan plan = list_beam_plan(options);
  const auto search = [&](const TriangleList& piece, std::span<std::uint32_t> out) {
    search_beam(piece, plan, out, context);
  };
  const Scratch<Piece> pieces = cut_into_pieces(list, ordered, context);
  reorder_pieces(pieces, list.vertex_count, search, context);
  if (plan.goal == BeamGoal::batched_list && pieces.size() > 1) {
    const bool is_amd = options.cache.kind == CacheTarget::Kind::amd;
    align_pieces_with_batches(pieces, list.vertex_count, is_amd ? amd_model : nvidia_model,
                              context);
  }
}

Result<void> order_dense_list(std::span<std::uint32_t> indices, std::size_t vertex_count,
                              const OrderOptions& options, const Context& context) {
  const TriangleList given{indices, vertex_count};
  const Scratch<std::uint32_t> degenerates = find_degenerates(given, context);
  Scratch<std::uint32_t> storage(context);
  const TriangleList proper = without(given, degenerates, storage);
  const bool searches = options.effort != Effort::fast && proper.size() > 1;

  std::array candidates{Candidate{Scratch<std::uint32_t>(context)},
                        Candidate{Scratch<std::uint32_t>(context)}};
  context.for_each(searches ? 2 : 1, [&](std::size_t method) {
    Scratch<std::uint32_t>& ordered = candidates[method].indices;
    ordered.resize(indices.size());
    const std::span<std::uint32_t> front(ordered.data(), proper.indices.size());
    if (method == 0) {
      walk_fans(proper, list_fan_plan(options.cache), front, context);
    } else {
      order_by_beam(proper, options, front, context);
    }
    std::uint32_t* back = ordered.data() + front.size();
    for (const std::uint32_t triangle : degenerates) back = std::copy_n(given[triangle], 3, back);
    candidates[method].cost = order_cost({ordered, vertex_count}, options.cache, context);
  });
  context.advance(searches ? degenerates.size() : given.size());
  TRILACE_CHECK(check_not_cancelled(context));

  const Candidate& best = *std::ranges::min_element(candidates, {}, &Candidate::cost);
  if (best.cost < order_cost(given, options.cache, context, best.cost)) {
    std::ranges::copy(best.indices, indices.begin());
  }
  return {};
}

}  // namespace

Result<void> order_triangles(std::span<std::uint32_t> indices, std::size_t vertex_count,
                             const OrderOptions& options, const Context& context) {
  TRILACE_TRY(const TriangleList list, check_list(indices, vertex_count));
  TRILACE_CHECK(check_options(options));
  if (!is_sparse(list)) return order_dense_list(indices, vertex_count, options, context);

  LocalList local(list, context);
  TRILACE_CHECK(order_dense_list(local.indices(), local.list().vertex_count, options, context));
  local.to_global(local.indices(), indices);
  return {};
}

}  // namespace trilace
