#include "ps1/display/sampling.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace trilace::ps1::display {
namespace {

WindowAxis window_axis(std::uint32_t word) {
  const unsigned mask = 8 * (word & 31);
  return {mask, (8 * (word >> 10 & 31)) & mask};
}

}  // namespace

unsigned WindowAxis::period() const { return std::bit_ceil((~mask % texture_page_size) + 1); }

TextureAddress::TextureAddress(const Surface& surface)
    : page(surface.tsb & 31U),
      bits(std::min(4U << (surface.tsb >> 7 & 3), 16U)),
      clut_x(needs_clut() ? 16 * (surface.cba & 63U) : 0),
      clut_y(needs_clut() ? (unsigned{surface.cba} >> 6) % vram_height : 0),
      across(window_axis(surface.window)),
      down(window_axis(surface.window >> 5)) {}

std::array<float, 2> uv_size_of(const Model& model, const Surface& surface) {
  if (surface.named_texture != no_id) {
    const auto [width, height] = model.named_textures[surface.named_texture].uv_size;
    return {static_cast<float>(width), static_cast<float>(height)};
  }
  const TextureAddress place(surface);
  return {static_cast<float>(place.across.period()), static_cast<float>(place.down.period())};
}

void TexelSet::add_span(unsigned v, unsigned first, unsigned count) {
  rows_[v] |= ~Row() >> (texture_page_size - std::min(count, texture_page_size)) << first;
}

void TexelSet::add_triangle(const std::array<Uv, 3>& corners) {
  const auto [top, bottom] = std::minmax({corners[0][1], corners[1][1], corners[2][1]});
  if (top == bottom) {
    const auto [left, right] = std::minmax({corners[0][0], corners[1][0], corners[2][0]});
    add_span(top, left, std::max(unsigned{right} - left, 1U));
  }
  for (unsigned v = top; v < bottom; ++v) {
    double left = texture_page_size;
    double right = 0;
    for (std::size_t i = 0; i < 3; ++i) {
      const Uv& from = corners[i];
      const Uv& to = corners[(i + 1) % 3];
      if ((from[1] <= v) == (to[1] <= v)) continue;
      const double u = from[0] + ((v + 0.5 - from[1]) * (to[0] - from[0]) / (to[1] - from[1]));
      left = std::min(left, u);
      right = std::max(right, u);
    }
    const auto first = static_cast<unsigned>(left);
    add_span(v, first, std::max(static_cast<unsigned>(std::ceil(right)) - first, 1U));
  }
}

void TexelSet::add_rectangle(Uv corner, unsigned width, unsigned height) {
  for (unsigned v = corner[1]; v < std::min(corner[1] + height, texture_page_size); ++v) {
    add_span(v, corner[0], width);
  }
}

std::size_t TexelSet::count() const {
  std::size_t total = 0;
  for (const Row& row : rows_) total += row.count();
  return total;
}

TexelSet::Row TexelSet::columns_in(const Block& block, const TextureAddress& place) {
  Row columns;
  const unsigned first = place.halfword_x(0);
  const bool starts_in_page = (block.x - first) % vram_width < texture_page_size * place.bits / 16;
  if (!starts_in_page && !has_column(block, first)) return columns;
  for (unsigned u = 0; u < texture_page_size; ++u)
    columns[u] = has_column(block, place.halfword_x(u));
  return columns;
}

std::size_t TexelSet::count_in(const Block& block, const TextureAddress& place) const {
  const Row columns = columns_in(block, place);
  if (columns.none()) return 0;
  std::size_t total = 0;
  for (unsigned v = 0; v < texture_page_size; ++v) {
    if (has_row(block, place.halfword_y(v))) total += (rows_[v] & columns).count();
  }
  return total;
}

void TexelSet::remove_those_in(const Block& block, const TextureAddress& place) {
  const Row others = ~columns_in(block, place);
  for (unsigned v = 0; v < texture_page_size; ++v) {
    if (has_row(block, place.halfword_y(v))) rows_[v] &= others;
  }
}

}  // namespace trilace::ps1::display
