#pragma once

#include "formats/gltf/quantize/grid_groups.h"

namespace trilace::io::gltf {

/// Gives every position the steps that packing would: a power of two for each connected component,
/// and finer ones where surfaces meet or nearly do. Sets each group's `exponent`.
void choose_default_steps(std::span<GridGroup> groups, Quantizer& quantizer);

}  // namespace trilace::io::gltf
