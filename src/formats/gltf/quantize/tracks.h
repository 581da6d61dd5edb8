#pragma once

#include "core/scene/keyframes.h"
#include "formats/gltf/quantize/editor.h"

namespace trilace::io::gltf {

struct TrackPrecision {
  std::uint32_t rotation_bits = 0;
  /// What a translation may be off by, in its own units; 0 if nothing tells.
  double distance = 0;
};

/// The keys that stay if those go which interpolation gives back. The first and the last stay, and
/// so does the clip's length.
std::vector<std::size_t> find_needed_keys(const Keyframes& keys, const TrackPrecision& precision);

/// The rounded values of these keys.
Encoded encode_keys(const Keyframes& keys, std::span<const std::size_t> kept,
                    const TrackPrecision& precision);

}  // namespace trilace::io::gltf
