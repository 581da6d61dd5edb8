// Finds triangles in another mesh by spatial hashing, after Teschner and others, "Optimized Spatial
// Hashing for Collision Detection of Deformable Objects", 2003. With no tolerance, triangles hash
// by their corners. With one, they hash by the voxel of their centroid, which moves no further than
// the corners do.

#include "jobs/triangle_matching.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "core/first_seen.h"

namespace trilace {
namespace {

constexpr double voxel_in_tolerances = 4;

void rotate_to_least(DrawnTriangle& triangle) {
  const auto [a, b, c] = triangle.corners;
  triangle.corners = std::min({std::array{a, b, c}, std::array{b, c, a}, std::array{c, a, b}});
}

/// The same for every rotation.
std::uint64_t hash_of(const DrawnTriangle& triangle, bool with_positions,
                      bool with_attributes = true) {
  std::uint64_t sum = 0;
  for (const VertexKey& corner : triangle.corners) {
    sum += mix_hash(std::uint64_t{with_positions ? corner.position : 0} << 32,
                    with_attributes ? corner.attributes : 0);
  }
  return mix_hash(sum, triangle.material);
}

class TriangleIndex {
 public:
  TriangleIndex(std::span<const DrawnTriangle> triangles, const Nearness& nearness,
                const Context& context);

  bool has(const DrawnTriangle& triangle) const;
  /// The most triangles that one look-up could have to try in a voxel.
  std::uint32_t longest_chain() const { return longest_chain_; }

 private:
  using Voxel = std::array<std::int64_t, 3>;

  Voxel voxel_of(const DrawnTriangle& triangle, double shift) const;
  std::size_t bucket_of(const DrawnTriangle& triangle, const Voxel& voxel) const;
  bool bucket_has(std::size_t bucket, const DrawnTriangle& triangle) const;

  std::span<const DrawnTriangle> triangles_;
  const Nearness& nearness_;
  double tolerance_;
  /// Hash chains: each bucket's first triangle, and each triangle's next.
  Scratch<std::uint32_t> firsts_;
  Scratch<std::uint32_t> nexts_;
  std::uint32_t longest_chain_ = 0;
};

TriangleIndex::TriangleIndex(std::span<const DrawnTriangle> triangles, const Nearness& nearness,
                             const Context& context)
    : triangles_(triangles),
      nearness_(nearness),
      tolerance_(nearness.tolerance),
      firsts_(std::bit_ceil(triangles.size() + 2), no_id, context),
      nexts_(triangles.size(), context) {
  Scratch<std::uint32_t> lengths(firsts_.size(), 0, context);
  for (std::uint32_t id = 0; id < triangles.size(); ++id) {
    const std::size_t bucket = bucket_of(triangles[id], voxel_of(triangles[id], 0));
    nexts_[id] = std::exchange(firsts_[bucket], id);
    longest_chain_ = std::max(longest_chain_, ++lengths[bucket]);
  }
}

bool TriangleIndex::has(const DrawnTriangle& triangle) const {
  const Voxel own = voxel_of(triangle, 0);
  if (bucket_has(bucket_of(triangle, own), triangle)) return true;
  // A little more than the tolerance covers the centres' rounding.
  const Voxel low = voxel_of(triangle, -1.25 * tolerance_);
  const Voxel high = voxel_of(triangle, 1.25 * tolerance_);
  for (unsigned choice = 0; choice < 8 && low != high; ++choice) {
    Voxel voxel;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      voxel[axis] = ((choice >> axis) & 1) != 0 ? high[axis] : low[axis];
    }
    if (voxel != own && bucket_has(bucket_of(triangle, voxel), triangle)) return true;
  }
  return false;
}

TriangleIndex::Voxel TriangleIndex::voxel_of(const DrawnTriangle& triangle, double shift) const {
  Voxel voxel = {};
  if (tolerance_ == 0) return voxel;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    std::array<double, 3> along;
    for (std::size_t k = 0; k < 3; ++k)
      along[k] = nearness_.positions[triangle.corners[k].position][axis];
    // Sorted, so that every rotation rounds alike.
    std::ranges::sort(along);
    const double centroid = (along[0] / 3) + (along[1] / 3) + (along[2] / 3);
    const double step = std::floor((centroid + shift) / (voxel_in_tolerances * tolerance_));
    voxel[axis] = std::bit_cast<std::int64_t>(step + 0.0);
  }
  return voxel;
}

std::size_t TriangleIndex::bucket_of(const DrawnTriangle& triangle, const Voxel& voxel) const {
  std::uint64_t hash = hash_of(triangle, tolerance_ == 0, !nearness_.are_attributes_near);
  for (const std::int64_t step : voxel) hash = mix_hash(hash, static_cast<std::uint64_t>(step));
  return static_cast<std::size_t>(hash >> (64 - std::countr_zero(firsts_.size())));
}

bool TriangleIndex::bucket_has(std::size_t bucket, const DrawnTriangle& triangle) const {
  for (std::uint32_t id = firsts_[bucket]; id != no_id; id = nexts_[id]) {
    if (are_same(triangle, triangles_[id], nearness_)) return true;
  }
  return false;
}

/// Where the tolerance is large beside the triangles, a tighter one finds most of them sooner.
void remove_near(Scratch<DrawnTriangle>& sought, std::span<const DrawnTriangle> others,
                 const Nearness& nearness, int tightenings_left, const Context& context) {
  constexpr std::uint32_t long_chain = 64;
  if (sought.empty()) return;
  const TriangleIndex index(others, nearness, context);
  if (tightenings_left > 0 && index.longest_chain() > long_chain) {
    Nearness tighter = nearness;
    tighter.tolerance /= 4;
    remove_near(sought, others, tighter, tightenings_left - 1, context);
  }
  std::erase_if(sought, [&](const DrawnTriangle& triangle) { return index.has(triangle); });
}

}  // namespace

bool are_same(const DrawnTriangle& a, const DrawnTriangle& b, const Nearness& nearness) {
  const auto is_near = [&](VertexKey own, VertexKey other) {
    if (own.position != other.position) {
      const Position& p = nearness.positions[own.position];
      const Position& q = nearness.positions[other.position];
      if (nearness.tolerance == 0 ||
          std::hypot(p[0] - q[0], p[1] - q[1], p[2] - q[2]) > nearness.tolerance)
        return false;
    }
    return own.attributes == other.attributes ||
           (nearness.are_attributes_near &&
            nearness.are_attributes_near(own.attributes, other.attributes));
  };
  for (std::size_t turn = 0; turn < 3 && a.material == b.material; ++turn) {
    if (is_near(a.corners[0], b.corners[turn]) &&
        is_near(a.corners[1], b.corners[(turn + 1) % 3]) &&
        is_near(a.corners[2], b.corners[(turn + 2) % 3])) {
      return true;
    }
  }
  return false;
}

void keep_distinct(Scratch<DrawnTriangle>& triangles, const Context& context) {
  FirstSeen seen(triangles.size(), context);
  std::uint32_t count = 0;
  for (DrawnTriangle triangle : triangles) {
    rotate_to_least(triangle);
    const auto is_same = [&](std::uint32_t id) {
      return triangles[id].corners == triangle.corners &&
             triangles[id].material == triangle.material;
    };
    if (seen.find_or_add(hash_of(triangle, true), count, is_same) == count)
      triangles[count++] = triangle;
  }
  triangles.resize(count);
}

void remove_matched(Scratch<DrawnTriangle>& sought, std::span<const DrawnTriangle> others,
                    const Nearness& nearness, const Context& context) {
  constexpr int most_tightenings = 12;
  remove_near(sought, others, {nearness.positions}, 0, context);
  if (nearness.tolerance > 0 || nearness.are_attributes_near) {
    remove_near(sought, others, nearness, nearness.tolerance > 0 ? most_tightenings : 0, context);
  }
}

}  // namespace trilace
