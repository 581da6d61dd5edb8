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

/// The lengths of an ordinary ray's direction, by the sum over the axes.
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
    float away = 0;
    float length = 0;
#pragma GCC unroll 3
    for (std::size_t axis = 0; axis < 3; ++axis) {
      double from = ray.origin[axis] - frame.origin[axis];
      if (ray.t_min != 0) [[unlikely]] {
        away += static_cast<float>(std::abs(from) * frame.stretch);
        from += ray.direction[axis] * ray.t_min;
      }
      const auto start = static_cast<float>(from * frame.stretch);
      const auto heading = static_cast<float>(ray.direction[axis]);
      away += std::abs(start);
      length += std::abs(heading);
      set_axis(axis, start, heading, frame.margin);
    }
    // A NaN fails each of these.
    return away < frame.neighbourhood && length > shortest_heading && length < longest_heading;
  }

  /// For any frame, and a ray that is ordinary or tamed.
  HWY_INLINE void aim_from(const Ray& ray, const Frame& frame, double t_start) {
    Vector from = sum(difference(ray.origin, frame.origin), scaled(ray.direction, t_start));
    Vector heading = ray.direction;
    if (frame.is_turned) {
      from = frame.to_grid.direction(from);
      heading = frame.to_grid.direction(heading);
    }
#pragma GCC unroll 3
    for (std::size_t axis = 0; axis < 3; ++axis) {
      set_axis(axis, static_cast<float>(from[axis] * frame.stretch),
               static_cast<float>(heading[axis]), frame.margin);
    }
  }

  HWY_INLINE void measure(const Node& node, std::size_t lane, Ints& near, Ints& far) const {
    const auto along = [&](const Axis& axis, std::size_t side, float offset) HWY_ATTR {
      const Floats sides =
          hn::Load(floats, reinterpret_cast<const float*>(&node.sides) + side + lane);
      return hn::BitCast(ints,
                         hn::MulSub(sides, hn::Set(floats, axis.slope), hn::Set(floats, offset)));
    };
    const auto entry = [&](const Axis& axis)
                           HWY_ATTR { return along(axis, axis.near_side, axis.near_offset); };
    const auto exit = [&](const Axis& axis)
                          HWY_ATTR { return along(axis, axis.far_side, axis.far_offset); };
    near = hn::Max(hn::Max(entry(axes_[0]), entry(axes_[1])),
                   hn::Max(entry(axes_[2]), hn::Zero(ints)));
    far = hn::Min(hn::Min(exit(axes_[0]), exit(axes_[1])),
                  hn::Min(exit(axes_[2]), hn::Set(ints, limit)));
  }

  static bool reaches(const Node& /*node*/, std::size_t /*lane*/) { return true; }

  std::int32_t limit;

 private:
  struct Axis {
    float slope;
    float near_offset;
    float far_offset;
    std::uint16_t near_side;
    std::uint16_t far_side;
  };

  HWY_INLINE void set_axis(std::size_t axis, float start, float heading, float least_margin) {
    const float steepness = 1 / (std::abs(heading) + least_heading);
    const float slope = std::copysign(steepness, heading);
    const float grown = ((std::abs(start) * start_margin) + least_margin) * steepness;
    const auto side =
        static_cast<std::uint32_t>((2 * axis) + (std::bit_cast<std::uint32_t>(heading) >> 31));
    axes_[axis] = {slope, (start * slope) + grown, (start * slope) - grown,
                   static_cast<std::uint16_t>(side * node_width),
                   static_cast<std::uint16_t>((side ^ 1) * node_width)};
  }

  Axis axes_[3];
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
