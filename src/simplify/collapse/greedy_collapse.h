#pragma once

#include <limits>

#include "simplify/collapse/collapser.h"

namespace trilace::simplifier {

struct CollapseGoal {
  /// With their copies.
  std::uint64_t triangles = 0;
  /// No step is made whose error is estimated at more than this, in the frame's units.
  float error = std::numeric_limits<float>::infinity();
  /// Keeps no volumes, and queues fewer edges.
  bool is_hasty = false;
};

/// Makes the cheapest steps until the goal is reached, none is left, or the job is cancelled.
/// `steps`, if given, gets them. Returns the progress that it has reported.
std::size_t collapse_greedily(Collapser& collapser, const CollapseGoal& goal, Scratch<Step>* steps,
                              const Context& context);

}  // namespace trilace::simplifier
