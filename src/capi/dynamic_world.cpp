#include "trilace/dynamic_world_c.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "capi/query_calls.h"

// NOLINTNEXTLINE(readability-identifier-naming): it is a C name.
struct trilace_world {
  /// They outlive the instances, whose cells they hold.
  std::unordered_map<trilace::InstanceId, std::shared_ptr<trilace::c::CallerMemory>> memories;
  trilace::DynamicWorld world;
};

namespace trilace::c {
namespace {

InstanceFilter filter_of(const trilace_instance_filter* filter) {
  return filter != nullptr ? InstanceFilter{filter->layers, filter->ignore} : InstanceFilter{};
}

Result<Transform> transform_of(const double* matrix) {
  if (matrix == nullptr) return Transform{};
  const std::array errors{matrix[3], matrix[7], matrix[11], matrix[15] - 1};
  if (!std::ranges::all_of(errors, [](double error) { return std::abs(error) <= 1e-6; }))
    return invalid_argument("a matrix goes column by column, and its last row must be 0, 0, 0, 1");
  std::array<double, 16> numbers;
  std::copy_n(matrix, numbers.size(), numbers.begin());
  return Transform::of_matrix(numbers);
}

}  // namespace
}  // namespace trilace::c

using namespace trilace;
using namespace trilace::c;

trilace_status trilace_create_world(trilace_world** world, trilace_context* context) {
  return guard_given(context, [&] { *world = new trilace_world; }, world);
}

trilace_status trilace_copy_world(trilace_world** copy, const trilace_world* world,
                                  trilace_context* context) {
  return guard_given(context, [&] { *copy = new trilace_world(*world); }, copy, world);
}

void trilace_destroy_world(trilace_world* world) { delete world; }

trilace_status trilace_world_add(trilace_world* world, const trilace_lace* lace,
                                 const double* matrix, uint32_t layers, uint32_t* instance,
                                 trilace_context* context) {
  const auto add = [&]() -> Result<void> {
    TRILACE_TRY(const Transform transform, transform_of(matrix));
    // The entry is made first, so that nothing can fail once the instance is in.
    world->memories[no_id] = lace->memory;
    auto entry = world->memories.extract(no_id);
    TRILACE_TRY(*instance, world->world.add(lace->lace, transform, {layers}));
    entry.key() = *instance;
    world->memories.insert(std::move(entry));
    return {};
  };
  return guard_given(context, add, world, lace, instance);
}

trilace_status trilace_world_move(trilace_world* world, uint32_t instance, const double* matrix,
                                  trilace_context* context) {
  const auto move = [&]() -> Result<void> {
    TRILACE_TRY(const Transform transform, transform_of(matrix));
    return world->world.move(instance, transform);
  };
  return guard_given(context, move, world);
}

trilace_status trilace_world_set_enabled(trilace_world* world, uint32_t instance, int is_enabled,
                                         trilace_context* context) {
  const auto set = [&] { return world->world.set_enabled(instance, is_enabled != 0); };
  return guard_given(context, set, world);
}

trilace_status trilace_world_set_layers(trilace_world* world, uint32_t instance, uint32_t layers,
                                        trilace_context* context) {
  return guard_given(context, [&] { return world->world.set_layers(instance, layers); }, world);
}

trilace_status trilace_world_remove(trilace_world* world, uint32_t instance,
                                    trilace_context* context) {
  const auto remove = [&]() -> Result<void> {
    TRILACE_CHECK(world->world.remove(instance));
    world->memories.erase(instance);
    return {};
  };
  return guard_given(context, remove, world);
}

trilace_status trilace_world_get_matrix(const trilace_world* world, uint32_t instance,
                                        double matrix[16], trilace_context* context) {
  const auto get = [&]() -> Result<void> {
    TRILACE_TRY(const Transform transform, world->world.transform(instance));
    for (std::size_t column = 0; column < 4; ++column) {
      std::ranges::copy(column < 3 ? transform.axes[column] : transform.origin,
                        matrix + (4 * column));
      matrix[(4 * column) + 3] = column < 3 ? 0 : 1;
    }
    return {};
  };
  return guard_given(context, get, world, matrix);
}

size_t trilace_world_size(const trilace_world* world) {
  return world != nullptr ? world->world.size() : 0;
}

trilace_status trilace_world_first_hits(const trilace_world* world,
                                        const trilace_instance_filter* filter,
                                        const trilace_ray* rays, size_t count, trilace_hit* hits,
                                        trilace_context* context) {
  const auto ask = [&](auto... given) { return world->world.first_hit(given...); };
  return query_many<Ray, std::optional<InWorld<Hit>>>(world, rays, count, hits, context, ask,
                                                      filter_of(filter));
}

trilace_status trilace_world_any_hits(const trilace_world* world,
                                      const trilace_instance_filter* filter,
                                      const trilace_ray* rays, size_t count, uint8_t* are_hit,
                                      trilace_context* context) {
  const auto ask = [&](auto... given) { return world->world.any_hit(given...); };
  return query_many<Ray, std::uint8_t>(world, rays, count, are_hit, context, ask,
                                       filter_of(filter));
}

trilace_status trilace_world_nearest_points(const trilace_world* world,
                                            const trilace_instance_filter* filter,
                                            const double* points, size_t count, double max_distance,
                                            trilace_hit* nearest, trilace_context* context) {
  const auto ask = [&](auto... given) { return world->world.nearest(given...); };
  return query_many<Position, std::optional<InWorld<NearestPoint>>>(
      world, points, count, nearest, context, ask, max_distance, filter_of(filter));
}

trilace_status trilace_world_sweeps(const trilace_world* world,
                                    const trilace_instance_filter* filter,
                                    const trilace_sweep* sweeps, size_t count,
                                    trilace_sweep_hit* hits, trilace_context* context) {
  const auto ask = [&](auto... given) { return world->world.sweep(given...); };
  return query_many<Sweep, std::optional<InWorld<SweepHit>>>(world, sweeps, count, hits, context,
                                                             ask, filter_of(filter));
}

trilace_status trilace_world_penetrations(const trilace_world* world,
                                          const trilace_instance_filter* filter,
                                          const trilace_capsule* capsules, size_t count,
                                          trilace_penetration* found, trilace_context* context) {
  const auto ask = [&](auto... given) { return world->world.penetration(given...); };
  return query_many<Capsule, std::optional<InWorld<Penetration>>>(world, capsules, count, found,
                                                                  context, ask, filter_of(filter));
}

trilace_status trilace_world_winding_numbers(const trilace_world* world,
                                             const trilace_instance_filter* filter,
                                             const double* points, size_t count, double* numbers,
                                             trilace_context* context) {
  const auto ask = [&](auto... given) { return world->world.winding_number(given...); };
  return query_many<Position, double>(world, points, count, numbers, context, ask,
                                      filter_of(filter));
}

trilace_status trilace_world_contains(const trilace_world* world,
                                      const trilace_instance_filter* filter, const double* points,
                                      size_t count, uint8_t* are_inside, trilace_context* context) {
  const auto ask = [&](auto... given) { return world->world.contains(given...); };
  return query_many<Position, std::uint8_t>(world, points, count, are_inside, context, ask,
                                            filter_of(filter));
}

trilace_status trilace_world_signed_nearest_points(const trilace_world* world,
                                                   const trilace_instance_filter* filter,
                                                   const double* points, size_t count,
                                                   double max_distance, trilace_hit* nearest,
                                                   trilace_context* context) {
  const auto ask = [&](auto... given) { return world->world.signed_nearest(given...); };
  return query_many<Position, std::optional<InWorld<NearestPoint>>>(
      world, points, count, nearest, context, ask, max_distance, filter_of(filter));
}

trilace_status trilace_world_all_hits(const trilace_world* world,
                                      const trilace_instance_filter* filter,
                                      const trilace_ray* rays, size_t count, size_t* ends,
                                      trilace_hit* hits, size_t capacity,
                                      trilace_context* context) {
  const auto ask = [&](auto... given) { return world->world.all_hits(given...); };
  return query_lists<Ray, InWorld<Hit>>(world, rays, count, ends, hits, capacity, context, ask,
                                        filter_of(filter));
}

trilace_status trilace_world_overlap_boxes(const trilace_world* world,
                                           const trilace_instance_filter* filter,
                                           const trilace_box* boxes, size_t count, size_t* ends,
                                           trilace_overlap* overlaps, size_t capacity,
                                           trilace_context* context) {
  const auto ask = [&](auto... given) { return world->world.overlapping(given...); };
  return query_lists<Box, InWorld<Overlap>>(world, boxes, count, ends, overlaps, capacity, context,
                                            ask, filter_of(filter));
}

trilace_status trilace_world_overlap_spheres(const trilace_world* world,
                                             const trilace_instance_filter* filter,
                                             const trilace_sphere* spheres, size_t count,
                                             size_t* ends, trilace_overlap* overlaps,
                                             size_t capacity, trilace_context* context) {
  const auto ask = [&](auto... given) { return world->world.overlapping(given...); };
  return query_lists<Sphere, InWorld<Overlap>>(world, spheres, count, ends, overlaps, capacity,
                                               context, ask, filter_of(filter));
}

trilace_status trilace_world_contacts(const trilace_world* world,
                                      const trilace_instance_filter* filter,
                                      const trilace_capsule* capsules, size_t count, size_t* ends,
                                      trilace_penetration* contacts, size_t capacity,
                                      trilace_context* context) {
  const auto ask = [&](auto... given) { return world->world.contacts(given...); };
  return query_lists<Capsule, InWorld<Penetration>>(world, capsules, count, ends, contacts,
                                                    capacity, context, ask, filter_of(filter));
}

trilace_status trilace_world_containing(const trilace_world* world,
                                        const trilace_instance_filter* filter, const double* points,
                                        size_t count, uint32_t* instances,
                                        trilace_context* context) {
  const auto ask = [&](auto queries, auto answers, const Context& running) {
    return world->world.containing(queries, answers, filter_of(filter), running);
  };
  return query_batch<Position, InstanceId>(world, points, count, instances, context, ask);
}
