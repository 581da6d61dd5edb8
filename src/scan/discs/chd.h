// CHD, MAME's compressed disc image. Its own tool, chdman, unpacks it into a temporary file.

#pragma once

#include "scan/discs/disc.h"

namespace trilace::scan {

inline constexpr std::string_view chd_mark = "MComprHD";

/// `file` is its path among the system's files, or is empty if it has none.
Result<std::shared_ptr<const Disc>> unpack_chd(const Data& packed,
                                               const std::filesystem::path& file,
                                               const Location& place, Findings& findings,
                                               const Context& context);

}  // namespace trilace::scan
