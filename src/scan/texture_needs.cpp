#include "scan/texture_needs.h"

#include <algorithm>

#include "ps1/look/sampling.h"

namespace trilace::scan {
namespace {

using ps1::look::memory_height;
using ps1::look::memory_width;
using ps1::look::page_side;

CellBox box_of(const ps1::Block& block) {
  return {block.x, block.y, 0U + block.x + block.width, 0U + block.y + block.height};
}

bool is_blank(const CellBox& box) { return box.left >= box.right || box.top >= box.bottom; }

/// What runs past the memory's edge comes round to the other side.
bool spans_meet(unsigned a_start, unsigned a_end, unsigned b_start, unsigned b_end, unsigned size) {
  return (b_start - a_start) % size < a_end - a_start ||
         (a_start - b_start) % size < b_end - b_start;
}

bool boxes_meet(const CellBox& a, const CellBox& b) {
  return !is_blank(a) && !is_blank(b) &&
         spans_meet(a.left, a.right, b.left, b.right, memory_width) &&
         spans_meet(a.top, a.bottom, b.top, b.bottom, memory_height);
}

bool box_holds(const CellBox& outer, const CellBox& inner) {
  return is_blank(inner) || (outer.left <= inner.left && inner.right <= outer.right &&
                             outer.top <= inner.top && inner.bottom <= outer.bottom);
}

Footprint footprint_of_texels(const ps1::Surface& surface, CellBox texels) {
  const ps1::look::TexturePlace place(surface);
  if (place.has_window()) texels = {0, 0, place.across.period(), place.down.period()};
  Footprint need{place.bits,
                 {place.cell_x(texels.left), place.cell_y(texels.top),
                  place.cell_x(texels.right - 1) + 1, place.cell_y(texels.bottom - 1) + 1},
                 {}};
  if (place.needs_palette()) {
    need.palettes = {place.palette_x, place.palette_y, place.palette_x + (1U << place.bits),
                     place.palette_y + 1};
  }
  return need;
}

}  // namespace

Footprint footprint_of(const ps1::Tim& tim) {
  return {tim.bits, box_of(tim.pixels), tim.palettes ? box_of(*tim.palettes) : CellBox{}};
}

TextureNeeds::TextureNeeds(const ps1::Model& model) {
  std::vector<CellBox> texels(model.surfaces.size(), {page_side, page_side, 0, 0});
  const auto sample = [&](std::uint32_t surface, const ps1::Corner& corner, unsigned width,
                          unsigned height) {
    const unsigned u = corner.uv[0];
    const unsigned v = corner.uv[1];
    CellBox& box = texels[surface];
    box = {std::min(box.left, u), std::min(box.top, v), std::clamp(u + width, box.right, page_side),
           std::clamp(v + height, box.bottom, page_side)};
  };
  for (const ps1::Triangle& triangle : model.triangles) {
    for (const ps1::Corner& corner : triangle.corners) sample(triangle.surface, corner, 1, 1);
  }
  for (const ps1::Sprite& sprite : model.sprites) {
    sample(sprite.surface, sprite.corners[0], sprite.width, sprite.height);
  }
  for (std::size_t i = 0; i < texels.size(); ++i) {
    if (model.surfaces[i].is_textured && !is_blank(texels[i])) {
      needs_.push_back(footprint_of_texels(model.surfaces[i], texels[i]));
    }
  }
  for (const ps1::Tim& image : model.images) offer(footprint_of(image));
}

bool TextureNeeds::offer(const Footprint& image) {
  bool is_of_use = false;
  std::erase_if(needs_, [&](const Footprint& need) {
    // Palettes are sometimes loaded as pixels.
    is_of_use = is_of_use || boxes_meet(image.pixels, need.pixels) ||
                boxes_meet(image.palettes, need.palettes) ||
                boxes_meet(image.pixels, need.palettes);
    return image.bits == need.bits && box_holds(image.pixels, need.pixels) &&
           box_holds(image.palettes, need.palettes);
  });
  return is_of_use;
}

}  // namespace trilace::scan
