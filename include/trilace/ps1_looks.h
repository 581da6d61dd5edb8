// Decodes PlayStation 1 images to RGBA.

#pragma once

#include <cstddef>

#include "trilace/picture.h"
#include "trilace/ps1_model.h"

namespace trilace::ps1 {

/// How many CLUTs its pixels can be drawn through. It is 1 if they use none.
std::size_t count_palettes(const Tim& tim);

/// Through one of those. A file of CLUTs alone gives a picture of them, and indices without a CLUT
/// are shades of grey. The colour 0x0000 is transparent.
Picture picture_of(const Tim& tim, std::size_t palette = 0);

}  // namespace trilace::ps1
