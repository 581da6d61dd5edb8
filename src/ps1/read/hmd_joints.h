// Joint MIMe: differences of a coordinate's rotation and translation, blended in by weights.

#pragma once

#include <optional>
#include <span>
#include <vector>

#include "ps1/read/hmd.h"
#include "ps1/read/poses.h"

namespace trilace::ps1::decoding {

struct JointChange {
  bool is_by_angles = false;
  Offset at = 0;
};

/// What one weight does to a joint, and how that weight goes.
struct JointDrive {
  const std::vector<JointChange>* changes = nullptr;
  const WeightTrack* track = nullptr;
};

/// None if the budget runs out.
std::optional<Track> bend_joint(const Input& in, const Coordinates& coordinates, const Model& model,
                                std::uint32_t node, std::span<const JointDrive> drives,
                                SampleBudget& budget);

}  // namespace trilace::ps1::decoding
