#pragma once

#include "trilace/ps1_model.h"

namespace trilace::ps1 {

/// From the console's axes to glTF's. Subtracting keeps a zero positive.
inline Vector to_gltf_axes(const Vector& v) { return {v[0], 0 - v[1], 0 - v[2]}; }

}  // namespace trilace::ps1
