// Error quadrics, after Garland and Heckbert, "Surface Simplification Using Quadric Error Metrics",
// SIGGRAPH 1997. Each is kept relative to its own point, not to the mesh's origin, so floats are
// precise enough however small the detail.

#pragma once

#include "simplify/lane_geometry.h"

namespace trilace::simplifier {

/// x·Ax + 2 b·x + c, at an offset x.
struct Quadric {
  /// Of A: xx, yy, zz, then xy, yz, zx. The last lanes mean nothing.
  Float4 diagonal;
  Float4 mixed;
  /// b, then c.
  Float4 linear;
  /// The sum of the normals of the surface that it stands for, by area. Then the area.
  Float4 surface;

  float area() const { return surface[3]; }
  float trace() const { return diagonal[0] + diagonal[1] + diagonal[2]; }

  /// Adds the square of a linear function: its gradient, then its value at the point.
  void add_square(Float4 function, float weight) {
    const Float4 weighted = function * weight;
    diagonal += weighted * function;
    mixed += weighted * yzx(function);
    linear += weighted * shuffle<3, 3, 3, 3>(function, function);
  }

  Quadric& operator+=(const Quadric& other) {
    diagonal += other.diagonal;
    mixed += other.mixed;
    linear += other.linear;
    surface += other.surface;
    return *this;
  }

  Float4 times(Float4 x) const { return (diagonal * x) + (mixed * yzx(x)) + zxy(mixed * x); }
  float at(Float4 x) const { return dot3(x, times(x) + linear + linear) + linear[3]; }

  /// The same function, relative to the point at `offset`.
  Quadric moved(Float4 offset) const {
    return {diagonal, mixed, with_last(linear + times(offset), at(offset)), surface};
  }

  /// The surface's unit normal, and then the least cosine that a triangle of it should have with
  /// that. All zero if the surface bends too far to have one.
  Float4 facing() const {
    const float size = std::sqrt(length2(surface));
    if (!(size > 0.6F * area())) return Float4{};
    const float spread = 1 - (size / area());
    return with_last(surface * (1 / size), std::max(0.15F, 0.7F - (3.5F * spread)));
  }
};

/// A quadric in each lane.
struct QuadricLanes {
  Points4 diagonal, mixed, linear;
  Float4 constant, area;

  /// Those that `quadric_at` gives for 0 to 3.
  template <class QuadricAt>
  TRILACE_ALWAYS_INLINE static QuadricLanes gather(const QuadricAt& quadric_at) {
    const auto last_lanes = [&](Float4 Quadric::* member) {
      return shuffle<2, 3, 6, 7>(
          shuffle<2, 6, 3, 7>(quadric_at(0U).*member, quadric_at(1U).*member),
          shuffle<2, 6, 3, 7>(quadric_at(2U).*member, quadric_at(3U).*member));
    };
    return {gather_points([&](auto i) { return quadric_at(i).diagonal; }),
            gather_points([&](auto i) { return quadric_at(i).mixed; }),
            gather_points([&](auto i) { return quadric_at(i).linear; }),
            last_lanes(&Quadric::linear), last_lanes(&Quadric::surface)};
  }
  static QuadricLanes of(const Quadric& q) {
    return gather([&](auto) -> const Quadric& { return q; });
  }

  /// The sum with quadrics whose points are at `offset`.
  QuadricLanes plus(const QuadricLanes& other, const Points4& offset) const {
    const Points4 moved = other.linear - other.times(offset);
    return {diagonal + other.diagonal, mixed + other.mixed, linear + moved,
            constant + (other.constant - dot(offset, moved + other.linear)), area + other.area};
  }

  Float4 trace() const { return diagonal.x + diagonal.y + diagonal.z; }

  Points4 times(const Points4& v) const {
    return {(diagonal.x * v.x) + (mixed.x * v.y) + (mixed.z * v.z),
            (mixed.x * v.x) + (diagonal.y * v.y) + (mixed.y * v.z),
            (mixed.z * v.x) + (mixed.y * v.y) + (diagonal.z * v.z)};
  }

  /// Solves (A + damping · trace · I) x = v, by LDLᵀ: Cramer's rule fails in floats on a flat
  /// surface.
  TRILACE_ALWAYS_INLINE Points4 solve(const Points4& v, float damping) const {
    const Float4 shift = (trace() * damping) + 1e-30F;
    const Float4 per_x = 1 / (diagonal.x + shift);
    const Float4 yx = mixed.x * per_x;
    const Float4 zx = mixed.z * per_x;
    const Float4 per_y = 1 / (diagonal.y + shift - (yx * mixed.x));
    const Float4 yz = mixed.y - (zx * mixed.x);
    const Float4 zy = yz * per_y;
    const Float4 rest_y = v.y - (yx * v.x);
    const Float4 z =
        (v.z - (zx * v.x) - (zy * rest_y)) / (diagonal.z + shift - (zx * mixed.z) - (zy * yz));
    const Float4 y = (rest_y * per_y) - (zy * z);
    return {(v.x * per_x) - (yx * y) - (zx * z), y, z};
  }
};

}  // namespace trilace::simplifier
