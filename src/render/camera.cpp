#include "render/camera.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/bounds.h"
#include "core/vector_math.h"

namespace trilace::render {
namespace {

/// In lengths of the picture's shorter side.
constexpr double focal_length = 1.8;
/// In radii.
constexpr double flatness = 0.01;

}  // namespace

Camera::Camera(const PlacedMeshes& all, const RenderOptions& options)
    : width_(options.width),
      height_(options.height),
      focal_pixels_(focal_length * std::min(width_, height_)) {
  const Vector halves = enclose(all.bounds);
  const auto is_flat = [&](std::size_t axis) {
    return halves[axis] < flatness * radius_in_halves_;
  };
  const bool is_terrain =
      std::hypot(center_[0], center_[1]) / longest_half_ > 20 * radius_in_halves_ && !is_flat(2) &&
      halves[2] == std::ranges::min(halves);
  is_z_up_ = options.z_up.value_or(is_terrain);
  if (is_flat(is_z_up_ ? 1 : 2)) {
    circle(0, 0);
  } else if (is_flat(0)) {
    circle(std::numbers::pi / 2, 0);
  } else {
    circle(0.5, is_flat(is_z_up_ ? 2 : 1) || is_terrain ? 0.8 : 0.35);
  }
  face_if_flat(all);
  fit(all);
}

Vector Camera::enclose(const Bounds& bounds) {
  center_ = middle_of(bounds);
  Vector halves = difference(scaled(bounds.max, 0.5), scaled(bounds.min, 0.5));
  if (const double longest = std::ranges::max(halves); longest > 0) {
    for (double& half : halves) half /= longest;
    longest_half_ = longest;
    radius_in_halves_ = std::sqrt(dot(halves, halves));
  }
  return halves;
}

void Camera::refit(const PlacedMeshes& all) {
  enclose(all.bounds);
  fit(all);
}

Vector Camera::in_world(const Vector& direction) const {
  return Transform{axes_}.direction(direction);
}

double Camera::pixel_size(const Position& position) const {
  return -seen(position)[2] / focal_pixels_ * radius_in_halves_ * longest_half_;
}

Vector Camera::turned(const Vector& direction) const {
  return {dot(direction, axes_[0]), dot(direction, axes_[1]), dot(direction, axes_[2])};
}

Vector Camera::seen(const Position& position) const {
  return difference(turned(in_sphere(position)), eye_);
}

std::array<double, 2> Camera::projected(const Vector& point_seen) const {
  // Rounding may put an instance's vertex outside the hull that was fitted.
  const double scale = focal_pixels_ / std::max(-point_seen[2], 0.1);
  return {std::clamp((width_ / 2) + (point_seen[0] * scale), 0.0, width_),
          std::clamp((height_ / 2) - (point_seen[1] * scale), 0.0, height_)};
}

Vector Camera::in_sphere(const Position& position) const {
  Vector point = difference(position, center_);
  // The centre of a mesh that is a few steps of `double` wide is rounded.
  for (double& x : point) x = std::clamp(x / longest_half_, -2.0, 2.0) / radius_in_halves_;
  return point;
}

void Camera::circle(double yaw, double pitch) {
  const Vector right{std::cos(yaw), 0, -std::sin(yaw)};
  const Vector back{std::sin(yaw) * std::cos(pitch), std::sin(pitch),
                    std::cos(yaw) * std::cos(pitch)};
  axes_ = {right, cross(back, right), back};
  if (!is_z_up_) return;
  for (Vector& axis : axes_) axis = {axis[0], -axis[2], axis[1]};
}

void Camera::face_if_flat(const PlacedMeshes& all) {
  // Sums of face normals: the first ignores their sign, and the second keeps it.
  Vector across = {};
  Vector front = {};
  for (const PlacedMesh& placed : all.meshes) {
    // If all is flat, the other instances lie in the plane of the first.
    const auto at = [&](std::uint32_t vertex) {
      return in_sphere(placed.instances[0].point(placed.mesh.positions[vertex]));
    };
    const bool mirrors = placed.instances[0].mirrors();
    for (const Part& part : placed.mesh.parts) {
      for_each_triangle(part, [&](auto a, auto b, auto c) {
        const Vector own = area_normal(at(a), at(mirrors ? c : b), at(mirrors ? b : c));
        across = dot(across, own) < 0 ? difference(across, own) : sum(across, own);
        front = sum(front, own);
      });
    }
  }
  Vector normal = normalized(across, axes_[2]);
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;
  all.for_each_hull_point([&](const Position& position) {
    const double level = dot(in_sphere(position), normal);
    lowest = std::min(lowest, level);
    highest = std::max(highest, level);
  });
  if (highest - lowest >= 2 * flatness) return;
  const bool has_a_front = std::abs(dot(front, normal)) > dot(across, normal) / 2;
  if (dot(normal, has_a_front ? front : axes_[2]) < 0) normal = scaled(normal, -1);
  if (dot(normal, axes_[2]) > 0.5) return;
  if (is_z_up_) normal = {normal[0], normal[2], -normal[1]};
  const double level_part = std::hypot(normal[0], normal[2]);
  circle(level_part < flatness ? 0 : std::atan2(normal[0], normal[2]),
         std::atan2(normal[1], level_part));
}

void Camera::fit(const PlacedMeshes& all) {
  const double wide = focal_pixels_ / (0.45 * width_);
  const double high = focal_pixels_ / (0.42 * height_);
  // How far back the eye must be for each side of the picture to clear the mesh.
  double right = -HUGE_VAL;
  double left = -HUGE_VAL;
  double top = -HUGE_VAL;
  double bottom = -HUGE_VAL;
  double nearest = 1;
  all.for_each_hull_point([&](const Position& position) {
    const auto [x, y, z] = turned(in_sphere(position));
    right = std::max(right, z + (x * wide));
    left = std::max(left, z - (x * wide));
    top = std::max(top, z + (y * high));
    bottom = std::max(bottom, z - (y * high));
    nearest = std::max(nearest, z);
  });
  eye_ = {(right - left) / (2 * wide), (top - bottom) / (2 * high),
          std::max({nearest + 0.2, (right + left) / 2, (top + bottom) / 2})};
}

}  // namespace trilace::render
