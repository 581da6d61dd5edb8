// Sorts triangles into spatially coherent buckets, by the Morton codes of their centroids. The
// order is total, so every way of sorting gives the same buckets.

#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "core/compiler.h"
#include "core/morton.h"
#include "trilace/queries.h"

namespace trilace::lace {

inline constexpr std::size_t most_bucket_triangles = 32768;

/// 31 bits of each axis, interleaved, and last the triangle's number.
struct SortKey {
  std::uint64_t high;
  std::uint64_t low;

  std::uint32_t number() const { return static_cast<std::uint32_t>(low); }
  SortKey with_number(std::uint32_t other) const { return {high, (low - number()) | other}; }
  bool operator==(const SortKey&) const = default;
  bool operator<(const SortKey& other) const {
    return high != other.high ? high < other.high : low < other.low;
  }
};

class BucketOrder {
 public:
  /// With a cell size, the curve finishes each leaf of its octree before it enters the next.
  BucketOrder(const Box& bounds, double cell_size);

  SortKey key_of(const Position& a, const Position& b, const Position& c,
                 std::uint32_t number) const {
    SortKey key{0, number};
    TRILACE_UNROLL(3)
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const double total =
          (a[axis] - corner_[axis]) + (b[axis] - corner_[axis]) + (c[axis] - corner_[axis]);
      // The octree's leaves are found by these very divisions.
      const double mean = keeps_leaves_ ? total / 3 / unit_ : total * (1.0 / 3);
      const auto place = static_cast<std::uint32_t>(std::min(mean * scale_, 0x1p31 - 1));
      key.high |=
          ((std::uint64_t{morton_spread[place >> 20]} << 30) | morton_spread[(place >> 10) & 1023])
          << axis;
      key.low |= std::uint64_t{morton_spread[place & 1023]} << (32 + axis);
    }
    return key;
  }

  /// Where a vertex lies on the curve, with the number 0.
  SortKey key_of(const Position& vertex) const { return key_of(vertex, vertex, vertex, 0); }

  /// How many of these sorted keys make the next bucket. They are all that are left, or one more
  /// than a bucket holds.
  std::size_t bucket_size(std::span<const SortKey> keys) const;

 private:
  Position corner_;
  double unit_;
  double scale_ = 1;
  bool keeps_leaves_;
};

}  // namespace trilace::lace
