// The quantization error that a document states, for `verify`. It lies in the extras of the buffer
// that it describes, where no script or loader looks.

#pragma once

#include "formats/gltf/asset.h"

namespace trilace::io::gltf {

std::optional<QuantizationError> read_stated_error(const Json& root);
void state_error(Json& root, const QuantizationError& error);

/// What is stated, or else what the types of KHR_mesh_quantization imply. `scene` has its nodes.
std::optional<QuantizationError> quantization_error_of(const Asset& asset, const Scene& scene);

}  // namespace trilace::io::gltf
