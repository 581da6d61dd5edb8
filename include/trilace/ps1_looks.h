// How PlayStation 1 models and images look: video memory, textures and the rest pose.

#pragma once

#include "trilace/picture.h"
#include "trilace/ps1_model.h"

namespace trilace::ps1 {

/// Through its first palette. A file of palettes alone gives a picture of them.
Picture picture_of(const Tim& tim);

}  // namespace trilace::ps1
