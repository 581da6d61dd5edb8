// Geometry on SIMD vectors, in two layouts: one point in the lanes of a `Float4`, whose last lane
// is 0 unless said, and `Vec3`, with one point in each lane.

#pragma once

#include <array>

#include "core/simd.h"

namespace trilace::simplifier {

inline Float4 yzx(Float4 v) { return shuffle<1, 2, 0, 3>(v, v); }
inline Float4 zxy(Float4 v) { return shuffle<2, 0, 1, 3>(v, v); }

/// The last lanes are ignored.
inline float dot3(Float4 a, Float4 b) {
  const Float4 product = a * b;
  return product[0] + product[1] + product[2];
}
inline float length2(Float4 v) { return dot3(v, v); }
inline Float4 cross3(Float4 a, Float4 b) { return yzx((a * yzx(b)) - (yzx(a) * b)); }
inline Float4 with_last(Float4 v, float last) {
  v[3] = last;
  return v;
}
inline float sum_of_lanes(Float4 v) { return (v[0] + v[2]) + (v[1] + v[3]); }

inline bool any_lane(Int4 mask) {
#if TRILACE_HAS_SSE2
  return sse2::sign_bits(mask) != 0;
#else
  return (mask[0] | mask[1] | mask[2] | mask[3]) != 0;
#endif
}
inline Float4 ones_where(Int4 mask) { return select(mask, Float4{} + 1, Float4{}); }
inline bool is_same_point(Float4 a, Float4 b) { return !any_lane(a != b); }

/// The first of the lowest lanes.
inline std::uint32_t least_lane(Float4 v) {
  const std::uint32_t low = v[1] < v[0] ? 1 : 0;
  const std::uint32_t high = v[3] < v[2] ? 3 : 2;
  return v[high] < v[low] ? high : low;
}

template <class Lanes>
struct Vec3 {
  Lanes x, y, z;

  friend Vec3 operator+(const Vec3& a, const Vec3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend Vec3 operator-(const Vec3& a, const Vec3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend Vec3 operator*(const Vec3& v, Lanes s) { return {v.x * s, v.y * s, v.z * s}; }
  friend Lanes dot(const Vec3& a, const Vec3& b) { return (a.x * b.x) + (a.y * b.y) + (a.z * b.z); }
  friend Vec3 cross(const Vec3& a, const Vec3& b) {
    return {(a.y * b.z) - (a.z * b.y), (a.z * b.x) - (a.x * b.z), (a.x * b.y) - (a.y * b.x)};
  }
};

using Points4 = Vec3<Float4>;

inline Points4 broadcast(Float4 p) {
  return {shuffle<0, 0, 0, 0>(p, p), shuffle<1, 1, 1, 1>(p, p), shuffle<2, 2, 2, 2>(p, p)};
}

inline Points4 transpose(Float4 a, Float4 b, Float4 c, Float4 d) {
  const Float4 ab = shuffle<0, 4, 1, 5>(a, b);
  const Float4 cd = shuffle<0, 4, 1, 5>(c, d);
  return {shuffle<0, 1, 4, 5>(ab, cd), shuffle<2, 3, 6, 7>(ab, cd),
          shuffle<0, 1, 4, 5>(shuffle<2, 6, 3, 7>(a, b), shuffle<2, 6, 3, 7>(c, d))};
}

/// The points that `point_at` gives for 0 to 3.
template <class PointAt>
TRILACE_ALWAYS_INLINE inline Points4 gather_points(const PointAt& point_at) {
  return transpose(point_at(0U), point_at(1U), point_at(2U), point_at(3U));
}

inline Float4 lane_of(const Points4& points, std::uint32_t lane) {
  return Float4{points.x[lane], points.y[lane], points.z[lane], 0};
}

template <class Lanes>
Lanes clamp_to_unit(Lanes x) {
  return lane_min(lane_max(x, Lanes{}), Lanes{} + 1);
}

/// 0 where `x` is too small to divide by.
template <class Lanes>
Lanes reciprocal_or_zero(Lanes x) {
  const auto is_large = x > 1e-36F;
  return select(is_large, 1 / select(is_large, x, Lanes{} + 1), Lanes{});
}

/// A triangle in each lane, ready for distance queries. Each distance is that to a point which is
/// built from the corners, so rounding in a sliver can only make it too long.
template <class Lanes>
class TriangleLanes {
 public:
  using Point = Vec3<Lanes>;

  /// The point is a + u (b - a) + v (c - a).
  struct Nearest {
    Lanes distance2, u, v;
  };

  TriangleLanes() = default;
  TRILACE_ALWAYS_INLINE TriangleLanes(const Point& a, const Point& b, const Point& c)
      : a_(a), ab_(b - a), ac_(c - a), normal_(cross(ab_, ac_)) {
    const Point bc = ac_ - ab_;
    const Point dual = normal_ * reciprocal_or_zero(dot(normal_, normal_));
    to_u_ = cross(ac_, dual);
    to_v_ = cross(dual, ab_);
    per_length2_ = {reciprocal_or_zero(dot(ab_, ab_)), reciprocal_or_zero(dot(ac_, ac_)),
                    reciprocal_or_zero(dot(bc, bc))};
  }

  /// Twice as long as the area.
  const Point& normal() const { return normal_; }

  TRILACE_ALWAYS_INLINE Nearest nearest(const Point& point) const {
    const Point offset = point - a_;
    const Point from_b = offset - ab_;
    const Point bc = ac_ - ab_;
    const auto length2_of = [](const Point& gap) { return dot(gap, gap); };
    const Lanes on_ab = clamp_to_unit(dot(offset, ab_) * per_length2_[0]);
    const Lanes on_ac = clamp_to_unit(dot(offset, ac_) * per_length2_[1]);
    const Lanes on_bc = clamp_to_unit(dot(from_b, bc) * per_length2_[2]);
    const Lanes u = clamp_to_unit(dot(offset, to_u_));
    const Lanes v = lane_min(lane_max(dot(offset, to_v_), Lanes{}), 1 - u);

    Nearest best{length2_of(offset - (ab_ * u) - (ac_ * v)), u, v};
    const auto consider = [&](Lanes distance2, Lanes own_u, Lanes own_v) {
      const auto is_nearer = distance2 < best.distance2;
      best = {lane_min(distance2, best.distance2), select(is_nearer, own_u, best.u),
              select(is_nearer, own_v, best.v)};
    };
    consider(length2_of(offset - (ab_ * on_ab)), on_ab, Lanes{});
    consider(length2_of(offset - (ac_ * on_ac)), Lanes{}, on_ac);
    consider(length2_of(from_b - (bc * on_bc)), 1 - on_bc, on_bc);
    return best;
  }

 private:
  Point a_, ab_, ac_, normal_, to_u_, to_v_;
  std::array<Lanes, 3> per_length2_;
};

/// The way that the given surface faces at a point.
struct Facing {
  /// As `Quadric::facing` gives it.
  Float4 cone;
  /// As `Component::up`.
  Float4 up;
};

/// A heightfield's triangles stay this far from upright, unless they were steeper.
inline constexpr float least_up_cosine = 0.02F;

/// Which triangles of a point would turn far, or become slivers whose side rounding decides, if it
/// moved. `next` and `previous` are their other corners.
TRILACE_ALWAYS_INLINE inline Int4 move_turns_over(const Points4& next, const Points4& previous,
                                                  const Points4& from, Float4 to,
                                                  const Facing& facing) {
  constexpr float least_aspect = 1e-4F;
  constexpr float least_turn_cosine = 0.25F;

  const Points4 base = previous - next;
  const Points4 side = next - broadcast(to);
  const Points4 before = cross(next - from, base);
  const Points4 after = cross(side, base);
  const Float4 reach2 = lane_max(dot(base, base), dot(side, side));
  const Float4 old_size = lane_sqrt(dot(before, before));
  const Float4 new_size = lane_sqrt(dot(after, after));
  const Float4 least_size = reach2 * least_aspect;
  const Float4 old_facing = dot(before, broadcast(facing.cone));
  const Float4 new_facing = dot(after, broadcast(facing.cone));
  const Int4 had_area = old_size > least_size * 0.01F;
  const Int4 turns = dot(before, after) <= old_size * new_size * least_turn_cosine;
  const Int4 thins = (new_size < least_size) & (new_size < old_size * 0.5F);
  // One that is past the limit already, such as a bevel, may not go further.
  const Int4 faces_away = (new_facing < new_size * facing.cone[3]) &
                          ((old_facing >= old_size * facing.cone[3]) |
                           (new_facing * old_size < (old_facing - (old_size * 0.1F)) * new_size));
  const Int4 opens_backward =
      (new_facing < 0) & (old_facing >= 0) & (new_size > least_size * 0.01F);
  const Int4 faults = (had_area & (turns | thins | faces_away)) | (~had_area & opens_backward);
  if (!any_lane(facing.up != 0)) return faults;
  const Float4 new_up = dot(after, broadcast(facing.up));
  return faults | ((new_up < new_size * least_up_cosine) &
                   (new_up * old_size < dot(before, broadcast(facing.up)) * new_size));
}

}  // namespace trilace::simplifier
