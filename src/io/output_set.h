#pragma once

#include <filesystem>
#include <memory>
#include <string_view>
#include <vector>

#include "io/sink.h"
#include "io/system.h"
#include "trilace/mesh_file.h"

namespace trilace::io {

class TemporaryFile;

/// Files that appear together or not at all. Those not committed are removed with the set.
class OutputSet {
 public:
  explicit OutputSet(const WriteOptions& options);
  OutputSet(const OutputSet&) = delete;
  OutputSet& operator=(const OutputSet&) = delete;
  ~OutputSet();

  const WriteOptions& options() const { return options_; }

  /// Checks the path and starts a file under a temporary name. The sink lasts until the next call.
  /// Add the main file last.
  Result<Sink*> add(const std::filesystem::path& path);
  /// The same for a file that takes long to write. Where the system allows, it has no name at all
  /// until it is whole, so that even a process that is killed leaves nothing.
  Result<Sink*> add_unnamed(const std::filesystem::path& path);

  /// Adds a file that other sets may bring too, such as a texture, and makes its folders. If one
  /// with these bytes is there, now or on `commit`, it is left alone and is no conflict.
  Result<void> add_shared(const std::filesystem::path& path, const FileContents& contents);

  /// Notes something of the mesh that the files do not hold.
  void lose(std::string_view what);

  void note(Ps1Figures figures) { written_.ps1 = std::move(figures); }

  /// Gives the files their names, in the order they were added.
  Result<WrittenFiles> commit();

 private:
  struct Staged {
    std::filesystem::path path;
    std::unique_ptr<TemporaryFile> file;
    /// Has an owner for a shared file.
    FileContents shared = {};
  };

  Result<Sink*> start(const std::filesystem::path& path, bool is_unnamed);
  Result<void> close_last();
  Result<void> make_folder(const std::filesystem::path& folder);

  WriteOptions options_;
  std::vector<Staged> staged_;
  std::vector<std::filesystem::path> made_folders_;
  std::unique_ptr<Sink> sink_;
  WrittenFiles written_;
  /// The sink's file, if it has no name yet.
  std::FILE* unnamed_ = nullptr;
};

/// Fails if no file can be written at this path, or one is there and may not be replaced.
Result<void> check_destination(const std::filesystem::path& path, bool overwrite);

}  // namespace trilace::io
