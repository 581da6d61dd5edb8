#pragma once

#include "render/placed_mesh.h"

namespace trilace::render {

/// Adds the vertices of points and lines to those that a picture shows. False if one is not finite.
bool frame_points_and_lines(PlacedMeshes& all);

/// Games park parts that they do not need at the end of the range of 16 or 32 bits. If those would
/// shrink the rest to a speck, takes their vertices out of the picture. Returns whether it did.
bool leave_out_parked_parts(PlacedMeshes& all);

}  // namespace trilace::render
