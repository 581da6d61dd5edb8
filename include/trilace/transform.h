#pragma once

#include <array>

namespace trilace {

using Vector = std::array<double, 3>;

/// An affine map: (x, y, z) goes to x · axes[0] + y · axes[1] + z · axes[2] + origin.
struct Transform {
  using Axes = std::array<Vector, 3>;
  static constexpr Axes unit_axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

  Axes axes = unit_axes;
  Vector origin = {};

  /// From sixteen numbers, column by column.
  static Transform of_matrix(const std::array<double, 16>& matrix);
  /// `rotation` is a quaternion: x, y, z, w.
  static Transform of_parts(const Vector& translation, const std::array<double, 4>& rotation,
                            const Vector& scale);

  Vector direction(const Vector& v) const;
  Vector point(const Vector& p) const;
  /// Not of unit length.
  Vector normal(const Vector& n) const;
  bool mirrors() const;
  /// First `inner`, then this.
  Transform after(const Transform& inner) const;
  /// Not finite if this one flattens space.
  Transform inverse() const;
  /// No length grows by more than this factor. For a rotation and a scale it is the largest scale.
  double stretch() const;
  /// Finite, and no direction is squeezed a million times as much as another.
  bool is_well_conditioned() const;

  bool operator==(const Transform&) const = default;
};

}  // namespace trilace
