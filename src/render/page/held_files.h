// The page runs the command's own pipeline, so it holds a mesh as files.

#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "trilace/view.h"

namespace trilace::render {

struct HeldFiles {
  /// By their paths from the mesh's folder.
  std::map<std::filesystem::path, FileContents> files = {};
  /// The one to open.
  std::filesystem::path input = {};
  /// The options that it is read with, by their names in the table of verbs.
  std::vector<std::pair<std::string_view, std::string>> arguments = {};
  /// If it is not the user's own file, why. No command then gives the page's results.
  std::string why_copied = {};

  std::uint64_t size() const;
  /// As the member "files" of a payload.
  void append_json(std::string& json) const;
};

/// `options.source`, which can be read, with the files that it needs. The result has none, and says
/// why, if they would tell where they were or hold more than the mesh. `reading` has companions.
Result<HeldFiles> hold_originals(const ViewOptions& options, const ReadOptions& reading);

/// A GLB of the scene, in which each path that leaves its folder is cut to its last part.
Result<HeldFiles> hold_copy(Scene scene, const ViewOptions& options);

}  // namespace trilace::render
