// What trilace asks of the operating system besides `Files`: signals, memory hints, the desktop.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "trilace/files.h"

namespace trilace::io {

/// A hint to give the system back the memory that has been freed.
void release_freed_memory();

/// Fills a buffer with the next bytes of an input, and returns how many: fewer only at its end.
using InputStream = std::function<Result<std::size_t>(std::span<char>)>;

/// Reads to the end, since a pipe has no size.
Result<FileContents> read_to_end(std::size_t expected_size, const InputStream& stream);

/// What `OpenFile::read_at` then gives.
std::error_code file_ends_too_soon();

/// For reading a file or a pipe once, in bounded memory. "-" is standard input. Errors call it
/// `name`.
Result<InputStream> open_input_stream(Files& files, const std::filesystem::path& path,
                                      const std::string& name);
/// The same, for the system's files.
Result<InputStream> open_system_stream(const std::filesystem::path& path, const std::string& name);

/// Nothing unless standard output is a file.
std::optional<std::int64_t> standard_output_size();
/// Cuts that file short, and goes on writing from its new end. False if it cannot.
bool truncate_standard_output(std::int64_t size);

/// Blocks this thread's signals, but SIGBUS, for as long as it lives. Async-signal-safe.
class SignalsHeld {
 public:
  SignalsHeld();
  SignalsHeld(const SignalsHeld&) = delete;
  SignalsHeld& operator=(const SignalsHeld&) = delete;
  ~SignalsHeld();

 private:
  /// Room for a `sigset_t`.
  [[maybe_unused]] alignas(8) std::array<std::byte, 128> before_ = {};
};

/// Has the C library take this thread's text for UTF-8, for as long as it lives.
class Utf8Locale {
 public:
  Utf8Locale();
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale();

 private:
  [[maybe_unused]] void* before_ = nullptr;
};

/// Async-signal-safe, unlike `std::filesystem::remove`.
void remove_file_in_handler(const char* path) noexcept;

/// A new folder among the temporary files, which only this user can enter.
Result<std::filesystem::path> make_private_folder();

/// Hands a file to the desktop's program for its kind. Fails if there is no opener, or it gives up
/// at once.
Result<void> open_on_desktop(const std::filesystem::path& path);

struct ProgramOutcome {
  bool is_installed = false;
  bool has_succeeded = false;
  /// The end of what it wrote to standard error.
  std::string complaint = {};
};

/// Runs a program from the search path, with no shell, and waits for it. It is killed once
/// `goes_on` gives false.
ProgramOutcome run_program(std::span<const std::string> words,
                           const std::function<bool()>& goes_on);

/// A hint that all of this memory is about to be written: one call is cheaper than a fault a page.
void prefault(void* memory, std::size_t size);

}  // namespace trilace::io
