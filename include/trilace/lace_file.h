#pragma once

#include <filesystem>
#include <span>

#include "trilace/lace.h"
#include "trilace/mesh_file.h"
#include "trilace/pack.h"
#include "trilace/simplify_scene.h"

namespace trilace {

/// Maps a .lace file, and reads only its header. If the file shrinks while it is open, queries that
/// need more of it fail. trilace itself replaces files by renaming, which is safe. The options'
/// name, owner and check are set here. Under a memory budget the file's pages are let go once they
/// are decoded, and a quarter of the budget is kept back for them and for the allocator's slack.
Result<Lace> open_lace(const std::filesystem::path& path, OpenOptions options = {},
                       Files& files = system_files());

struct QueryableFile {
  Lace lace;
  std::vector<std::string> warnings;
};

/// Opens a .lace file, or reads any other mesh for `Lace::of_meshes`.
Result<QueryableFile> open_for_queries(const std::filesystem::path& path,
                                       const OpenOptions& options = {},
                                       const ReadOptions& reading = {},
                                       const Context& context = {});

struct PackFilesOptions {
  PackOptions pack = {};
  /// The output and the temporary files go to its `files` too.
  ReadOptions read = {};
  bool overwrite = false;
  /// Is told how many triangles are about to be packed, for a progress bar.
  std::function<void(std::uint64_t)> on_read = {};

  /// If not 0, the most resident memory that packing may take, with 12 MiB counted for the program
  /// itself. One binary PLY or STL file that needs more is sorted on disk and packed in buckets,
  /// which takes at least 64 MiB. Any other input that needs more is refused.
  std::size_t memory = 0;
  /// Where it is sorted; by default beside the output. The files there have no names.
  std::filesystem::path temporary_folder = {};

  /// For `pack_files`, without `memory`: simplifies all inputs together first, `.lace` files too.
  /// `pack.max_error` then bounds that and the grid together.
  std::optional<SimplifyOptions> simplification = {};
  /// As `on_read`, before that.
  std::function<void(std::uint64_t)> on_simplifying = {};
};

struct PackedFiles {
  LaceContents contents;
  /// As in `Packed`, for the inputs that were not packed already.
  std::uint64_t collapsed = 0;
  std::uint64_t dropped = 0;
  std::uintmax_t input_bytes = 0;
  WrittenFiles written;
  std::vector<std::string> warnings;
  std::optional<SimplifyReport> simplified = {};
};

/// Packs the inputs, in order, into one file. A .lace input is joined as it is. Meshes that are
/// named one after the other are packed together, so their shared vertices stay shared. A texture
/// that is not embedded stays where it is, and its path is made to lead there from the output.
Result<PackedFiles> pack_files(std::span<const std::filesystem::path> inputs,
                               const std::filesystem::path& output,
                               const PackFilesOptions& options = {}, const Context& context = {});

struct PackedMesh {
  Packed packed;
  /// Its points and lines, and the attributes and material values that are not stored.
  std::vector<std::string> not_kept;
};

/// As `pack`, for a mesh that was read from a file. Unless `output` is empty, the bytes are written
/// there too, and the paths of textures are made to lead to them from there. `options.memory` is
/// ignored.
Result<PackedMesh> pack_mesh(const Mesh& mesh, const std::filesystem::path& output,
                             const PackFilesOptions& options = {}, const Context& context = {});

}  // namespace trilace
