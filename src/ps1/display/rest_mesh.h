#pragma once

#include <span>

#include "trilace/ps1_model.h"

namespace trilace::ps1::display {

/// For each node, whether it or one above it is hidden at rest.
std::vector<bool> hidden_nodes(const Model& model);

/// Without the primitives that are hidden at rest, and with the morphs' weights applied.
Model as_shown_at_rest(Model model);

/// Each node's place at rest, in world space. Fails, naming the file, if scales down a chain of
/// nodes carry one beyond what floats hold.
Result<std::vector<Transform>> rest_transforms(const Model& model, std::string_view name);

/// The triangles in drawing order, with a group for each node that has any. A part's material is
/// the number of its surface, and the mesh's list of materials is left to the caller.
Mesh rest_mesh(const Model& model, std::span<const Transform> world);

}  // namespace trilace::ps1::display
