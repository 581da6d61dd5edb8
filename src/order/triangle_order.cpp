#include "trilace/triangle_order.h"

#include <algorithm>
#include <array>
#include <bitset>

#include "core/local_list.h"
#include "core/try.h"
#include "core/wide_indices.h"
#include "order/arguments.h"
#include "order/order_cost.h"
#include "order/plans.h"
#include "order/redundant_triangles.h"
#include "order/search/beam_order.h"

namespace trilace {
namespace {

struct Candidate {
  Scratch<std::uint32_t> indices;
  std::uint64_t cost = no_cost_limit;
};

/// Whether a small list loads each vertex just once, as a box or a billboard does. No order beats
/// that, and setting up the searches would take longer than running them.
bool is_small_and_ideal(const TriangleList& list, const CacheTarget& cache,
                        const Context& context) {
  constexpr std::size_t most_vertices = 256;
  if (list.vertex_count > most_vertices) return false;
  std::bitset<most_vertices> used;
  for (const std::uint32_t vertex : list.indices) used[vertex] = true;
  return order_cost(list, cache, context) == used.count() * models_of(cache).size();
}

Result<void> order_dense_list(std::span<std::uint32_t> indices, std::size_t vertex_count,
                              const OrderOptions& options, const Context& context) {
  const TriangleList given{indices, vertex_count};
  if (is_small_and_ideal(given, options.cache, context)) {
    context.advance(given.size());
    return check_not_cancelled(context);
  }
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
      std::visit([&](const auto& plan) { order_by_beam(proper, plan, front, context); },
                 list_beam_plan(options));
    }
    copy_triangles(given, degenerates, std::span(ordered).subspan(front.size()));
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

Result<void> order_triangles(IndexSpan given, std::size_t vertex_count, const OrderOptions& options,
                             const Context& context) {
  WideIndices wide(given, context);
  const std::span<std::uint32_t> indices = wide.span();
  TRILACE_TRY(const TriangleList list, check_list(indices, vertex_count));
  TRILACE_CHECK(check_options(options));
  if (is_sparse(list)) {
    LocalList local(list, context);
    TRILACE_CHECK(order_dense_list(local.indices(), local.list().vertex_count, options, context));
    local.to_global(local.indices(), indices);
  } else {
    TRILACE_CHECK(order_dense_list(indices, vertex_count, options, context));
  }
  wide.write_back();
  return {};
}

}  // namespace trilace
