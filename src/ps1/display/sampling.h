// Which texels a model's primitives read, and where those lie in VRAM.

#pragma once

#include <bitset>
#include <span>

#include "ps1/display/vram.h"

namespace trilace::ps1::display {

inline bool is_in_vram(const Surface& surface) {
  return surface.is_textured && surface.named_texture == no_id;
}

/// One direction of a texture window.
struct WindowAxis {
  /// These bits of a coordinate are replaced by those of `fixed`.
  unsigned mask = 0;
  unsigned fixed = 0;

  /// After so many texels it repeats.
  unsigned period() const;
  unsigned on_page(unsigned texel) const { return (texel & ~mask) | fixed; }

  auto operator<=>(const WindowAxis&) const = default;
};

/// Identifies a texture: a texture page with its depth and CLUT, and any texture window on it.
struct TextureAddress {
  explicit TextureAddress(const Surface& surface);

  /// From 0 to 31.
  unsigned page = 0;
  /// 4, 8 or 16.
  unsigned bits = 16;
  unsigned clut_x = 0;
  unsigned clut_y = 0;
  WindowAxis across;
  WindowAxis down;

  bool needs_clut() const { return bits < 16; }
  bool has_window() const { return across.mask != 0 || down.mask != 0; }
  /// The page's first halfword.
  unsigned left() const { return page % 16 * texture_page_step; }
  unsigned top() const { return page / 16 * texture_page_size; }
  unsigned halfword_x(unsigned u) const { return left() + (across.on_page(u) * bits / 16); }
  unsigned halfword_y(unsigned v) const { return top() + down.on_page(v); }

  auto operator<=>(const TextureAddress&) const = default;
};

/// The UVs at the far corner of a textured surface's image.
std::array<float, 2> uv_size_of(const Model& model, const Surface& surface);

/// A bitmap of the texels of a texture page that are sampled.
class TexelSet {
 public:
  using Uv = std::array<std::uint8_t, 2>;

  /// Like the hardware, it leaves out the right and lower edges, unless nothing else is there.
  void add_triangle(const std::array<Uv, 3>& corners);
  /// It is cut off at the page's edges.
  void add_rectangle(Uv corner, unsigned width, unsigned height);

  bool has(unsigned u, unsigned v) const { return rows_[v][u]; }
  bool has_any_in_row(unsigned v) const { return rows_[v].any(); }
  void remove(unsigned u, unsigned v) { rows_[v][u] = false; }
  std::size_t count() const;

  /// How many lie in the block.
  std::size_t count_in(const Block& block, const TextureAddress& place) const;
  void remove_those_in(const Block& block, const TextureAddress& place);

 private:
  using Row = std::bitset<texture_page_size>;

  static Row columns_in(const Block& block, const TextureAddress& place);
  void add_span(unsigned v, unsigned first, unsigned count);

  std::array<Row, texture_page_size> rows_;
};

}  // namespace trilace::ps1::display
