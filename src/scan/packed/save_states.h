// Emulators' save states. They hold the console's memory, where a game has unpacked its own data,
// and its VRAM, where it has loaded its textures.

#pragma once

#include <optional>
#include <string>

#include "scan/data.h"

namespace trilace::scan {

/// By the first bytes. A state in gzip is one once it is unpacked.
bool is_save_state(std::string_view head);

/// Its bytes, without the emulator's own compression.
Result<std::string> unpack_save_state(const Data& state);

/// Where the 1 MiB of VRAM starts in those.
std::optional<std::size_t> find_vram(std::string_view state);

}  // namespace trilace::scan
