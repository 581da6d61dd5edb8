#pragma once

#include <vector>

#include "trilace/mesh.h"

namespace trilace {

/// A mesh's vertices as `order_for_compression` takes them. Positions that are not whole numbers,
/// and all other attributes, get the steps that quantizing usually gives them.
struct CodedValues {
  std::vector<float> values;
  std::size_t components = 0;
  /// The number of components of each attribute in turn.
  std::vector<std::size_t> attribute_sizes;
};

CodedValues coded_values_of(const Mesh& mesh);

}  // namespace trilace
