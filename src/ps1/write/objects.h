#pragma once

#include "ps1/write/runs.h"

namespace trilace::ps1::writing {

/// Runs of one group, and the distinct vectors that their 16-bit indices name.
struct Object {
  std::vector<Run> runs;
  VectorTable vertices;
  VectorTable normals;
};

/// Keeps the order within each group. There is an object even for no runs.
std::vector<Object> fill_objects(std::span<const Run> runs);

}  // namespace trilace::ps1::writing
