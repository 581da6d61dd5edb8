#include <algorithm>

#include "os/paths.h"
#include "os/system.h"
#include "trilace/files.h"

namespace trilace {

struct MemoryFiles::Node {
  std::mutex mutex;
  std::string bytes;
};

class MemoryFiles::Handle final : public OpenFile {
 public:
  explicit Handle(std::shared_ptr<Node> node) : node_(std::move(node)) {
    const std::scoped_lock lock(node_->mutex);
    size_ = node_->bytes.size();
  }

  std::uint64_t size() const override { return size_; }

  std::error_code read_at(std::uint64_t offset, std::span<std::byte> to) override {
    const std::scoped_lock lock(node_->mutex);
    const std::span bytes = std::as_bytes(std::span(node_->bytes));
    if (offset > bytes.size() || to.size() > bytes.size() - offset) {
      return io::file_ends_too_soon();
    }
    std::ranges::copy(bytes.subspan(static_cast<std::size_t>(offset), to.size()), to.begin());
    return {};
  }

  std::error_code write_at(std::uint64_t offset, std::span<const std::byte> from) override {
    const std::scoped_lock lock(node_->mutex);
    std::string& bytes = node_->bytes;
    const auto start = static_cast<std::size_t>(offset);
    bytes.resize(std::max(bytes.size(), start + from.size()));
    std::ranges::copy(from, std::as_writable_bytes(std::span(bytes)).subspan(start).begin());
    return {};
  }

 private:
  std::shared_ptr<Node> node_;
  std::uint64_t size_ = 0;
};

MemoryFiles::MemoryFiles() { nodes_[absolute(".")] = nullptr; }

// Meshes keep the absolute paths of their textures' folders. Under a root of their own, those paths
// lead to no real file if the mesh is then written to the disk.
Files::Path MemoryFiles::absolute(const Path& path) {
  Path whole = "/trilace-memory";
  const Path root = whole;
  const Path inside = (root / path).lexically_normal();
  const auto [root_rest, rest] = std::ranges::mismatch(root, inside);
  for (auto part = root_rest == root.end() ? rest : std::next(inside.begin()); part != inside.end();
       ++part) {
    if (!part->empty()) whole /= *part;
  }
  return whole;
}

std::shared_ptr<MemoryFiles::Node> MemoryFiles::find_file(const Path& path,
                                                          std::error_code& error) {
  const std::scoped_lock lock(mutex_);
  const auto found = path.empty() ? nodes_.end() : nodes_.find(absolute(path));
  error.clear();
  if (found != nodes_.end() && found->second) return found->second;
  error = make_error_code(found == nodes_.end() ? std::errc::no_such_file_or_directory
                                                : std::errc::is_a_directory);
  return nullptr;
}

std::error_code MemoryFiles::add(const Path& path, std::shared_ptr<Node> node, bool may_replace) {
  const std::scoped_lock lock(mutex_);
  const Path key = absolute(path);
  const FileKind old = status(key).kind;
  if (old != FileKind::none && !may_replace) return make_error_code(std::errc::file_exists);
  if (old == FileKind::folder) return make_error_code(std::errc::is_a_directory);
  if (!io::is_folder(*this, key.parent_path())) {
    return make_error_code(std::errc::no_such_file_or_directory);
  }
  nodes_[key] = std::move(node);
  return {};
}

std::error_code MemoryFiles::put(const Path& path, std::string bytes) {
  if (const std::error_code error = io::make_folders(*this, path.parent_path())) return error;
  auto node = std::make_shared<Node>();
  node->bytes = std::move(bytes);
  return add(path, std::move(node), true);
}

std::optional<std::string> MemoryFiles::get(const Path& path) {
  const Result<FileContents> contents = load(path);
  return contents ? std::optional<std::string>(contents->bytes) : std::nullopt;
}

Result<FileContents> MemoryFiles::load(const Path& path) {
  std::error_code error;
  const std::shared_ptr<Node> node = find_file(path, error);
  if (!node) return io::cannot_read(path, error.message());
  const std::scoped_lock lock(node->mutex);
  return padded_contents(node->bytes);
}

std::unique_ptr<OpenFile> MemoryFiles::open(const Path& path, OpenMode mode,
                                            std::error_code& error) {
  auto node = std::make_shared<Node>();
  if (mode == OpenMode::read || mode == OpenMode::update) {
    node = find_file(path, error);
  } else {
    error = mode == OpenMode::scratch ? status(path).error : add(path, node, false);
  }
  return error ? nullptr : std::make_unique<Handle>(std::move(node));
}

FileStatus MemoryFiles::status(const Path& path) {
  std::error_code error;
  const std::shared_ptr<Node> node = find_file(path, error);
  if (error == std::errc::is_a_directory) return {FileKind::folder};
  if (!node) return {.error = error};
  const std::scoped_lock lock(node->mutex);
  return {FileKind::regular, node->bytes.size()};
}

std::vector<FolderEntry> MemoryFiles::list(const Path& folder, std::error_code& error) {
  const std::scoped_lock lock(mutex_);
  const FileStatus found = status(folder);
  error =
      found.kind == FileKind::regular ? make_error_code(std::errc::not_a_directory) : found.error;
  std::vector<FolderEntry> entries;
  const Path key = absolute(folder);
  // Paths compare part by part, so all that a folder holds follows it directly.
  for (auto node = nodes_.upper_bound(key); !error && node != nodes_.end(); ++node) {
    const Path& path = node->first;
    if (std::ranges::mismatch(key, path).in1 != key.end()) break;
    if (path.parent_path() != key) continue;
    entries.push_back(
        {folder / path.filename(), node->second ? FileKind::regular : FileKind::folder});
  }
  return entries;
}

std::error_code MemoryFiles::make_folder(const Path& path) { return add(path, nullptr, false); }

std::error_code MemoryFiles::remove(const Path& path) {
  const std::scoped_lock lock(mutex_);
  if (!io::entries_of(*this, path).empty()) return make_error_code(std::errc::directory_not_empty);
  if (absolute(path) == absolute(".")) return make_error_code(std::errc::device_or_resource_busy);
  nodes_.erase(absolute(path));
  return {};
}

std::error_code MemoryFiles::rename(const Path& from, const Path& to) {
  const std::scoped_lock lock(mutex_);
  std::error_code error;
  if (auto node = find_file(from, error)) error = add(to, std::move(node), true);
  if (!error && absolute(from) != absolute(to)) nodes_.erase(absolute(from));
  return error;
}

std::error_code MemoryFiles::duplicate(const Path& from, const Path& to) {
  std::error_code error;
  if (auto node = find_file(from, error)) error = add(to, std::move(node), false);
  return error;
}

}  // namespace trilace
