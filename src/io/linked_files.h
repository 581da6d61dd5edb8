// Files that an asset names: its buffers and images.

#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "trilace/result.h"

namespace trilace::io {

/// The regular file that `path` names from `folder`, with symbolic links resolved.
std::optional<std::filesystem::path> find_linked_file(const std::filesystem::path& folder,
                                                      std::string_view path);

/// Symbolic links are resolved in both. Neither need exist.
bool is_inside(const std::filesystem::path& path, const std::filesystem::path& folder);

/// Why a file outside its asset's folder is refused.
std::string outside_folder_cause(std::string_view path);

struct ImageType {
  std::string_view media_type;
  std::string_view extension;
};

/// By the first bytes. Both fields are empty for an unknown type.
ImageType image_type_of(std::string_view bytes);

/// The image's extension, or ".img" for an unknown type.
std::string_view image_extension_of(std::string_view bytes);

/// The path from `folder` for a copy of an image that its asset knows as `path`. That is kept if it
/// plainly names an image inside the folder. Any other gives way to a name made from the bytes.
std::string safe_image_path(std::string_view path, std::string_view bytes,
                            const std::filesystem::path& folder);

/// In any letter case. `extension` is lower case, with its dot.
bool has_extension(const std::filesystem::path& path, std::string_view extension);

bool is_same_folder(const std::filesystem::path& a, const std::filesystem::path& b);

/// The absolute folder that holds this file.
std::filesystem::path folder_of(const std::filesystem::path& file);

}  // namespace trilace::io
