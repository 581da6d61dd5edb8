// What comparing takes for the same where one scene is a quantized copy of the other.

#pragma once

#include <array>

#include "trilace/scene.h"

namespace trilace {

/// Takes away the nodes that one scene has only to scale its meshes' integers, and applies their
/// transforms to the meshes. Does nothing unless all of its further nodes are of that kind.
void fold_added_nodes(Scene& scene, const Scene& other);

/// The transform that all of `b`'s inverse bind matrices start with, where `a`'s do not. None if
/// the skins differ in any other way.
std::optional<Transform> find_skin_offset(const Skin& a, const Skin& b);

/// For two scenes with the same nodes: leaves skinned meshes in their bind pose and morphed ones
/// unmorphed, where rounded weights and deltas move nothing, and gives all morph targets one table.
/// Skins that differ, and so their meshes, are left as they are.
void unpose(std::array<Scene*, 2> scenes);

/// Whether two tracks of one property differ by no more than `error` allows.
bool are_near(const Clip::Track& a, const Clip::Track& b, const QuantizationError& error);

}  // namespace trilace
