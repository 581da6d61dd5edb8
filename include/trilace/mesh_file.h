#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "trilace/assembly.h"
#include "trilace/context.h"
#include "trilace/files.h"
#include "trilace/gltf_options.h"
#include "trilace/header_options.h"
#include "trilace/mesh.h"
#include "trilace/ps1_options.h"
#include "trilace/result.h"
#include "trilace/scene.h"

namespace trilace {

/// What files of one extension can hold, beyond positions and triangles.
struct FileFormat {
  /// Lower case, with its dot.
  std::string_view extension;
  /// False for a format that is only written.
  bool is_readable = true;
  /// False for a format that is only read.
  bool is_writable = true;
  bool normals = false;
  /// The format demands normals, so they are computed for a mesh without.
  bool computes_normals = false;
  bool uvs = false;
  bool colors = false;
  bool custom_attributes = false;
  bool materials = false;
  bool groups = false;
  bool strips = false;
  bool restart_markers = false;
  /// Strips are what the format is for, so a conversion leaves them as they are.
  bool prefers_strips = false;
  /// `.gltf` or `.glb`. From one to the other, the whole document is kept.
  bool is_gltf = false;
  /// `.lace`, which only `pack_files` writes.
  bool is_packed = false;
  /// `.tmd`, `.hmd` or `.pmd`.
  bool is_ps1 = false;
  bool points_and_lines = false;
  /// False if `colors` are written without alpha.
  bool color_alpha = true;
};

/// The format that the extension names, in any letter case. The error lists the known ones.
Result<FileFormat> format_of(const std::filesystem::path& path, Files& files = system_files());

class Ps1Companions;

struct ReadOptions {
  /// Lets a file bring in data from outside its own folder.
  bool outside_files = false;
  /// For unpacking a `.lace` file.
  Executor* executor = nullptr;
  /// Textures and motions for PlayStation models. With none, those beside a model are read anew.
  Ps1Companions* companions = nullptr;
  std::reference_wrapper<Files> files = system_files();
  Ps1Pose pose = {};
};

/// Reads all that a file holds. Polygons become triangles, strips stay strips, and vertices are
/// split where an attribute has a seam. Nothing is merged, reordered or transformed.
///
/// glTF gives a mesh for each set of primitives that share vertices, in its own space. Any other
/// format gives a flat scene of one mesh, and a PlayStation model is in `options.pose`.
///
/// Fails with "file: place: cause" if a triangle would be lost or guessed.
Result<Scene> read_scene(const std::filesystem::path& path, const ReadOptions& options = {});

/// The scene as a file of this format will hold it, so that a job orders the draws of the output.
/// For any format but glTF it is flattened, with a warning for each thing that is left out. For
/// glTF, a PlayStation model gets its hierarchy and motion, so call this before changing its mesh.
/// Draco primitives get `keeps_order`, unless `gltf` has a compression.
Result<Scene> scene_for(Scene scene, const FileFormat& destination, const GltfOptions& gltf = {});

/// The two above in turn.
Result<Scene> read_scene(const std::filesystem::path& path, const FileFormat& destination,
                         const ReadOptions& options = {});

struct LoadedMesh {
  /// It passes `check_mesh`.
  Mesh mesh;
  std::uintmax_t bytes = 0;
  /// What was passed over or is missing, each kind once, as "file: what".
  std::vector<std::string> warnings;
};

/// `read_scene`, then `flatten` with morph targets as custom attributes.
Result<LoadedMesh> read_mesh(const std::filesystem::path& path, const ReadOptions& options = {});

struct LoadedAssembly {
  /// Its geometry passes `check_mesh`.
  Assembly assembly;
  std::uintmax_t bytes = 0;
  std::vector<std::string> warnings;
  /// "points" and "lines", if the file has them. An assembly holds only triangles.
  std::vector<std::string> left_out = {};
};

/// `read_scene`, then `assemble`. A flat scene's one instance is named by the file's stem.
Result<LoadedAssembly> read_assembly(const std::filesystem::path& path,
                                     const ReadOptions& options = {});

/// Gives a mesh's attributes, materials and names the values that they would have after being
/// written in `format` and read back, and returns how far its positions could move. To compare a
/// file with its source, call this on the source's mesh and allow that distance.
double round_as_stored(Mesh& mesh, const FileFormat& format);

enum class Encoding : std::uint8_t {
  usual,  ///< Binary little-endian for PLY and STL; the other formats have one encoding.
  ascii,
  big_endian,
};

class OutputPlan;

struct WriteOptions {
  /// Lets the output be replaced. Its old companion files, such as a `.bin`, go with it only if
  /// nothing else in their folder needs them; otherwise the new ones get names like `NAME-2.bin`.
  bool overwrite = false;
  Encoding encoding = Encoding::usual;
  /// Lets a texture from outside its asset's folder be copied into the output.
  bool outside_files = false;
  HeaderOptions header = {};
  Ps1Options ps1 = {};
  /// Lets a scene replace the file that it was read from even if some of its content is lost.
  bool allow_loss = false;
  /// Set by the command, whose writes must allow for each other.
  OutputPlan* plan = nullptr;
  /// `Encoding::usual` was asked for by name. An STL then gives up the names and digits that only
  /// its text form holds.
  bool is_encoding_chosen = false;
  /// Where the output goes, and where linked textures are looked for.
  std::reference_wrapper<Files> files = system_files();
  GltfOptions gltf = {};
};

struct WrittenFiles {
  /// The main file is last.
  std::vector<std::filesystem::path> paths;
  std::uintmax_t bytes = 0;
  /// What the mesh has and the format cannot hold, such as "UVs".
  std::vector<std::string> not_kept;
  /// For `.tmd` and `.hmd`.
  std::optional<Ps1Statistics> ps1 = {};
  /// Files that look like an earlier write's: further numbered parts, the whole beside parts, or a
  /// buffer or material library that only the replaced file named.
  std::vector<std::filesystem::path> stale = {};
  /// What stands in the way of using the files, as "file: what".
  std::vector<std::string> warnings = {};
  /// For glTF that this write has quantized: by how much, as measured.
  std::optional<QuantizationError> quantization_error = {};
  /// If `GltfOptions::never_grows` has kept the source: the bytes that the new order would have
  /// added.
  std::uintmax_t growth_avoided = 0;
};

/// Fails where `write_mesh` surely would, whatever the mesh: call it before slow work.
Result<void> check_output(const std::filesystem::path& path, const WriteOptions& options = {});

/// Writes a mesh and its companion files under temporary names, then renames them, the main file
/// last. On failure nothing is left, and no earlier file is changed. A process that is killed
/// leaves the old asset or the new one.
Result<WrittenFiles> write_mesh(const Mesh& mesh, const std::filesystem::path& path,
                                const WriteOptions& options = {});

/// What a file says ahead of its geometry. Each text is a run of lines that end in a line feed.
struct Preamble {
  /// A material library that an OBJ file names, and that was not read.
  struct UnreadLibrary {
    /// As the file spells it.
    std::string name;
    std::filesystem::path path;
    /// It exists, but needs `ReadOptions::outside_files`.
    bool is_outside = false;
    /// No library that was read comes before it.
    bool is_leading = true;
  };

  /// For any format that holds comments: what would follow each '#'.
  std::string comments = {};
  /// The same for an OBJ's material libraries.
  std::string library_comments = {};
  /// A PLY's `comment` and `obj_info` lines, and a binary STL's 80 bytes, as they were. In a file
  /// of the same format they take the place of `comments`.
  std::string ply_lines = {};
  std::string stl_header = {};
  std::vector<UnreadLibrary> unread_libraries = {};
};

/// As `write_mesh`. From glTF to glTF, the document is patched with the vertices and triangles of
/// the scene's meshes, and all else is written as it was read. For another format the scene is
/// flattened. Where that holds one mesh, several become a set of numbered files: `out.strip` gives
/// `out_0.strip`, `out_1.strip` and so on.
///
/// Fails if `path` is the scene's source and some of its content would be lost.
Result<WrittenFiles> write_scene(const Scene& scene, const std::filesystem::path& path,
                                 const WriteOptions& options = {});

}  // namespace trilace
