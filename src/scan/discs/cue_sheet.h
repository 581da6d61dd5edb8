#pragma once

#include "scan/findings.h"

namespace trilace::scan {

/// A run of sectors of one kind, up to the next run or the end of its file.
struct CueRun {
  /// In its file.
  std::uint32_t first_sector = 0;
  std::uint32_t sector_size = 0;
  bool is_data = false;
  /// The gap before a track.
  bool is_gap = false;
  /// Sectors before it that are on the disc but not in the file.
  std::uint32_t left_out = 0;
  std::size_t line = 0;
};

struct CueFile {
  std::string name;
  std::size_t line = 0;
  /// At least one, in rising order from sector 0.
  std::vector<CueRun> runs = {};

  bool has_data() const { return std::ranges::any_of(runs, &CueRun::is_data); }
};

/// What a path that was written on any system may mean, best first.
std::vector<std::filesystem::path> spellings_of(const std::string& written, bool may_leave_folder);

struct CueSheet {
  std::vector<CueFile> files;

  /// Where a file may be, from the sheet's folder, best first. Letter case is left to the caller.
  /// Sheets are often made on another system, or renamed together with their one file.
  std::vector<std::filesystem::path> spellings(const CueFile& file,
                                               const std::filesystem::path& sheet,
                                               bool may_leave_folder) const;
};

inline constexpr std::size_t largest_sheet = std::size_t{1} << 20;

bool has_sheet_name(const std::filesystem::path& path);

/// Nothing if the bytes are not text: games have `.cue` files of their own.
std::optional<Result<CueSheet>> parse_cue_sheet(std::string_view bytes);

/// An error, or only a warning if the file has nothing but sound.
void report_missing(const CueFile& file, const Location& sheet, Findings& findings);

}  // namespace trilace::scan
