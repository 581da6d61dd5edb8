#pragma once

#include "simplify/coarse_mesh.h"

namespace trilace::simplifier {

/// Makes a vertex of each wedge, and finds the nearest place among the triangles that it absorbed.
Reduced with_sources(const Surface& surface, const CoarseMesh& mesh, const Context& context);

}  // namespace trilace::simplifier
