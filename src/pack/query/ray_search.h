#pragma once

#include "pack/query/ray_triangle.h"

namespace trilace::lace {

enum class RayMode : std::uint8_t { first, any, all };

/// Takes the triangles that the sifting lets through, and keeps the hits.
class RaySearch : public Search {
 public:
  RaySearch(World& searched, RayMode mode) : Search(searched), mode_(mode) {}

  /// False if there is nothing to search, which may be for an error.
  bool start(const Ray& given) {
    ray.origin = given.origin;
    ray.direction = given.direction;
    t_min = given.t_min;
    t_max = given.t_max;
    const Vector size{std::abs(ray.direction[0]), std::abs(ray.direction[1]),
                      std::abs(ray.direction[2])};
    const unsigned longer = size[1] > size[0] ? 1 : 0;
    ray.z = size[2] > std::max(size[0], size[1]) ? 2 : longer;
    ray.x = next_side(ray.z);
    ray.y = previous_side(ray.z);
    const Vector away = difference(ray.origin, world.frame.origin);
    const double distance =
        (std::abs(away[0]) + std::abs(away[1]) + std::abs(away[2])) * world.frame.stretch;
    const double length = size[0] + size[1] + size[2];
    // A NaN fails each of these.
    const bool is_ordinary = (length > 0x1p-100) & (length < 0x1p100) &
                             (distance < world.frame.extent * 0x1p20) & (t_min <= t_max);
    if (!is_ordinary && !tame()) return false;
    reach = std::abs(ray.origin[0]) + std::abs(ray.origin[1]) + std::abs(ray.origin[2]);
    return true;
  }

  /// A triangle of the present cell. False when the search is over.
  bool offer(const Leaf& leaf, std::size_t triangle) {
    // It is worked out in the place that does not hold the best so far.
    Candidate& candidate = candidates_[1 - best_];
    if (!read_corners(leaf, triangle, candidate.found.corners)) return false;
    const double& t = candidate.crossing.t;
    if (!ray.crosses(candidate.found.corners, candidate.crossing) || t < t_min || t > t_max)
      return true;
    const bool had_hit = std::exchange(has_hit, true);
    if (mode_ == RayMode::any || !identify(leaf.ids()[triangle], candidate.found)) return false;
    if (mode_ == RayMode::all) {
      keep(candidate);
    } else if (t < t_max || !had_hit ||
               comes_before(candidate.found.id, candidates_[best_].found.id)) {
      best_ = 1 - best_;
      t_max = t;
    }
    return true;
  }

  Hit first_hit() const { return hit_of(candidates_[best_]); }
  std::vector<Hit> all_hits();

  ShearedRay ray;
  /// Along `ray`. In the first mode `t_max` falls as hits are found.
  double t_min;
  double t_max;
  /// Of the ray's origin from the world's.
  double reach;
  bool has_hit = false;

 private:
  struct Candidate {
    Found found;
    Crossing crossing;
  };

  /// Refuses a ray that makes no sense, and brings one of extreme numbers within range.
  bool tame();
  void keep(const Candidate& candidate);

  Hit hit_of(const Candidate& candidate) const {
    const auto& [a, b, c] = candidate.found.corners;
    const std::array<double, 3>& given = candidate.crossing.weights;
    const double total = given[0] + given[1] + given[2];
    const std::array weights{std::abs(given[0] / total), std::abs(given[1] / total),
                             std::abs(given[2] / total)};
    const Position point =
        sum(a, sum(scaled(difference(b, a), weights[1]), scaled(difference(c, a), weights[2])));
    return {candidate.found.point_at(weights, point),
            (candidate.crossing.t + t_offset_) * t_scale_};
  }

  RayMode mode_;
  /// From a t along `ray` to one along the ray that was given. Adding 0 also turns -0 into 0.
  double t_offset_ = 0;
  double t_scale_ = 1;
  std::size_t best_ = 0;
  std::array<Candidate, 2> candidates_;
  std::vector<Candidate> kept_;
};

}  // namespace trilace::lace
