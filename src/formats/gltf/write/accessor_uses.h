#pragma once

#include <string>
#include <vector>

#include "formats/json/json.h"

namespace trilace::io::gltf {

/// What an accessor's data is for.
struct AccessorUse {
  /// That of a view which holds it, or 0.
  int target = 0;
  /// Equal for data that compresses well together, such as "NORMAL" or "rotation".
  std::string kind = {};
  /// Only primitives read it, as indices, so its type may change.
  bool is_only_indices = false;
  /// And only as triangles whose corners may rotate.
  bool is_only_triangles = false;
};

/// For each accessor.
std::vector<AccessorUse> find_accessor_uses(const Json& root);

}  // namespace trilace::io::gltf
