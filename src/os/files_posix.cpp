#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <utility>

#include "core/try.h"
#include "os/mapping.h"
#include "os/paths.h"
#include "os/system.h"
#include "os/text.h"

namespace trilace {
namespace io {
namespace {

namespace fs = std::filesystem;

// Below this size, copying a file is quicker than mapping it.
constexpr std::size_t least_mapped_size = std::size_t{128} << 10;

std::error_code last_error() { return {errno, std::generic_category()}; }
std::error_code error_if(bool has_failed) { return has_failed ? last_error() : std::error_code(); }

/// Fills the span, unless the file or pipe ends.
Result<std::size_t> read_on(int file, std::span<char> to, const std::string& name) {
  std::size_t size = 0;
  while (size < to.size()) {
    const ssize_t count = read(file, to.data() + size, to.size() - size);
    if (count == 0) break;
    if (count > 0) size += static_cast<std::size_t>(count);
    if (count < 0 && errno != EINTR) return cannot_read(name, last_error().message());
  }
  return size;
}

class PosixFile final : public OpenFile {
 public:
  explicit PosixFile(int descriptor, std::uint64_t size = 0, fs::path name_on_close = {})
      : descriptor_(descriptor), size_(size), name_on_close_(std::move(name_on_close)) {}
  PosixFile(const PosixFile&) = delete;
  PosixFile& operator=(const PosixFile&) = delete;
  ~PosixFile() override {
    if (descriptor_ >= 0) ::close(descriptor_);
  }

  std::uint64_t size() const override { return size_; }
  std::error_code read_at(std::uint64_t offset, std::span<std::byte> to) override {
    return transfer_all(offset, to, pread);
  }
  std::error_code write_at(std::uint64_t offset, std::span<const std::byte> from) override {
    return transfer_all(offset, from, pwrite);
  }

  std::error_code close() override {
    if (!name_on_close_.empty() &&
        linkat(AT_FDCWD, fmt::format("/proc/self/fd/{}", descriptor_).c_str(), AT_FDCWD,
               name_on_close_.c_str(), AT_SYMLINK_FOLLOW) != 0) {
      return last_error();
    }
    return error_if(::close(std::exchange(descriptor_, -1)) != 0);
  }

 private:
  template <class Byte, class Transfer>
  std::error_code transfer_all(std::uint64_t offset, std::span<Byte> bytes, Transfer transfer) {
    for (std::size_t done = 0; done < bytes.size();) {
      const ssize_t count = transfer(descriptor_, &bytes[done], bytes.size() - done,
                                     static_cast<off_t>(offset + done));
      if (count == 0) return file_ends_too_soon();
      if (count > 0) done += static_cast<std::size_t>(count);
      if (count < 0 && errno != EINTR) return last_error();
    }
    return {};
  }

  int descriptor_;
  std::uint64_t size_;
  fs::path name_on_close_;
};

/// Negative where the system cannot make a file with no name.
int open_unnamed([[maybe_unused]] const fs::path& folder, [[maybe_unused]] int flags,
                 [[maybe_unused]] mode_t permissions) {
#ifdef O_TMPFILE
  return open(folder.c_str(), O_TMPFILE | O_CLOEXEC | flags, permissions);
#else
  return -1;
#endif
}

int open_scratch(const fs::path& folder) {
  int file = open_unnamed(folder, O_RDWR | O_EXCL, 0600);
  if (file >= 0) return file;
  std::string name = (folder / ".trilace-XXXXXX").string();
  file = mkostemp(name.data(), O_CLOEXEC);
  if (file >= 0) unlink(name.c_str());
  return file;
}

template <class Stat>
FileStatus status_by(Stat stat_function, const fs::path& path) {
  struct stat found = {};
  if (stat_function(path.c_str(), &found) != 0) return {.error = last_error()};
  if (S_ISREG(found.st_mode)) return {FileKind::regular, static_cast<std::uint64_t>(found.st_size)};
  if (S_ISDIR(found.st_mode)) return {FileKind::folder};
  if (S_ISLNK(found.st_mode)) return {FileKind::link};
  return {S_ISBLK(found.st_mode) ? FileKind::drive : FileKind::other};
}

Result<FileContents> read_file(const fs::path& path, bool may_map) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const PosixFile closer(file);
  struct stat status = {};
  if (file < 0 || fstat(file, &status) != 0) return cannot_read(path, last_error().message());
  if (S_ISDIR(status.st_mode)) return cannot_read(path, "it is a folder");

  const auto size = static_cast<std::size_t>(status.st_size);
  std::optional<FileContents> contents;
  if (may_map && size >= least_mapped_size) contents = map_descriptor(file, size, path.string());
  if (!contents) {
    TRILACE_TRY(contents, read_to_end(size, [&](std::span<char> to) {
                  return read_on(file, to, path.string());
                }));
  }
  if (S_ISREG(status.st_mode) && contents->bytes.size() < size) {
    return shrank_while_read(path.string());
  }
  return *std::move(contents);
}

fs::path in_other_case(const fs::path& path) {
  std::string name = path.filename().string();
  for (char& c : name) {
    if (lower_letter(c) >= 'a' && lower_letter(c) <= 'z') c = static_cast<char>(c ^ 0x20);
  }
  return path.parent_path() / name;
}

class PosixFiles final : public Files {
 public:
  Result<FileContents> load(const Path& path) override { return read_file(path, false); }
  Result<FileContents> map(const Path& path) override { return read_file(path, true); }

  std::unique_ptr<OpenFile> open(const Path& path, OpenMode mode, std::error_code& error) override {
    error.clear();
    // Such a file can be named only through /proc.
    if (mode == OpenMode::create_on_close && access("/proc/self/fd", X_OK) == 0) {
      const int file = open_unnamed(path.parent_path() / ".", O_WRONLY, 0666);
      if (file >= 0) return std::make_unique<PosixFile>(file, 0, path);
    }
    const int flags = mode == OpenMode::read     ? O_RDONLY
                      : mode == OpenMode::update ? O_WRONLY
                                                 : O_WRONLY | O_CREAT | O_EXCL;
    const int file = mode == OpenMode::scratch ? open_scratch(path)
                                               : ::open(path.c_str(), flags | O_CLOEXEC, 0666);
    error = error_if(file < 0);
    if (error) return nullptr;
    // Unlike `fstat`, this gives the size of a drive too.
    const off_t size = (flags & O_CREAT) != 0 ? 0 : std::max<off_t>(0, lseek(file, 0, SEEK_END));
    return std::make_unique<PosixFile>(file, static_cast<std::uint64_t>(size));
  }

  FileStatus status(const Path& path) override { return status_by(stat, path); }
  FileStatus link_status(const Path& path) override { return status_by(lstat, path); }

  std::vector<FolderEntry> list(const Path& folder, std::error_code& error) override {
    std::vector<FolderEntry> entries;
    for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
      // The listing tells the usual kinds, which saves a system call for each.
      std::error_code ignored;
      const FileKind kind = entry->is_symlink(ignored)        ? FileKind::link
                            : entry->is_regular_file(ignored) ? FileKind::regular
                                                              : link_status(entry->path()).kind;
      entries.push_back({entry->path(), kind});
    }
    return entries;
  }

  Path absolute(const Path& path) override {
    std::error_code ignored;
    return fs::absolute(path, ignored);
  }
  Path resolve(const Path& path) override {
    std::error_code error;
    Path resolved = fs::weakly_canonical(path, error);
    return error ? Path() : std::move(resolved);
  }
  Path link_target(const Path& path) override {
    std::error_code ignored;
    return fs::read_symlink(path, ignored);
  }
  bool is_same_file(const Path& a, const Path& b) override {
    std::error_code ignored;
    return fs::equivalent(a, b, ignored);
  }

  /// Tries a name in the folder, or else in the nearest folder above it that has one.
  bool ignores_case(const Path& folder) override {
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
      const Path other = in_other_case(entry->path());
      std::error_code ignored;
      if (other == entry->path() || entry->is_symlink(ignored)) continue;
      // Links under both spellings prove nothing.
      if (!entry->is_directory(ignored) && entry->hard_link_count(ignored) > 1) continue;
      return !fs::is_symlink(other, ignored) && is_same_file(entry->path(), other);
    }
    return folder.has_relative_path() && ignores_case(folder.parent_path());
  }

  Path temporary_folder() override {
    const char* const chosen = std::getenv("TMPDIR");
    return chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
  }

  std::error_code make_folder(const Path& path) override {
    return error_if(mkdir(path.c_str(), 0777) != 0);
  }
  std::error_code remove(const Path& path) override {
    std::error_code error;
    fs::remove(path, error);
    return error;
  }
  std::error_code rename(const Path& from, const Path& to) override {
    std::error_code error;
    fs::rename(from, to, error);
    return error;
  }

  std::error_code duplicate(const Path& from, const Path& to) override {
    std::error_code error;
    if (!fs::is_symlink(from, error)) {
      fs::create_hard_link(from, to, error);
      if (!error || error == std::errc::file_exists) return error;
    }
    fs::copy(from, to, fs::copy_options::copy_symlinks, error);
    if (error && error != std::errc::file_exists) remove(to);
    return error;
  }

  std::error_code check_writable(const Path& folder) override {
    return error_if(faccessat(AT_FDCWD, folder.c_str(), W_OK | X_OK, AT_EACCESS) != 0);
  }
  void copy_permissions(const Path& from, const Path& to) override {
    struct stat old = {};
    if (stat(from.c_str(), &old) == 0) chmod(to.c_str(), old.st_mode & 0777);
  }
};

}  // namespace

Result<InputStream> open_system_stream(const fs::path& path, const std::string& name) {
  const int file = path == "-" ? STDIN_FILENO : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const auto closer = std::make_shared<PosixFile>(path == "-" ? -1 : file);
  struct stat status = {};
  if (file < 0 || fstat(file, &status) != 0) return cannot_read(name, last_error().message());
  if (S_ISDIR(status.st_mode)) return cannot_read(name, "it is a folder");
  return InputStream([file, closer, name, status](std::span<char> to) -> Result<std::size_t> {
    TRILACE_TRY(const std::size_t size, read_on(file, to, name));
    if (size < to.size() && S_ISREG(status.st_mode) && lseek(file, 0, SEEK_END) < status.st_size) {
      return shrank_while_read(name);
    }
    return size;
  });
}

}  // namespace io

Files& system_files() {
  // Never destroyed, since threads and the destructors of other statics may outlast it.
  static Files* const files = new io::PosixFiles;
  return *files;
}

}  // namespace trilace
