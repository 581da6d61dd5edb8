#include "pack/query/ray_search.h"

#include "core/checks.h"

namespace trilace::lace {
namespace {

/// An endlessly small move of the ray to one side, and a still smaller one to another. The moved
/// ray meets no edge, so its hits count inside from outside.
class Nudge {
 public:
  /// Into a triangle that the ray meets on its border.
  explicit Nudge(const Crossing& crossing) {
    const auto& [t, weights, seen] = crossing;
    const auto off = static_cast<std::uint32_t>(std::ranges::find(weights, 0.0) - weights.begin());
    const Point2& other = seen[next_side(off)];
    ways_ = {seen[off], other != Point2{} ? other : seen[previous_side(off)]};
  }

  bool enters(const Crossing& crossing) const {
    const auto& [t, weights, seen] = crossing;
    const bool is_positive = weights[0] + weights[1] + weights[2] > 0;
    for (std::uint32_t k = 0; k < 3; ++k) {
      if (weights[k] != 0) continue;
      // The edge runs through the origin, so either end gives its direction.
      const Point2& from = seen[next_side(k)];
      const Point2& to = seen[previous_side(k)];
      const Point2 along = to != Point2{} ? to : Point2{-from[0], -from[1]};
      double side = side_of_edge(along, ways_[0]);
      if (side == 0) side = side_of_edge(along, ways_[1]);
      if ((side > 0) != is_positive) return false;
    }
    return true;
  }

 private:
  std::array<Point2, 2> ways_;
};

}  // namespace

bool RaySearch::tame() {
  if (!is_finite(ray.origin) || !is_finite(ray.direction)) {
    error = invalid_argument("the ray's origin and direction must be finite");
  } else if (ray.direction == Vector{}) {
    error = invalid_argument("the ray's direction is zero");
  } else if (std::isnan(t_min) || std::isnan(t_max)) {
    error = invalid_argument("a limit of the ray is not a number");
  }
  if (error || t_min > t_max) return false;

  const int exponent = std::clamp(std::ilogb(ray.direction[ray.z]), -1000, 1000);
  for (double& x : ray.direction) x = std::ldexp(x, -exponent);
  t_scale_ = std::ldexp(1, -exponent);
  t_min /= t_scale_;
  t_max /= t_scale_;

  // From far away, doubles could not tell the triangles apart. Such a ray starts again beside them.
  const Position& corner = world.frame.origin;
  const double side = world.frame.extent / world.frame.stretch;
  const auto is_within = [&](double sides) {
    return std::ranges::all_of(difference(ray.origin, corner),
                               [&](double x) { return std::abs(x) < sides * side; });
  };
  if (is_within(0x1p18)) return true;
  t_offset_ = (corner[ray.z] - ray.origin[ray.z]) / ray.direction[ray.z];
  for (const unsigned axis : {ray.x, ray.y})
    ray.origin[axis] = std::fma(t_offset_, ray.direction[axis], ray.origin[axis]);
  ray.origin[ray.z] = corner[ray.z];
  t_min -= t_offset_;
  t_max -= t_offset_;
  return is_within(4);
}

void RaySearch::keep(const Candidate& candidate) { kept_.push_back(candidate); }

std::vector<Hit> RaySearch::all_hits() {
  std::ranges::sort(kept_, [](const Candidate& a, const Candidate& b) {
    return a.crossing.t != b.crossing.t ? a.crossing.t < b.crossing.t
                                        : comes_before(a.found.id, b.found.id);
  });
  std::optional<Nudge> nudge;
  std::vector<Hit> hits;
  for (auto first = kept_.begin(); first != kept_.end();) {
    const auto end = std::find_if(first + 1, kept_.end(), [&](const Candidate& next) {
      return next.crossing.t != first->crossing.t;
    });
    // Of the triangles that meet at this point, as many count as the nudged ray would enter.
    auto entered = std::count_if(first, end, [&](const Candidate& candidate) {
      if (!candidate.crossing.is_on_border()) return false;
      if (!nudge) nudge.emplace(candidate.crossing);
      return nudge->enters(candidate.crossing);
    });
    for (; first != end; ++first) {
      if (!first->crossing.is_on_border() || entered-- > 0) hits.push_back(hit_of(*first));
    }
  }
  return hits;
}

}  // namespace trilace::lace
