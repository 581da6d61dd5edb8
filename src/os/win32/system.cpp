#include "os/system.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <clocale>
#include <memory>

#include "os/temporary_file.h"
#include "os/win32/win32.h"

// It needs windows.h first.
#include <shellapi.h>

namespace trilace::io {
namespace win32 {
namespace {

struct ThreadLocale {
  int mode = 0;
  std::string name;
};

/// As `CommandLineToArgvW` takes it apart: backslashes are doubled only before a quote.
std::wstring quoted(std::wstring_view word) {
  std::wstring text = L"\"";
  std::size_t backslashes = 0;
  for (const wchar_t letter : word) {
    if (letter == L'"') text.append(backslashes + 1, L'\\');
    backslashes = letter == L'\\' ? backslashes + 1 : 0;
    text += letter;
  }
  return text.append(backslashes, L'\\') + L'"';
}

/// Only in the folders of PATH. Windows would look in the working folder first, among the data.
std::wstring find_program(std::string_view name) {
  std::wstring folders(GetEnvironmentVariableW(L"PATH", nullptr, 0), L'\0');
  GetEnvironmentVariableW(L"PATH", folders.data(), static_cast<DWORD>(folders.size()));
  std::wstring path(UNICODE_STRING_MAX_CHARS, L'\0');
  path.resize(folders.size() <= 1
                  ? 0
                  : SearchPathW(folders.c_str(), utf16_of(name).c_str(), L".exe",
                                static_cast<DWORD>(path.size()), path.data(), nullptr));
  return path;
}

/// The end of what the process writes there.
std::string read_until_ended(HANDLE from, HANDLE process, const std::function<bool()>& goes_on) {
  constexpr DWORD patience_milliseconds = 20;
  std::string text;
  std::array<char, 1024> block;
  for (bool has_ended = false; !has_ended;) {
    if (!goes_on()) TerminateProcess(process, 1);
    has_ended = WaitForSingleObject(process, patience_milliseconds) != WAIT_TIMEOUT;
    DWORD count = 0;
    while (PeekNamedPipe(from, nullptr, 0, nullptr, &count, nullptr) != 0 && count != 0 &&
           ReadFile(from, block.data(), static_cast<DWORD>(block.size()), &count, nullptr) != 0) {
      text.erase(0, text.size() - std::min(text.size(), block.size()));
      text.append(block.data(), count);
    }
  }
  return text;
}

}  // namespace
}  // namespace win32

void release_freed_memory() {}
void prefault(void* /*memory*/, std::size_t /*size*/) {}

// Ctrl-C comes on a thread of its own, and so interrupts none.
SignalsHeld::SignalsHeld() = default;
SignalsHeld::~SignalsHeld() = default;

Utf8Locale::Utf8Locale()
    : before_(new win32::ThreadLocale{_configthreadlocale(_ENABLE_PER_THREAD_LOCALE),
                                      std::setlocale(LC_CTYPE, nullptr)}) {
  std::setlocale(LC_CTYPE, ".utf8");
}

Utf8Locale::~Utf8Locale() {
  const std::unique_ptr<win32::ThreadLocale> before(static_cast<win32::ThreadLocale*>(before_));
  std::setlocale(LC_CTYPE, before->name.c_str());
  _configthreadlocale(before->mode);
}

void remove_file_in_handler(const char* path) noexcept { system_files().remove(path); }

std::optional<std::int64_t> standard_output_size() {
  HANDLE output = GetStdHandle(STD_OUTPUT_HANDLE);
  LARGE_INTEGER size = {};
  if (GetFileType(output) != FILE_TYPE_DISK || GetFileSizeEx(output, &size) == 0)
    return std::nullopt;
  return size.QuadPart;
}

bool truncate_standard_output(std::int64_t size) {
  HANDLE output = GetStdHandle(STD_OUTPUT_HANDLE);
  LARGE_INTEGER end = {};
  end.QuadPart = size;
  return SetFilePointerEx(output, end, nullptr, FILE_BEGIN) != 0 && SetEndOfFile(output) != 0;
}

Result<std::filesystem::path> make_private_folder() {
  // Each user has a folder of temporary files that others cannot enter.
  const std::filesystem::path parent = system_files().temporary_folder();
  std::filesystem::path folder = temporary_name_beside(parent / "a");
  const std::error_code error = system_files().make_folder(folder);
  if (!error) return folder;
  return Error{ErrorKind::file_system,
               fmt::format("{}: cannot make a folder: {}", parent.string(), error.message())};
}

Result<void> open_on_desktop(const std::filesystem::path& path) {
  const std::filesystem::path file = system_files().absolute(path);
  SHELLEXECUTEINFOW request = {};
  request.cbSize = sizeof(request);
  request.fMask = SEE_MASK_NOASYNC | SEE_MASK_FLAG_NO_UI;
  request.lpFile = file.c_str();
  request.nShow = SW_SHOWNORMAL;
  if (ShellExecuteExW(&request) != 0) return {};
  const std::error_code error = win32::last_error();
  return Error{ErrorKind::file_system,
               fmt::format("{}: cannot open it: {}", file.string(), error.message())};
}

ProgramOutcome run_program(std::span<const std::string> words,
                           const std::function<bool()>& goes_on) {
  using namespace win32;
  const std::wstring program = find_program(words[0]);
  if (program.empty()) return {};
  std::wstring line;
  for (const std::string& word : words) line += win32::quoted(utf16_of(word)) + L' ';

  HANDLE from = nullptr;
  HANDLE to = nullptr;
  if (CreatePipe(&from, &to, nullptr, 0) == 0) return {true, false, last_error().message()};
  const std::array ends{Handle(from), Handle(to)};
  SetHandleInformation(to, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  STARTUPINFOW start = {};
  start.cb = sizeof(start);
  start.dwFlags = STARTF_USESTDHANDLES;
  start.hStdError = to;
  PROCESS_INFORMATION child = {};
  if (CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, TRUE, 0, nullptr, nullptr,
                     &start, &child) == 0) {
    return {true, false, last_error().message()};
  }
  const std::array handles{Handle(child.hProcess), Handle(child.hThread)};
  std::string complaint = read_until_ended(from, child.hProcess, goes_on);
  DWORD status = 1;
  GetExitCodeProcess(child.hProcess, &status);
  return {true, status == 0, std::move(complaint)};
}

}  // namespace trilace::io
