#include "os/paths.h"

#include <fmt/core.h>

#include "os/mapping.h"
#include "os/text.h"

namespace trilace {

FileContents padded_contents(std::string_view bytes) {
  const auto owner = std::make_shared<std::string>();
  owner->reserve(bytes.size() + (2 * file_padding));
  owner->append(file_padding, '\0').append(bytes).append(file_padding, '\0');
  return {{owner->data() + file_padding, bytes.size()}, owner};
}

bool Files::is_same_file(const Path& a, const Path& b) {
  return status(a).kind != FileKind::none && resolve(a) == resolve(b);
}

namespace io {

namespace fs = std::filesystem;

Error with_path(const fs::path& path, const Error& error) {
  return {error.kind, path.string() + ": " + error.message};
}

Error cannot_read(const fs::path& path, std::string_view cause) {
  return {ErrorKind::file_system, fmt::format("{}: cannot read: {}", path.string(), cause)};
}

Error shrank_while_read(std::string_view name) {
  return cannot_read(name, "the file shrank or changed while it was in use");
}

Error cannot_write(const fs::path& path, std::string_view cause) {
  return {ErrorKind::file_system, fmt::format("{}: cannot write: {}", path.string(), cause)};
}

std::vector<std::string> texts_of(std::span<const std::filesystem::path> paths) {
  std::vector<std::string> texts;
  texts.reserve(paths.size());
  for (const std::filesystem::path& path : paths) texts.push_back(path.string());
  return texts;
}

bool has_extension(const fs::path& path, std::string_view extension) {
  return lower_case(path.extension().string()) == extension;
}

bool is_file(Files& files, const fs::path& path) {
  return files.status(path).kind == FileKind::regular;
}

bool is_folder(Files& files, const fs::path& path) {
  return files.status(path).kind == FileKind::folder;
}

bool is_taken(Files& files, const fs::path& path) {
  return files.link_status(path).kind != FileKind::none;
}

fs::path folder_of(Files& files, const fs::path& file) {
  return files.absolute(file).parent_path();
}

fs::path relative_path(Files& files, const fs::path& path, const fs::path& folder) {
  const fs::path to = files.resolve(path);
  const fs::path from = files.resolve(folder);
  return to.empty() || from.empty() ? fs::path() : to.lexically_relative(from);
}

bool is_inside(Files& files, const fs::path& path, const fs::path& folder) {
  const fs::path way = relative_path(files, path, folder);
  return !way.empty() && *way.begin() != "..";
}

bool file_holds(Files& files, const fs::path& path, std::string_view bytes) {
  const FileStatus status = files.status(path);
  if (status.kind != FileKind::regular || status.size != bytes.size()) return false;
  const Result<FileContents> contents = files.map(path);
  return contents && contents->bytes == bytes && check_intact(*contents);
}

bool have_same_bytes(Files& files, const fs::path& a, const fs::path& b) {
  if (!is_file(files, a)) return false;
  const Result<FileContents> contents = files.map(a);
  return contents && file_holds(files, b, contents->bytes);
}

std::vector<fs::path> entries_of(Files& files, const fs::path& folder) {
  std::vector<fs::path> paths;
  std::error_code ignored;
  for (FolderEntry& entry : files.list(folder, ignored)) paths.push_back(std::move(entry.path));
  return paths;
}

std::error_code make_folders(Files& files, const fs::path& folder, std::vector<fs::path>* made) {
  if (!folder.has_relative_path() || is_folder(files, folder)) return {};
  if (const std::error_code error = make_folders(files, folder.parent_path(), made)) return error;
  const std::error_code error = files.make_folder(folder);
  if (!error && made != nullptr) made->push_back(folder);
  if (error != std::errc::file_exists) return error;
  // Another thread may have come first.
  return is_folder(files, folder) ? std::error_code() : make_error_code(std::errc::not_a_directory);
}

}  // namespace io
}  // namespace trilace
