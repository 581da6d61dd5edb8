#pragma once

#include "trilace/ps1_model.h"

namespace trilace::ps1::look {

/// As it is with no image. Surfaces that look different get different names.
Material material_of(const Surface& surface);

}  // namespace trilace::ps1::look
