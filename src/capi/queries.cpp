#include "capi/query_calls.h"

namespace trilace::c {
namespace {

struct AskSmallHit {
  const trilace_lace* lace;

  Result<SmallHit> operator()(const Ray& ray) const { return lace->lace.first_small_hit(ray); }
  template <class Rays>
  Result<void> operator()(Rays rays, std::span<SmallHit> hits, const Context& context) const {
    return lace->lace.first_hit(rays, hits, context);
  }
};

/// `search(query, visitor, context)` gives each `Found` to the visitor.
template <class Query, class Found, class Given, class Visit, class Search>
trilace_status visit_each(const trilace_lace* lace, const Given* given, Visit visit, void* user,
                          trilace_context* context, const Search& search) {
  const auto body = [&]() -> Result<void> {
    if (visit == nullptr) return invalid_argument("an argument is null");
    CallerMemory memory(context);
    TRILACE_TRY(std::pmr::memory_resource* const resource, memory.resource());
    const auto visitor = [&](const Found& found) {
      const auto answer = to_c(found);
      return visit(user, &answer) != 0;
    };
    // By reference, `std::function` allocates nothing.
    return search(*from_c<Query>(given), std::cref(visitor), Context{.memory = resource});
  };
  return guard_given(context, body, lace, given);
}

}  // namespace
}  // namespace trilace::c

using namespace trilace;
using namespace trilace::c;

trilace_status trilace_first_hit(const trilace_lace* lace, const trilace_ray* ray, trilace_hit* hit,
                                 trilace_context* context) {
  return query_one<Ray>(lace, ray, hit, context,
                        [&](const Ray& query) { return lace->lace.first_hit(query); });
}

trilace_status trilace_any_hit(const trilace_lace* lace, const trilace_ray* ray, uint8_t* is_hit,
                               trilace_context* context) {
  return query_one<Ray>(lace, ray, is_hit, context,
                        [&](const Ray& query) { return lace->lace.any_hit(query); });
}

trilace_status trilace_nearest(const trilace_lace* lace, const double point[3], double max_distance,
                               trilace_hit* nearest, trilace_context* context) {
  return query_one<Position>(lace, point, nearest, context, [&](const Position& query) {
    return lace->lace.nearest(query, max_distance);
  });
}

trilace_status trilace_first_small_hit(const trilace_lace* lace, const trilace_ray* ray,
                                       trilace_small_hit* hit, trilace_context* context) {
  return query_one<Ray>(lace, ray, hit, context, AskSmallHit{lace});
}

trilace_status trilace_hit_details(const trilace_lace* lace, const trilace_ray* ray,
                                   const trilace_small_hit* small_hit, trilace_hit* hit,
                                   trilace_context* context) {
  const auto ask = [&](const Ray& query) -> Result<std::optional<Hit>> {
    TRILACE_CHECK(check_given(small_hit));
    const auto [mesh, triangle, material, t] = *small_hit;
    if (mesh == TRILACE_NONE) return std::optional<Hit>();
    TRILACE_TRY(const Hit found, lace->lace.details(query, {{mesh, triangle, material}, t}));
    return std::optional(found);
  };
  return query_one<Ray>(lace, ray, hit, context, ask);
}

trilace_status trilace_for_each_hit(const trilace_lace* lace, const trilace_ray* ray,
                                    trilace_hit_visitor visit, void* user,
                                    trilace_context* context) {
  const auto search = [&](auto... given) { return lace->lace.for_each_hit(given...); };
  return visit_each<Ray, Hit>(lace, ray, visit, user, context, search);
}

trilace_status trilace_for_each_in_box(const trilace_lace* lace, const trilace_box* box,
                                       trilace_overlap_visitor visit, void* user,
                                       trilace_context* context) {
  const auto search = [&](auto... given) { return lace->lace.for_each_overlap(given...); };
  return visit_each<Box, Overlap>(lace, box, visit, user, context, search);
}

trilace_status trilace_for_each_in_sphere(const trilace_lace* lace, const trilace_sphere* sphere,
                                          trilace_overlap_visitor visit, void* user,
                                          trilace_context* context) {
  const auto search = [&](auto... given) { return lace->lace.for_each_overlap(given...); };
  return visit_each<Sphere, Overlap>(lace, sphere, visit, user, context, search);
}

trilace_status trilace_first_hits(const trilace_lace* lace, const trilace_ray* rays, size_t count,
                                  trilace_hit* hits, trilace_context* context) {
  const auto ask = [&](auto... given) { return lace->lace.first_hit(given...); };
  return query_many<Ray, std::optional<Hit>>(lace, rays, count, hits, context, ask);
}

trilace_status trilace_any_hits(const trilace_lace* lace, const trilace_ray* rays, size_t count,
                                uint8_t* are_hit, trilace_context* context) {
  const auto ask = [&](auto... given) { return lace->lace.any_hit(given...); };
  return query_many<Ray, std::uint8_t>(lace, rays, count, are_hit, context, ask);
}

trilace_status trilace_nearest_points(const trilace_lace* lace, const double* points, size_t count,
                                      double max_distance, trilace_hit* nearest,
                                      trilace_context* context) {
  const auto ask = [&](auto... given) { return lace->lace.nearest(given...); };
  return query_many<Position, std::optional<NearestPoint>>(lace, points, count, nearest, context,
                                                           ask, max_distance);
}

trilace_status trilace_sweeps(const trilace_lace* lace, const trilace_sweep* sweeps, size_t count,
                              trilace_sweep_hit* hits, trilace_context* context) {
  const auto ask = [&](auto... given) { return lace->lace.sweep(given...); };
  return query_many<Sweep, std::optional<SweepHit>>(lace, sweeps, count, hits, context, ask);
}

trilace_status trilace_penetrations(const trilace_lace* lace, const trilace_capsule* capsules,
                                    size_t count, trilace_penetration* found,
                                    trilace_context* context) {
  const auto ask = [&](auto... given) { return lace->lace.penetration(given...); };
  return query_many<Capsule, std::optional<Penetration>>(lace, capsules, count, found, context,
                                                         ask);
}

trilace_status trilace_winding_numbers(const trilace_lace* lace, const double* points, size_t count,
                                       double* numbers, trilace_context* context) {
  const auto ask = [&](auto... given) { return lace->lace.winding_number(given...); };
  return query_many<Position, double>(lace, points, count, numbers, context, ask);
}

trilace_status trilace_contains(const trilace_lace* lace, const double* points, size_t count,
                                uint8_t* are_inside, trilace_context* context) {
  const auto ask = [&](auto... given) { return lace->lace.contains(given...); };
  return query_many<Position, std::uint8_t>(lace, points, count, are_inside, context, ask);
}

trilace_status trilace_signed_nearest_points(const trilace_lace* lace, const double* points,
                                             size_t count, double max_distance,
                                             trilace_hit* nearest, trilace_context* context) {
  const auto ask = [&](auto... given) { return lace->lace.signed_nearest(given...); };
  return query_many<Position, std::optional<NearestPoint>>(lace, points, count, nearest, context,
                                                           ask, max_distance);
}

trilace_status trilace_first_small_hits(const trilace_lace* lace, const trilace_ray* rays,
                                        size_t count, trilace_small_hit* hits,
                                        trilace_context* context) {
  return query_many<Ray, SmallHit>(lace, rays, count, hits, context, AskSmallHit{lace});
}

trilace_status trilace_first_float_hits(const trilace_lace* lace, const trilace_float_ray* rays,
                                        size_t count, trilace_small_hit* hits,
                                        trilace_context* context) {
  return query_many<FloatRay, SmallHit>(lace, rays, count, hits, context, AskSmallHit{lace});
}

trilace_status trilace_any_float_hits(const trilace_lace* lace, const trilace_float_ray* rays,
                                      size_t count, uint8_t* are_hit, trilace_context* context) {
  const auto ask = [&](auto... given) { return lace->lace.any_hit(given...); };
  return query_many<FloatRay, std::uint8_t>(lace, rays, count, are_hit, context, ask);
}

trilace_status trilace_all_hits(const trilace_lace* lace, const trilace_ray* rays, size_t count,
                                size_t* ends, trilace_hit* hits, size_t capacity,
                                trilace_context* context) {
  const auto ask = [&](auto... given) { return lace->lace.all_hits(given...); };
  return query_lists<Ray, Hit>(lace, rays, count, ends, hits, capacity, context, ask);
}

trilace_status trilace_overlap_boxes(const trilace_lace* lace, const trilace_box* boxes,
                                     size_t count, size_t* ends, trilace_overlap* overlaps,
                                     size_t capacity, trilace_context* context) {
  const auto ask = [&](auto... given) { return lace->lace.overlapping(given...); };
  return query_lists<Box, Overlap>(lace, boxes, count, ends, overlaps, capacity, context, ask);
}

trilace_status trilace_overlap_spheres(const trilace_lace* lace, const trilace_sphere* spheres,
                                       size_t count, size_t* ends, trilace_overlap* overlaps,
                                       size_t capacity, trilace_context* context) {
  const auto ask = [&](auto... given) { return lace->lace.overlapping(given...); };
  return query_lists<Sphere, Overlap>(lace, spheres, count, ends, overlaps, capacity, context, ask);
}

trilace_status trilace_contacts(const trilace_lace* lace, const trilace_capsule* capsules,
                                size_t count, size_t* ends, trilace_penetration* contacts,
                                size_t capacity, trilace_context* context) {
  const auto ask = [&](auto... given) { return lace->lace.contacts(given...); };
  return query_lists<Capsule, Penetration>(lace, capsules, count, ends, contacts, capacity, context,
                                           ask);
}
