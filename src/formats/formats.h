// The readers and writers that the table in format_table.cpp lists. A writer gets a mesh that has
// passed `check_mesh`, and notes only the losses that its row of the table does not foretell.

#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "formats/common/source.h"
#include "formats/output/output_set.h"
#include "ps1/format_table.h"
#include "trilace/flatten.h"
#include "trilace/scene.h"

namespace trilace::io {

using Reader = Result<Mesh>(Source& source);
/// For a format with more than one mesh.
using SceneReader = Result<Scene>(Source& source);
using Writer = Result<void>(const Mesh& mesh, const std::filesystem::path& path, OutputSet& output);
/// For a format that holds several meshes in one file.
using ManyWriter = Result<void>(std::span<const Mesh> meshes, const std::filesystem::path& path,
                                OutputSet& output);

Reader read_ctm, read_drc, read_m, read_obj, read_off, read_ply, read_stl, read_strip;
SceneReader read_gltf, read_lace, read_ps1;
Writer write_m, write_obj, write_off, write_ply, write_ps1, write_stl, write_strip;
ManyWriter write_c_header, write_gltf;

/// Null if the extension is unknown.
const FileFormat* find_format(const std::filesystem::path& path);
const ps1::FormatInfo* find_ps1_format(const std::filesystem::path& path);
/// By its extension, whether it holds PlayStation images and nothing else.
bool is_ps1_image(const std::filesystem::path& path);
/// Nothing unless it is a `.pxl` or a `.clt`.
std::optional<std::string_view> pxl_or_clt_refusal(const std::filesystem::path& path);

/// For `read_stl`, once it has told the two forms apart.
Reader read_text_stl;

/// For a scene whose source has a document.
Result<void> write_gltf_scene(const Scene& scene, const std::filesystem::path& path,
                              OutputSet& output);

/// As `write_gltf`, for the meshes of a scene that `is_instance_list`.
Result<void> write_gltf_instances(std::span<const Mesh> meshes, const Scene& scene,
                                  const std::filesystem::path& path, OutputSet& output);

/// The absolute paths of the files that a PlayStation model's textures come from.
std::vector<std::string> ps1_texture_files(Source& source);

/// Lets go of the scene's source, after copying the images that lie in it. Fails if a file has
/// shrunk.
Result<void> release_files(Scene& scene);

struct LoadedInstances {
  std::vector<InstancedMesh> meshes;
  std::uintmax_t bytes = 0;
  std::vector<std::string> warnings;
};

/// `read_scene`, then `flatten_small_parts`.
Result<LoadedInstances> read_instances(const std::filesystem::path& path,
                                       const ReadOptions& options);

/// Whether flattening for this format makes custom attributes of morph targets.
inline bool holds_morph_deltas(const FileFormat& format) { return format.extension == ".ply"; }

/// A PlayStation model stays at rest in another, unless a pose is asked for. Its TODs would move it
/// twice.
ReadOptions reading_for(const FileFormat& destination, ReadOptions options);

/// A flat scene, with a warning for each thing that it leaves out.
Result<Scene> flatten_scene(Scene scene, const FileFormat& destination);

/// How far writing the mesh as glTF may move a position.
double gltf_position_tolerance(const Mesh& mesh);

}  // namespace trilace::io
