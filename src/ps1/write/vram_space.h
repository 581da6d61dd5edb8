#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <optional>
#include <vector>

#include "ps1/look/cells.h"

namespace trilace::ps1::writing {

/// In cells of video memory.
struct CellRectangle {
  std::uint32_t x = 0;
  std::uint32_t y = 0;
  std::uint32_t width = 0;
  std::uint32_t height = 0;
};

/// Its cells are zero.
Block block_at(const CellRectangle& cells);

/// Hands out the video memory that two frame buffers of 320 by 240 leave free, whether they lie
/// side by side or one above the other.
class VramSpace {
 public:
  /// What lies past the memory's edge is passed over.
  void take(const CellRectangle& cells);
  /// Within one page of texels of so many bits.
  std::optional<CellRectangle> take_for_pixels(std::uint32_t width, std::uint32_t height,
                                               unsigned bits);
  std::optional<CellRectangle> take_for_palette(std::uint32_t width);

 private:
  using Row = std::bitset<look::memory_width>;

  static Row columns_of(const CellRectangle& cells);
  std::optional<CellRectangle> take_within(const CellRectangle& area, CellRectangle wanted,
                                           std::uint32_t x_step, std::uint32_t page_width);

  std::vector<Row> taken_ = std::vector<Row>(look::memory_height);
};

}  // namespace trilace::ps1::writing
