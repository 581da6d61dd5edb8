#pragma once

#include <deque>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "formats/output/output_plan.h"
#include "os/paths.h"
#include "os/sink.h"
#include "os/temporary_file.h"
#include "trilace/mesh_file.h"

namespace trilace::io {

/// Gives the path by which to name a companion, for the path that the set gave it.
using CompanionPath = std::function<std::filesystem::path(const std::filesystem::path&)>;
/// Prints text that may name companions. If one of those replaces a file, it is called a second
/// time, for the version that stands in while that happens.
using Printer = std::function<void(Sink&, const CompanionPath&)>;

/// Files that appear together or not at all. Those not committed are removed with the set.
class OutputSet {
 public:
  /// For files that the user named, with no companions or parts.
  explicit OutputSet(const WriteOptions& options);
  /// For `job.output` and whatever comes with it. A plan in the options takes the job's place.
  OutputSet(const WriteOptions& options, const OutputPlan::Job& job);
  OutputSet(const OutputSet&) = delete;
  OutputSet& operator=(const OutputSet&) = delete;
  ~OutputSet();

  const WriteOptions& options() const { return options_; }
  Files& files() const { return options_.files; }
  void set_encoding(Encoding encoding) { options_.encoding = encoding; }
  /// That of the file which the meshes came from.
  const Preamble& preamble() const { return preamble_; }
  void set_preamble(const Preamble& preamble) { preamble_ = preamble; }
  /// Only for a set with a job.
  OutputPlan& plan() const { return *options_.plan; }
  /// Whether the file at `path` is the job's input as well as its output.
  bool is_in_place(const std::filesystem::path& path) const {
    return path == output_ && plan().is_in_place(path);
  }

  /// The paths of `count` files of the output's format: the output's own for one, else numbered
  /// ones. Fails if the run has another use for one. Notes those that an earlier run left over.
  Result<std::vector<std::filesystem::path>> name_parts(std::size_t count);

  /// Of the files added so far.
  std::vector<std::filesystem::path> paths() const;
  /// A file at this path may be replaced only by the same bytes. `cause` says why.
  void protect(const std::filesystem::path& path, std::string_view cause);
  /// Keeps every companion off this path, even if it is free.
  void withhold(const std::filesystem::path& path) { companion_paths_.insert(path); }

  /// Checks the path and starts a file under a temporary name. The sink lasts until the next call.
  /// Add a main file after its companions, and name them only in `print_start`.
  Result<Sink*> add(const std::filesystem::path& path, const Printer& print_start = {});
  /// The same for a file whose bytes are at hand.
  Result<void> add_bytes(const std::filesystem::path& path, std::string_view bytes);
  /// The same for a file that takes long to write. Where the system allows, it has no name at all
  /// until it is whole, so that even a process that is killed leaves nothing.
  Result<Sink*> add_unnamed(const std::filesystem::path& path);

  /// Adds a buffer or a material library of `asset`, and returns its path, which may not be the
  /// usual one but is in the same folder.
  Result<std::filesystem::path> add_companion(const std::filesystem::path& asset,
                                              const std::filesystem::path& usual_path,
                                              const Printer& print);

  /// The same for a file that other sets may bring too, such as a texture; its folders are made.
  /// If one with these bytes is there, now or on `commit`, it is left alone and is no conflict.
  Result<std::filesystem::path> add_shared(
      const std::filesystem::path& asset, const std::filesystem::path& usual_path,
      const FileContents& contents,
      OutputPlan::Companion::Kind kind = OutputPlan::Companion::Kind::shared);

  /// Notes something of the mesh that the files do not hold.
  void lose(std::string_view what);
  /// The same for what does not stand in the way of rewriting a file in place: a way of storing
  /// the mesh, or something that an option asked to drop.
  void lose_harmlessly(std::string_view what);
  /// What `lose` has noted.
  const std::vector<std::string>& losses() const { return losses_; }

  void warn(std::string warning) { written_.warnings.push_back(std::move(warning)); }
  void note(const QuantizationError& error) { written_.quantization_error = error; }
  void note_growth_avoided(std::uintmax_t bytes) { written_.growth_avoided = bytes; }
  void note(Ps1Statistics figures) { written_.ps1 = std::move(figures); }

  /// Gives the files their names. Wherever the process is killed, each main file is the old one or
  /// a new one, and the companions that it names are those that go with it.
  Result<WrittenFiles> commit();

 private:
  using Action = OutputPlan::Placement::Action;

  struct Staged {
    std::filesystem::path path;
    /// Null for a shared file that is there already.
    std::unique_ptr<TemporaryFile> file;
    /// Only for a companion.
    std::optional<Action> action = {};
    /// The version that names companions by their interim paths, or that lies at such a path.
    std::unique_ptr<TemporaryFile> interim = {};
    /// Only for a companion that such a version names.
    std::filesystem::path interim_path = {};
    /// The bytes of `file` that the printer gave. The rest are the same in both versions.
    std::size_t printed = 0;
    /// Has an owner for a shared file.
    FileContents shared = {};
  };

  Result<Sink*> start(const std::filesystem::path& path, OpenMode mode = OpenMode::create);
  Result<void> print_both_versions(const Printer& print);
  Result<void> close_last();
  Result<Sink> open_sink(const std::filesystem::path& path, const TemporaryFile& file,
                         OpenMode mode);
  Result<OutputPlan::Placement> place(const OutputPlan::Companion& companion);
  void note_stale_parts(std::size_t count);
  Result<void> finish_interim(Staged& staged);
  Result<void> check_again(Staged& staged);
  Result<void> rename_all();
  /// Each main file with a companion of the old one that the set does not bring again.
  std::vector<std::pair<std::filesystem::path, std::filesystem::path>> find_orphans();
  void note_if_orphaned(const std::filesystem::path& asset, const std::filesystem::path& file);

  WriteOptions options_;
  Preamble preamble_;
  std::filesystem::path output_;
  std::unique_ptr<OutputPlan> own_plan_;
  std::deque<Staged> staged_;
  std::set<std::filesystem::path> companion_paths_;
  /// The companions that differ, or name files that differ, from what is at their paths.
  std::map<std::filesystem::path, Staged*> changing_;
  std::multimap<std::filesystem::path, const Staged*> shared_by_usual_path_;
  std::map<std::filesystem::path, std::string> protected_;
  /// Interim files of a run that was killed.
  std::vector<std::filesystem::path> leftovers_;
  std::vector<std::filesystem::path> made_folders_;
  std::optional<Sink> sink_;
  WrittenFiles written_;
  std::vector<std::string> losses_;
};

/// Fails if no file can be written at this path, or one is there and may not be replaced.
Result<void> check_destination(Files& files, const std::filesystem::path& path, bool overwrite);

}  // namespace trilace::io
