// All that the room asks of the operating system beyond the standard library.

#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "trilace/result.h"

namespace trilace::io {

/// So many zero bytes follow a file's contents, so that parsers may look ahead unchecked.
inline constexpr std::size_t file_padding = 64;

struct FileContents {
  std::string_view bytes;
  std::shared_ptr<const void> owner;
};

Result<FileContents> load_file(const std::filesystem::path& path);

/// Adds the padding to bytes that are already in memory.
FileContents padded_contents(std::string bytes);

/// `text` starts with a byte-order mark. Gives nothing if it is not valid UTF-16.
std::optional<std::string> utf16_to_utf8(std::string_view text);

/// Async-signal-safe, unlike `std::filesystem::remove`.
void remove_file_in_handler(const char* path) noexcept;

/// False if the folder is known to refuse new files; `errno` then says why.
bool can_create_files_in(const std::filesystem::path& folder);

/// A hint that all of this memory is about to be written: one call is cheaper than a fault a page.
void prefault(void* memory, std::size_t size);

/// Reserves room for `count` values that will all be written.
template <class T>
void reserve_to_fill(std::vector<T>& values, std::size_t count) {
  values.reserve(count);
  prefault(values.data(), count * sizeof(T));
}

}  // namespace trilace::io
