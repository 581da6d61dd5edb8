#include "simplify/surface.h"

namespace trilace::simplifier {

Position center_of(const Bounds& bounds) {
  return sum(scaled(bounds.min, 0.5), scaled(bounds.max, 0.5));
}

double half_extent_of(const Bounds& bounds) {
  return std::ranges::max(difference(scaled(bounds.max, 0.5), scaled(bounds.min, 0.5)));
}

Frame::Frame(const Bounds& bounds, double half_extent) {
  half_extent = std::max(half_extent, half_extent_of(bounds));
  const Position center = center_of(bounds);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (std::abs(center[axis]) / 4 > half_extent) origin_[axis] = center[axis];
  }
  constexpr double least_half_extent = 256;
  if (half_extent > 1e-300) scale_ = std::ldexp(least_half_extent, -std::ilogb(half_extent));
}

}  // namespace trilace::simplifier
