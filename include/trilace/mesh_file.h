#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "trilace/mesh.h"
#include "trilace/result.h"

namespace trilace {

/// What files of one extension can hold, beyond positions and triangles.
struct FileFormat {
  /// Lower case, with its dot.
  std::string_view extension;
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
  std::size_t vertex_limit = max_vertices;
};

/// The format that the extension names, in any letter case. The error lists the known ones.
Result<FileFormat> format_of(const std::filesystem::path& path);

struct LoadedMesh {
  /// It passes `check_mesh`.
  Mesh mesh;
  std::uintmax_t bytes = 0;
  /// What was passed over or is missing, each kind once, as "file: what".
  std::vector<std::string> warnings;
};

/// Reads a mesh. Polygons become triangles, strips stay strips, and vertices are split where an
/// attribute has a seam. Nothing is merged or reordered.
///
/// Fails with "file: place: cause" if a triangle would be lost or guessed.
Result<LoadedMesh> read_mesh(const std::filesystem::path& path);

enum class Encoding : std::uint8_t {
  usual,  ///< Binary little-endian for PLY and STL; the other formats have one encoding.
  ascii,
  big_endian,
};

struct WriteOptions {
  bool overwrite = false;
  Encoding encoding = Encoding::usual;
};

struct WrittenFiles {
  /// The main file is last.
  std::vector<std::filesystem::path> paths;
  std::uintmax_t bytes = 0;
  /// What the mesh has and the format cannot hold, such as "UVs".
  std::vector<std::string> not_kept;
};

/// Fails where `write_mesh` surely would, whatever the mesh: call it before slow work.
Result<void> check_output(const std::filesystem::path& path, const WriteOptions& options = {});

/// Writes a mesh and its companion files under temporary names, then renames them, the main file
/// last. On failure nothing is left, and no earlier file is changed.
Result<WrittenFiles> write_mesh(const Mesh& mesh, const std::filesystem::path& path,
                                const WriteOptions& options = {});

/// Writes the meshes as one set of numbered files: `out.strip` gives `out_0.strip`, `out_1.strip`
/// and so on. A single mesh takes `path` itself.
Result<WrittenFiles> write_numbered_meshes(std::span<const Mesh> meshes,
                                           const std::filesystem::path& path,
                                           const WriteOptions& options = {});

/// Removes the temporary files of every write in progress, which then fails. It is
/// async-signal-safe: call it from a handler that ends the process.
void discard_pending_files() noexcept;

}  // namespace trilace
