// The steps from a PlayStation model to a glTF document. They fail by throwing a `Refusal`.

#pragma once

#include <filesystem>

#include "io/gltf/model.h"
#include "ps1/look/rig.h"
#include "ps1/look/textures.h"

namespace trilace::io::from_ps1 {

/// `name` is for errors.
gltf::Model document_of(const ps1::Model& model, const ps1::look::Textures& textures,
                        const std::filesystem::path& name);

/// These two take a document whose first nodes are the model's.
void add_meshes(const ps1::Model& model, const ps1::look::Rig& rig,
                const ps1::look::Textures& textures, const std::filesystem::path& name,
                gltf::Model& document);
void add_animations(std::span<const ps1::Clip> clips, gltf::Model& document);

}  // namespace trilace::io::from_ps1
