#pragma once

#include <filesystem>

#include "formats/output/output_set.h"
#include "ps1/display/textures.h"

namespace trilace::io {

/// Adds a model to the set as a `.glb`, with its hierarchy, skins, morphs and clips.
Result<void> write_ps1_glb(const ps1::Model& model, const ps1::display::Textures& textures,
                           const std::filesystem::path& path, OutputSet& output);

}  // namespace trilace::io
