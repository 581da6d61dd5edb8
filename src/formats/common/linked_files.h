// Files that an asset names: its buffers and images.

#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "os/paths.h"
#include "trilace/material.h"
#include "trilace/result.h"

namespace trilace::io {

/// True for "https://..." and the like, but not for "file://...".
bool has_scheme(std::string_view name);

std::filesystem::path with_slashes(std::string_view path);

/// The regular file that `path` names from `folder`, with symbolic links resolved.
std::optional<std::filesystem::path> find_linked_file(Files& files,
                                                      const std::filesystem::path& folder,
                                                      std::string_view path);

/// The same with no link resolved, and whether or not there is such a file.
std::filesystem::path linked_path(Files& files, const std::filesystem::path& folder,
                                  std::string_view path);

/// Why a file outside its asset's folder is refused.
std::string outside_folder_cause(std::string_view path);

/// The file of a linked texture; nothing if it is embedded or not found. Fails if the file lies
/// outside its asset's folder, unless `outside_files` or the map's digest allows that. The error
/// names no asset.
Result<std::optional<std::filesystem::path>> find_texture_file(Files& files, const TextureMap& map,
                                                               bool outside_files);

std::uint64_t digest_of(std::span<const std::byte> bytes);

/// For `TextureMap::digest`; 0 if the file cannot be read.
std::uint64_t digest_of_file(Files& files, const std::filesystem::path& file);

struct ImageType {
  std::string_view media_type;
  std::string_view extension;
};

/// By the first bytes. Both fields are empty for an unknown type.
ImageType image_type_of(std::string_view bytes);

/// The image's extension, or ".img" for an unknown type.
std::string_view image_extension_of(std::string_view bytes);

/// `path`, if it plainly names an image inside `folder`.
std::optional<std::filesystem::path> plain_image_path(Files& files, std::string_view path,
                                                      const std::filesystem::path& folder);

/// The path from `folder` for a copy of an image that its asset knows as `path`. That is kept if it
/// is plain. Any other gives way to a name made from the bytes.
std::string safe_image_path(Files& files, std::string_view path, std::string_view bytes,
                            const std::filesystem::path& folder);

}  // namespace trilace::io
