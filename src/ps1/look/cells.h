// Video memory is 1024 by 512 cells, and wraps round at its edges.

#pragma once

#include <optional>

#include "trilace/picture.h"
#include "trilace/ps1_model.h"

namespace trilace::ps1::look {

inline constexpr unsigned memory_width = 1024;
inline constexpr unsigned memory_height = 512;
/// A page is this many texels each way, and starts at a multiple of `page_step` cells.
inline constexpr unsigned page_side = 256;
inline constexpr unsigned page_step = 64;
/// STP: on a semi-transparent polygon, only cells with this bit blend.
inline constexpr std::uint16_t blending_bit = 0x8000;

inline bool has_column(const Block& block, unsigned x) {
  return (x - block.x) % memory_width < block.width;
}

inline bool has_row(const Block& block, unsigned y) {
  return (y - block.y) % memory_height < block.height;
}

inline std::optional<std::uint16_t> cell_at(const Block& block, unsigned x, unsigned y) {
  if (!has_column(block, x) || !has_row(block, y)) return std::nullopt;
  const std::size_t row = (y - block.y) % memory_height;
  return block.cells[(row * block.width) + ((x - block.x) % memory_width)];
}

/// The `bits` that stand for pixel `x` of a row, from the cell that holds them.
constexpr unsigned value_in(std::uint16_t cell, unsigned x, unsigned bits) {
  return (unsigned{cell} >> (x * bits % 16)) & ((1U << bits) - 1);
}

/// A cell of zeros is transparent.
constexpr Pixel pixel_of(std::uint16_t cell) {
  const auto level = [cell](unsigned shift) {
    const unsigned five_bits = (unsigned{cell} >> shift) & 31;
    return static_cast<std::uint8_t>((five_bits << 3) | (five_bits >> 2));
  };
  return {level(0), level(5), level(10), static_cast<std::uint8_t>(cell == 0 ? 0 : 255)};
}

}  // namespace trilace::ps1::look
