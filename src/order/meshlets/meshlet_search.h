#pragma once

#include "core/adjacency.h"
#include "core/simd.h"
#include "trilace/meshlets.h"

namespace trilace {

/// Cuts a list into meshlets, whose `vertices` are the list's own. The points lie within about 1 of
/// the origin, with 0 in their last lane. A cancelled job leaves triangles out.
Meshlets search_meshlets(const TriangleList& list, std::span<const Float4> points,
                         const MeshletOptions& options, const Context& context);

}  // namespace trilace
