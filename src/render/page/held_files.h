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
  /// If they are not the user's own files, what they are. No command then gives the page's results.
  std::string difference = {};
  /// What a copy has lost.
  std::vector<std::string> not_kept = {};

  std::uint64_t size() const;
  /// As the member "files" of a payload.
  void append_json(std::string& json) const;
};

/// `source`, which can be read, with the files that it needs. The result has none, and says why, if
/// only a copy will do. `reading` has companions.
Result<HeldFiles> hold_originals(const std::filesystem::path& source, const CompanionPaths& given,
                                 const ReadOptions& reading);

/// A GLB of the scene, or a PLY of a mesh with doubles and no materials.
Result<HeldFiles> hold_copy(Scene scene, const ViewOptions& options);

}  // namespace trilace::render
