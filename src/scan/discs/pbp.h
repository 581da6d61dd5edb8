// A PBP is a program for the PSP. One for its emulator holds up to five raw disc images.

#pragma once

#include "scan/data.h"

namespace trilace::scan {

inline constexpr std::string_view pbp_mark{"\0PBP", 4};

/// The images, which are inflated as they are read. None if it is another kind of program.
Result<std::vector<SharedData>> pbp_images(const SharedData& file);

}  // namespace trilace::scan
