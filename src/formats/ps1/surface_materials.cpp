#include "formats/ps1/surface_materials.h"

#include <algorithm>
#include <cmath>

#include "core/try.h"
#include "formats/image/png.h"
#include "ps1/display/materials.h"

namespace trilace::io {
namespace {

using ps1::display::Blend;

void brighten(Pixel& pixel, float gain) {
  for (std::uint8_t& level : std::span(pixel).first(3)) {
    level =
        static_cast<std::uint8_t>(std::min(std::lround(static_cast<float>(level) * gain), 255L));
  }
}

/// Exact when adding to black, and when subtracting grey from white.
void imitate(Blend blend, Pixel& pixel) {
  const std::uint8_t strength = std::max({pixel[0], pixel[1], pixel[2]});
  if (blend == Blend::subtract || strength == 0) {
    pixel = {0, 0, 0, strength};
    return;
  }
  brighten(pixel, 255 / static_cast<float>(strength));
  pixel[3] = blend == Blend::add ? strength : strength / 4;
}

}  // namespace

Result<SurfaceMaterials::Image> SurfaceMaterials::encode(const ps1::Surface& surface,
                                                         float gain) const {
  std::optional<ps1::display::TextureImage> image = textures_.image_of(surface);
  if (!image) return Image{};
  const Blend blend = ps1::display::blend_of(surface);
  const bool imitates = purpose_ == Purpose::showing && blend != Blend::half;
  for (Pixel& pixel : image->picture.pixels) {
    if (gain != 1) brighten(pixel, gain);
    if (imitates && pixel[3] != 0 && pixel[3] != 255) imitate(blend, pixel);
  }
  TRILACE_TRY(std::string bytes, encode_png(image->picture));
  const auto owner = std::make_shared<const std::string>(std::move(bytes));
  return Image{{*owner, owner}, image->alpha_mode};
}

Result<Material> SurfaceMaterials::material_of(const ps1::Surface& surface, float gain) {
  Material material = ps1::display::material_of(model_, surface);
  std::optional<Blend> blend;
  if (surface.is_semi_transparent) blend = ps1::display::blend_of(surface);
  Image image;
  if (surface.is_textured) {
    const auto [known, is_new] = images_.try_emplace(
        {ps1::display::TextureAddress(surface), surface.named_texture, blend, gain});
    if (is_new) {
      TRILACE_TRY(known->second, encode(surface, gain));
    }
    image = known->second;
  }
  if (image.png.owner) {
    material.textures.push_back({.image = image.png, .sampler = nearest_sampler});
    material.alpha_mode = image.alpha_mode;
    material.base_color[3] = 1;
  } else if (purpose_ == Purpose::showing && blend == Blend::subtract) {
    material.base_color = {0, 0, 0, material.base_color[3]};
  }
  return material;
}

}  // namespace trilace::io
