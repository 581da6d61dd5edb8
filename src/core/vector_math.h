#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "trilace/mesh.h"
#include "trilace/transform.h"

namespace trilace {

inline Vector sum(const Vector& a, const Vector& b) {
  return {a[0] + b[0], a[1] + b[1], a[2] + b[2]};
}

inline Vector difference(const Vector& a, const Vector& b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}

inline Vector scaled(const Vector& v, double factor) {
  return {v[0] * factor, v[1] * factor, v[2] * factor};
}

inline Vector cross(const Vector& u, const Vector& v) {
  return {(u[1] * v[2]) - (u[2] * v[1]), (u[2] * v[0]) - (u[0] * v[2]),
          (u[0] * v[1]) - (u[1] * v[0])};
}

inline double dot(const Vector& a, const Vector& b) {
  return (a[0] * b[0]) + (a[1] * b[1]) + (a[2] * b[2]);
}

/// Points to the triangle's front, and is twice as long as its area.
inline Vector area_normal(const Position& a, const Position& b, const Position& c) {
  return cross(difference(b, a), difference(c, a));
}

/// Of length 1, or `fallback` for a vector with no direction.
inline Vector normalized(const Vector& v, const Vector& fallback = {}) {
  const double length = std::sqrt(dot(v, v));
  if (!std::isnormal(length)) return fallback;
  return {v[0] / length, v[1] / length, v[2] / length};
}

/// From 0 to 1. NaN, from a segment of no length, becomes 0.
inline double as_fraction(double x) { return x > 0 ? std::min(x, 1.0) : 0; }

/// How far along a segment its point is that lies nearest to one at `offset` from its start.
inline double nearest_fraction(const Vector& offset, const Vector& segment) {
  return as_fraction(dot(offset, segment) / dot(segment, segment));
}

/// The angle between two unit vectors that are so far apart.
inline double degrees_of_chord(double chord) {
  return std::asin(std::min(chord / 2, 1.0)) * 360 / std::numbers::pi;
}

/// The sixteen numbers of `Transform::of_matrix`.
inline std::array<double, 16> matrix_of(const Transform& transform) {
  const auto& [x, y, z] = transform.axes;
  const Vector& o = transform.origin;
  return {x[0], x[1], x[2], 0, y[0], y[1], y[2], 0, z[0], z[1], z[2], 0, o[0], o[1], o[2], 1};
}

/// Halves go away from zero. Quicker than `std::lround`, for a value that is in range.
inline std::int32_t nearest_integer(double x) {
  return static_cast<std::int32_t>(x + std::copysign(0.5, x));
}

/// A finite direction's place in the square from -1 to 1, after Meyer and others, "On
/// Floating-Point Normal Vectors", 2010.
inline std::array<double, 2> octahedral_point(const Vector& direction) {
  const double size = std::abs(direction[0]) + std::abs(direction[1]) + std::abs(direction[2]);
  if (size == 0) return {};
  const double u = direction[0] / size;
  const double v = direction[1] / size;
  if (direction[2] >= 0) return {u, v};
  // Adding zero turns -0 into 0, so that both give one point.
  return {std::copysign(1 - std::abs(v), u + 0.0), std::copysign(1 - std::abs(u), v + 0.0)};
}

inline bool is_finite(const Vector& v) {
  return std::isfinite(v[0]) && std::isfinite(v[1]) && std::isfinite(v[2]);
}

inline std::array<float, 3> to_floats(const Vector& v) {
  return {static_cast<float>(v[0]), static_cast<float>(v[1]), static_cast<float>(v[2])};
}

}  // namespace trilace
