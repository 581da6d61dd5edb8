#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "trilace/ps1_model.h"

namespace trilace::ps1::decoding {

using Quaternion = std::array<double, 4>;

/// No format stores a frame rate, so NTSC's is assumed.
inline constexpr double ticks_per_second = 60;

/// First `inner`, then `outer`.
Quaternion product(const Quaternion& outer, const Quaternion& inner);

/// About the vector, by its length in turns. It is on the console's axes, and the result on glTF's.
Quaternion rotation_about(const Vector& turns);

/// From angles on the console's axes. `order` is 0 to 5, for the matrix products XYZ, XZY, YXZ,
/// YZX, ZXY and ZYX.
Quaternion rotation_of_angles(const Vector& turns, unsigned order = 0);

/// Any shear is lost.
Pose pose_of(const Transform& transform);

/// As glTF blends keys: straight, and along the shorter arc. `share` is that of `to`.
Pose blended(const Pose& from, const Pose& to, double share);

/// Blended, and held past the ends. The track has a key.
Pose pose_at(const Track& track, float seconds);

/// Of length 1. With no length it turns nothing.
Quaternion unit_quaternion(Quaternion rotation);

/// Records a node's key frames in order of time. Two keys at one time make a step.
class TrackRecorder {
 public:
  void add(double ticks, Pose pose);
  /// Drops the keys that linear interpolation of their neighbors reproduces.
  Track finish(std::uint32_t node) const;

 private:
  bool blends(std::size_t first, std::size_t last) const;

  std::vector<float> seconds_;
  std::vector<Pose> poses_;
};

/// A few bytes can ask for hours of motion. This keeps what is made in proportion to the file.
class SampleBudget {
 public:
  explicit SampleBudget(std::uint64_t file_size) : left_((1 << 19) + (4 * file_size)) {}

  bool spend(std::uint64_t samples) {
    const bool is_enough = samples <= left_;
    left_ = is_enough ? left_ - samples : 0;
    return is_enough;
  }

 private:
  std::uint64_t left_;
};

inline constexpr std::string_view too_long_clips = "clips past the limit for a file of this size";

}  // namespace trilace::ps1::decoding
