#include <algorithm>
#include <array>
#include <utility>

#include "core/try.h"
#include "os/mapping.h"
#include "os/paths.h"
#include "os/system.h"
#include "os/temporary_file.h"
#include "os/win32/win32.h"

namespace trilace {
namespace io {
namespace win32 {
namespace {

namespace fs = std::filesystem;

/// A mapped file cannot be replaced in one step, so only those are mapped that are costly to copy.
constexpr std::uint64_t least_mapped_size = std::uint64_t{256} << 20;

DWORD transfer_size(std::size_t left) {
  return static_cast<DWORD>(std::min(left, std::size_t{16} << 20));
}

std::uint64_t size_of(HANDLE file) {
  LARGE_INTEGER size = {};
  const bool has_size = GetFileType(file) == FILE_TYPE_DISK && GetFileSizeEx(file, &size) != 0;
  return has_size ? static_cast<std::uint64_t>(size.QuadPart) : 0;
}

class Win32File final : public OpenFile {
 public:
  explicit Win32File(Handle handle) : handle_(std::move(handle)), size_(size_of(handle_.get())) {}

  std::uint64_t size() const override { return size_; }
  std::error_code read_at(std::uint64_t offset, std::span<std::byte> to) override {
    return transfer_all(offset, to, ReadFile);
  }
  std::error_code write_at(std::uint64_t offset, std::span<const std::byte> from) override {
    return transfer_all(offset, from, WriteFile);
  }
  std::error_code close() override { return error_unless(CloseHandle(handle_.release())); }

 private:
  template <class Byte, class Transfer>
  std::error_code transfer_all(std::uint64_t offset, std::span<Byte> bytes, Transfer transfer) {
    for (DWORD count = 0; !bytes.empty(); offset += count, bytes = bytes.subspan(count)) {
      OVERLAPPED place = {};
      place.Offset = static_cast<DWORD>(offset);
      place.OffsetHigh = static_cast<DWORD>(offset >> 32);
      count = 0;
      if (transfer(handle_.get(), bytes.data(), transfer_size(bytes.size()), &count, &place) == 0 &&
          GetLastError() != ERROR_HANDLE_EOF) {
        return last_error();
      }
      if (count == 0) return file_ends_too_soon();
    }
    return {};
  }

  Handle handle_;
  std::uint64_t size_;
};

/// Fills the span, unless the file or pipe ends.
Result<std::size_t> read_on(HANDLE file, std::span<char> to, const std::string& name) {
  std::size_t size = 0;
  for (DWORD count = 1; count != 0 && size < to.size(); size += count) {
    count = 0;
    if (ReadFile(file, &to[size], transfer_size(to.size() - size), &count, nullptr) == 0 &&
        GetLastError() != ERROR_BROKEN_PIPE) {
      return cannot_read(name, last_error().message());
    }
  }
  return size;
}

FileStatus status_of(const fs::path& path, bool follows_links) {
  const Handle file = open_handle(
      path, FILE_READ_ATTRIBUTES, OPEN_EXISTING,
      FILE_FLAG_BACKUP_SEMANTICS | (follows_links ? DWORD{0} : FILE_FLAG_OPEN_REPARSE_POINT));
  if (!file) return {.error = last_error()};
  BY_HANDLE_FILE_INFORMATION info = {};
  if (GetFileType(file.get()) != FILE_TYPE_DISK ||
      GetFileInformationByHandle(file.get(), &info) == 0) {
    return {FileKind::other};
  }
  // Symbolic links and junctions stand for another name. A file in the cloud does not. FAT drives
  // have no tags, and fail if they are asked.
  FILE_ATTRIBUTE_TAG_INFO tag = {};
  if (!follows_links && (info.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 &&
      GetFileInformationByHandleEx(file.get(), FileAttributeTagInfo, &tag, sizeof(tag)) != 0 &&
      IsReparseTagNameSurrogate(tag.ReparseTag) != 0) {
    return {FileKind::link};
  }
  if ((info.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0) return {FileKind::folder};
  return {FileKind::regular, size_of(file.get())};
}

/// Version control marks the files that are not checked out so.
bool is_read_only_file(const std::wstring& name) {
  return (GetFileAttributesW(name.c_str()) &
          (FILE_ATTRIBUTE_READONLY | FILE_ATTRIBUTE_DIRECTORY)) == FILE_ATTRIBUTE_READONLY;
}

/// A file that is mapped or open, as an input is, cannot be replaced. But it can be moved, and be
/// marked to go once it is closed.
std::error_code replace_in_two_steps(const std::wstring& source, const fs::path& to) {
  const std::wstring target = extended_path(to);
  const fs::path aside = temporary_name_beside(to);
  if (MoveFileExW(target.c_str(), extended_path(aside).c_str(), 0) == 0) return last_error();
  const std::error_code error = error_unless(MoveFileExW(source.c_str(), target.c_str(), 0));
  if (error) {
    MoveFileExW(extended_path(aside).c_str(), target.c_str(), 0);
  } else {
    open_handle(aside, DELETE, OPEN_EXISTING, FILE_FLAG_DELETE_ON_CLOSE);
  }
  return error;
}

Result<Handle> open_to_read(const fs::path& path, const std::string& name) {
  Handle file = open_handle(path, GENERIC_READ, OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL);
  if (file) return file;
  const std::error_code error = last_error();
  return cannot_read(
      name, status_of(path, true).kind == FileKind::folder ? "it is a folder" : error.message());
}

Result<FileContents> read_file(const fs::path& path, bool may_map) {
  const std::string name = path.string();
  TRILACE_TRY(const Handle file, open_to_read(path, name));
  const auto expected = static_cast<std::size_t>(size_of(file.get()));
  if (may_map && expected >= least_mapped_size) {
    if (std::optional<FileContents> contents = map_handle(file.get(), expected)) return *contents;
  }
  TRILACE_TRY(FileContents contents, read_to_end(expected, [&](std::span<char> to) {
                return read_on(file.get(), to, name);
              }));
  if (contents.bytes.size() < expected) return shrank_while_read(name);
  return contents;
}

/// With its links resolved, and in its stored letter case. Empty if there is no such file.
fs::path final_path(const fs::path& path) {
  const Handle file = open_handle(path, 0);
  if (!file) return {};
  std::wstring name(GetFinalPathNameByHandleW(file.get(), nullptr, 0, 0), L'\0');
  const DWORD size =
      GetFinalPathNameByHandleW(file.get(), name.data(), static_cast<DWORD>(name.size()), 0);
  // Some drives, such as those in memory, cannot tell.
  if (size == 0 || size > name.size()) return path;
  name.resize(size);
  if (name.starts_with(LR"(\\?\UNC\)")) return L'\\' + name.substr(7);
  return name.starts_with(LR"(\\?\)") ? name.substr(4) : name;
}

class Win32Files final : public Files {
 public:
  Result<FileContents> load(const Path& path) override { return read_file(path, false); }
  Result<FileContents> map(const Path& path) override { return read_file(path, true); }

  std::unique_ptr<OpenFile> open(const Path& path, OpenMode mode, std::error_code& error) override {
    const bool exists = mode == OpenMode::read || mode == OpenMode::update;
    Handle file =
        mode == OpenMode::scratch
            ? open_handle(temporary_name_beside(path / "a"), GENERIC_READ | GENERIC_WRITE,
                          CREATE_NEW, FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE)
            : open_handle(path, mode == OpenMode::read ? GENERIC_READ : GENERIC_WRITE,
                          exists ? OPEN_EXISTING : CREATE_NEW, FILE_ATTRIBUTE_NORMAL);
    error = error_unless(file != nullptr);
    return file ? std::make_unique<Win32File>(std::move(file)) : nullptr;
  }

  FileStatus status(const Path& path) override { return status_of(path, true); }
  FileStatus link_status(const Path& path) override { return status_of(path, false); }

  std::vector<FolderEntry> list(const Path& folder, std::error_code& error) override {
    std::vector<FolderEntry> entries;
    std::wstring pattern = extended_path(folder);
    pattern += pattern.ends_with(L'\\') ? L"*" : L"\\*";
    WIN32_FIND_DATAW found;
    HANDLE search = folder.empty() ? INVALID_HANDLE_VALUE : FindFirstFileW(pattern.c_str(), &found);
    if (folder.empty()) SetLastError(ERROR_PATH_NOT_FOUND);
    // An empty drive has not even `.`.
    error = error_unless(search != INVALID_HANDLE_VALUE || GetLastError() == ERROR_FILE_NOT_FOUND);
    if (search == INVALID_HANDLE_VALUE) return entries;
    do {
      const std::wstring_view name = found.cFileName;
      if (name == L"." || name == L"..") continue;
      const DWORD attributes = found.dwFileAttributes;
      const bool is_link = (attributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 &&
                           IsReparseTagNameSurrogate(found.dwReserved0) != 0;
      const FileKind kind =
          (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? FileKind::folder : FileKind::regular;
      // A name that is not Unicode could not be printed. This way it is reported as missing.
      entries.push_back({folder / utf16_of(utf8_of(name)), is_link ? FileKind::link : kind});
    } while (FindNextFileW(search, &found) != 0);
    error = error_unless(GetLastError() == ERROR_NO_MORE_FILES);
    FindClose(search);
    return entries;
  }

  /// MinGW's `fs::absolute` would take a network path for one on the current drive.
  Path absolute(const Path& path) override { return full_path(path); }
  Path resolve(const Path& path) override {
    Path missing;
    for (Path known = absolute(path); !known.empty(); known = known.parent_path()) {
      if (const Path real = final_path(known); !real.empty()) {
        return missing.empty() ? real : real / missing;
      }
      if (!known.has_relative_path()) break;
      missing = missing.empty() ? known.filename() : known.filename() / missing;
    }
    return {};
  }
  Path link_target(const Path& path) override {
    return link_status(path).kind == FileKind::link ? final_path(path) : Path();
  }
  bool is_same_file(const Path& a, const Path& b) override {
    const auto identity = [](const Path& path) -> std::optional<std::array<DWORD, 3>> {
      const Handle file = open_handle(path, FILE_READ_ATTRIBUTES);
      BY_HANDLE_FILE_INFORMATION info;
      if (!file || GetFileInformationByHandle(file.get(), &info) == 0) return std::nullopt;
      return std::array{info.dwVolumeSerialNumber, info.nFileIndexHigh, info.nFileIndexLow};
    };
    const auto own = identity(a);
    // Some network drives give every file the number 0.
    if (own && (*own)[1] == 0 && (*own)[2] == 0) return Files::is_same_file(a, b);
    return own && own == identity(b);
  }
  bool ignores_case(const Path& /*folder*/) override { return true; }

  Path temporary_folder() override {
    std::error_code ignored;
    return fs::temp_directory_path(ignored);
  }

  std::error_code make_folder(const Path& path) override {
    return error_unless(CreateDirectoryW(extended_path(path).c_str(), nullptr));
  }
  std::error_code remove(const Path& path) override {
    const std::wstring name = extended_path(path);
    const DWORD attributes = GetFileAttributesW(name.c_str());
    if (attributes == INVALID_FILE_ATTRIBUTES) return {};
    return error_unless((attributes & FILE_ATTRIBUTE_DIRECTORY) != 0
                            ? RemoveDirectoryW(name.c_str())
                            : DeleteFileW(name.c_str()));
  }

  /// Virus scanners and indexers hold a new file for a moment.
  std::error_code rename(const Path& from, const Path& to) override {
    constexpr DWORD longest_wait = 256;
    const std::wstring source = extended_path(from);
    const std::wstring target = extended_path(to);
    if (is_read_only_file(target)) return make_error_code(std::errc::permission_denied);
    for (DWORD wait = 1;; wait *= 2) {
      if (MoveFileExW(source.c_str(), target.c_str(), MOVEFILE_REPLACE_EXISTING) != 0) return {};
      const bool is_held =
          GetLastError() == ERROR_SHARING_VIOLATION || GetLastError() == ERROR_ACCESS_DENIED;
      if (!is_held) return last_error();
      if (wait > longest_wait) {
        const std::error_code error = last_error();
        return status(to).kind == FileKind::regular ? replace_in_two_steps(source, to) : error;
      }
      Sleep(wait);
    }
  }

  std::error_code duplicate(const Path& from, const Path& to) override {
    const std::wstring source = extended_path(from);
    const std::wstring target = extended_path(to);
    // It is about to be replaced, and its copy could not be removed.
    if (is_read_only_file(source)) return make_error_code(std::errc::permission_denied);
    return error_unless(CreateHardLinkW(target.c_str(), source.c_str(), nullptr) != 0 ||
                        CopyFileW(source.c_str(), target.c_str(), TRUE) != 0);
  }

  void copy_permissions(const Path& from, const Path& to) override {
    const std::wstring source = extended_path(from);
    // It will not be replaced, and the new file must stay removable.
    if (is_read_only_file(source)) return;
    DWORD size = 0;
    GetFileSecurityW(source.c_str(), DACL_SECURITY_INFORMATION, nullptr, 0, &size);
    std::vector<std::byte> descriptor(size);
    if (size != 0 && GetFileSecurityW(source.c_str(), DACL_SECURITY_INFORMATION, descriptor.data(),
                                      size, &size) != 0) {
      SetFileSecurityW(extended_path(to).c_str(), DACL_SECURITY_INFORMATION, descriptor.data());
    }
  }
};

}  // namespace
}  // namespace win32

Result<InputStream> open_system_stream(const std::filesystem::path& path, const std::string& name) {
  std::shared_ptr<void> owner;
  if (path != "-") {
    TRILACE_TRY(owner, win32::open_to_read(path, name));
  }
  return InputStream([owner, name](std::span<char> to) {
    return win32::read_on(owner ? owner.get() : GetStdHandle(STD_INPUT_HANDLE), to, name);
  });
}

}  // namespace io

Files& system_files() {
  // Never destroyed, since threads and the destructors of other statics may outlast it.
  static Files* const files = new io::win32::Win32Files;
  return *files;
}

}  // namespace trilace
