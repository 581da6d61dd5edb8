// A ray on one tree's grid. Floats and fused multiply-adds are free to round as they will here,
// since each box is grown by more than they can be off.

#if defined(TRILACE_PACK_QUERY_RAY_PROBE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TRILACE_PACK_QUERY_RAY_PROBE_INL_H
#undef TRILACE_PACK_QUERY_RAY_PROBE_INL_H
#else
#define TRILACE_PACK_QUERY_RAY_PROBE_INL_H
#endif

#include "pack/query/ray_sieve-inl.h"

HWY_BEFORE_NAMESPACE();
namespace trilace::lace::HWY_NAMESPACE {

/// The lengths of an ordinary ray's direction, roughly.
inline constexpr float shortest_heading = 0x1p-20F;
inline constexpr float longest_heading = 0x1p30F;
/// Stands in for 0, and keeps every product finite.
inline constexpr float least_heading = 0x1p-72F;
/// A box grows by so much of the ray's start, besides its frame's margin.
inline constexpr float start_margin = 0x1p-21F;

/// A key that no box within `reach` passes.
inline std::int32_t limit_of(double reach) {
  return key_of(reach * (1 + 0x1p-17)) + std::int32_t{node_width};
}

/// A key is the t since the ray's `t_min`, times the frame's stretch.
class RayProbe {
 public:
  /// For a frame that is not turned. Returns whether floats can follow the ray, and it starts near.
  HWY_INLINE bool aim(const Ray& ray, const Frame& frame) {
    Vector from = difference(ray.origin, frame.origin);
    bool was_near = true;
    if (ray.t_min != 0) [[unlikely]] {
      was_near =
          std::max({std::abs(from[0]), std::abs(from[1]), std::abs(from[2])}) * frame.stretch <
          frame.neighbourhood;
      from = sum(from, scaled(ray.direction, ray.t_min));
    }
    const Float4 start = narrowed(scaled(from, frame.stretch));
    const Float4 heading = narrowed(ray.direction);
    set_axes(start, heading, frame.margin);
    // A NaN is not tame.
    const Int4 is_tame =
        (absolute(start) < frame.neighbourhood) & (absolute(heading) < longest_heading);
    const Int4 is_long = absolute(heading) > shortest_heading;
    return was_near && or_of_lanes((~is_tame & 2) | (is_long & 1)) == 1;
  }

  /// For any frame, and a ray that is ordinary or tamed.
  HWY_INLINE void aim_from(const Ray& ray, const Frame& frame, double t_start) {
    Vector from = sum(difference(ray.origin, frame.origin), scaled(ray.direction, t_start));
    Vector heading = ray.direction;
    if (frame.is_turned) {
      from = frame.to_grid.direction(from);
      heading = frame.to_grid.direction(heading);
    }
    set_axes(narrowed(scaled(from, frame.stretch)), narrowed(heading), frame.margin);
  }

  HWY_INLINE void measure(const Node& node, std::size_t lane, Ints& near, Ints& far) const {
    const auto along = [&](std::size_t axis, const Int4& sides, const Float4& offsets) HWY_ATTR {
      const char* const side = reinterpret_cast<const char*>(&node.sides) + wrapping(sides)[axis];
      const Floats at = hn::Load(floats, reinterpret_cast<const float*>(side) + lane);
      return hn::BitCast(
          ints, hn::MulSub(at, hn::Set(floats, slopes_[axis]), hn::Set(floats, offsets[axis])));
    };
    const auto entry = [&](std::size_t axis)
                           HWY_ATTR { return along(axis, near_sides_, near_offsets_); };
    const auto exit = [&](std::size_t axis)
                          HWY_ATTR { return along(axis, far_sides_, far_offsets_); };
    near = hn::Max(hn::Max(entry(0), entry(1)), hn::Max(entry(2), hn::Zero(ints)));
    far = hn::Min(hn::Min(exit(0), exit(1)), hn::Min(exit(2), hn::Set(ints, limit)));
  }

  static bool reaches(const Node& /*node*/, std::size_t /*lane*/) { return true; }

  std::int32_t limit;

 private:
  static HWY_INLINE Float4 narrowed(const Vector& v) {
    return Float4{static_cast<float>(v[0]), static_cast<float>(v[1]), static_cast<float>(v[2]), 0};
  }

  HWY_INLINE void set_axes(Float4 start, Float4 heading, float least_margin) {
    const Float4 steepness = 1 / (absolute(heading) + least_heading);
    const Int4 is_backward = std::bit_cast<Int4>(heading) >> 31;
    slopes_ = std::bit_cast<Float4>(std::bit_cast<Int4>(steepness) | (is_backward << 31));
    const Float4 grown = ((absolute(start) * start_margin) + least_margin) * steepness;
    near_offsets_ = (start * slopes_) + grown;
    far_offsets_ = (start * slopes_) - grown;
    constexpr int side = sizeof(Node::sides[0]);
    near_sides_ = Int4{0, 2 * side, 4 * side} | (is_backward & side);
    far_sides_ = near_sides_ ^ side;
  }

  Float4 slopes_;
  Float4 near_offsets_;
  Float4 far_offsets_;
  /// In bytes from a node's first.
  Int4 near_sides_;
  Int4 far_sides_;
};

/// Where a ray is in one tree.
struct Course {
  const Frame* frame;
  /// At key 0.
  double t_start;

  std::int32_t limit_for(const RaySearch& search) const {
    return limit_of((search.t_max - t_start) * frame->stretch);
  }
  /// At or before the box that had this key.
  double t_of(std::uint32_t key) const {
    return t_start +
           (std::bit_cast<float>(key - (key % std::uint32_t{node_width})) / frame->stretch);
  }
};

/// Starts the search, and aims the probe at the first tree, which it returns: that of the only
/// mesh, or else that of all. Null if there is nothing to search.
HWY_INLINE Slot* set_out(RaySearch& search, const Ray& ray, RayProbe& probe, Course& course) {
  World& world = search.world;
  Slot* root = world.root.link.triangles > 0 ? &world.root : nullptr;
  course = {&world.frame, ray.t_min};
  if (world.is_one_mesh) {
    if (!search.enter_mesh(world.root)) return nullptr;
    root = &search.mesh->open.root;
    course.frame = &search.mesh->frame;
  }
  if (probe.aim(ray, *course.frame) && ray.t_min <= ray.t_max) [[likely]] {
    search.start(ray);
  } else {
    if (!search.start_tamed(ray)) return nullptr;
    course.t_start = search.ray->t_min;
    probe.aim_from(*search.ray, *course.frame, course.t_start);
  }
  probe.limit = course.limit_for(search);
  return root;
}

/// From the tree of all meshes, at the box with this key. Returns the mesh's tree, or null on an
/// error.
HWY_INLINE Slot* enter_mesh(RaySearch& search, const Course& outer, std::uint32_t key, Slot& slot,
                            RayProbe& probe, Course& course) {
  if (!search.enter_mesh(slot)) return nullptr;
  search.has_view = false;
  course = {&search.mesh->frame, outer.t_of(key)};
  probe.aim_from(*search.ray, *course.frame, course.t_start);
  probe.limit = course.limit_for(search);
  return &search.mesh->open.root;
}

/// Offers the triangles whose bits are set. False when the search is over.
HWY_INLINE bool offer(RaySearch& search, const Leaf& leaf, unsigned passed) {
  do {
    if (!search.offer(leaf, static_cast<std::size_t>(std::countr_zero(passed)))) return false;
  } while ((passed &= passed - 1) != 0);
  return true;
}

}  // namespace trilace::lace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
