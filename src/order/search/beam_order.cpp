#include "order/search/beam_order.h"

#include <algorithm>

#include "core/local_list.h"
#include "order/partitions.h"
#include "order/recency_simulator.h"

namespace trilace {
namespace {

/// Each partition was ordered as if it began a GPU batch. Moving every partition's unfilled last
/// batch to the end of the list keeps that true.
void align_partitions_with_batches(std::span<const Partition> partitions, std::size_t vertex_count,
                                   const CacheModel& model, const Context& context) {
  Scratch<std::size_t> tail_sizes(partitions.size(), context);
  context.for_each(partitions.size(), [&](std::size_t i) {
    const LocalList local({partitions[i], vertex_count}, context);
    const TriangleList list = local.list();
    tail_sizes[i] = with_simulator(model, list.vertex_count, context, [&](auto cache) {
      for (std::uint32_t t = 0; t < list.size(); ++t)
        cache.draw(list[t][0], list[t][1], list[t][2]);
      return 3 * std::size_t{cache.batch_fill()};
    });
  });
  Scratch<std::uint32_t> tails(context);
  auto out = partitions.front().data();
  for (std::size_t i = 0; i < partitions.size(); ++i) {
    const Partition tail = partitions[i].last(tail_sizes[i]);
    const Partition head = partitions[i].first(partitions[i].size() - tail.size());
    tails.insert(tails.end(), tail.begin(), tail.end());
    out = out == head.data() ? tail.data() : std::ranges::copy(head, out).out;
  }
  std::ranges::copy(tails, out);
}

template <class Plan>
Scratch<Partition> search_partitions(const TriangleList& list, const Plan& plan,
                                     std::span<std::uint32_t> ordered, const Context& context) {
  const auto search = [&](const TriangleList& partition, std::span<std::uint32_t> out) {
    search_beam(partition, plan, out, context);
  };
  Scratch<Partition> partitions = cut_into_partitions(list, ordered, context);
  reorder_partitions(partitions, list.vertex_count, search, context);
  return partitions;
}

}  // namespace

void order_by_beam(const TriangleList& list, const BeamPlan& plan, std::span<std::uint32_t> ordered,
                   const Context& context) {
  search_partitions(list, plan, ordered, context);
}

void order_by_beam(const TriangleList& list, const FanBeamPlan& plan,
                   std::span<std::uint32_t> ordered, const Context& context) {
  const Scratch<Partition> partitions = search_partitions(list, plan, ordered, context);
  if (partitions.size() > 1) {
    align_partitions_with_batches(partitions, list.vertex_count, plan.batch, context);
  }
}

}  // namespace trilace
