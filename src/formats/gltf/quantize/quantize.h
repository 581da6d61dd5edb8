#pragma once

#include "formats/gltf/asset.h"
#include "trilace/gltf_options.h"

namespace trilace::io::gltf {

struct BitRange {
  std::uint32_t least;
  std::uint32_t most;
};

inline constexpr BitRange position_bit_range{2, 16};
inline constexpr BitRange uv_bit_range{4, 23};
inline constexpr BitRange color_bit_range{2, 16};
/// For normals, tangents and rotations.
inline constexpr BitRange direction_bit_range{4, 16};

Result<void> check_options(const QuantizeOptions& options);

/// The asset's model with its values rounded, each accessor in a view of its own, and with a
/// statement of its error. Sets `error` to what this rounding adds. The old views stay until
/// `repack_views`. `compression` says which filters will be stored.
Model quantized(const Asset& asset, const QuantizeOptions& options, Compression compression,
                const Context& context, QuantizationError& error);

}  // namespace trilace::io::gltf
