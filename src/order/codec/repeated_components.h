#pragma once

#include "core/adjacency.h"

namespace trilace {

/// Whether over 30% of the triangles are in connected components that most likely have a copy or a
/// mirror image: one with the same valences at its triangles' corners.
bool has_many_repeated_components(const TriangleList& list, const Context& context);

}  // namespace trilace
