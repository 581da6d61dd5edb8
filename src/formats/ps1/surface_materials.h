#pragma once

#include <map>

#include "ps1/display/textures.h"

namespace trilace::io {

/// Makes the materials of a model's surfaces, and encodes each distinct image once.
class SurfaceMaterials {
 public:
  enum class Purpose : std::uint8_t {
    keeping,  ///< Colours stay as they are stored.
    showing,  ///< Adding and subtracting are imitated by alpha blending.
  };

  SurfaceMaterials(const ps1::Model& model, const ps1::display::Textures& textures, Purpose purpose)
      : model_(model), textures_(textures), purpose_(purpose) {}

  /// The texels are multiplied by `gain`, up to white.
  Result<Material> material_of(const ps1::Surface& surface, float gain = 1);

 private:
  struct Image {
    /// Empty if the texture is missing.
    EmbeddedImage png = {};
    AlphaMode alpha_mode = AlphaMode::opaque;
  };

  Result<Image> encode(const ps1::Surface& surface, float gain) const;

  const ps1::Model& model_;
  const ps1::display::Textures& textures_;
  Purpose purpose_;
  std::map<std::tuple<ps1::display::TextureAddress, std::uint32_t,
                      std::optional<ps1::display::Blend>, float>,
           Image>
      images_;
};

}  // namespace trilace::io
