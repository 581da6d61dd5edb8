#pragma once

#include "formats/gltf/asset.h"
#include "trilace/gltf_options.h"

namespace trilace::io::gltf {

Result<void> check_options(const QuantizeOptions& options);

/// The asset's model with its values rounded, each accessor in a view of its own, and with a
/// statement of its error. Sets `error` to what this rounding adds. The old views stay until
/// `repack_views`. `compression` says which filters will be stored.
Model quantized(const Asset& asset, const QuantizeOptions& options, Compression compression,
                const Context& context, QuantizationError& error);

}  // namespace trilace::io::gltf
