// Two-level queries: the dynamic AABB tree finds the instances that a query may reach, and each is
// asked in its own space. The winner never depends on the order in which they are asked.

#include "core/sorting.h"
#include "core/try.h"
#include "core/vector_math.h"
#include "pack/collision/contacts.h"
#include "pack/collision/depenetration.h"
#include "pack/collision/sweep.h"
#include "pack/dynamic/box_keys.h"
#include "pack/dynamic/instances.h"
#include "pack/query/chunks.h"
#include "pack/query/query_checks.h"
#include "pack/query/region_search.h"

namespace trilace::lace {
namespace {

TimeOfEntry time_of_entry(const Ray& ray) {
  return {{ray.origin, ray.origin}, ray.direction, ray.t_min};
}

DistanceFrom distance_from(const Position& point) { return DistanceFrom({point, point}); }

Box reach_of(const Capsule& capsule) {
  const Box box = grown(bounds_of_axis(capsule), capsule.radius * (1 + length_tolerance));
  return grown(box, rounding_margin(box));
}

/// The answer with the least `measure` up to `limit`. `ask(instance, limit)` gives an instance's
/// own, in the world's space.
template <class Found, class Key, class Ask>
Result<std::optional<InWorld<Found>>> find_least(const Instances& instances, InstanceFilter filter,
                                                 const Key& key, double Found::* measure,
                                                 double limit, const Ask& ask) {
  std::optional<InWorld<Found>> least;
  TRILACE_CHECK(
      instances.traverse(filter, key, limit, [&](const DynamicInstance& instance) -> Result<bool> {
        TRILACE_TRY(const std::optional<Found> found, ask(instance, limit));
        if (!found || (*found).*measure > limit) return true;
        if (least && (*found).*measure == limit && least->instance < instance.id) return true;
        least = {*found, instance.id};
        limit = (*found).*measure;
        return true;
      }));
  return least;
}

template <class Found>
Result<std::optional<Found>> in_world(const DynamicInstance& instance,
                                      Result<std::optional<Found>> found) {
  if (found && *found) instance.placement.to_world(**found);
  return found;
}

/// The instances whose key is at most `limit`, lowest first.
template <class Key>
Result<std::vector<const DynamicInstance*>> reached(const Instances& instances,
                                                    InstanceFilter filter, const Key& key,
                                                    double limit) {
  std::vector<const DynamicInstance*> found;
  TRILACE_CHECK(
      instances.traverse(filter, key, limit, [&](const DynamicInstance& instance) -> Result<bool> {
        found.push_back(&instance);
        return true;
      }));
  std::ranges::sort(found, {}, &DynamicInstance::id);
  return found;
}

/// `ask(instance)` gives a list in the instance's space.
template <class Found, class Key, class Ask>
Result<std::vector<InWorld<Found>>> find_every(const Instances& instances, InstanceFilter filter,
                                               const Key& key, double limit, const Ask& ask) {
  TRILACE_TRY(const auto candidates, reached(instances, filter, key, limit));
  std::vector<InWorld<Found>> all;
  for (const DynamicInstance* instance : candidates) {
    TRILACE_TRY(std::vector<Found> list, ask(*instance));
    for (Found& found : list) {
      instance->placement.to_world(found);
      all.push_back({found, instance->id});
    }
  }
  return all;
}

/// The triangles that a capsule touches. None if they would all be of the instance `known`.
Result<std::vector<InWorld<Overlap>>> touched_by(const Instances& instances, InstanceFilter filter,
                                                 const Capsule& capsule, InstanceId known) {
  const auto ask = [&](const DynamicInstance& instance) -> Result<std::vector<Overlap>> {
    std::vector<Overlap> triangles;
    if (instance.id == known) return triangles;
    const Capsule local = instance.placement.to_local(capsule);
    const double tolerance = tolerance_of(local, instance.lace.bounds());
    TRILACE_TRY(const auto contacts,
                find_contacts(instance.lace, local, tolerance, Exit::shortest));
    for (const Contact& contact : contacts) triangles.push_back({contact.id, contact.corners});
    return triangles;
  };
  const DistanceFrom key(reach_of(capsule));
  auto touched = find_every<Overlap>(instances, filter, key, 0, ask);
  if (!touched || touched->empty()) return touched;
  known = no_id;
  return find_every<Overlap>(instances, filter, key, 0, ask);
}

Result<std::optional<InWorld<SweepHit>>> first_contact(const Instances& instances,
                                                       InstanceFilter filter, const Sweep& sweep,
                                                       std::span<const InWorld<Overlap>> touched) {
  const auto ask = [&](const DynamicInstance& instance, double /*t_max*/) {
    const Placement& placement = instance.placement;
    std::vector<TrianglePositions> elsewhere;
    for (const InWorld<Overlap>& triangle : touched) {
      if (triangle.instance == instance.id) continue;
      const auto& [a, b, c] = triangle.corners;
      elsewhere.push_back({placement.to_local(a), placement.to_local(b), placement.to_local(c)});
    }
    return in_world(instance, sweep_from(instance.lace, placement.to_local(sweep), elsewhere));
  };
  const TimeOfEntry key(reach_of(sweep.capsule), sweep.motion, 0);
  return find_least(instances, filter, key, &SweepHit::t, 1, ask);
}

/// Calls `visit(instance, point in its space)`, which gives a `Result<bool>`, for the instances
/// whose own bounds hold the point, lowest first, until it gives false.
template <class Visit>
Result<void> for_each_around(const Instances& instances, InstanceFilter filter,
                             const Position& point, const Visit& visit) {
  TRILACE_CHECK(check_query(point));
  TRILACE_TRY(const auto candidates, reached(instances, filter, distance_from(point), 0));
  for (const DynamicInstance* instance : candidates) {
    const Position local = instance->placement.to_local(point);
    if (distance_from(local)(instance->lace.bounds()) > 0) continue;
    TRILACE_TRY(const bool goes_on, visit(*instance, local));
    if (!goes_on) break;
  }
  return {};
}

}  // namespace
}  // namespace trilace::lace

namespace trilace {

using lace::DynamicInstance;

Result<std::optional<InWorld<Hit>>> DynamicWorld::first_hit(const Ray& ray,
                                                            InstanceFilter filter) const {
  TRILACE_CHECK(lace::check_query(ray));
  return lace::find_least(*instances_, filter, lace::time_of_entry(ray), &Hit::t, ray.t_max,
                          [&](const DynamicInstance& instance, double t_max) {
                            Ray local = instance.placement.to_local(ray);
                            local.t_max = t_max;
                            return lace::in_world(instance, instance.lace.first_hit(local));
                          });
}

Result<bool> DynamicWorld::any_hit(const Ray& ray, InstanceFilter filter) const {
  TRILACE_CHECK(lace::check_query(ray));
  bool is_hit = false;
  const auto ask = [&](const DynamicInstance& instance) -> Result<bool> {
    TRILACE_TRY(is_hit, instance.lace.any_hit(instance.placement.to_local(ray)));
    return !is_hit;
  };
  TRILACE_CHECK(instances_->traverse(filter, lace::time_of_entry(ray), ray.t_max, ask));
  return is_hit;
}

Result<std::vector<InWorld<Hit>>> DynamicWorld::all_hits(const Ray& ray,
                                                         InstanceFilter filter) const {
  TRILACE_CHECK(lace::check_query(ray));
  auto hits = lace::find_every<Hit>(*instances_, filter, lace::time_of_entry(ray), ray.t_max,
                                    [&](const DynamicInstance& each) {
                                      return each.lace.all_hits(each.placement.to_local(ray));
                                    });
  if (hits) sort_stably(*hits, &Hit::t);
  return hits;
}

Result<std::optional<InWorld<NearestPoint>>> DynamicWorld::nearest(const Position& point,
                                                                   double max_distance,
                                                                   InstanceFilter filter) const {
  TRILACE_CHECK(lace::check_query(point));
  TRILACE_CHECK(lace::check_distance(max_distance));
  const auto ask = [&](const DynamicInstance& instance, double limit) {
    // A little further, so that rounding the scale loses no tie.
    const Sphere local = instance.placement.to_local(Sphere{point, limit * (1 + 0x1p-40)});
    return lace::in_world(instance, instance.lace.nearest(local.center, local.radius));
  };
  return lace::find_least(*instances_, filter, lace::distance_from(point), &NearestPoint::distance,
                          max_distance, ask);
}

Result<std::vector<InWorld<Overlap>>> DynamicWorld::overlapping(const Box& box,
                                                                InstanceFilter filter) const {
  TRILACE_CHECK(lace::check_corners(box, "a box"));
  const auto ask = [&](const DynamicInstance& instance) {
    // Cut down to the instance, an endless box can be turned too.
    Box part;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const auto [low, high] = std::pair(instance.bounds.min[axis], instance.bounds.max[axis]);
      part.min[axis] = std::clamp(box.min[axis], low, high);
      part.max[axis] = std::clamp(box.max[axis], low, high);
    }
    auto found = instance.lace.overlapping(instance.placement.to_local(part));
    if (!found) return found;
    std::erase_if(*found, [&](Overlap overlap) {
      instance.placement.to_world(overlap);
      return !lace::meets(box, overlap.corners);
    });
    return found;
  };
  return lace::find_every<Overlap>(*instances_, filter, lace::DistanceFrom(box), 0, ask);
}

Result<std::vector<InWorld<Overlap>>> DynamicWorld::overlapping(const Sphere& sphere,
                                                                InstanceFilter filter) const {
  TRILACE_CHECK(lace::check_query(sphere));
  const auto ask = [&](const DynamicInstance& instance) {
    return instance.lace.overlapping(instance.placement.to_local(sphere));
  };
  return lace::find_every<Overlap>(*instances_, filter, lace::distance_from(sphere.center),
                                   sphere.radius, ask);
}

Result<std::optional<InWorld<SweepHit>>> DynamicWorld::sweep(const Sweep& sweep,
                                                             InstanceFilter filter) const {
  TRILACE_CHECK(lace::check_sweep(sweep));
  TRILACE_TRY(const auto hit, lace::first_contact(*instances_, filter, sweep, {}));
  if (!hit) return hit;
  // It may have caught on a seam, if it started sunk into the instance on the other side.
  TRILACE_TRY(const auto touched,
              lace::touched_by(*instances_, filter, sweep.capsule, hit->instance));
  return touched.empty() ? hit : lace::first_contact(*instances_, filter, sweep, touched);
}

Result<std::vector<InWorld<Penetration>>> DynamicWorld::contacts(const Capsule& capsule,
                                                                 InstanceFilter filter) const {
  TRILACE_CHECK(lace::check_capsule(capsule));
  const auto ask = [&](const DynamicInstance& instance) {
    return instance.lace.contacts(instance.placement.to_local(capsule));
  };
  return lace::find_every<Penetration>(*instances_, filter,
                                       lace::DistanceFrom(lace::reach_of(capsule)), 0, ask);
}

Result<std::optional<InWorld<Penetration>>> DynamicWorld::penetration(const Capsule& capsule,
                                                                      InstanceFilter filter) const {
  return lace::depenetrate<InWorld<Penetration>>(
      capsule, [&](const Capsule& moved) { return contacts(moved, filter); });
}

Result<double> DynamicWorld::winding_number(const Position& point, InstanceFilter filter) const {
  double total = 0;
  const auto add = [&](const DynamicInstance& instance, const Position& local) -> Result<bool> {
    TRILACE_TRY(const double number, instance.lace.winding_number(local));
    total += number;
    return true;
  };
  TRILACE_CHECK(lace::for_each_around(*instances_, filter, point, add));
  return total;
}

Result<std::optional<InstanceId>> DynamicWorld::containing(const Position& point,
                                                           InstanceFilter filter) const {
  std::optional<InstanceId> lowest;
  const auto ask = [&](const DynamicInstance& instance, const Position& local) -> Result<bool> {
    TRILACE_TRY(const bool is_inside, instance.lace.contains(local));
    if (is_inside) lowest = instance.id;
    return !is_inside;
  };
  TRILACE_CHECK(lace::for_each_around(*instances_, filter, point, ask));
  return lowest;
}

Result<bool> DynamicWorld::contains(const Position& point, InstanceFilter filter) const {
  TRILACE_TRY(const std::optional<InstanceId> instance, containing(point, filter));
  return instance.has_value();
}

Result<std::optional<InWorld<NearestPoint>>> DynamicWorld::signed_nearest(
    const Position& point, double max_distance, InstanceFilter filter) const {
  TRILACE_TRY(std::optional<InWorld<NearestPoint>> found, nearest(point, max_distance, filter));
  if (!found || found->distance == 0) return found;
  TRILACE_TRY(const bool is_inside, contains(point, filter));
  if (is_inside) found->distance = -found->distance;
  return found;
}

Result<void> DynamicWorld::first_hit(std::span<const Ray> rays,
                                     std::span<std::optional<InWorld<Hit>>> hits,
                                     InstanceFilter filter, const Context& context) const {
  return lace::answer_each(rays, hits, context,
                           [&](const Ray& ray) { return first_hit(ray, filter); });
}

Result<void> DynamicWorld::any_hit(std::span<const Ray> rays, std::span<std::uint8_t> hits,
                                   InstanceFilter filter, const Context& context) const {
  return lace::answer_each(rays, hits, context,
                           [&](const Ray& ray) { return any_hit(ray, filter); });
}

Result<void> DynamicWorld::all_hits(std::span<const Ray> rays,
                                    std::span<std::vector<InWorld<Hit>>> hits,
                                    InstanceFilter filter, const Context& context) const {
  return lace::answer_each(rays, hits, context,
                           [&](const Ray& ray) { return all_hits(ray, filter); });
}

Result<void> DynamicWorld::nearest(std::span<const Position> points,
                                   std::span<std::optional<InWorld<NearestPoint>>> found,
                                   double max_distance, InstanceFilter filter,
                                   const Context& context) const {
  return lace::answer_each(points, found, context, [&](const Position& point) {
    return nearest(point, max_distance, filter);
  });
}

Result<void> DynamicWorld::overlapping(std::span<const Box> boxes,
                                       std::span<std::vector<InWorld<Overlap>>> found,
                                       InstanceFilter filter, const Context& context) const {
  return lace::answer_each(boxes, found, context,
                           [&](const Box& box) { return overlapping(box, filter); });
}

Result<void> DynamicWorld::overlapping(std::span<const Sphere> spheres,
                                       std::span<std::vector<InWorld<Overlap>>> found,
                                       InstanceFilter filter, const Context& context) const {
  return lace::answer_each(spheres, found, context,
                           [&](const Sphere& sphere) { return overlapping(sphere, filter); });
}

Result<void> DynamicWorld::sweep(std::span<const Sweep> sweeps,
                                 std::span<std::optional<InWorld<SweepHit>>> hits,
                                 InstanceFilter filter, const Context& context) const {
  return lace::answer_each(sweeps, hits, context,
                           [&](const Sweep& one) { return sweep(one, filter); });
}

Result<void> DynamicWorld::contacts(std::span<const Capsule> capsules,
                                    std::span<std::vector<InWorld<Penetration>>> found,
                                    InstanceFilter filter, const Context& context) const {
  return lace::answer_each(capsules, found, context,
                           [&](const Capsule& capsule) { return contacts(capsule, filter); });
}

Result<void> DynamicWorld::penetration(std::span<const Capsule> capsules,
                                       std::span<std::optional<InWorld<Penetration>>> found,
                                       InstanceFilter filter, const Context& context) const {
  return lace::answer_each(capsules, found, context,
                           [&](const Capsule& capsule) { return penetration(capsule, filter); });
}

Result<void> DynamicWorld::winding_number(std::span<const Position> points,
                                          std::span<double> numbers, InstanceFilter filter,
                                          const Context& context) const {
  return lace::answer_each(points, numbers, context,
                           [&](const Position& point) { return winding_number(point, filter); });
}

Result<void> DynamicWorld::containing(std::span<const Position> points,
                                      std::span<InstanceId> instances, InstanceFilter filter,
                                      const Context& context) const {
  const auto ask = [&](const Position& point) -> Result<InstanceId> {
    TRILACE_TRY(const std::optional<InstanceId> instance, containing(point, filter));
    return instance.value_or(no_id);
  };
  return lace::answer_each(points, instances, context, ask);
}

Result<void> DynamicWorld::contains(std::span<const Position> points,
                                    std::span<std::uint8_t> are_inside, InstanceFilter filter,
                                    const Context& context) const {
  return lace::answer_each(points, are_inside, context,
                           [&](const Position& point) { return contains(point, filter); });
}

Result<void> DynamicWorld::signed_nearest(std::span<const Position> points,
                                          std::span<std::optional<InWorld<NearestPoint>>> found,
                                          double max_distance, InstanceFilter filter,
                                          const Context& context) const {
  return lace::answer_each(points, found, context, [&](const Position& point) {
    return signed_nearest(point, max_distance, filter);
  });
}

}  // namespace trilace
