#pragma once

#include "formats/gltf/model.h"

namespace trilace::io::gltf {

/// Points accessors that hold the same bytes at one copy of them. All keep their numbers, and so do
/// the views. Interleaved and compressed data is left as it is.
void share_identical_data(Model& model, Budget& budget);

}  // namespace trilace::io::gltf
