#pragma once

#include "pack/write/cells.h"

namespace trilace::lace {

/// What the grid has done to a shape, in its own space.
struct Damage {
  std::uint64_t collapsed = 0;
  /// The furthest that a vertex has moved.
  double error = 0;
  /// Whether the source has a coordinate that `float` does not hold.
  bool needs_doubles = false;
};

struct EncodedShape {
  /// Its tree, then its block.
  Bytes bytes;
  Shape shape;
  Place place;
  Damage damage;
};

/// The range has triangles. `cell_size` is in the space's units.
EncodedShape encode_shape(const PackInput& input, const Space& space, const Space::Range& range,
                          const PackOptions& options, double cell_size, const Context& context);

}  // namespace trilace::lace
