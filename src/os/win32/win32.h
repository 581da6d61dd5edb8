// What the files of this folder share.

#pragma once

#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include "trilace/files.h"

namespace trilace::io::win32 {

/// As a POSIX error where one means the same, so that messages are those of other systems.
std::error_code last_error();

inline std::error_code error_unless(BOOL has_succeeded) {
  return has_succeeded != 0 ? std::error_code() : last_error();
}

/// Half of a surrogate pair becomes U+FFFD, and so do bytes that are not UTF-8.
std::string utf8_of(std::wstring_view text);
std::wstring utf16_of(std::string_view text);

/// Absolute, with no `.` or `..`. Empty if there is no such path.
std::wstring full_path(const std::filesystem::path& path);

/// The form for the system's calls, which has no limit of 260 characters. A name that Windows
/// forbids gives one that every call refuses. A colon would otherwise name a hidden stream of a
/// file.
std::wstring extended_path(const std::filesystem::path& path);

struct HandleCloser {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, HandleCloser>;

/// Null on failure. As on POSIX, others may read, write, rename and remove the file meanwhile.
Handle open_handle(const std::filesystem::path& path, DWORD access,
                   DWORD disposition = OPEN_EXISTING, DWORD flags = FILE_FLAG_BACKUP_SEMANTICS);

/// Maps the `size` bytes of an open file, with padding. Gives nothing if the system will not.
std::optional<FileContents> map_handle(HANDLE file, std::size_t size);

}  // namespace trilace::io::win32
