// The console's VRAM: 1024 by 512 halfwords, which wrap round at the edges. A halfword holds one
// 15-bit color, or two 8-bit or four 4-bit indices into a CLUT (color look-up table), which lies in
// VRAM too.

#pragma once

#include <optional>

#include "trilace/picture.h"
#include "trilace/ps1_model.h"

namespace trilace::ps1::display {

inline constexpr unsigned vram_width = 1024;
inline constexpr unsigned vram_height = 512;
inline constexpr std::size_t vram_bytes = std::size_t{2} * vram_width * vram_height;
/// A texture page is this many texels each way, and starts at a multiple of `texture_page_step`
/// halfwords.
inline constexpr unsigned texture_page_size = 256;
inline constexpr unsigned texture_page_step = 64;
/// STP: on a semi-transparent polygon, only halfwords with this bit blend.
inline constexpr std::uint16_t stp_bit = 0x8000;

inline bool has_column(const Block& block, unsigned x) {
  return (x - block.x) % vram_width < block.width;
}

inline bool has_row(const Block& block, unsigned y) {
  return (y - block.y) % vram_height < block.height;
}

inline bool overlap(const Block& a, const Block& b) {
  return (has_column(a, b.x) || has_column(b, a.x)) && (has_row(a, b.y) || has_row(b, a.y));
}

inline std::optional<std::uint16_t> halfword_at(const Block& block, unsigned x, unsigned y) {
  if (!has_column(block, x) || !has_row(block, y)) return std::nullopt;
  const std::size_t row = (y - block.y) % vram_height;
  return block.halfwords[(row * block.width) + ((x - block.x) % vram_width)];
}

/// The `bits` that stand for pixel `x` of a row, from the halfword that holds them.
constexpr unsigned value_in(std::uint16_t halfword, unsigned x, unsigned bits) {
  return (unsigned{halfword} >> (x * bits % 16)) & ((1U << bits) - 1);
}

/// A halfword of zeros is transparent.
constexpr Pixel pixel_of(std::uint16_t halfword) {
  const auto level = [halfword](unsigned shift) {
    const unsigned five_bits = (unsigned{halfword} >> shift) & 31;
    return static_cast<std::uint8_t>((five_bits << 3) | (five_bits >> 2));
  };
  return {level(0), level(5), level(10), static_cast<std::uint8_t>(halfword == 0 ? 0 : 255)};
}

}  // namespace trilace::ps1::display
