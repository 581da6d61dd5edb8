#include "ps1/read/layout.h"

#include <utility>

namespace trilace::ps1::decoding {
namespace {

/// Lays out a packet's parts one after another. The formats differ in their order.
class LayoutMaker {
 public:
  LayoutMaker(unsigned corners, bool is_gouraud, const Surface& surface)
      : corners_(corners), is_gouraud_(is_gouraud) {
    layout_.corners = static_cast<std::uint8_t>(corners);
    layout_.surface = surface;
  }

  Field take(unsigned bytes) {
    end_ += bytes;
    return static_cast<Field>(end_ - bytes);
  }

  /// Leaves the vertices of the first two corners to the triangle before.
  void repeat() { first_new_ = 2; }

  void add_window() { layout_.window = take(4); }

  /// Lighting alone shades a textured polygon, unless it asks for a colour at each corner.
  void add_colors(bool asks_for_each) {
    const Surface& surface = layout_.surface;
    if (asks_for_each || (is_gouraud_ && !surface.is_lit)) {
      const bool is_by_vertex = surface.is_lit && !surface.is_textured;
      for (unsigned k = is_by_vertex ? first_new_ : 0; k < corners_; ++k) {
        layout_.fields[k].color = take(4);
      }
    } else if (!surface.is_lit || !surface.is_textured) {
      const Field color = take(4);
      for (auto& corner : layout_.fields) corner.color = color;
    }
  }

  void add_uvs() {
    for (unsigned k = 0; k < corners_; ++k) add_uv(k);
  }

  /// Two copies, for double buffering. The first is read.
  void add_gpu_packets() {
    const unsigned start = take(4);
    layout_.command = static_cast<Field>(start + 7);
    layout_.plain_command =
        static_cast<std::uint8_t>(0x20 | (is_gouraud_ ? 0x10 : 0) | (corners_ == 4 ? 8 : 0) |
                                  (layout_.surface.is_textured ? 4 : 0));
    for (unsigned k = 0; k < corners_; ++k) {
      layout_.fields[k].color = is_gouraud_ || k == 0 ? take(4) : layout_.fields[0].color;
      take(4);
      add_uv(k);
    }
    take(end_ - start);
  }

  /// An HMD moves indices into the spare halves of the last UV words, where that saves a word.
  void use_spare_halves(bool may_use_two) {
    if (!layout_.surface.is_textured) return;
    const unsigned normals = !layout_.surface.is_lit ? 0 : is_gouraud_ ? corners_ : 1;
    const bool is_odd = (normals + corners_ - first_new_) % 2 == 1;
    const bool uses_two = !is_odd && corners_ == 4 && may_use_two;
    if (uses_two) early_index_ = static_cast<Field>(end_ - 6);
    if (uses_two || is_odd) end_ -= 2;
  }

  void add_indices() {
    for (unsigned k = 0; k < corners_; ++k) {
      if (layout_.surface.is_lit) {
        layout_.fields[k].normal = is_gouraud_ || k == 0 ? take_index() : layout_.fields[0].normal;
      }
      if (k >= first_new_) layout_.fields[k].vertex = take_index();
    }
  }

  void add_vertices(Layout::Vertices form, unsigned bytes) {
    layout_.vertices = form;
    for (unsigned k = 0; k < corners_; ++k) layout_.fields[k].vertex = take(bytes);
  }

  Layout finish() {
    layout_.size = static_cast<std::uint8_t>((end_ + 3) & ~3U);
    return layout_;
  }

 private:
  void add_uv(unsigned corner) {
    if (!layout_.surface.is_textured) return;
    layout_.fields[corner].uv = take(2);
    const Field extra = take(2);
    if (corner == 0) layout_.cba = extra;
    if (corner == 1) layout_.tsb = extra;
  }

  Field take_index() {
    return early_index_ == absent ? take(2) : std::exchange(early_index_, absent);
  }

  Layout layout_;
  unsigned corners_;
  bool is_gouraud_;
  unsigned first_new_ = 0;
  unsigned end_ = 0;
  Field early_index_ = absent;
};

Layout make_sprite_layout(unsigned mode) {
  const bool has_free_size = (mode & 0x18) == 0;
  return {.corners = 1,
          .size = static_cast<std::uint8_t>(has_free_size ? 16 : 12),
          .surface = {.is_textured = true, .is_semi_transparent = (mode & 2) != 0},
          .fields = {{{.vertex = 4, .uv = 8}}},
          .cba = 10,
          .tsb = 6};
}

Layout make_hmd_layout(std::uint32_t type, bool is_repeat) {
  const auto has = [&](std::uint32_t bit) { return (type & bit) != 0; };
  const std::uint32_t shape = type & hmd_bit::shape;
  if (shape == 0 || shape > hmd_bit::strip) return {};
  if (has(hmd_bit::preset) && !has(hmd_bit::unlit)) return {};
  LayoutMaker maker(shape == hmd_bit::quad ? 4 : 3, has(hmd_bit::gouraud),
                    {.is_textured = has(hmd_bit::textured),
                     .is_lit = !has(hmd_bit::unlit),
                     .is_double_sided = has(hmd_bit::double_sided),
                     .is_semi_transparent = has(hmd_bit::semi_transparent)});
  if (is_repeat) maker.repeat();
  if (has(hmd_bit::preset)) {
    maker.add_gpu_packets();
  } else {
    if (has(hmd_bit::tiled)) maker.add_window();
    maker.add_colors(has(hmd_bit::corner_colors));
    maker.add_uvs();
  }
  maker.use_spare_halves(!has(hmd_bit::preset));
  maker.add_indices();
  return maker.finish();
}

}  // namespace

Layout make_tmd_layout(unsigned flag, unsigned mode) {
  const unsigned kind = mode >> 5;
  if (kind == 0) return {};
  if (kind == 3) return make_sprite_layout(mode);
  const bool is_polygon = kind == 1;
  const Surface surface{.is_textured = is_polygon && (mode & 4) != 0,
                        .is_lit = is_polygon && (flag & 1) == 0,
                        .is_double_sided = is_polygon && (flag & 2) != 0,
                        .is_semi_transparent = (mode & 2) != 0};
  LayoutMaker maker(is_polygon ? 3 + (mode >> 3 & 1) : 2, (mode & 0x10) != 0, surface);
  maker.take(4);
  maker.add_uvs();
  maker.add_colors((flag & 4) != 0 && surface.is_lit && !surface.is_textured);
  maker.add_indices();
  return maker.finish();
}

const Layout& tmd_layout_by_mode(std::uint32_t header) {
  // By flag and mode. Mode 0 is unknown.
  static const auto layouts = [] {
    std::array<std::array<Layout, 0x80>, 8> all;
    for (unsigned flag = 0; flag < 8; ++flag) {
      for (unsigned mode = 0; mode < 0x80; ++mode) all[flag][mode] = make_tmd_layout(flag, mode);
    }
    return all;
  }();
  const std::uint32_t mode = header >> 24;
  return layouts[header >> 16 & 7][mode < 0x80 ? mode : 0];
}

const Layout& tmd_layout(std::uint32_t header) {
  constexpr std::uint32_t unlit_flag = 1 << 16;
  const std::uint32_t size = 4 + (4 * (header >> 8 & 0xFF));
  // Some files say in the mode alone that a polygon is unlit.
  const Layout& unlit = tmd_layout_by_mode(header | unlit_flag);
  if ((header >> 24 & 1) != 0 && unlit.size == size) return unlit;
  const Layout& layout = tmd_layout_by_mode(header);
  return layout.size == size ? layout : tmd_layout_by_mode(0);
}

Layout pmd_layout(std::uint16_t kind) {
  // No normals are stored, so even a group that asks for light is unlit.
  LayoutMaker maker(3 + (kind & 1U), (kind & 2) != 0,
                    {.is_textured = (kind & 4) == 0, .is_double_sided = (kind & 0x20) != 0});
  maker.add_gpu_packets();
  if ((kind & 8) != 0) {
    maker.add_vertices(Layout::Vertices::byte_offsets, 4);
  } else {
    maker.add_vertices(Layout::Vertices::in_packet, 8);
  }
  return maker.finish();
}

Layout hmd_layout(std::uint32_t type) { return make_hmd_layout(type, false); }

Layout hmd_repeat_layout(std::uint32_t type) { return make_hmd_layout(type, true); }

}  // namespace trilace::ps1::decoding
