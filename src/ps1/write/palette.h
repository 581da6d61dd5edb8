#pragma once

#include <cstdint>
#include <vector>

#include "ps1/look/cells.h"
#include "trilace/picture.h"

namespace trilace::ps1::writing {

/// A colour cell for a pixel. On a surface that blends, a pixel of middling alpha does.
std::uint16_t cell_of(const Pixel& pixel, bool blends);

/// Whether a pixel of this alpha shows what is behind it, and is not a hole.
bool is_middling(std::uint8_t alpha);

struct Indexed {
  std::vector<std::uint16_t> palette;
  /// One for each pixel.
  std::vector<std::uint8_t> indices;
  bool is_exact = true;
};

/// Uses at most `most_colors` cells, from 16 to 256. Holes stay holes, and what blends still does.
Indexed index_colors(const Picture& picture, bool blends, std::size_t most_colors);

}  // namespace trilace::ps1::writing
