#include "order/order_cost.h"

#include "core/local_list.h"
#include "core/try.h"
#include "order/arguments.h"
#include "order/cache_simulator.h"
#include "order/strip_joining.h"

namespace trilace {
namespace {

/// Each simulator is one long chain of dependent steps, so several in one loop cost little more.
template <class... Simulators>
std::uint64_t simulate(const TriangleList& list, std::uint64_t limit, Simulators... caches) {
  constexpr std::uint32_t triangles_per_check = 256;
  const std::uint32_t count = list.size();
  for (std::uint32_t start = 0; start < count && (caches.loads() + ...) <= limit;
       start += triangles_per_check) {
    const std::uint32_t* const end = list[std::min(count, start + triangles_per_check)];
    for (const std::uint32_t* triangle = list[start]; triangle != end; triangle += 3) {
      (caches.draw(triangle[0], triangle[1], triangle[2]), ...);
    }
  }
  return (caches.loads() + ...);
}

}  // namespace

std::uint64_t order_cost(const TriangleList& list, const CacheModel& model, const Context& context,
                         std::uint64_t limit) {
  if (model.batch_vertices == 0 && model.batch_triangles == 0) {
    return simulate(list, limit, CacheSimulator<false>(model, list.vertex_count, context));
  }
  return simulate(list, limit, CacheSimulator<true>(model, list.vertex_count, context));
}

std::uint64_t order_cost(const TriangleList& list, const CacheTarget& target,
                         const Context& context, std::uint64_t limit) {
  if (target.kind != CacheTarget::Kind::gpu)
    return order_cost(list, models_of(target).front(), context, limit);
  return simulate(list, limit, CacheSimulator<false>(fifo16_model, list.vertex_count, context),
                  CacheSimulator<true>(nvidia_model, list.vertex_count, context),
                  CacheSimulator<true>(amd_model, list.vertex_count, context));
}

std::uint64_t strip_cost(std::span<const std::uint32_t> strips, std::size_t vertex_count,
                         const StripOptions& options, const Context& context) {
  std::uint64_t indices = strips.size();
  if (options.join == StripJoin::degenerate)
    indices = stitch_strips(strips, options.max_strip).size();
  if (options.join == StripJoin::none) {
    indices -= static_cast<std::uint64_t>(std::ranges::count(strips, restart_index));
  }
  if (options.cache_size == no_cache) return indices;

  constexpr std::uint64_t indices_per_miss = 2;
  CacheSimulator<false> cache({options.cache_size}, vertex_count, context);
  for_each_strip_triangle(strips, [&](auto... corners) { cache.draw(corners...); });
  return indices + (indices_per_miss * cache.loads());
}

Result<std::uint64_t> count_cache_misses(std::span<const std::uint32_t> indices,
                                         std::size_t vertex_count, const CacheModel& model,
                                         const Context& context) {
  TRILACE_TRY(const TriangleList list, check_list(indices, vertex_count));
  TRILACE_CHECK(check_cache_model(model));
  if (is_sparse(list)) return order_cost(LocalList(list, context).list(), model, context);
  return order_cost(list, model, context);
}

}  // namespace trilace
