#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "io/mesh_builder.h"
#include "io/sink.h"

namespace trilace::io {

/// Adds the materials of the files that an OBJ's `mtllib` lines name. No triangle depends on them,
/// so trouble is a warning on `obj`.
void read_material_libraries(std::span<const std::string_view> mtllib_lines, Source& obj,
                             MeshBuilder& builder);

/// `names` stand in for the materials' own. Texture paths are made to resolve from `path`.
void write_mtl(std::span<const Material> materials, std::span<const std::string> names,
               const std::filesystem::path& path, Sink& out);

}  // namespace trilace::io
