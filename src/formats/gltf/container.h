// The two ways to store a model: JSON beside a .bin, or both in one GLB file.

#pragma once

#include <filesystem>

#include "formats/gltf/model.h"
#include "formats/output/output_set.h"

namespace trilace::io::gltf {

/// Tells the two apart by content. Fills the model's `root` and `further_chunks`, and returns the
/// binary chunk, if there is one.
FileContents read_container(Source& source, Model& model);

bool is_glb(const std::filesystem::path& path);

/// The bytes of its JSON and its buffer.
std::size_t stored_size(Model model);

/// Lays the views end to end in one buffer, and adds the files to the set.
void write_container(Model& model, const std::filesystem::path& path, OutputSet& output);

}  // namespace trilace::io::gltf
