#include "scan/extraction/texture_needs.h"

#include <algorithm>

#include "ps1/display/sampling.h"

namespace trilace::scan {
namespace {

using ps1::display::texture_page_size;
using ps1::display::vram_height;
using ps1::display::vram_width;

VramBox box_of(const ps1::Block& block) {
  return {block.x, block.y, 0U + block.x + block.width, 0U + block.y + block.height};
}

bool is_blank(const VramBox& box) { return box.left >= box.right || box.top >= box.bottom; }

/// What runs past the memory's edge comes round to the other side.
bool spans_meet(unsigned a_start, unsigned a_end, unsigned b_start, unsigned b_end, unsigned size) {
  return (b_start - a_start) % size < a_end - a_start ||
         (a_start - b_start) % size < b_end - b_start;
}

bool boxes_meet(const VramBox& a, const VramBox& b) {
  return !is_blank(a) && !is_blank(b) && spans_meet(a.left, a.right, b.left, b.right, vram_width) &&
         spans_meet(a.top, a.bottom, b.top, b.bottom, vram_height);
}

bool box_holds(const VramBox& outer, const VramBox& inner) {
  return is_blank(inner) || (outer.left <= inner.left && inner.right <= outer.right &&
                             outer.top <= inner.top && inner.bottom <= outer.bottom);
}

Footprint footprint_of_texels(const ps1::Surface& surface, VramBox texels) {
  const ps1::display::TextureAddress place(surface);
  if (place.has_window()) texels = {0, 0, place.across.period(), place.down.period()};
  Footprint need{place.bits,
                 {place.halfword_x(texels.left), place.halfword_y(texels.top),
                  place.halfword_x(texels.right - 1) + 1, place.halfword_y(texels.bottom - 1) + 1},
                 {}};
  if (place.needs_clut()) {
    need.cluts = {place.clut_x, place.clut_y, place.clut_x + (1U << place.bits), place.clut_y + 1};
  }
  return need;
}

}  // namespace

Footprint footprint_of(const ps1::Tim& tim) {
  return {tim.bits, box_of(tim.pixels), tim.cluts ? box_of(*tim.cluts) : VramBox{}};
}

TextureNeeds::TextureNeeds(const ps1::Model& model) {
  std::vector<VramBox> texels(model.surfaces.size(), {texture_page_size, texture_page_size, 0, 0});
  const auto sample = [&](std::uint32_t surface, const ps1::Corner& corner, unsigned width,
                          unsigned height) {
    const unsigned u = corner.uv[0];
    const unsigned v = corner.uv[1];
    VramBox& box = texels[surface];
    box = {std::min(box.left, u), std::min(box.top, v),
           std::clamp(u + width, box.right, texture_page_size),
           std::clamp(v + height, box.bottom, texture_page_size)};
  };
  for (const ps1::Triangle& triangle : model.triangles) {
    for (const ps1::Corner& corner : triangle.corners) sample(triangle.surface, corner, 1, 1);
  }
  for (const ps1::Sprite& sprite : model.sprites) {
    sample(sprite.surface, sprite.corners[0], sprite.width, sprite.height);
  }
  for (std::size_t i = 0; i < texels.size(); ++i) {
    if (ps1::display::is_in_vram(model.surfaces[i]) && !is_blank(texels[i])) {
      needs_.push_back(footprint_of_texels(model.surfaces[i], texels[i]));
    }
  }
  for (const ps1::Tim& image : model.images) offer(footprint_of(image));
}

bool TextureNeeds::offer(const Footprint& image) {
  bool is_of_use = false;
  std::erase_if(needs_, [&](const Footprint& need) {
    // CLUTs are sometimes loaded as pixels.
    is_of_use = is_of_use || boxes_meet(image.pixels, need.pixels) ||
                boxes_meet(image.cluts, need.cluts) || boxes_meet(image.pixels, need.cluts);
    return image.bits == need.bits && box_holds(image.pixels, need.pixels) &&
           box_holds(image.cluts, need.cluts);
  });
  return is_of_use;
}

}  // namespace trilace::scan
