#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "render/material_images.h"
#include "render/texture.h"
#include "trilace/render.h"

namespace trilace::render {

/// A material, ready to be drawn. Its colours are linear.
struct Surface {
  Color color{1, 1, 1, 1};
  Rgb emissive = {};
  AlphaMode alpha_mode = AlphaMode::opaque;
  float cutoff = 0;
  bool is_unlit = false;
  /// As in `ShownMaps`.
  std::array<std::optional<Texture>, 3> maps = {};
};

/// Makes surfaces for any meshes with one list of materials, and decodes each image once.
class SurfaceLoader {
 public:
  /// It borrows `materials`. Fails as `gather_images` does.
  static Result<SurfaceLoader> open(const MaterialList& materials, const RenderOptions& options);

  /// The surface borrows from the mesh and from this.
  Surface load(const Mesh& mesh, std::uint32_t material);
  /// Of the textures that are left out, so far.
  const std::vector<std::string>& warnings() const { return gathered_.warnings; }

 private:
  SurfaceLoader(const MaterialList& materials, std::string name, MaterialImages gathered);

  /// Empty if its file cannot be decoded.
  const Mipmaps& image(const ShownMap& shown, const Material& material);

  const MaterialList* materials_;
  std::string name_;
  MaterialImages gathered_;
  std::map<std::pair<std::size_t, ColorSpace>, Mipmaps> images_;
};

}  // namespace trilace::render
