#include "trilace/transform.h"

#include <algorithm>

#include "core/vector_math.h"

namespace trilace {
namespace {

/// The inverse transpose times the determinant, which exists when that is 0 too.
Transform cofactors_of(const Transform::Axes& axes) {
  return {{cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1])}};
}

double determinant_of(const Transform::Axes& axes) { return dot(axes[0], cross(axes[1], axes[2])); }

}  // namespace

Transform Transform::of_matrix(const std::array<double, 16>& matrix) {
  const auto column = [&](std::size_t i) {
    return Vector{matrix[4 * i], matrix[(4 * i) + 1], matrix[(4 * i) + 2]};
  };
  return {{column(0), column(1), column(2)}, column(3)};
}

Transform Transform::of_parts(const Vector& translation, const std::array<double, 4>& rotation,
                              const Vector& scale) {
  const auto [x, y, z, w] = rotation;
  // Dividing by the norm keeps a rounded quaternion from scaling too.
  const double norm = (x * x) + (y * y) + (z * z) + (w * w);
  const double s = norm > 0 ? 2 / norm : 0;
  const Vector x_axis{1 - (s * (y * y + z * z)), s * (x * y + z * w), s * (x * z - y * w)};
  const Vector y_axis{s * (x * y - z * w), 1 - (s * (x * x + z * z)), s * (y * z + x * w)};
  const Vector z_axis{s * (x * z + y * w), s * (y * z - x * w), 1 - (s * (x * x + y * y))};
  return {{scaled(x_axis, scale[0]), scaled(y_axis, scale[1]), scaled(z_axis, scale[2])},
          translation};
}

Vector Transform::direction(const Vector& v) const {
  return sum(sum(scaled(axes[0], v[0]), scaled(axes[1], v[1])), scaled(axes[2], v[2]));
}

Vector Transform::point(const Vector& p) const { return sum(direction(p), origin); }

Vector Transform::normal(const Vector& n) const {
  return scaled(cofactors_of(axes).direction(n), mirrors() ? -1 : 1);
}

bool Transform::mirrors() const { return determinant_of(axes) < 0; }

Transform Transform::after(const Transform& inner) const {
  return {{direction(inner.axes[0]), direction(inner.axes[1]), direction(inner.axes[2])},
          point(inner.origin)};
}

Transform Transform::inverse() const {
  const Axes rows = cofactors_of(axes).axes;
  const double determinant = determinant_of(axes);
  Transform undone;
  for (std::size_t i = 0; i < 3; ++i) {
    for (std::size_t k = 0; k < 3; ++k) undone.axes[i][k] = rows[k][i] / determinant;
  }
  undone.origin = scaled(undone.direction(origin), -1);
  return undone;
}

double Transform::stretch() const {
  // Gershgorin's bound on the eigenvalues of the axes' dot products.
  double largest = 0;
  for (const Vector& axis : axes) {
    double row = 0;
    for (const Vector& other : axes) row += std::abs(dot(axis, other));
    largest = std::max(largest, row);
  }
  return std::sqrt(largest);
}

bool Transform::is_well_conditioned() const {
  const Transform undone = inverse();
  return std::ranges::all_of(undone.axes, is_finite) && is_finite(undone.origin) &&
         std::isnormal(determinant_of(axes)) && stretch() * undone.stretch() < 1e6;
}

}  // namespace trilace
