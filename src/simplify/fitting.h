#pragma once

#include "simplify/coarse_mesh.h"
#include "simplify/collapse/wedges.h"

namespace trilace::simplifier {

/// Moves points and flips edges, so that the mesh lies closer to the given surface.
void fit_to_surface(const Surface& surface, const Wedges& wedges, Effort effort, CoarseMesh& mesh,
                    const Context& context);

}  // namespace trilace::simplifier
