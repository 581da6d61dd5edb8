#pragma once

#include "trilace/ps1_model.h"

namespace trilace::ps1::look {

/// A model's rest pose for a format whose nodes only move, turn and scale. Each list has an item
/// for each node, and `world[i].after(residues[i])` is `exact[i]`.
struct Rig {
  std::vector<Transform> exact;
  std::vector<Pose> poses;
  /// What the poses come to.
  std::vector<Transform> world;
  /// The shear that is left for the node's vertices to take.
  std::vector<Transform> residues;
};

/// Fails as `rest_transforms` does.
Result<Rig> rig_of(const Model& model, std::string_view name);

}  // namespace trilace::ps1::look
