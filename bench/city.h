#pragma once

#include "samples.h"

namespace trilace::bench {

/// Hilly ground with blocks of houses and trees, of at least so many triangles, in metres with z
/// up.
Sample make_city(std::size_t triangles);

}  // namespace trilace::bench
