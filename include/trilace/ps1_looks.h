// How PlayStation 1 images look.

#pragma once

#include "trilace/picture.h"
#include "trilace/ps1_model.h"

namespace trilace::ps1 {

/// Through its first palette. A file of palettes alone gives a picture of them, and indices
/// without a palette are shades of grey. The colour 0x0000 is transparent.
Picture picture_of(const Tim& tim);

}  // namespace trilace::ps1
