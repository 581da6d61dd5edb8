#include "ps1/display/materials.h"

#include "ps1/display/textures.h"

namespace trilace::ps1::display {
namespace {

std::string texture_name(const TextureAddress& place) {
  const auto pair = [](unsigned x, unsigned y) {
    return std::to_string(x) + "_" + std::to_string(y);
  };
  std::string name = "page" + pair(place.page, place.bits) + "bit";
  if (place.needs_clut()) name += "_palette" + pair(place.clut_x, place.clut_y);
  if (place.has_window()) {
    name += "_window" + pair(place.across.fixed, place.down.fixed) + "_" +
            pair(texture_page_size - place.across.mask, texture_page_size - place.down.mask);
  }
  return name;
}

}  // namespace

Material material_of(const Model& model, const Surface& surface) {
  Material material{.name = "plain",
                    .metallic = 0,
                    .is_double_sided = surface.is_double_sided,
                    .is_unlit = !surface.is_lit};
  if (surface.named_texture != no_id) {
    material.name = "texture_" + model.named_textures[surface.named_texture].name;
  } else if (surface.is_textured) {
    material.name = texture_name(TextureAddress(surface));
    material.ps1 = {surface.tsb, surface.cba, surface.window};
  }
  if (surface.is_semi_transparent) {
    constexpr std::array names{"_half", "_add", "_subtract", "_quarter"};
    material.name += names[static_cast<std::size_t>(blend_of(surface))];
    material.base_color[3] = opacity_of(surface);
    material.alpha_mode = AlphaMode::blend;
  }
  if (material.is_unlit) material.name += "_unlit";
  if (material.is_double_sided) material.name += "_double";
  return material;
}

}  // namespace trilace::ps1::display
