#pragma once

#include "trilace/mesh.h"
#include "trilace/quantization_error.h"

namespace trilace {

/// Whether two vertices of a mesh differ in their attributes by no more than `error` allows.
/// Positions are not compared. A custom attribute that has morph targets holds rows of them.
bool have_near_attributes(const Mesh& mesh, std::uint32_t a, std::uint32_t b,
                          const QuantizationError& error);

}  // namespace trilace
