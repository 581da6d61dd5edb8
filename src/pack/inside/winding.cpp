// Generalized winding numbers, after Jacobson, Kavan and Sorkine-Hornung, "Robust Inside-Outside
// Segmentation using Generalized Winding Numbers", 2013.
//
// Unlike the paper, we visit only the triangles along one ray, and the open edges: see boundary.h.
// So a closed mesh gives whole numbers, and needs no memory beyond that of ray queries.

#include "pack/inside/boundary.h"
#include "pack/query/query_checks.h"
#include "pack/query/query_runner.h"

namespace trilace {
namespace lace {
namespace {

/// The most that one cluster may add to the error. The first tells the side of most points, the
/// second gives a winding number, and the third serves where that is too near a half to tell.
constexpr double side_tolerance = 0.02;
constexpr double number_tolerance = 5e-4;
constexpr double close_tolerance = 1e-6;

Result<const Boundary*> find_boundary(World& world, const TriangleFilter* filter,
                                      BoundarySlot& slot, const Context& context) {
  if (const Boundary* const ready = slot.ready.load()) return ready;
  auto found = std::make_shared<Boundary>(Context{.memory = world.memory()});
  TRILACE_CHECK(found->find(world, filter, context));
  const Boundary* first = nullptr;
  if (!slot.ready.compare_exchange_strong(first, found.get())) return first;
  if (filter == nullptr) world.cache.count_persistent(found->bytes());
  slot.owner = std::move(found);
  return slot.owner.get();
}

Result<const Boundary*> boundary_for(const Lace& lace, const Context& context) {
  World& world = world_of(lace);
  const TriangleFilter* filter = filter_of(lace);
  if (filter != nullptr && !filter->skips_triangles()) filter = nullptr;
  BoundarySlot& slot = filter != nullptr ? filter->boundary : world.boundary;
  // No lock is held across an executor, whose waiting thread may run a task that comes here too.
  if (context.executor != nullptr || slot.ready.load() != nullptr)
    return find_boundary(world, filter, slot, context);
  const Lock lock(slot.finding);
  return find_boundary(world, filter, slot, context);
}

/// A copy whose rays meet both sides of each triangle that counts, if this one's do not.
std::optional<Lace> without_ray_filters(const Lace& lace) {
  const TriangleFilter* const filter = filter_of(lace);
  if (filter == nullptr || (!filter->culls_back && !filter->accepts_hit)) return std::nullopt;
  if (!filter->skips_triangles()) return lace.filtered({});
  return lace.filtered(
      {.accepts_triangle = [filter](const TriangleId& id) { return filter->accepts(id); }});
}

class WindingQuery {
 public:
  WindingQuery(const Lace& lace, const Boundary& boundary)
      : lace_(lace),
        two_sided_(without_ray_filters(lace)),
        boundary_(boundary),
        bounds_(lace.bounds()) {}

  Result<double> number(const Position& point) const {
    TRILACE_TRY(const RayCount counted, count_from(point));
    return number_of(counted);
  }

  Result<bool> contains(const Position& point) const {
    TRILACE_TRY(const RayCount counted, count_from(point));
    const WindingEstimate rough = estimate(counted, side_tolerance);
    return std::abs(margin_of(rough) > rough.error_bound ? rough.value : number_of(counted)) > 0.5;
  }

  Result<std::optional<NearestPoint>> signed_nearest(const Position& point,
                                                     double max_distance) const {
    TRILACE_TRY(std::optional<NearestPoint> nearest, lace_.nearest(point, max_distance));
    if (!nearest || nearest->distance == 0) return nearest;
    TRILACE_TRY(const bool is_inside, contains(point));
    if (is_inside) nearest->distance = -nearest->distance;
    return nearest;
  }

 private:
  struct RayCount {
    Ray ray;
    std::int64_t crossings = 0;
  };

  /// The ray takes the shortest way out of the bounds. It is askew, so that it meets an edge only
  /// by chance, even if the points and the mesh lie on one grid.
  Result<RayCount> count_from(const Position& point) const {
    TRILACE_CHECK(check_query(point));
    RayCount counted{{point}};
    double way_out = std::numeric_limits<double>::infinity();
    for (std::uint32_t axis = 0; axis < 3; ++axis) {
      const double below = point[axis] - bounds_.min[axis];
      const double above = bounds_.max[axis] - point[axis];
      if (std::min(below, above) >= way_out) continue;
      way_out = std::min(below, above);
      counted.ray.direction[axis] = below < above ? -1 : 1;
      counted.ray.direction[next_side(axis)] = std::numbers::egamma / 8;
      counted.ray.direction[previous_side(axis)] = std::numbers::inv_pi / 8;
    }
    counted.ray.direction = normalized(counted.ray.direction);
    if (way_out < 0) return counted;
    const auto count = [&counted](const Hit& hit) {
      counted.crossings += dot(hit.normal, counted.ray.direction) > 0 ? 1 : -1;
      return true;
    };
    TRILACE_CHECK((two_sided_ ? *two_sided_ : lace_).for_each_hit(counted.ray, count));
    return counted;
  }

  WindingEstimate estimate(const RayCount& counted, double tolerance) const {
    WindingEstimate whole = boundary_.estimate(counted.ray, tolerance);
    whole.value += static_cast<double>(counted.crossings);
    return whole;
  }

  static double margin_of(const WindingEstimate& estimate) {
    return std::abs(std::abs(estimate.value) - 0.5);
  }

  double number_of(const RayCount& counted) const {
    const WindingEstimate usual = estimate(counted, number_tolerance);
    // The clusters' errors have either sign and seldom reach their bounds, so they add as noise.
    const bool is_close = margin_of(usual) < std::sqrt(usual.squared_errors);
    return is_close ? estimate(counted, close_tolerance).value : usual.value;
  }

  const Lace& lace_;
  std::optional<Lace> two_sided_;
  const Boundary& boundary_;
  Box bounds_;
};

Result<WindingQuery> winding_query(const Lace& lace, const Context& context = {}) {
  TRILACE_TRY(const Boundary* const boundary, boundary_for(lace, context));
  return WindingQuery(lace, *boundary);
}

}  // namespace
}  // namespace lace

Result<double> Lace::winding_number(const Position& point) const {
  TRILACE_TRY(const auto query, lace::winding_query(*this));
  return query.number(point);
}

Result<bool> Lace::contains(const Position& point) const {
  TRILACE_TRY(const auto query, lace::winding_query(*this));
  return query.contains(point);
}

Result<std::optional<NearestPoint>> Lace::signed_nearest(const Position& point,
                                                         double max_distance) const {
  TRILACE_TRY(const auto query, lace::winding_query(*this));
  return query.signed_nearest(point, max_distance);
}

Result<void> Lace::winding_number(std::span<const Position> points, std::span<double> numbers,
                                  const Context& context) const {
  TRILACE_TRY(const auto query, lace::winding_query(*this, context));
  return lace::QueryRunner<Position, double>{*world_, points, numbers}.run(
      context, [&](const Position& point) { return query.number(point); });
}

Result<void> Lace::contains(std::span<const Position> points, std::span<std::uint8_t> are_inside,
                            const Context& context) const {
  TRILACE_TRY(const auto query, lace::winding_query(*this, context));
  return lace::QueryRunner<Position, std::uint8_t>{*world_, points, are_inside}.run(
      context, [&](const Position& point) { return query.contains(point); });
}

Result<void> Lace::signed_nearest(std::span<const Position> points,
                                  std::span<std::optional<NearestPoint>> found, double max_distance,
                                  const Context& context) const {
  TRILACE_TRY(const auto query, lace::winding_query(*this, context));
  return lace::QueryRunner<Position, std::optional<NearestPoint>>{*world_, points, found}.run(
      context, [&](const Position& point) { return query.signed_nearest(point, max_distance); });
}

}  // namespace trilace
