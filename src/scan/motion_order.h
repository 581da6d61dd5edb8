// A game that keeps several actors in one file stores each one's clips next to its model: all
// before it, or all after it. Nothing else in a TOD says which model it is for.

#pragma once

#include <optional>

#include "scan/data.h"

namespace trilace::scan {

struct ModelOrMotion {
  Range range;
  bool is_motion = false;
  /// How many objects a model has, or a motion needs.
  std::size_t objects = 0;
};

struct AdjacentModel {
  std::size_t index = 0;
  /// No other model is stored with it, so that the clips can only be its own.
  bool is_alone = false;
};

/// `items` are those of one file, in their order. For each motion, gives the model next to its run
/// of motions, on the side that the file uses, if it fits that model.
std::vector<std::optional<AdjacentModel>> adjacent_models(std::span<const ModelOrMotion> items);

}  // namespace trilace::scan
