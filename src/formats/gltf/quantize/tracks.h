#pragma once

#include "core/scene/keyframes.h"
#include "formats/gltf/quantize/editor.h"

namespace trilace::io::gltf {

struct TranslationTolerance {
  /// In the track's own units: too little to see on the meshes that it moves.
  double distance = HUGE_VAL;
  /// False if it moves no mesh, or also a camera or a light. It then keeps 16 bits at least.
  bool is_by_meshes = true;
};

struct TrackPrecision {
  std::uint32_t rotation_bits = 0;
  TranslationTolerance translation = {};
};

/// The keys that stay if those go which interpolation gives back. The first and the last stay, and
/// so does the clip's length.
std::vector<std::size_t> find_needed_keys(const Keyframes& keys, const TrackPrecision& precision);

/// The rounded values of these keys.
Encoded encode_keys(const Keyframes& keys, std::span<const std::size_t> kept,
                    const TrackPrecision& precision);

}  // namespace trilace::io::gltf
