#pragma once

#include "formats/c_header/c_layout.h"
#include "formats/c_header/c_numbers.h"
#include "trilace/meshlets.h"

namespace trilace::io {

/// A header's meshlets. Their vertices count from the start of its arrays.
struct CMeshlets {
  Meshlets all;
  /// Of the positions as they are stored, over 2^fraction_bits.
  std::vector<MeshletBounds> bounds;
  /// For each batch, its first meshlet and their number.
  std::vector<std::array<std::size_t, 2>> ranges;
};

/// Empty if no part has meshlets. Fails if their sizes do not suit the parts' lists.
Result<CMeshlets> gather_meshlets(const CLayout& layout, const NumberFormat& format);

}  // namespace trilace::io
