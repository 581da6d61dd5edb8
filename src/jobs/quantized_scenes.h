// Brings a scene and its quantized copy into one form, so that they can be compared.

#pragma once

#include <array>

#include "trilace/scene.h"

namespace trilace {

/// Takes away the nodes that one scene has only to scale its meshes' integers, and applies their
/// transforms to the meshes. Does nothing unless all of its further nodes are of that kind.
void fold_added_nodes(Scene& scene, const Scene& other);

/// glTF has no normal or tangent of length 0, so quantizing makes those +Z. This does the same.
void replace_zero_directions(Scene& scene);

/// For two scenes with the same nodes: leaves skinned meshes in their bind pose and morphed ones
/// unmorphed, where rounded weights and deltas move nothing, and gives all morph targets one table.
/// Skins that differ, and so their meshes, are left as they are.
void unpose(std::array<Scene*, 2> scenes);

}  // namespace trilace
