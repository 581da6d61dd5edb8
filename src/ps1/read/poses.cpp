#include "ps1/read/poses.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/vector_math.h"

#include "ps1/read/trigonometry.h"

namespace trilace::ps1::decoding {
namespace {

// Tolerances for dropping keys. Each is well below the precision of the file formats.
constexpr double translation_tolerance = 1e-2;
constexpr double rotation_tolerance = 5e-5;
constexpr double scale_tolerance = 5e-5;
/// Keys at most 60 degrees apart interpolate in the direction that the file rotates.
constexpr double widest_half_angle = (std::numbers::pi / 6) + 1e-6;

double alignment(const Quaternion& a, const Quaternion& b) {
  return (a[0] * b[0]) + (a[1] * b[1]) + (a[2] * b[2]) + (a[3] * b[3]);
}

template <std::size_t Size>
bool is_mix(const std::array<double, Size>& value, const std::array<double, Size>& a, double of_a,
            const std::array<double, Size>& b, double of_b, double tolerance) {
  for (std::size_t i = 0; i < Size; ++i) {
    if (std::abs((a[i] * of_a) + (b[i] * of_b) - value[i]) > tolerance) return false;
  }
  return true;
}

bool is_same(const Pose& a, const Pose& b) {
  return is_mix(a.translation, b.translation, 1, {}, 0, translation_tolerance) &&
         is_mix(a.rotation, b.rotation, 1, {}, 0, rotation_tolerance) &&
         is_mix(a.scale, b.scale, 1, {}, 0, scale_tolerance);
}

/// Gram-Schmidt: the nearest right-handed orthonormal axes.
Transform::Axes squared_up(const Transform::Axes& axes) {
  const auto rank = [&](std::size_t i) { return dot(axes[i], axes[i]); };
  const std::size_t x =
      std::ranges::max({std::size_t{0}, std::size_t{1}, std::size_t{2}}, {}, rank);
  const std::size_t y = (x + 1) % 3;
  const std::size_t z = (x + 2) % 3;
  Transform::Axes square;
  square[x] = normalized(axes[x], Transform::unit_axes[x]);
  // Where the matrix is flat, any direction serves.
  const Vector any = normalized(cross(square[x], Transform::unit_axes[y]), Transform::unit_axes[z]);
  const Vector from_z = cross(square[x], cross(axes[z], square[x]));
  square[z] = normalized(cross(square[x], axes[y]), normalized(from_z, any));
  square[y] = cross(square[z], square[x]);
  return square;
}

/// Matrix to quaternion, after Shepperd, "Quaternion from Rotation Matrix", 1978. Row i is the
/// quaternion times four times its component i, and the largest row is the most accurate.
Quaternion rotation_of_axes(const Transform::Axes& axes) {
  const auto& [x, y, z] = axes;
  const std::array<Quaternion, 4> rows{{
      {1 + x[0] - y[1] - z[2], x[1] + y[0], x[2] + z[0], y[2] - z[1]},
      {x[1] + y[0], 1 - x[0] + y[1] - z[2], y[2] + z[1], z[0] - x[2]},
      {x[2] + z[0], y[2] + z[1], 1 - x[0] - y[1] + z[2], x[1] - y[0]},
      {y[2] - z[1], z[0] - x[2], x[1] - y[0], 1 + x[0] + y[1] + z[2]},
  }};
  return unit_quaternion(
      std::ranges::max(rows, {}, [](const Quaternion& row) { return alignment(row, row); }));
}

/// An end's weight in spherical linear interpolation, after Shoemake, "Animating Rotation with
/// Quaternion Curves", 1985.
double slerp_weight(double share, double half_angle) {
  return half_angle < 1e-4 ? share : sine(share * half_angle) / sine(half_angle);
}

}  // namespace

Quaternion product(const Quaternion& outer, const Quaternion& inner) {
  const Vector a{outer[0], outer[1], outer[2]};
  const Vector b{inner[0], inner[1], inner[2]};
  const Vector axis = sum(sum(scaled(b, outer[3]), scaled(a, inner[3])), cross(a, b));
  return {axis[0], axis[1], axis[2], (outer[3] * inner[3]) - dot(a, b)};
}

Quaternion rotation_about(const Vector& turns) {
  const double half_angle = std::numbers::pi * std::sqrt(dot(turns, turns));
  const Vector axis = scaled(normalized(turns), sine(half_angle));
  return {axis[0], -axis[1], -axis[2], cosine(half_angle)};
}

Quaternion rotation_of_angles(const Vector& turns, unsigned order) {
  constexpr std::array<std::array<std::size_t, 3>, 6> orders{
      {{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}}};
  Quaternion rotation = Pose{}.rotation;
  for (const std::size_t axis : orders[order]) {
    if (turns[axis] == 0) continue;
    rotation = product(rotation, rotation_about(scaled(Transform::unit_axes[axis], turns[axis])));
  }
  return rotation;
}

Pose pose_of(const Transform& transform) {
  const Transform::Axes square = squared_up(transform.axes);
  Pose pose{transform.origin, rotation_of_axes(square)};
  for (std::size_t i = 0; i < 3; ++i) pose.scale[i] = dot(transform.axes[i], square[i]);
  return pose;
}

Quaternion unit_quaternion(Quaternion rotation) {
  const double length = std::sqrt(alignment(rotation, rotation));
  if (length == 0) return Pose{}.rotation;
  for (double& part : rotation) part /= length;
  return rotation;
}

Pose blended(const Pose& from, const Pose& to, double share) {
  const auto mix = [&](const Vector& a, const Vector& b) {
    return sum(a, scaled(difference(b, a), share));
  };
  const double agreement = alignment(from.rotation, to.rotation);
  const double half_angle = arc_cosine(std::min(std::abs(agreement), 1.0));
  const double of_from = slerp_weight(1 - share, half_angle);
  const double of_to = std::copysign(slerp_weight(share, half_angle), agreement);
  Quaternion rotation;
  for (std::size_t i = 0; i < 4; ++i)
    rotation[i] = (from.rotation[i] * of_from) + (to.rotation[i] * of_to);
  return {mix(from.translation, to.translation), unit_quaternion(rotation),
          mix(from.scale, to.scale)};
}

Pose pose_at(const Track& track, float seconds) {
  const std::vector<float>& times = track.seconds;
  const auto next =
      static_cast<std::size_t>(std::ranges::upper_bound(times, seconds) - times.begin());
  if (next == 0) return track.poses.front();
  if (next == times.size() || times[next - 1] == seconds) return track.poses[next - 1];
  const double start = times[next - 1];
  return blended(track.poses[next - 1], track.poses[next],
                 (seconds - start) / (times[next] - start));
}

void TrackRecorder::add(double ticks, Pose pose) {
  const auto seconds = static_cast<float>(ticks / ticks_per_second);
  if (!poses_.empty() && alignment(pose.rotation, poses_.back().rotation) < 0) {
    for (double& part : pose.rotation) part = -part;
  }
  if (!seconds_.empty() && seconds <= seconds_.back()) {
    if (is_same(pose, poses_.back())) return;
    // Times must rise, so the pose before a jump is moved to just before it.
    const float before = std::nextafter(seconds, 0.0F);
    const std::size_t count = seconds_.size();
    if (seconds == 0 || (count > 1 && before <= seconds_[count - 2])) {
      poses_.back() = pose;
      return;
    }
    seconds_.back() = before;
  }
  seconds_.push_back(seconds);
  poses_.push_back(pose);
}

bool TrackRecorder::blends(std::size_t first, std::size_t last) const {
  const Pose& a = poses_[first];
  const Pose& b = poses_[last];
  const double half_angle = arc_cosine(std::clamp(alignment(a.rotation, b.rotation), -1.0, 1.0));
  if (half_angle > widest_half_angle) return false;
  const auto spherical = [&](double share) { return slerp_weight(share, half_angle); };
  const double start = seconds_[first];
  for (std::size_t i = first + 1; i < last; ++i) {
    const double u = (seconds_[i] - start) / (seconds_[last] - start);
    const Pose& pose = poses_[i];
    if (!is_mix(pose.translation, a.translation, 1 - u, b.translation, u, translation_tolerance) ||
        !is_mix(pose.scale, a.scale, 1 - u, b.scale, u, scale_tolerance) ||
        !is_mix(pose.rotation, a.rotation, spherical(1 - u), b.rotation, spherical(u),
                rotation_tolerance)) {
      return false;
    }
  }
  return true;
}

Track TrackRecorder::finish(std::uint32_t node) const {
  Track track{node, {}, {}};
  for (std::size_t first = 0; first < poses_.size();) {
    track.seconds.push_back(seconds_[first]);
    track.poses.push_back(poses_[first]);
    // Exponential search for the farthest key that can follow. A linear one would be quadratic.
    std::size_t reach = 1;
    const auto reaches = [&](std::size_t span) {
      return first + span < poses_.size() && blends(first, first + span);
    };
    while (reaches(2 * reach)) reach *= 2;
    for (std::size_t step = reach / 2; step > 0; step /= 2) {
      if (reaches(reach + step)) reach += step;
    }
    first += reach;
  }
  return track;
}

}  // namespace trilace::ps1::decoding
