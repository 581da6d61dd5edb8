// The operating system, as WebAssembly sees it. The host does the work on files: in the npm package
// that is disk.js. There are no signals, no mappings and no desktop.

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/compiler.h"
#include "os/mapping.h"
#include "os/paths.h"
#include "os/system.h"

// Each gives a number that is not negative, or else minus an `errno`.
extern "C" {
/// If the answer is bytes, the number is their size.
TRILACE_WASM_IMPORT(ask)
double host_ask(const char* operation, const char* path, const char* other);
/// Copies the bytes of the last answer.
TRILACE_WASM_IMPORT(take) double host_take(char* to);
/// `mode` is an `OpenMode`. The number stands for the file.
TRILACE_WASM_IMPORT(open) double host_open(const char* path, int mode);
TRILACE_WASM_IMPORT(size) double host_size(double file);
/// With a negative offset it reads on from where it is, as a pipe must.
TRILACE_WASM_IMPORT(read) double host_read(double file, double offset, void* to, double size);
TRILACE_WASM_IMPORT(write)
double host_write(double file, double offset, const void* from, double size);
TRILACE_WASM_IMPORT(close) double host_close(double file, int is_kept);
}

namespace trilace {
namespace io {
namespace {

using Path = Files::Path;

std::error_code error_of(double answer) {
  return answer < 0 ? std::error_code(static_cast<int>(-answer), std::generic_category())
                    : std::error_code();
}

double ask(const char* operation, const Path& path, const Path& other = {}) {
  return host_ask(operation, path.c_str(), other.c_str());
}

/// Empty on failure.
std::string text_of(double answer) {
  if (answer <= 0) return {};
  std::string text(static_cast<std::size_t>(answer), '\0');
  host_take(text.data());
  return text;
}

Error read_failure(double answer, const Path& name) {
  const std::error_code error = error_of(answer);
  return cannot_read(name, error == std::errc::is_a_directory ? "it is a folder" : error.message());
}

/// The answer is a `FileKind`, plus 8 times the size.
FileStatus status_of(double answer) {
  if (answer < 0) return {.error = error_of(answer)};
  const auto both = static_cast<std::uint64_t>(answer);
  return {static_cast<FileKind>(both % 8), both / 8};
}

class HostFile final : public OpenFile {
 public:
  explicit HostFile(double file)
      : file_(file), size_(static_cast<std::uint64_t>(std::max(0.0, host_size(file)))) {}
  HostFile(const HostFile&) = delete;
  HostFile& operator=(const HostFile&) = delete;
  ~HostFile() override {
    if (file_ >= 0) host_close(file_, 0);
  }

  std::uint64_t size() const override { return size_; }
  std::error_code read_at(std::uint64_t offset, std::span<std::byte> to) override {
    const auto size = static_cast<double>(to.size());
    const double count = host_read(file_, static_cast<double>(offset), to.data(), size);
    if (count >= 0 && count < size) return file_ends_too_soon();
    return error_of(count);
  }
  std::error_code write_at(std::uint64_t offset, std::span<const std::byte> from) override {
    return error_of(host_write(file_, static_cast<double>(offset), from.data(),
                               static_cast<double>(from.size())));
  }
  std::error_code close() override { return error_of(host_close(std::exchange(file_, -1), 1)); }

 private:
  double file_;
  std::uint64_t size_;
};

class HostFiles final : public Files {
 public:
  Result<FileContents> load(const Path& path) override {
    const double answer = ask("load", path);
    if (answer < 0) return read_failure(answer, path);
    const auto size = static_cast<std::size_t>(answer);
    const auto bytes = std::make_shared<std::string>(size + (2 * file_padding), '\0');
    host_take(bytes->data() + file_padding);
    return FileContents{{bytes->data() + file_padding, size}, bytes};
  }
  std::unique_ptr<OpenFile> open(const Path& path, OpenMode mode, std::error_code& error) override {
    const double file = host_open(path.c_str(), static_cast<int>(mode));
    error = error_of(file);
    return error ? nullptr : std::make_unique<HostFile>(file);
  }

  FileStatus status(const Path& path) override { return status_of(ask("status", path)); }
  FileStatus link_status(const Path& path) override { return status_of(ask("linkStatus", path)); }
  /// A null character follows each name.
  std::vector<FolderEntry> list(const Path& folder, std::error_code& error) override {
    const double answer = ask("list", folder);
    error = error_of(answer);
    const std::string names = text_of(answer);
    std::vector<FolderEntry> entries;
    for (std::size_t start = 0; start < names.size(); start = names.find('\0', start) + 1) {
      const Path path = folder / &names[start];
      entries.push_back({path, link_status(path).kind});
    }
    return entries;
  }

  Path absolute(const Path& path) override {
    return path.is_absolute() ? path : text_of(ask("realPath", ".")) / path;
  }
  Path resolve(const Path& path) override {
    if (path.empty()) return {};
    const double answer = ask("realPath", path);
    if (answer >= 0) return text_of(answer);
    const std::error_code error = error_of(answer);
    if (error != std::errc::no_such_file_or_directory && error != std::errc::not_a_directory)
      return {};
    // As in `weakly_canonical`, a relative path of which nothing exists stays relative.
    if (!path.has_parent_path()) return path;
    const Path folder = resolve(path.parent_path());
    return folder.empty() ? folder : (folder / path.filename()).lexically_normal();
  }
  Path link_target(const Path& path) override { return text_of(ask("linkTarget", path)); }
  bool is_same_file(const Path& a, const Path& b) override { return ask("isSameFile", a, b) > 0; }
  bool ignores_case(const Path& folder) override { return ask("ignoresCase", folder) > 0; }
  Path temporary_folder() override { return text_of(ask("temporaryFolder", {})); }

  std::error_code make_folder(const Path& path) override {
    return error_of(ask("makeFolder", path));
  }
  std::error_code remove(const Path& path) override { return error_of(ask("remove", path)); }
  std::error_code rename(const Path& from, const Path& to) override {
    return error_of(ask("rename", from, to));
  }
  std::error_code duplicate(const Path& from, const Path& to) override {
    return error_of(ask("duplicate", from, to));
  }
  std::error_code check_writable(const Path& folder) override {
    return error_of(ask("checkWritable", folder));
  }
  void copy_permissions(const Path& from, const Path& to) override {
    ask("copyPermissions", from, to);
  }
};

}  // namespace

Result<InputStream> open_system_stream(const Path& path, const std::string& name) {
  const double file = path == "-" ? 0 : host_open(path.c_str(), static_cast<int>(OpenMode::read));
  if (file < 0) return read_failure(file, name);
  const auto closer = path == "-" ? nullptr : std::make_shared<HostFile>(file);
  return InputStream([file, closer, name](std::span<char> to) -> Result<std::size_t> {
    const double count = host_read(file, -1, to.data(), static_cast<double>(to.size()));
    if (count < 0) return read_failure(count, name);
    return static_cast<std::size_t>(count);
  });
}

std::optional<std::int64_t> standard_output_size() {
  const FileStatus status = status_of(ask("outputStatus", {}));
  if (status.kind != FileKind::regular) return std::nullopt;
  return static_cast<std::int64_t>(status.size);
}

bool truncate_standard_output(std::int64_t size) {
  return ask("truncateOutput", std::to_string(size)) >= 0;
}

Result<Path> make_private_folder() {
  const Path parent = system_files().temporary_folder();
  const double answer = ask("makePrivateFolder", parent / "trilace-");
  if (answer >= 0) return system_files().absolute(text_of(answer));
  return Error{ErrorKind::file_system, fmt::format("{}: cannot make a folder: {}", parent.string(),
                                                   error_of(answer).message())};
}

Result<void> open_on_desktop(const Path& path) {
  return Error{ErrorKind::file_system,
               path.string() + ": WebAssembly cannot start a browser; open the file yourself"};
}

ProgramOutcome run_program(std::span<const std::string> /*words*/,
                           const std::function<bool()>& /*goes_on*/) {
  return {true, false, "WebAssembly cannot start it"};
}

bool is_mapped(const FileContents& /*part*/) { return false; }
Result<void> check_intact(const FileContents& /*part*/) { return {}; }
void drop_pages(const FileContents& /*part*/) {}
void release_freed_memory() {}
void prefault(void* /*memory*/, std::size_t /*size*/) {}
SignalsHeld::SignalsHeld() = default;
SignalsHeld::~SignalsHeld() = default;
void remove_file_in_handler(const char* /*path*/) noexcept {}

}  // namespace io

Files& system_files() {
  static Files* const files = new io::HostFiles;
  return *files;
}

}  // namespace trilace
