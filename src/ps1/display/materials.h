#pragma once

#include "trilace/ps1_model.h"

namespace trilace::ps1::display {

/// A surface's material, without its texture. Surfaces that are drawn differently get different
/// names.
Material material_of(const Model& model, const Surface& surface);

}  // namespace trilace::ps1::display
