// Exporters leave paths in links, comments and metadata. A page that holds those files would tell
// of their author's folders.

#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "trilace/files.h"
#include "trilace/result.h"

namespace trilace::render {

/// The text with each path that is absolute, or leaves its folder, cut to its last part. Nothing if
/// it has none.
std::optional<std::string> cut_paths(std::string_view text);

/// The same for the text in a mesh file or a material library. `name` tells its format.
Result<std::optional<std::string>> cut_paths_in_file(const FileContents& file,
                                                     const std::filesystem::path& name);

}  // namespace trilace::render
