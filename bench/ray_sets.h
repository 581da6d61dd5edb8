#pragma once

#include "embree_scene.h"

namespace trilace::bench {

/// Six pictures from round the mesh, row by row. Those of a city look down on it from nearby.
std::vector<FloatRay> coherent_rays(const Sample& sample, std::size_t count);

/// Half come from outside towards a point in the bounds, and half leave such a point in any
/// direction.
std::vector<FloatRay> random_rays(const Sample& sample, std::size_t count);

/// A lumpy closed ball round the origin, on a grid of 2^-12. Every ray from near its middle hits
/// it.
Sample make_ball(std::uint32_t rings);

/// From near the ball's middle, exactly at its vertices and at points of its edges.
std::vector<FloatRay> rays_at_seams(const Sample& ball, std::size_t count);

}  // namespace trilace::bench
