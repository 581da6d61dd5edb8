#include <algorithm>

#include "ps1/display/vram.h"
#include "trilace/ps1_looks.h"

namespace trilace::ps1 {
namespace {

/// The halfwords from one CLUT to the next. A row of the block may hold several, or a short one.
std::size_t palette_stride(const Tim& tim) {
  const std::size_t colors = std::size_t{1} << tim.bits;
  const bool is_one_folded = tim.cluts->halfwords.size() == colors;
  return is_one_folded ? colors : std::min<std::size_t>(colors, tim.cluts->width);
}

Pixel pixel_in_row(const Tim& tim, std::size_t palette, const std::uint16_t* row, unsigned x) {
  if (tim.bits == 24) {
    const auto byte = [row](unsigned i) {
      return static_cast<std::uint8_t>(display::value_in(row[i / 2], i, 8));
    };
    return {byte(3 * x), byte((3 * x) + 1), byte((3 * x) + 2), 255};
  }
  if (tim.bits == 16) return display::pixel_of(row[x]);
  const unsigned index = display::value_in(row[x * tim.bits / 16], x, tim.bits);
  if (!tim.cluts || tim.cluts->halfwords.empty()) {
    const auto gray = static_cast<std::uint8_t>(tim.bits == 4 ? 17 * index : index);
    return {gray, gray, gray, 255};
  }
  const std::vector<std::uint16_t>& clut = tim.cluts->halfwords;
  const std::size_t entry = (palette * palette_stride(tim)) + index;
  return entry < clut.size() ? display::pixel_of(clut[entry]) : Pixel{};
}

}  // namespace

std::size_t count_palettes(const Tim& tim) {
  if (tim.bits >= 16 || !tim.cluts || tim.cluts->halfwords.empty()) return 1;
  const std::size_t stride = palette_stride(tim);
  return (tim.cluts->halfwords.size() + stride - 1) / stride;
}

Picture picture_of(const Tim& tim, std::size_t palette) {
  if (tim.pixels.halfwords.empty() && tim.cluts) return picture_of({16, *tim.cluts});
  Picture picture{16U * tim.pixels.width / tim.bits, tim.pixels.height};
  picture.pixels.reserve(std::size_t{picture.width} * picture.height);
  for (std::size_t y = 0; y < picture.height; ++y) {
    const std::uint16_t* const row = tim.pixels.halfwords.data() + (y * tim.pixels.width);
    for (unsigned x = 0; x < picture.width; ++x)
      picture.pixels.push_back(pixel_in_row(tim, palette, row, x));
  }
  return picture;
}

}  // namespace trilace::ps1
