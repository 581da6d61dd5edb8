// Which of the models in a folder each of its TOD, VDF and NDF files is for.

#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formats/ps1/name_matching.h"
#include "trilace/files.h"

namespace trilace::io {

struct LooseMotion {
  /// `objects` is how many the model has.
  bool is_for(const std::filesystem::path& model, std::size_t objects) const;

  std::filesystem::path path;
  MotionOwner owner;
  /// If `scan` extracted it with models, the stem that they share, and the one that it lay beside.
  std::optional<std::string> source = {};
  std::optional<std::filesystem::path> adjacent_model = {};
};

bool takes_tods(const std::filesystem::path& file);
bool is_motion_file(const std::filesystem::path& file);

/// `paths` are the folder's files, sorted.
std::vector<LooseMotion> loose_motions(Files& files, std::span<const std::filesystem::path> paths);

}  // namespace trilace::io
