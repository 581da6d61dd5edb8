// Pages are shared, so they do not tell where their files were.

#pragma once

#include <filesystem>
#include <string_view>

#include "trilace/files.h"

namespace trilace::render {

/// A path that an asset holds. Of one that is absolute or leaves the asset's folder, the last part.
std::string_view shown_link(std::string_view path);

/// The way to `given` from the folder of `source`. If that would pass through the top of the file
/// system, where users' names are, only the last part.
std::filesystem::path shown_path(Files& files, const std::filesystem::path& given,
                                 const std::filesystem::path& source);

}  // namespace trilace::render
