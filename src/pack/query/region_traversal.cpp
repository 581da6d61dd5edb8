// Traverses the BVH for a box with a radius round it, nearest child first, by branch and bound:
// Roussopoulos, Kelley and Vincent, "Nearest Neighbor Queries", 1995. For a box that moves, the
// nearest child is the one that it reaches first, by a slab test of their Minkowski sum.

#include "core/cpu/dispatch.h"
#include "pack/boxes.h"
#include "pack/query/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "pack/query/region_traversal.cpp"
#include <hwy/foreach_target.h>

#include "pack/query/traversal-inl.h"

HWY_BEFORE_NAMESPACE();
namespace trilace::lace::HWY_NAMESPACE {
namespace {

Box swept_box(const RegionSearch& search) {
  const Vector motion = scaled(search.motion, search.t_max);
  Box swept = search.box;
  swept.add({sum(swept.min, motion), sum(swept.max, motion)});
  return swept;
}

/// The direction from a point to the nearest one on a triangle's longest edge.
Vector way_to_longest_edge(const Position& from, const TrianglePositions& corners) {
  Position start = corners[0];
  Vector edge = difference(corners[1], start);
  for (const std::uint32_t k : {1U, 2U}) {
    const Vector other = difference(corners[next_side(k)], corners[k]);
    if (dot(other, other) <= dot(edge, edge)) continue;
    start = corners[k];
    edge = other;
  }
  const Vector offset = difference(from, start);
  return normalized(difference(scaled(edge, nearest_fraction(offset, edge)), offset));
}

/// Whether a plane separates all of a leaf's vertices from a box with a radius. That culls what
/// AABBs cannot: the long thin triangles of a fan. `load(axis, i)` gives the vertices from i on.
template <class Load>
HWY_INLINE bool is_separated(const Box& box, double radius, const TrianglePositions& one_triangle,
                             std::size_t vertices, const Load& load) {
  const std::array<float, 3> normal =
      to_floats(way_to_longest_edge(scaled(sum(box.min, box.max), 0.5), one_triangle));
  double reach = radius * (1 + 0x1p-20);
  for (std::size_t axis = 0; axis < 3; ++axis)
    reach += std::max(box.min[axis] * normal[axis], box.max[axis] * normal[axis]);
  Floats least = hn::Set(floats, Aabb::huge);
  for (std::size_t i = 0; i < vertices; i += lanes) {
    Floats height = hn::Zero(floats);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const Floats term = load(axis, i) * hn::Set(floats, normal[axis]);
      height = height + hn::NegMulAdd(hn::Abs(term), hn::Set(floats, 0x1p-20F), term);
    }
    least = hn::IfThenElse(hn::FirstN(floats, vertices - i), hn::Min(least, height), least);
  }
  return hn::GetLane(hn::MinOfLanes(floats, least)) > reach;
}

/// The region on one BVH's grid, grown by what rounding could take. Its keys are squared distances
/// or, if it moves, values of t.
class RegionProbe {
 public:
  RegionProbe(RegionSearch& searching, const Frame& frame)
      : search(searching), stretch_(frame.stretch) {
    const Box swept = swept_box(search);
    // Cutting the box down to the file's bounds brings it nearer to no triangle, and keeps its
    // numbers as small as theirs. A box that is outside them stays a point on that axis.
    const Frame& whole = search.world.frame;
    const double side = 2 * (whole.extent + whole.error_bound) / whole.stretch;
    Box box;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const double low = std::max(swept.min[axis], whole.origin[axis] - side);
      box.min[axis] = std::clamp(std::min(low, swept.max[axis]), -1e100, 1e100);
      box.max[axis] =
          std::clamp(std::min(swept.max[axis], whole.origin[axis] + side), box.min[axis], 1e100);
    }
    box_ = on_grid(box, frame, 0x1p-22);
    set_sides(box_);
    if (search.motion != Vector{}) start_moving(frame);
    follow_limit();
  }

  HWY_INLINE void test_boxes(const BvhNode& node, std::size_t lane, Ints& near, Ints& far) const {
    test_sides([&](std::size_t side)
                   HWY_ATTR { return hn::Load(floats, node.sides[side].data() + lane); },
               near, far);
  }

  static bool confirms_hit(const BvhNode& /*node*/, std::size_t /*lane*/) { return true; }

  RegionSearch& search;
  std::int32_t limit = 0;

 protected:
  /// `side` gives the boxes' sides, numbered as a node's are.
  template <class Side>
  HWY_INLINE void test_sides(const Side& side, Ints& near, Ints& far) const {
    near = hn::Zero(ints);
    far = hn::Set(ints, limit);
    Floats squared = hn::Zero(floats);
    TRILACE_UNROLL(3)
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const Floats below = side(2 * axis) - hn::Set(floats, high_[axis]);
      const Floats above = side((2 * axis) + 1) - hn::Set(floats, low_[axis]);
      if (moves_) {
        const Floats slope = hn::Set(floats, slopes_[axis]);
        const auto is_backward = hn::Lt(slope, hn::Zero(floats));
        near = hn::Max(near, hn::BitCast(ints, hn::IfThenElse(is_backward, above, below) * slope));
        far = hn::Min(far, hn::BitCast(ints, hn::IfThenElse(is_backward, below, above) * slope));
      } else {
        const Floats gap = hn::Max(hn::Max(below, hn::Neg(above)), hn::Zero(floats));
        squared = hn::MulAdd(gap, gap, squared);
      }
    }
    if (!moves_) near = hn::BitCast(ints, squared);
  }

  void follow_limit() {
    radius_ = search.radius * stretch_ * (1 + 0x1p-18);
    limit =
        key_of(moves_ ? (search.t_max * (1 + 0x1p-18)) + 0x1p-60 : (radius_ * radius_) + 0x1p-20) +
        std::int32_t{node_width};
  }

  /// Counts a leaf. A search that meets so many is likely to be among AABBs that fit badly.
  bool has_met_many_leaves() { return ++leaves_ > 16; }

  double radius_ = 0;
  /// All that the region passes through, without its radius.
  Box box_;

 private:
  /// Grown by `rounding` times its coordinates.
  static Box on_grid(const Box& given, const Frame& frame, double rounding) {
    const double error_bound = frame.error_bound_at(magnitude_of(given));
    Box box{difference(given.min, frame.origin), difference(given.max, frame.origin)};
    if (frame.is_rotated_or_scaled) box = placed(box, Transform{frame.to_grid.axes});
    box = {scaled(box.min, frame.stretch), scaled(box.max, frame.stretch)};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      box.min[axis] -= error_bound + (std::abs(box.min[axis]) * rounding);
      box.max[axis] += error_bound + (std::abs(box.max[axis]) * rounding);
    }
    return box;
  }

  void set_sides(const Box& box) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      low_[axis] = static_cast<float>(std::clamp(box.min[axis], -1e18, 1e18));
      high_[axis] = static_cast<float>(std::clamp(box.max[axis], -1e18, 1e18));
    }
  }

  /// Past the range of floats, it stays the box round the whole motion.
  void start_moving(const Frame& frame) {
    const Vector motion =
        scaled(frame.is_rotated_or_scaled ? frame.to_grid.direction(search.motion) : search.motion,
               stretch_);
    const double length = magnitude_of({motion, motion});
    const Box box =
        grown(on_grid(search.box, frame, 0x1p-21),
              (search.radius * stretch_ * (1 + 0x1p-18)) + frame.margin + (length * 0x1p-20) +
                  frame.error_bound_at(magnitude_of({search.motion, search.motion})));
    moves_ = magnitude_of(box) < 1e14;
    if (!moves_) return;
    set_sides(box);
    for (std::size_t axis = 0; axis < 3; ++axis)
      slopes_[axis] = static_cast<float>(1 / (motion[axis] + std::copysign(0x1p-60, motion[axis])));
  }

  double stretch_;
  bool moves_ = false;
  std::size_t leaves_ = 0;
  std::array<float, 3> low_;
  std::array<float, 3> high_;
  std::array<float, 3> slopes_;
};

/// For the compact tier's BVH over the meshes, or that within one.
class CellRegionProbe : public RegionProbe {
 public:
  static HWY_NOINLINE bool run(RegionSearch& search, Slot& root, const Frame& frame,
                               bool is_in_mesh) {
    CellRegionProbe probe(search, frame);
    probe.is_in_mesh_ = is_in_mesh;
    return traverse(&root, probe);
  }

  bool visit(Slot& slot, std::uint32_t /*key*/, const BvhNode*& next) {
    if (is_in_mesh_) {
      next = search.enter_cell(slot) ? search.cell->root() : nullptr;
      return next != nullptr;
    }
    const bool goes_on =
        search.enter_mesh(slot) && run(search, search.mesh->open.root, search.mesh->frame, true);
    follow_limit();
    return goes_on;
  }

  /// Culls by Cohen-Sutherland outcodes: a triangle is skipped if its corners are all beyond one
  /// side of the region's bounds.
  bool visit(std::uint32_t word, std::uint32_t /*key*/) {
    const DecodedCell& cell = *search.cell;
    const Leaf leaf = search.enter_leaf(word);
    if (has_met_many_leaves() && is_out_of_reach(cell, leaf)) return true;
    std::array<std::uint16_t, Leaf::capacity> beyond = {};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const auto on_leaf = [&](double x) {
        return static_cast<std::uint16_t>(
            static_cast<std::int32_t>(
                std::clamp(x - cell.low[axis], 0.0, 0x1p16 * (1U << cell.shift) - 1)) >>
            cell.shift);
      };
      const std::uint16_t low = on_leaf(box_.min[axis] - radius_);
      const std::uint16_t high = on_leaf(box_.max[axis] + radius_);
      const std::uint16_t* const x = leaf.coordinates(axis);
      for (std::size_t i = 0; i < Leaf::capacity; ++i) {
        beyond[i] = static_cast<std::uint16_t>((4 * beyond[i]) + (x[i] < low ? 1 : 0) +
                                               (x[i] > high ? 2 : 0));
      }
    }
    for (std::size_t t = 0; t < leaf.triangle_count(); ++t) {
      const auto [a, b, c] = leaf.corners(t);
      if ((beyond[a] & beyond[b] & beyond[c]) == 0 && !search.test_stored(leaf, t)) return false;
    }
    follow_limit();
    return true;
  }

 private:
  using RegionProbe::RegionProbe;

  HWY_NOINLINE bool is_out_of_reach(const DecodedCell& cell, const Leaf& leaf) const {
    Box box;
    TrianglePositions first;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      // Without its low bits, a vertex is up to one leaf step too low.
      box.min[axis] =
          ((box_.min[axis] - cell.low[axis]) * cell.scale) - (leaf.has_low_bits() ? 1 : 0);
      box.max[axis] = (box_.max[axis] - cell.low[axis]) * cell.scale;
      for (std::size_t k = 0; k < 3; ++k)
        first[k][axis] = leaf.coordinates(axis)[leaf.corners(0)[k]];
    }
    return is_separated(box, radius_ * cell.scale, first, leaf.vertex_count(),
                        [&](std::size_t axis, std::size_t i)
                            HWY_ATTR { return load_coordinates(leaf, axis, i); });
  }

  bool is_in_mesh_ = false;
};

class QuadRegionProbe : public RegionProbe {
 public:
  static HWY_NOINLINE bool run(RegionSearch& search, const Frame& frame, const QuadBvh& bvh,
                               const QuadInstance* instance) {
    QuadRegionProbe probe(search, frame);
    probe.bvh_ = &bvh;
    probe.instance_ = instance;
    return traverse(bvh.nodes.data(), probe);
  }

  /// Gives each triangle's box a key, as a node's children have, and takes them in that order.
  bool visit(std::uint32_t word, std::uint32_t /*key*/) {
    const QuadLeaf leaf(word);
    if (has_met_many_leaves() && is_out_of_reach(leaf)) return true;
    Keys keys;
    keys.test_boxes(*this, leaf);
    for (std::uint32_t key = keys.take_least(keys); key <= static_cast<std::uint32_t>(limit);
         key = keys.take_least(keys)) {
      const std::size_t lane = key % QuadLeaf::capacity;
      const unsigned half = key / QuadLeaf::capacity % 2;
      if (bvh_->tags[leaf.first + lane].triangles[half] == no_corner) continue;
      TrianglePositions corners;
      FoundTriangle found;
      bvh_->read(leaf, lane, half, instance_, corners, found);
      if (!search.test_known(corners, found)) return false;
      follow_limit();
    }
    return true;
  }

  using RegionProbe::test_boxes;

  /// The first triangles are in the first eight lanes.
  HWY_INLINE void test_boxes(const QuadLeaf& leaf, std::size_t lane, Ints& near, Ints& far) const {
    static_assert(node_width / 2 == QuadLeaf::capacity);
    const std::size_t first = lane % QuadLeaf::capacity;
    const auto side = [&](std::size_t number) HWY_ATTR {
      const auto corner = [&](std::size_t k) HWY_ATTR {
        return hn::LoadU(floats, bvh_->coordinates.data() + leaf.run(number / 2, k) + first);
      };
      const Floats middle = corner(lane == first ? 1 : 3);
      // Outwards, since the corners may have been rounded.
      const Floats at = number % 2 == 0 ? hn::Min(hn::Min(corner(0), corner(2)), middle)
                                        : hn::Max(hn::Max(corner(0), corner(2)), middle);
      return hn::MulAdd(hn::Abs(at), hn::Set(floats, number % 2 == 0 ? -0x1p-20F : 0x1p-20F), at);
    };
    test_sides(side, near, far);
    const auto is_absent = hn::Gt(hn::Iota(ints, static_cast<std::int32_t>(first + 1)),
                                  hn::Set(ints, static_cast<std::int32_t>(leaf.count)));
    far = hn::Or(far, hn::VecFromMask(ints, is_absent));
  }

 private:
  using RegionProbe::RegionProbe;

  HWY_NOINLINE bool is_out_of_reach(const QuadLeaf& leaf) const {
    const float* const coordinates = bvh_->coordinates.data();
    TrianglePositions first;
    for (std::size_t i = 0; i < 9; ++i) first[i / 3][i % 3] = coordinates[leaf.run(i % 3, i / 3)];
    return is_separated(box_, radius_, first, 4 * leaf.count,
                        [&](std::size_t axis, std::size_t i) HWY_ATTR {
                          return hn::LoadU(floats, coordinates + leaf.run(axis, 0) + i);
                        });
  }

  const QuadBvh* bvh_ = nullptr;
  const QuadInstance* instance_ = nullptr;
};

class InstanceRegionProbe : public RegionProbe {
 public:
  InstanceRegionProbe(RegionSearch& searching, const FastRegion& region)
      : RegionProbe(searching, region.frame), region_(region) {}

  bool visit(std::uint32_t word, std::uint32_t /*key*/) {
    const QuadInstance& instance = region_.instances[QuadLeaf(word).first];
    const bool goes_on = QuadRegionProbe::run(search, instance.frame, *instance.bvh, &instance);
    follow_limit();
    return goes_on;
  }

 private:
  const FastRegion& region_;
};

bool traverse_fast(RegionSearch& search, const FastRegion& region) {
  if (!QuadRegionProbe::run(search, region.frame, region.flat, nullptr)) return false;
  if (region.instances.empty()) return true;
  InstanceRegionProbe probe(search, region);
  return traverse(region.instance_nodes.data(), probe);
}

/// Holds every point that the search can still accept.
Box reach_of(const RegionSearch& search) {
  if (std::isinf(search.radius)) return everywhere;
  const Box box = grown(swept_box(search), search.radius);
  const double rounding = (magnitude_of(box) + search.radius) * 0x1p-46;
  // A region holds the triangles a little past its box, which serves all but vast queries.
  if (rounding < search.world.ray_magnitude * 0x1p-42) return box;
  return std::isinf(rounding) ? (search.radius == 0 ? box : everywhere) : grown(box, rounding);
}

}  // namespace

void traverse_world(RegionSearch& search) {
  World& world = search.world;
  if (const FastRegion* const whole = world.fast.whole()) {
    traverse_fast(search, *whole);
    return;
  }
  const FastRegion* const regions = world.fast.latest();
  // First those that the search starts in, which may shorten its reach.
  for (const bool is_first : {true, false}) {
    for (const FastRegion* region = regions; region != nullptr; region = region->next) {
      if (overlap(search.box, region->covered) == is_first &&
          overlap(reach_of(search), region->covered) && !traverse_fast(search, *region))
        return;
    }
  }
  if (regions != nullptr && overlap(reach_of(search), world.bounds) &&
      world.fast.covers(reach_of(search), regions))
    return;
  if (world.root.link.triangles > 0) CellRegionProbe::run(search, world.root, world.frame, false);
}

}  // namespace trilace::lace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trilace::lace {

void traverse_region(RegionSearch& search) { TRILACE_DISPATCH(traverse_world)(search); }

}  // namespace trilace::lace
#endif
