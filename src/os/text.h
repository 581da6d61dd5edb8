// Text encodings and letter case.

#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "trilace/files.h"

namespace trilace::io {

/// Whether the bytes start with a UTF-16 byte-order mark.
bool is_marked_utf16(std::string_view bytes);

/// A text file without its byte-order mark and its trailing NULs and Ctrl-Z. UTF-16 becomes UTF-8,
/// and any other encoding stays as it is. Gives nothing if it is marked as UTF-16 but is not.
std::optional<FileContents> decode_text(FileContents file);

bool is_utf8(std::string_view text);
/// What is not UTF-8 is taken for Latin-1.
std::string to_utf8(std::string_view text);

inline constexpr bool is_windows = std::filesystem::path::preferred_separator != '/';

/// Windows allows none of these in a name.
inline constexpr std::string_view reserved_letters = "<>:\"|?*";
/// Whether Windows takes a name for a device, whatever follows its first dot.
bool is_device_name(std::string_view part);

/// A name from inside a file, as text that `std::filesystem::path` takes. It changes only on
/// Windows, where that must be UTF-8, and where `//host/share` would send the user's login to that
/// host.
std::string path_text(std::string_view name);

/// Only ASCII letters change, so any encoding may pass through.
constexpr char lower_letter(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

constexpr bool is_letter_or_digit(char c) {
  return (lower_letter(c) >= 'a' && lower_letter(c) <= 'z') || (c >= '0' && c <= '9');
}

inline std::string lower_case(std::string text) {
  for (char& c : text) c = lower_letter(c);
  return text;
}

}  // namespace trilace::io
