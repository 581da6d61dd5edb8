// The exact tests of nearest-point, sphere and box queries. Ericson, "Real-Time Collision
// Detection", 2005, chapter 5, has the methods. Here they are arranged so that triangles which
// share an edge, or are copies, give equal distances.

#include "pack/query/region_search.h"

#include "core/sorting.h"
#include "core/try.h"
#include "pack/query/kernels.h"
#include "pack/query/query_checks.h"

namespace trilace::lace {
namespace {

double distance_between(const Position& a, const Position& b) {
  // Scaled, so that the square of a distance up to 1e300 does not overflow.
  const Vector offset = difference(a, b);
  const double squared = dot(offset, offset);
  if (squared < 1e300) return std::sqrt(squared);
  const Vector shrunk = scaled(offset, 0x1p-600);
  return std::sqrt(dot(shrunk, shrunk)) * 0x1p600;
}

/// The same from either end, so that the two triangles of an edge tie.
Closest closest_on_edge(const Position& target, const TrianglePositions& corners, std::size_t from,
                        std::size_t to) {
  if (corners[to] < corners[from]) std::swap(from, to);
  const Vector edge = difference(corners[to], corners[from]);
  const double fraction = nearest_fraction(difference(target, corners[from]), edge);
  Closest closest{0, fraction == 1 ? corners[to] : sum(corners[from], scaled(edge, fraction)), {}};
  closest.distance = distance_between(target, closest.point);
  closest.weights[from] = 1 - fraction;
  closest.weights[to] = fraction;
  return closest;
}

}  // namespace

/// By separating axes, after Akenine-Möller, "Fast 3D Triangle-Box Overlap Testing", 2001.
bool meets(const Box& given, const TrianglePositions& corners) {
  // Cut down to the triangle's own bounds, a vast box loses no precision.
  Box box{corners[0], corners[0]};
  for (const Position& corner : corners) box.add({corner, corner});
  if (!overlap(box, given)) return false;
  box = common_part(box, given);
  const auto is_inside = [&](const Position& corner) {
    Box with = box;
    with.add({corner, corner});
    return with.min == box.min && with.max == box.max;
  };
  if (std::ranges::any_of(corners, is_inside)) return true;

  const Vector size = difference(box.max, box.min);
  const auto separates = [&](const Vector& axis) {
    const auto along = [&](std::size_t k) { return dot(difference(corners[k], box.min), axis); };
    double low = 0;
    double high = 0;
    for (std::size_t i = 0; i < 3; ++i) (axis[i] < 0 ? low : high) += axis[i] * size[i];
    return std::min({along(0), along(1), along(2)}) > high ||
           std::max({along(0), along(1), along(2)}) < low;
  };
  for (std::uint32_t k = 0; k < 3; ++k) {
    const Vector edge = difference(corners[next_side(k)], corners[k]);
    for (const Vector& unit : Transform::unit_axes) {
      if (separates(cross(edge, unit))) return false;
    }
  }
  return !separates(area_normal(corners[0], corners[1], corners[2]));
}

namespace {

class NearestSearch final : public RegionSearch {
 public:
  using RegionSearch::RegionSearch;

  std::optional<NearestPoint> nearest;

 private:
  /// Whether the plane across the way to its centroid shows that the triangle is out of reach.
  bool is_out_of_reach(const TrianglePositions& corners) const {
    const Vector a = difference(corners[0], box.min);
    const Vector b = difference(corners[1], box.min);
    const Vector c = difference(corners[2], box.min);
    const Vector way = sum(sum(a, b), c);
    const double least = std::min(std::min(dot(a, way), dot(b, way)), dot(c, way));
    const double reach = (radius * (1 + 0x1p-30)) + (world.ray_magnitude * 0x1p-44);
    return least > reach * std::sqrt(dot(way, way));
  }

  bool test(const TrianglePositions& corners) override {
    if (is_out_of_reach(corners)) return true;
    if (cell != nullptr) work += Work::nearest_on_triangle;
    const Closest closest = closest_on_triangle(box.min, corners);
    FoundTriangle found;
    if (closest.distance > radius || !accepts(found)) return true;
    if (nearest && closest.distance == radius && !comes_before(found.id(), *nearest)) return true;
    const TrianglePositions unpacked = found.in_unpacked_order(corners);
    const Vector normal = sum(normalized(area_normal(unpacked[0], unpacked[1], unpacked[2])), {});
    radius = closest.distance;
    nearest = {{found.id(), closest.point, normal, found.in_unpacked_order(closest.weights)},
               radius};
    return true;
  }
};

class OverlapSearch final : public RegionSearch {
 public:
  OverlapSearch(const Lace& lace, const Box& region, const Context& context)
      : RegionSearch(lace, region, 0), overlaps_(context), is_box_(true) {}
  OverlapSearch(const Lace& lace, const Sphere& sphere, const Context& context)
      : RegionSearch(lace, {sphere.center, sphere.center}, sphere.radius),
        overlaps_(context),
        is_box_(false) {}

  Result<Scratch<Overlap>> find_all() {
    TRILACE_CHECK(run());
    drop_repeats();
    return std::move(overlaps_);
  }

 private:
  bool test(const TrianglePositions& corners) override {
    FoundTriangle found;
    if ((is_box_ ? meets(box, corners)
                 : closest_on_triangle(box.min, corners).distance <= radius) &&
        accepts(found)) {
      overlaps_.reserve(usual_answers);
      if (overlaps_.size() == overlaps_.capacity()) {
        drop_repeats();
        if (2 * overlaps_.size() > overlaps_.capacity())
          overlaps_.reserve(2 * overlaps_.capacity());
      }
      overlaps_.push_back({found.id(), found.in_unpacked_order(corners)});
    }
    return true;
  }

  /// Sorts them too.
  void drop_repeats() {
    sort_items(overlaps_, comes_before);
    const auto repeats = std::ranges::unique(overlaps_, std::equal_to<TriangleId>());
    overlaps_.erase(repeats.begin(), repeats.end());
  }

  Scratch<Overlap> overlaps_;
  bool is_box_;
};

}  // namespace

Closest closest_on_triangle(const Position& target, const TrianglePositions& corners) {
  // Starting from the least corner makes copies of a triangle tie.
  const auto a = static_cast<std::uint32_t>(std::ranges::min_element(corners) - corners.begin());
  std::uint32_t b = next_side(a);
  std::uint32_t c = previous_side(a);
  if (corners[c] < corners[b]) std::swap(b, c);
  const Vector u = difference(corners[b], corners[a]);
  const Vector v = difference(corners[c], corners[a]);
  const Vector offset = difference(target, corners[a]);
  const Vector normal = cross(u, v);
  const double on_b = dot(cross(offset, v), normal) / dot(normal, normal);
  const double on_c = dot(cross(u, offset), normal) / dot(normal, normal);
  Closest closest = closest_on_edge(target, corners, a, b);
  for (const Closest& other :
       {closest_on_edge(target, corners, b, c), closest_on_edge(target, corners, c, a)}) {
    if (other.distance < closest.distance) closest = other;
  }
  if (!(on_b > 0 && on_c > 0 && on_b + on_c < 1)) return closest;
  Closest inside{0, sum(corners[a], sum(scaled(u, on_b), scaled(v, on_c))), {}};
  inside.distance = distance_between(target, inside.point);
  inside.weights[a] = 1 - (on_b + on_c);
  inside.weights[b] = on_b;
  inside.weights[c] = on_c;
  // On a sliver, rounding may have put that further off than an edge.
  return inside.distance <= closest.distance * (1 + 0x1p-40) ? inside : closest;
}

Result<void> RegionSearch::run() {
  TRILACE_CHECK(check_distance(radius));
  TRILACE_CHECK(check_corners(box, "a box"));
  traverse_region(*this);
  if (error) return *error;
  if (work > 0 && world.adaptation.is_on()) world.adaptation.charge(box.min, work);
  return {};
}

bool RegionSearch::test_stored(const Leaf& leaf, std::size_t triangle) {
  known_ = nullptr;
  stored_ = leaf.ids()[triangle];
  return test(corners_of(leaf, triangle)) && !error;
}

bool RegionSearch::accepts(FoundTriangle& found) {
  if (known_ != nullptr) {
    found = *known_;
  } else if (!identify(stored_, found)) {
    return false;
  }
  return filter == nullptr || filter->accepts(found.id());
}

Result<std::optional<NearestPoint>> find_nearest(const Lace& lace, const Position& point,
                                                 double max_distance) {
  TRILACE_CHECK(check_query(point));
  NearestSearch search(lace, {point, point}, max_distance);
  TRILACE_CHECK(search.run());
  return search.nearest;
}

Result<Scratch<Overlap>> find_overlaps(const Lace& lace, const Box& box, const Context& context) {
  return OverlapSearch(lace, box, context).find_all();
}

Result<Scratch<Overlap>> find_overlaps(const Lace& lace, const Sphere& sphere,
                                       const Context& context) {
  TRILACE_CHECK(check_query(sphere));
  return OverlapSearch(lace, sphere, context).find_all();
}

}  // namespace trilace::lace
