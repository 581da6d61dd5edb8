#include "os/win32/win32.h"

#include <algorithm>

namespace trilace::io::win32 {

std::error_code last_error() {
  const DWORD code = GetLastError();
  switch (code) {
    case ERROR_PATH_NOT_FOUND:
      return make_error_code(std::errc::no_such_file_or_directory);
    case ERROR_DIRECTORY:
      return make_error_code(std::errc::not_a_directory);
    case ERROR_HANDLE_DISK_FULL:
      return make_error_code(std::errc::no_space_on_device);
    case ERROR_INVALID_NAME:
    case ERROR_SHARING_VIOLATION:
    case ERROR_USER_MAPPED_FILE:
      // Windows' own words say more.
      return {static_cast<int>(code), std::system_category()};
    default:
      break;
  }
  const std::error_code own(static_cast<int>(code), std::system_category());
  const std::error_condition same = own.default_error_condition();
  return same.category() == std::generic_category() ? std::error_code(same.value(), same.category())
                                                    : own;
}

std::string utf8_of(std::wstring_view text) {
  std::string bytes(3 * text.size(), '\0');
  bytes.resize(static_cast<std::size_t>(
      WideCharToMultiByte(CP_UTF8, 0, text.data(), static_cast<int>(text.size()), bytes.data(),
                          static_cast<int>(bytes.size()), nullptr, nullptr)));
  return bytes;
}

std::wstring utf16_of(std::string_view text) {
  std::wstring units(text.size(), L'\0');
  const auto size = static_cast<int>(text.size());
  units.resize(static_cast<std::size_t>(
      MultiByteToWideChar(CP_UTF8, 0, text.data(), size, units.data(), size)));
  return units;
}

std::wstring full_path(const std::filesystem::path& path) {
  const std::wstring& given = path.native();
  if (given.empty()) return given;
  std::wstring full(GetFullPathNameW(given.c_str(), 0, nullptr, nullptr), L'\0');
  const DWORD size =
      GetFullPathNameW(given.c_str(), static_cast<DWORD>(full.size()), full.data(), nullptr);
  full.resize(size < full.size() ? size : 0);
  return full;
}

std::wstring extended_path(const std::filesystem::path& path) {
  std::wstring full = full_path(path);
  if (full.starts_with(LR"(\\.\)") || full.empty()) return full;
  if (!full.starts_with(LR"(\\?\)")) {
    full = full.starts_with(LR"(\\)") ? LR"(\\?\UNC)" + full.substr(1) : LR"(\\?\)" + full;
  }
  constexpr std::ptrdiff_t past_drive = 6;
  if (std::ssize(full) > past_drive)
    std::replace(full.begin() + past_drive, full.end(), L':', L'|');
  return full;
}

Handle open_handle(const std::filesystem::path& path, DWORD access, DWORD disposition,
                   DWORD flags) {
  HANDLE handle = CreateFileW(extended_path(path).c_str(), access,
                              FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                              disposition, flags, nullptr);
  return Handle(handle == INVALID_HANDLE_VALUE ? nullptr : handle);
}

}  // namespace trilace::io::win32
