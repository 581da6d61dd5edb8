// What `GltfOptions` asks for, done to a whole model before it is written.

#pragma once

#include "formats/gltf/document.h"
#include "formats/output/output_set.h"

namespace trilace::io::gltf {

/// What the output gets. `source` may be null.
Compression compression_for(const Asset* source, const GltfOptions& options);

/// Quantizes, compresses and shares data. `source` is the asset that the model was patched from,
/// or null for one that was built.
void finish_model(Model& model, const Asset* source, OutputSet& output);

}  // namespace trilace::io::gltf
