// The walks through the world, each in the best instruction set that this processor has.

#pragma once

#include "pack/query/ray_search.h"
#include "pack/query/region_search.h"

namespace trilace::lace {

/// Offers the search every triangle that it could accept, and few others. The world has triangles.
void trace(RaySearch& search);
void sweep(RegionSearch& search);

}  // namespace trilace::lace
