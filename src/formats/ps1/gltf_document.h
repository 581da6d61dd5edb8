// The steps from a PlayStation model to a glTF document. They fail by throwing a `ParseError`.

#pragma once

#include <filesystem>
#include <map>

#include "formats/gltf/model.h"
#include "formats/ps1/surface_materials.h"
#include "ps1/display/rig.h"
#include "ps1/display/textures.h"

namespace trilace::io::from_ps1 {

/// `name` is for errors.
gltf::Model document_of(const ps1::Model& model, const ps1::display::Textures& textures,
                        const std::filesystem::path& name,
                        SurfaceMaterials::Purpose purpose = SurfaceMaterials::Purpose::showing);

/// For each node that draws morphs, the model's numbers of its mesh's targets.
using MorphedNodes = std::map<std::size_t, std::vector<std::size_t>>;

/// These two take a document whose first nodes are the model's.
MorphedNodes add_meshes(const ps1::Model& model, const ps1::display::Rig& rig,
                        SurfaceMaterials surfaces, const std::filesystem::path& name,
                        gltf::Model& document);
void add_animations(std::span<const ps1::Clip> clips, const MorphedNodes& morphed,
                    const std::filesystem::path& name, gltf::Model& document);

}  // namespace trilace::io::from_ps1
