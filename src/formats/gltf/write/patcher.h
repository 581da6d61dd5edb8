#pragma once

#include "formats/gltf/document.h"
#include "trilace/scene.h"

namespace trilace::io::gltf {

/// The document's model, with the vertices and triangles of the meshes that were read from it.
/// It may point into them.
/// With `keeps_draco`, Draco primitives stay compressed, unless one has changed.
Model patched(const Document& document, const Scene& scene, bool keeps_draco);

}  // namespace trilace::io::gltf
