#include "pack/write/bucket_order.h"

#include <algorithm>
#include <cmath>

#include "core/vector_math.h"

namespace trilace::lace {
namespace {

/// Puts two zeros before each of 21 bits.
std::uint64_t spaced_by_three(std::uint64_t x) {
  x = (x | x << 32) & 0x001F00000000FFFF;
  x = (x | x << 16) & 0x001F0000FF0000FF;
  x = (x | x << 8) & 0x100F00F00F00F00F;
  x = (x | x << 4) & 0x10C30C30C30C30C3;
  return (x | x << 2) & 0x1249249249249249;
}

}  // namespace

BucketOrder::BucketOrder(const Box& bounds, double cell_size)
    : corner_(bounds.min), unit_(cell_size != 0 ? cell_size : 1), keeps_leaves_(cell_size != 0) {
  const double side = std::ranges::max(difference(bounds.max, bounds.min));
  scale_ = std::ldexp(1, 30 - std::ilogb(std::clamp(side / unit_, 0x1p-900, 0x1p900)));
}

SortKey BucketOrder::key_of(const Position& a, const Position& b, const Position& c,
                            std::uint32_t number) const {
  SortKey key{0, number};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    // Rounded as the octree's leaves are.
    const double total =
        (a[axis] - corner_[axis]) + (b[axis] - corner_[axis]) + (c[axis] - corner_[axis]);
    const auto place = static_cast<std::uint32_t>(std::min(total / 3 / unit_ * scale_, 0x1p31 - 1));
    key.high |= spaced_by_three(place >> 10) << axis;
    key.low |= spaced_by_three(place & 1023) << (32 + axis);
  }
  return key;
}

std::size_t BucketOrder::bucket_size(std::span<const SortKey> keys) const {
  if (keys.size() <= most_bucket_triangles) return keys.size();
  // The cut goes where the curve leaves the largest cube. Small buckets would make small cells,
  // unless an octree makes those.
  std::size_t best = 0;
  SortKey widest{0, 0};
  for (std::size_t i = keeps_leaves_ ? 1 : most_bucket_triangles / 4; i < keys.size(); ++i) {
    const SortKey gap{keys[i - 1].high ^ keys[i].high, keys[i - 1].low ^ keys[i].low};
    if (widest < gap) {
      widest = gap;
      best = i;
    }
  }
  return best;
}

}  // namespace trilace::lace
