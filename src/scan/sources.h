#pragma once

#include "scan/discs/cue_sheet.h"
#include "trilace/scan.h"

namespace trilace::scan {

/// A file to search, or a cue sheet with its files.
struct SourceFile {
  std::filesystem::path path;
  /// From the last part of the path that was given.
  std::filesystem::path short_path;
  /// Of a sheet, that of its files.
  std::uint64_t size = 0;
  std::optional<CueSheet> sheet = {};
  /// For each of the sheet's files. Empty if it is missing, or is searched with another sheet.
  std::vector<std::filesystem::path> sheet_paths = {};
};

/// Each file once, and none that one of the sheets names. In folders, links to folders are not
/// followed, and pipes and devices are passed over.
std::vector<SourceFile> list_sources(std::span<const std::filesystem::path> paths,
                                     const ScanOptions& options, Findings& findings);

}  // namespace trilace::scan
