#pragma once

#include "scan/discs/disc.h"

namespace trilace::scan {

struct DiscFile {
  /// Empty for data that is in no file.
  std::string path;
  /// At least one, within the disc.
  std::vector<Range> ranges;
};

/// The files of each track's ISO 9660 file system and all the data between them, in the disc's
/// order. What a damaged record should have named is among the data between.
std::vector<DiscFile> list_disc(const Disc& disc, const Location& place, Findings& findings);

}  // namespace trilace::scan
