#include "pack/query/ray_hits.h"

#include "core/sorting.h"
#include "core/try.h"
#include "pack/query/query_checks.h"

namespace trilace::lace {
namespace {

using ProjectedTriangle = std::array<Double2, 3>;

bool is_zero(Double2 point) { return point[0] == 0 && point[1] == 0; }

/// A symbolic perturbation, after Edelsbrunner and Mücke, "Simulation of Simplicity", 1990: an
/// infinitesimal move of the ray to one side, and a still smaller one to another. The moved ray
/// meets no edge, so the parity of its hits tells inside from outside.
class Perturbation {
 public:
  /// Into a triangle that the ray meets on its border.
  Perturbation(const Intersection& intersection, const ProjectedTriangle& projected) {
    const auto off = static_cast<std::uint32_t>(std::ranges::find(intersection.weights, 0.0) -
                                                intersection.weights.begin());
    const Double2 other = projected[next_side(off)];
    directions_ = {projected[off], !is_zero(other) ? other : projected[previous_side(off)]};
  }

  bool enters(const Intersection& intersection, const ProjectedTriangle& projected) const {
    const std::array<double, 3>& weights = intersection.weights;
    const bool is_positive = weights[0] + weights[1] + weights[2] > 0;
    for (std::uint32_t k = 0; k < 3; ++k) {
      if (weights[k] != 0) continue;
      // The edge runs through the origin, so either end gives its direction.
      const Double2 from = projected[next_side(k)];
      const Double2 to = projected[previous_side(k)];
      const Double2 along = !is_zero(to) ? to : -from;
      double side = side_of_edge(along, directions_[0]);
      if (side == 0) side = side_of_edge(along, directions_[1]);
      if ((side > 0) != is_positive) return false;
    }
    return true;
  }

 private:
  std::array<Double2, 2> directions_;
};

}  // namespace

Result<bool> RayHits::start_rescaled(const Ray& given, const Frame& frame) {
  start(given);
  TRILACE_CHECK(check_query(given));
  if (given.direction == Vector{} || given.t_min > given.t_max) return false;

  auto& [rescaled, offset, exponent] = *new (&rescaled_) RescaledRay{
      given, 0, -std::ilogb(magnitude_of({given.direction, given.direction}))};
  ray = &rescaled;
  for (double& x : rescaled.direction) x = std::ldexp(x, exponent);
  const Position& corner = frame.origin;
  const double side = frame.extent / frame.stretch;
  const auto is_within = [&](const Position& point, double sides) {
    return std::ranges::all_of(difference(point, corner),
                               [&](double x) { return std::abs(x) < sides * side; });
  };
  const auto [x, y, z] = axes_along(rescaled.direction);
  double level = (corner[z] - rescaled.origin[z]) / rescaled.direction[z];
  // From far away, doubles could not tell the triangles apart.
  if (!is_within(rescaled.origin, furthest_origin)) {
    for (const std::size_t axis : {x, y})
      rescaled.origin[axis] = std::fma(level, rescaled.direction[axis], rescaled.origin[axis]);
    rescaled.origin[z] = corner[z];
    offset = std::exchange(level, 0);
  }
  t_min_ = std::ldexp(given.t_min, -exponent) - offset;
  t_max = rescaled.t_max = std::ldexp(given.t_max, -exponent) - offset;
  rescaled.t_min = std::max(t_min_, level - (2 * side / std::abs(rescaled.direction[z])));
  return is_within(sum(rescaled.origin, scaled(rescaled.direction, rescaled.t_min)), 8);
}

bool RayHits::is_back(const Candidate& candidate) const {
  // The weights have the sign of the normal along the ray, if that goes up the z axis.
  const std::array<double, 3>& weights = candidate.intersection.weights;
  const bool leaves = (weights[0] + weights[1] + weights[2] > 0) == (ray->direction[axes[2]] > 0);
  return leaves != candidate.found.is_mirrored;
}

bool RayHits::passes_filter(const Candidate& candidate) const {
  if (filter->culls_back && is_back(candidate)) return false;
  if (!filter->accepts(candidate.found.id())) return false;
  if (!filter->accepts_hit) return true;
  Hit hit;
  write(candidate, hit);
  return filter->accepts_hit(hit);
}

void RayHits::keep(const Candidate& candidate) {
  Scratch<Candidate>& kept = *all_candidates;
  kept.reserve(usual_answers);
  if (kept.size() == kept.capacity()) {
    drop_repeats();
    if (2 * kept.size() > kept.capacity()) kept.reserve(2 * kept.capacity());
  }
  kept.push_back(candidate);
}

/// Sorts them too.
void RayHits::drop_repeats() {
  sort_items(*all_candidates, [](const Candidate& a, const Candidate& b) {
    return a.intersection.t != b.intersection.t ? a.intersection.t < b.intersection.t
                                                : comes_before(a.found.id(), b.found.id());
  });
  const auto repeats = std::ranges::unique(
      *all_candidates, {}, [](const Candidate& candidate) { return candidate.found.id(); });
  all_candidates->erase(repeats.begin(), repeats.end());
}

void RayHits::visit_all(const std::function<bool(const Hit&)>& visit) {
  drop_repeats();
  std::optional<Perturbation> perturbation;
  for (auto first = all_candidates->begin(); first != all_candidates->end();) {
    const auto end = std::find_if(first + 1, all_candidates->end(), [&](const Candidate& next) {
      return next.intersection.t != first->intersection.t;
    });
    // Of the triangles that meet at this point and face one way, as many count as the perturbed ray
    // would enter.
    std::array<int, 2> entered = {};
    for (const Candidate& candidate : std::span(first, end)) {
      if (!candidate.intersection.is_on_border()) continue;
      const PermutedTriangle& corners = candidate.corners;
      const ProjectedTriangle projected{sheared().project(corners[0]),
                                        sheared().project(corners[1]),
                                        sheared().project(corners[2])};
      if (!perturbation) perturbation.emplace(candidate.intersection, projected);
      if (perturbation->enters(candidate.intersection, projected))
        ++entered[std::size_t{is_back(candidate)}];
    }
    for (; first != end; ++first) {
      if (first->intersection.is_on_border() && entered[std::size_t{is_back(*first)}]-- <= 0)
        continue;
      Hit hit;
      write(*first, hit);
      if (!visit(hit)) return;
    }
  }
}

}  // namespace trilace::lace
