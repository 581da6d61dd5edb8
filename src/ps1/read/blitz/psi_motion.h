// The hierarchy and the clips of a PSI. Each mesh has keys for its scale, translation and rotation,
// on one timeline that the clips are ranges of.

#pragma once

#include <span>
#include <string>

#include "ps1/read/poses.h"
#include "ps1/read/walk.h"

namespace trilace::ps1::decoding {

struct PsiMesh {
  Offset at = 0;
  /// An earlier mesh, or `no_id`.
  std::uint32_t parent = no_id;
  /// The node that its children hang from, and the one that its vertices belong to.
  std::uint32_t joint = 0;
  std::uint32_t shape = 0;
};

bool claim_psi_keys(Input& in, Offset mesh);

/// Adds the meshes' nodes under `root`, which may be `no_id`, posed by their first keys. Then adds
/// the clips of the PSI at `start`, with `prefix` before their names.
void add_psi_nodes_and_clips(Walk& walk, Offset start, std::span<PsiMesh> meshes,
                             std::uint32_t root, const std::string& prefix, SampleBudget& budget);

}  // namespace trilace::ps1::decoding
