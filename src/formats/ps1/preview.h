// What the viewer needs of a PlayStation model, beyond its scene.

#pragma once

#include <cstddef>
#include <filesystem>
#include <vector>

#include "trilace/mesh_file.h"
#include "trilace/ps1_model.h"

namespace trilace::io {

/// The other files that reading a model takes something from.
struct Ps1Sources {
  std::vector<std::filesystem::path> textures;
  std::vector<std::filesystem::path> motions;
};

Result<Ps1Sources> ps1_sources(const std::filesystem::path& model, const ReadOptions& options);

struct Ps1Preview {
  /// Those that its textures come from. Where they overlap in VRAM, the later ones count.
  std::vector<ps1::Tim> images;
  std::size_t missing_textures = 0;
};

/// Writes the model as `convert` does, but with the stored colours where glTF would imitate adding
/// and subtracting. A texel that blends has an alpha of 1/2 or 1/4.
Result<Ps1Preview> write_ps1_preview(const std::filesystem::path& model, const ReadOptions& options,
                                     const std::filesystem::path& glb);

}  // namespace trilace::io
