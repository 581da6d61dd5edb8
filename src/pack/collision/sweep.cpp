// The first contact of a moving capsule. Each triangle is judged by itself and by where the capsule
// starts, so the answer does not depend on the order of the search.
//
// Two rules keep a sliding capsule from catching on the inner edges of a floor, with no need to
// know which triangles are neighbours:
// - A triangle that the line of motion only grazes, within the tolerance, is not hit.
// - A capsule that starts sunk into a surface is thinner by that depth for whatever lies behind the
//   same plane. So it slides as one that only touches would, and gets no deeper.

#include "pack/collision/sweep.h"

#include "core/sorting.h"
#include "core/try.h"
#include "pack/collision/capsule_cast.h"
#include "pack/collision/contacts.h"
#include "pack/query/query_runner.h"

namespace trilace::lace {
namespace {

/// The sine of an angle that is only rounding.
constexpr double least_approach = 0x1p-40;

bool moves_into(const Vector& direction, const Vector& normal) {
  return dot(direction, normal) < -least_approach;
}

/// A sweep, with its motion cut off where the capsule has left the bounds for good.
struct SweepPath {
  SweepPath(const Sweep& sweep, const Lace& lace)
      : capsule(sweep.capsule),
        tolerance(tolerance_of(capsule, lace.bounds())),
        culls_back(filter_of(lace) != nullptr && filter_of(lace)->culls_back) {
    if (capsule.radius <= least_clearance * tolerance) capsule.radius = 0;
    // Divided first, so that no square overflows or vanishes.
    unit = largest_component(sweep.motion);
    if (unit == 0) return;
    const Vector shape{sweep.motion[0] / unit, sweep.motion[1] / unit, sweep.motion[2] / unit};
    units = std::sqrt(dot(shape, shape));
    direction = {shape[0] / units, shape[1] / units, shape[2] / units};
    length = std::min(unit * units, 8 * scale_of(capsule, lace.bounds()));
  }

  double time_at(double distance) const { return std::min(distance / units / unit, 1.0); }

  bool is_culled(const TrianglePositions& unpacked) const {
    return culls_back && !(dot(area_normal(unpacked[0], unpacked[1], unpacked[2]), direction) < 0);
  }

  /// With a radius, an axis in a triangle is deep in a surface. Without one it may be touching an
  /// edge, which must stop it.
  Exit exit() const { return capsule.radius > 0 ? Exit::through_face : Exit::shortest; }

  bool meets_axis(const Separation& separation) const {
    return separation.clearance <= least_clearance * tolerance;
  }
  bool is_sunk(const Separation& separation) const {
    return separation.clearance < capsule.radius - (tolerance / 2) || meets_axis(separation);
  }

  Capsule capsule;
  double tolerance;
  bool culls_back;
  /// The whole motion is `units` times `unit` long.
  double unit = 0;
  double units = 0;
  Vector direction = {};
  double length = 0;
};

/// A capsule of no radius that lies in a triangle's plane may have come from either side. So that
/// it cannot pass through, it is stopped whichever way it leaves, as a ray is.
void turn_against_motion(const SweepPath& path, Contact& contact) {
  if (path.capsule.radius > 0 || dot(contact.direction, path.direction) <= 0) return;
  const Interval triangle =
      Interval::along(contact.direction, relative_to(path.capsule.a, contact.corners));
  const Interval axis =
      Interval::from_zero_to(dot(difference(path.capsule.b, path.capsule.a), contact.direction));
  if (axis.high - triangle.low <= least_clearance * path.tolerance)
    contact.direction = difference({}, contact.direction);
}

/// The planes of the surfaces that a capsule starts sunk into.
class StartingPlanes {
 public:
  StartingPlanes(const SweepPath& path, std::vector<Contact> contacts) : path_(path) {
    sort_items(contacts, [](const Contact& a, const Contact& b) {
      return a.clearance != b.clearance ? a.clearance < b.clearance : comes_before(a.id, b.id);
    });
    for (const Contact& contact : contacts) {
      if (!path.is_sunk(contact) || count_ == planes_.size()) break;
      const bool is_entered = moves_into(path.direction, contact.direction);
      if (is_entered && (path.is_culled(contact.corners) || path.meets_axis(contact))) continue;
      if (radius_for(contact.corners) < path.capsule.radius) continue;
      // A packed floor is flat only to its grid step, so the plane has some thickness.
      const double depth = path.capsule.radius - contact.clearance;
      planes_[count_++] = {contact, extent_of(contact.corners, contact.direction).high,
                           std::min(depth, path.capsule.radius / 64) + path.tolerance};
    }
  }

  /// Negative if the triangle cannot stop the capsule.
  double radius_for(const TrianglePositions& corners) const {
    // The deepest comes first.
    for (const Plane& plane : std::span(planes_).first(count_)) {
      const Interval extent = extent_of(corners, plane.direction);
      if (extent.high > plane.height + plane.thickness) continue;
      if (!path_.meets_axis(plane)) return plane.clearance;
      if (extent.low >= plane.height - plane.thickness || plane.clearance >= -path_.tolerance)
        return -1;
    }
    return path_.capsule.radius;
  }

 private:
  struct Plane : Separation {
    double height = 0;
    double thickness = 0;
  };

  Interval extent_of(const TrianglePositions& corners, const Vector& direction) const {
    return Interval::along(direction, relative_to(path_.capsule.a, corners));
  }

  const SweepPath& path_;
  std::array<Plane, 8> planes_;
  std::size_t count_ = 0;
};

SweepHit hit_at_start(const Contact& contact) {
  return {contact.id, 0, contact.point, contact.direction, true};
}

class SweepSearch final : public CapsuleSearch {
 public:
  /// Without planes, the search ends as soon as it finds that it needs them.
  SweepSearch(const Lace& lace, const SweepPath& path, const StartingPlanes* planes)
      : CapsuleSearch(lace, path.capsule, path.tolerance, scaled(path.direction, path.length)),
        path_(path),
        planes_(planes),
        cast_(path.capsule, path.direction, path.tolerance),
        distance_(path.length + path.tolerance) {}

  std::optional<SweepHit> answer() {
    if (hit_ && !hit_->starts_in_contact) {
      const auto& [a, b, c] = corners_;
      hit_->point = sum(a, sum(scaled(difference(b, a), impact_.weights[1]),
                               scaled(difference(c, a), impact_.weights[2])));
      hit_->normal = cast_.normal_of(impact_, corners_);
    }
    return hit_;
  }

  bool needs_planes = false;

 private:
  bool test(const TrianglePositions& stored) override {
    const CapsuleCast::Reach reach = cast_.reach_of(stored, radius, distance_);
    if (reach == CapsuleCast::Reach::never) return true;
    const double own_radius = planes_ != nullptr ? planes_->radius_for(stored) : capsule.radius;
    if (own_radius < 0) return true;

    const TrianglePositions corners = in_canonical_order(stored);
    const TrianglePositions local = cast_.to_frame(corners);
    const Impact impact = cast_.first_impact(local, own_radius, distance_);
    if (!impact) return true;
    // The gap is convex in time, so it starts no smaller than its slope at the impact makes it.
    const bool starts_apart = impact.distance * -impact.offset[2] > 2 * own_radius * tolerance;
    if (reach == CapsuleCast::Reach::at_start && !starts_apart) {
      const Separation separation = find_separation(capsule, corners, tolerance);
      if (separation.clearance <= own_radius + tolerance) {
        test_contact(stored, corners, separation);
        return !needs_planes;
      }
    }

    if (impact.distance < 0 || impact.distance > distance_) return true;
    // Past this angle the line is sure to go deeper than the tolerance.
    const bool may_graze = impact.offset[2] * impact.offset[2] < 4 * own_radius * tolerance;
    if (may_graze && !cast_.first_impact(local, own_radius - tolerance)) return true;

    const double t = path_.time_at(impact.distance);
    FoundTriangle found;
    if ((hit_ && t > hit_->t) || !accepts(found)) return true;
    if (!path_.is_culled(found.in_unpacked_order(stored)) && keep({found.id(), t}, impact.distance))
      std::tie(impact_, corners_) = std::tie(impact, corners);
    return true;
  }

  /// A triangle that the capsule starts in contact with stops it only from going deeper.
  void test_contact(const TrianglePositions& stored, const TrianglePositions& corners,
                    const Separation& separation) {
    if (planes_ == nullptr && path_.is_sunk(separation)) {
      FoundTriangle found;
      needs_planes = accepts(found);
      return;
    }
    if (!path_.meets_axis(separation) &&
        !(moves_into(path_.direction, separation.direction) &&
          cast_.first_impact(cast_.to_frame(corners), separation.clearance - tolerance))) {
      return;
    }
    std::optional<Contact> contact = contact_with(stored, separation, path_.exit());
    if (!contact || path_.is_culled(contact->corners)) return;
    turn_against_motion(path_, *contact);
    if (moves_into(path_.direction, contact->direction)) keep(hit_at_start(*contact), 0);
  }

  bool keep(const SweepHit& hit, double distance) {
    if (hit_ && hit.t == hit_->t && !comes_before(hit, *hit_)) return false;
    hit_ = hit;
    distance_ = std::min(distance_, distance + tolerance);
    t_max = std::min(distance_ / path_.length, 1.0);
    return true;
  }

  const SweepPath& path_;
  const StartingPlanes* planes_;
  CapsuleCast cast_;
  /// No hit that is further can win.
  double distance_;
  std::optional<SweepHit> hit_;
  Impact impact_;
  TrianglePositions corners_ = {};
};

}  // namespace

Result<std::optional<SweepHit>> sweep_from(const Lace& lace, const Sweep& sweep,
                                           std::span<const TrianglePositions> elsewhere) {
  TRILACE_CHECK(check_sweep(sweep));
  const SweepPath path(sweep, lace);
  if (path.length > 0 && elsewhere.empty()) {
    SweepSearch search(lace, path, nullptr);
    TRILACE_CHECK(search.run());
    if (!search.needs_planes) return search.answer();
  }
  TRILACE_TRY(std::vector<Contact> contacts,
              find_contacts(lace, path.capsule, path.tolerance, path.exit()));
  if (path.length == 0) {
    if (contacts.empty() || path.culls_back) return std::optional<SweepHit>();
    return std::optional(
        hit_at_start(*std::ranges::min_element(contacts, {}, &Contact::clearance)));
  }
  for (const TrianglePositions& corners : elsewhere) {
    Separation separation = find_separation(path.capsule, corners, path.tolerance);
    if (path.meets_axis(separation))
      find_exit(path.capsule, corners, path.tolerance, path.exit(), separation);
    contacts.push_back({separation, {no_id, static_cast<std::uint32_t>(contacts.size())}, corners});
  }
  for (Contact& contact : contacts) turn_against_motion(path, contact);
  const StartingPlanes planes(path, std::move(contacts));
  SweepSearch search(lace, path, &planes);
  TRILACE_CHECK(search.run());
  return search.answer();
}

}  // namespace trilace::lace

namespace trilace {

Result<std::optional<SweepHit>> Lace::sweep(const Sweep& sweep) const {
  return lace::sweep_from(*this, sweep, {});
}

Result<void> Lace::sweep(std::span<const Sweep> sweeps, std::span<std::optional<SweepHit>> hits,
                         const Context& context) const {
  return lace::QueryRunner<Sweep, std::optional<SweepHit>>{*world_, sweeps, hits}.run(
      context, [this](const Sweep& one) { return sweep(one); });
}

}  // namespace trilace
