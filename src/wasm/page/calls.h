// What the page's calls share. Each takes "arguments": the names and values of a verb's options,
// each followed by a null character. The files are those of viewer/src/worker/disk.ts.

#pragma once

#include <string>
#include <vector>

#include "pipeline/environment.h"
#include "trilace/verbs.h"

namespace trilace::wasm {

std::vector<pipeline::Argument> take_arguments();

/// For reading "input" as the command would with those arguments.
Result<pipeline::OpenEnvironment> take_environment();

/// Gives the scene's triangles as a drawing in which each meshlet is a group.
Result<void> give_meshlets(Scene scene);

/// Writes a GLB that needs no decoder. Returns the warnings of its textures.
Result<std::vector<std::string>> write_preview(Scene scene, const std::filesystem::path& glb,
                                               bool outside_files);

}  // namespace trilace::wasm
