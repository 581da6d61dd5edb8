#pragma once

#include "formats/gltf/meshopt.h"

namespace trilace::io::gltf {

/// Gives the accessors new buffer views, one for each kind of data, and compresses those. No value
/// changes. A view that is compressed in this form already is left as it is.
///
/// Accessors keep their numbers, and so do the views that anything but accessors and images may
/// name.
void repack_views(Model& model, Compression compression, meshopt::Aim aim, Budget& budget);

}  // namespace trilace::io::gltf
