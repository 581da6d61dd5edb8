#include "render/surfaces.h"

#include <fmt/core.h>

#include "core/try.h"
#include "formats/image/decode.h"
#include "trilace/color.h"

namespace trilace::render {
namespace {

/// Linear. Without its texture, an emissive colour would wash out the whole surface.
Rgb emission_of(const Material& material, bool shows_its_texture) {
  if (material.is_unlit ||
      (!shows_its_texture && material.find(TextureRole::emissive) != nullptr)) {
    return {};
  }
  Rgb emission = material.emissive;
  for (float& channel : emission) channel *= material.emissive_strength;
  return emission;
}

}  // namespace

Result<SurfaceLoader> SurfaceLoader::open(const MaterialList& materials,
                                          const RenderOptions& options) {
  TRILACE_TRY(MaterialImages gathered,
              gather_images(materials, options.name, options.files, options.outside_files));
  return SurfaceLoader(materials, options.name, std::move(gathered));
}

SurfaceLoader::SurfaceLoader(const MaterialList& materials, std::string name,
                             MaterialImages gathered)
    : materials_(&materials), name_(std::move(name)), gathered_(std::move(gathered)) {}

const Mipmaps& SurfaceLoader::image(const ShownMap& shown, const Material& material) {
  // For all the images together, which get equal shares of it.
  constexpr std::size_t most_texels_held = std::size_t{1} << 26;
  const ColorSpace space = color_space_of(*shown.map);
  const auto [known, is_new] = images_.try_emplace({shown.image, space});
  if (!is_new) return known->second;
  const std::string of = material.name.empty() ? "" : " of " + material.name;
  Result<Picture> decoded =
      io::decode_image(gathered_.images[shown.image].bytes,
                       fmt::format("{}: a texture{}", name_, of), io::Oversize::shrink);
  if (decoded) {
    known->second =
        mipmaps_of(*std::move(decoded), space, (most_texels_held / gathered_.images.size()) + 1);
  } else {
    gathered_.warnings.push_back(decoded.error().message);
  }
  return known->second;
}

Surface SurfaceLoader::load(const Mesh& mesh, std::uint32_t material) {
  if (material == no_id) {
    const float gray = mesh.colors.empty() ? srgb_to_linear(0.82F) : 1;
    return {{gray, gray, gray, 1}};
  }
  const Material& own = (*materials_)[material];
  Surface surface{own.base_color, {}, own.alpha_mode, own.alpha_cutoff, own.is_unlit};
  surface.color[3] = own.opacity();
  for (std::size_t k = 0; k < surface.maps.size(); ++k) {
    const std::optional<ShownMap>& shown = gathered_.maps[material][k];
    if (!shown || !UvSet(mesh, shown->map->uv_set).exists()) continue;
    const Mipmaps& levels = image(*shown, own);
    if (!levels.empty()) surface.maps[k].emplace(levels, *shown->map, mesh);
  }
  surface.emissive = emission_of(own, surface.maps[1].has_value());
  return surface;
}

}  // namespace trilace::render
