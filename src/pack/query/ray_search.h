#pragma once

#include "core/compiler.h"
#include "pack/query/ray_hits.h"
#include "pack/query/search.h"

namespace trilace::lace {

/// The shear that takes a ray to the z axis, in the current cell's leaf steps: a vertex lands at x
/// + `slopes[0]` · z + `offsets[0]`, and likewise on y.
struct RayShear {
  /// Which of the grid's axes are x, y and z.
  Axes axes;
  std::array<float, 2> slopes;
  std::array<float, 2> offsets;
  /// A bound on the rounding error, summed over x and y. It is not 0.
  float error;
};

/// A ray's way through the compact tier.
class RaySearch : public Search {
 public:
  RaySearch(World& searched, RayHits& found) : Search(searched, found.filter), hits(found) {}

  bool enter_mesh(Slot& slot) {
    has_shear_ = false;
    return Search::enter_mesh(slot);
  }

  /// Also sets `shear`.
  bool enter_cell(Slot& slot) {
    if (!Search::enter_cell(slot)) return false;
    if (!has_shear_) set_shear();
    const Permuted corner = RayHits::permuted(cell->corner, shear.axes);
    const Double2 offsets =
        (corner.xy - shear_origin_.xy + (slopes_ * (corner.z - shear_origin_.z))) *
        cell->steps_a_unit;
    shear.offsets = {static_cast<float>(offsets[0]), static_cast<float>(offsets[1])};
    shear.error = cell->error + (mesh->frame.shear_error * cell->scale);
    return true;
  }

  /// Tests a triangle of the current cell. False when the search is over.
  bool test_triangle(const Leaf& leaf, std::size_t triangle) {
    RayHits::Candidate& candidate = hits.next_candidate();
    if (!is_small_build && !mesh->transform && !leaf.has_low_bits()) [[likely]] {
      read_plain_corners(leaf, triangle, candidate.corners);
    } else {
      candidate.corners = hits.permuted(corners_of(leaf, triangle));
    }
    if (!hits.crosses(candidate)) return true;
    return (hits.takes_any_hit() || identify(leaf.ids()[triangle], candidate.found)) &&
           hits.take(candidate);
  }

  RayHits& hits;
  RayShear shear;

 private:
  void set_shear() {
    has_shear_ = true;
    hits.set_axes();
    shear.axes = hits.axes;
    shear_origin_ = hits.permuted(hits.ray->origin);
    Permuted direction = hits.permuted(hits.ray->direction);
    if (mesh->transform) [[unlikely]]
      direction = set_instance_shear();
    slopes_ = direction.xy / -direction.z;
    shear.slopes = {static_cast<float>(slopes_[0]), static_cast<float>(slopes_[1])};
  }
  /// Returns the direction.
  Permuted set_instance_shear();

  /// For a mesh with no transform and a leaf with no low bits.
  void read_plain_corners(const Leaf& leaf, std::size_t triangle, PermutedTriangle& corners) const {
    const std::array<unsigned, 3> vertices = leaf.corners(triangle);
    const Permuted offset = hits.permuted(mesh->grid.offset);
    const Permuted base = hits.permuted(cell->base);
    const double step = cell->step;
    const std::array runs{leaf.coordinates(hits.axes[0]), leaf.coordinates(hits.axes[1]),
                          leaf.coordinates(hits.axes[2])};
    const auto corner = [&](unsigned vertex) {
      const Double2 xy{static_cast<double>(runs[0][vertex]), static_cast<double>(runs[1][vertex])};
      return Permuted{offset.xy + ((base.xy + xy) * step),
                      offset.z + ((base.z + runs[2][vertex]) * step)};
    };
    corners = {corner(vertices[0]), corner(vertices[1]), corner(vertices[2])};
  }

  /// Whether the ray has been set up for the cells of the current mesh.
  bool has_shear_ = false;
  /// The ray in the space of the current mesh's shape.
  Permuted shear_origin_;
  Double2 slopes_;
};

}  // namespace trilace::lace
