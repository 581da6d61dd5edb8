#include "simplify/surface.h"

namespace trilace::simplifier {

Frame::Frame(const Bounds& bounds) {
  double half_extent = 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    half_extent = std::max(half_extent, (bounds.max[axis] / 2) - (bounds.min[axis] / 2));
  }
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double center = (bounds.min[axis] / 2) + (bounds.max[axis] / 2);
    if (std::abs(center) / 4 > half_extent) origin_[axis] = center;
  }
  constexpr double least_half_extent = 256;
  if (half_extent > 1e-300) scale_ = std::ldexp(least_half_extent, -std::ilogb(half_extent));
}

}  // namespace trilace::simplifier
