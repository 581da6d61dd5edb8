// What the rest of the library needs of the packer.

#pragma once

#include "pack/boxes.h"
#include "trilace/pack.h"

namespace trilace::lace {

Result<void> check_options(const PackOptions& options);

/// For a world of tiles: a `PackOptions::finest_step` that a tile with these bounds can have.
double finest_step_for(const Box& tile);
/// How far from a tile a neighbor can be, and still change how the tile is rounded.
double neighbor_reach(const Box& tile);

/// Of a shape with the bounds `own`. Fails if it lies out of range.
Result<Box> checked_world_bounds(const Box& own, const std::optional<Transform>& transform);

}  // namespace trilace::lace
