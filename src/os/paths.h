// Questions about paths that any `Files` can answer.

#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "trilace/files.h"

namespace trilace::io {

/// Names the file in an error that does not.
Error with_path(const std::filesystem::path& path, const Error& error);
Error cannot_read(const std::filesystem::path& path, std::string_view cause);
Error cannot_write(const std::filesystem::path& path, std::string_view cause);

std::vector<std::string> texts_of(std::span<const std::filesystem::path> paths);

/// In any letter case. `extension` is lower case, with its dot.
bool has_extension(const std::filesystem::path& path, std::string_view extension);

/// These follow symbolic links.
bool is_file(Files& files, const std::filesystem::path& path);
bool is_folder(Files& files, const std::filesystem::path& path);

/// Whether anything has this name, even a link that leads nowhere.
bool is_taken(Files& files, const std::filesystem::path& path);

/// The absolute folder that holds this file.
std::filesystem::path folder_of(Files& files, const std::filesystem::path& file);

/// Symbolic links are resolved in both, and neither need exist. Empty if there is no such path.
std::filesystem::path relative_path(Files& files, const std::filesystem::path& path,
                                    const std::filesystem::path& folder);
bool is_inside(Files& files, const std::filesystem::path& path,
               const std::filesystem::path& folder);

/// These are false unless the files are regular ones that can be read.
bool file_holds(Files& files, const std::filesystem::path& path, std::string_view bytes);
bool have_same_bytes(Files& files, const std::filesystem::path& a, const std::filesystem::path& b);

/// In no order. None if the folder cannot be listed.
std::vector<std::filesystem::path> entries_of(Files& files, const std::filesystem::path& folder);

/// Makes the folder and those above it. `made` gets each new one, outermost first.
std::error_code make_folders(Files& files, const std::filesystem::path& folder,
                             std::vector<std::filesystem::path>* made = nullptr);

}  // namespace trilace::io
