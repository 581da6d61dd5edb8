#include "os/process.h"

#include <fcntl.h>
#include <io.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "os/temporary_file.h"
#include "os/win32/win32.h"

// It needs windows.h first.
#include <shellapi.h>

namespace trilace::io {
namespace win32 {
namespace {

/// The console outlives the command.
UINT earlier_code_page = 0;

void restore_code_page() {
  if (earlier_code_page != 0) SetConsoleOutputCP(earlier_code_page);
}

BOOL WINAPI stop_on_request(DWORD /*event*/) {
  // First, since the write may wait.
  DWORD written = 0;
  WriteFile(GetStdHandle(STD_ERROR_HANDLE), stop_notice.data(),
            static_cast<DWORD>(stop_notice.size()), &written, nullptr);
  restore_code_page();
  const RenamingTurn turn;
  discard_pending_files(turn);
  // At once, since the other threads go on working, and would make more files.
  return TerminateProcess(GetCurrentProcess(), CONTROL_C_EXIT);
}

/// Windows' own matching also tries the short names, so that `*.glt` would give `a.gltf`.
bool matches(std::wstring_view pattern, std::wstring_view name) {
  const auto is_same = [](wchar_t a, wchar_t b) {
    return a == L'?' || CompareStringOrdinal(&a, 1, &b, 1, TRUE) == CSTR_EQUAL;
  };
  std::size_t after_star = std::wstring_view::npos;
  std::size_t retry = 0;
  std::size_t at = 0;
  for (std::size_t i = 0; i < name.size();) {
    if (at < pattern.size() && pattern[at] == L'*') {
      after_star = ++at;
      retry = i;
    } else if (at < pattern.size() && is_same(pattern[at], name[i])) {
      ++at;
      ++i;
    } else if (after_star != std::wstring_view::npos) {
      at = after_star;
      i = ++retry;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of(L'*', at) == std::wstring_view::npos;
}

/// The paths that start with `done`, and go on as `rest` says.
void expand(const std::wstring& done, std::wstring_view rest, std::vector<std::string>& paths) {
  const std::size_t wildcard = rest.find_first_of(L"*?");
  if (wildcard == std::wstring_view::npos) {
    const std::wstring path = done + std::wstring(rest);
    if (system_files().link_status(path).kind != FileKind::none) paths.push_back(utf8_of(path));
    return;
  }
  const std::size_t start = rest.find_last_of(L"/\\:", wildcard) + 1;
  const std::size_t end = std::min(rest.find_first_of(L"/\\", wildcard), rest.size());
  const std::wstring folder = done + std::wstring(rest.substr(0, start));
  const std::wstring_view pattern = rest.substr(start, end - start);
  std::error_code ignored;
  for (const FolderEntry& entry : system_files().list(folder.empty() ? L"." : folder, ignored)) {
    const std::wstring name = entry.path.filename().native();
    const bool is_hidden = name.starts_with(L'.') && !pattern.starts_with(L'.');
    if (!is_hidden && matches(pattern, name)) expand(folder + name, rest.substr(end), paths);
  }
}

/// As in a POSIX shell, a pattern that matches nothing stays as it is.
void add_argument(std::wstring_view word, std::vector<std::string>& words) {
  const std::wstring prefix(word.starts_with(LR"(\\?\)") ? word.substr(0, 4) : L"");
  const std::wstring_view rest = word.substr(prefix.size());
  std::vector<std::string> paths;
  if (!word.starts_with(L'-') && rest.find_first_of(L"*?") != std::wstring_view::npos) {
    expand(prefix, rest, paths);
  }
  if (paths.empty()) paths.push_back(utf8_of(word));
  std::ranges::sort(paths);
  words.insert(words.end(), paths.begin(), paths.end());
}

}  // namespace
}  // namespace win32

std::vector<std::string> start_command(int /*argc*/, const char* const* /*argv*/) {
  using namespace win32;
  SetConsoleCtrlHandler(stop_on_request, TRUE);
  for (std::FILE* const stream : {stdin, stdout, stderr}) _setmode(_fileno(stream), _O_BINARY);
  earlier_code_page = GetConsoleOutputCP();
  SetConsoleOutputCP(CP_UTF8);
  std::atexit(restore_code_page);

  int count = 0;
  wchar_t** const given = CommandLineToArgvW(GetCommandLineW(), &count);
  std::vector<std::string> words;
  for (int i = 1; i < count; ++i) add_argument(given[i], words);
  LocalFree(given);
  return words;
}

bool is_standard_error_a_terminal() {
  // `_isatty` takes NUL for one.
  DWORD mode = 0;
  return GetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), &mode) != 0;
}

}  // namespace trilace::io
