// Chooses how a batch of rays is traced: together in the fast tier, mesh by mesh, or singly.

#include "pack/query/ray_batch.h"

#include "core/compiler.h"
#include "pack/query/kernels.h"
#include "pack/query/query_runner.h"

namespace trilace::lace {
namespace {

/// Whether the first query alone decodes more cells than the budget keeps, and many.
template <class Ask>
bool overflows_the_cache(const World& world, const Ask& ask_first) {
  if (!world.cache.has_budget() || world.is_one_mesh || world.fast.latest() != nullptr)
    return false;
  const std::uint64_t before = world.cache.use().cells_decoded;
  if (!ask_first()) return false;
  const CacheUse use = world.cache.use();
  return use.cells_decoded - before > std::max<std::uint64_t>(use.cells, 128);
}

std::span<const Ray> widened(std::span<const Ray> rays, Scratch<Ray>& /*room*/) { return rays; }
std::span<const Ray> widened(std::span<const FloatRay> rays, Scratch<Ray>& room) {
  room.assign(rays.begin(), rays.end());
  return room;
}

}  // namespace

template <class Query, class Answer>
Result<void> trace_batch(const Lace& lace, std::span<const Query> rays, std::span<Answer> answers,
                         const Context& context) {
  World& world = world_of(lace);
  const auto ask = [&](const Ray& ray) {
    if constexpr (std::is_same_v<Answer, std::uint8_t>) {
      return lace.any_hit(ray);
    } else if constexpr (std::is_same_v<Answer, SmallHit>) {
      return lace.first_small_hit(ray);
    } else {
      return lace.first_hit(ray);
    }
  };
  const auto together = [&](std::span<const Query> some, std::span<Answer> found) {
    Scratch<Ray> room(context);
    return choose_ray_kernels().trace_many(*world.fast.whole(), widened(some, room), found,
                                           context);
  };
  const auto mesh_by_mesh = [&](std::span<const Query> some, std::span<Answer> found) {
    Scratch<Ray> room(context);
    const bool is_done = choose_ray_kernels().trace_mesh_by_mesh(
        world, filter_of(lace), widened(some, room), found, context);
    Scratch<std::uint32_t> left(is_done ? 0 : some.size(), context);
    std::iota(left.begin(), left.end(), 0);
    return left;
  };

  QueryRunner<Query, Answer> runner{world, rays, answers};
  runner.anticipate(context, ask);
  if (const FastRegion* const whole = world.fast.whole()) {
    if (filter_of(lace) == nullptr && whole->instances.empty() && rays.size() >= 32)
      runner.ask_many = std::cref(together);
  } else if (!is_small_build && rays.size() > 2 &&
             overflows_the_cache(world, [&] { return ask(rays[0]); })) {
    runner.ask_many = std::cref(mesh_by_mesh);
  }
  return runner.run_all(context, ask);
}

template Result<void> trace_batch(const Lace&, std::span<const Ray>, std::span<std::optional<Hit>>,
                                  const Context&);
template Result<void> trace_batch(const Lace&, std::span<const Ray>, std::span<SmallHit>,
                                  const Context&);
template Result<void> trace_batch(const Lace&, std::span<const Ray>, std::span<std::uint8_t>,
                                  const Context&);
template Result<void> trace_batch(const Lace&, std::span<const FloatRay>, std::span<SmallHit>,
                                  const Context&);
template Result<void> trace_batch(const Lace&, std::span<const FloatRay>, std::span<std::uint8_t>,
                                  const Context&);

}  // namespace trilace::lace
