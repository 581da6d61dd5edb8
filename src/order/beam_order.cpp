#include "order/beam_order.h"

#include <algorithm>

#include "core/local_list.h"
#include "order/cache_simulator.h"
#include "order/pieces.h"

namespace trilace {
namespace {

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

template <class Plan>
Scratch<Piece> search_pieces(const TriangleList& list, const Plan& plan,
                             std::span<std::uint32_t> ordered, const Context& context) {
  const auto search = [&](const TriangleList& piece, std::span<std::uint32_t> out) {
    search_beam(piece, plan, out, context);
  };
  Scratch<Piece> pieces = cut_into_pieces(list, ordered, context);
  reorder_pieces(pieces, list.vertex_count, search, context);
  return pieces;
}

}  // namespace

void order_by_beam(const TriangleList& list, const BeamPlan& plan, std::span<std::uint32_t> ordered,
                   const Context& context) {
  search_pieces(list, plan, ordered, context);
}

void order_by_beam(const TriangleList& list, const FanBeamPlan& plan,
                   std::span<std::uint32_t> ordered, const Context& context) {
  const Scratch<Piece> pieces = search_pieces(list, plan, ordered, context);
  if (pieces.size() > 1) {
    align_pieces_with_batches(pieces, list.vertex_count, plan.favours_amd ? amd_model : plan.batch,
                              context);
  }
}

}  // namespace trilace
