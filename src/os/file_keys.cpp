#include "os/file_keys.h"

#include "os/paths.h"
#include "os/text.h"

namespace trilace::io {

namespace fs = std::filesystem;

FileKey FileKeys::of(const fs::path& path) {
  const fs::path given = folder_of(files_, path);
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = folders_.try_emplace(given.string());
  Folder& folder = entry->second;
  if (is_new) {
    folder.resolved = files_.resolve(given);
    if (folder.resolved.empty()) folder.resolved = given.lexically_normal();
    folder.ignores_case = files_.ignores_case(folder.resolved);
  }
  fs::path file = folder.resolved / path.filename();
  // Only ASCII is folded below, so a file that is there goes by the name that it is stored under.
  if (folder.ignores_case && files_.link_status(file).kind == FileKind::regular) {
    if (const fs::path stored = files_.resolve(file); !stored.empty())
      file.replace_filename(stored.filename());
  }
  std::string key = file.string();
  return folder.ignores_case ? lower_case(std::move(key)) : key;
}

std::vector<FileKey> FileKeys::chain_of(fs::path path) {
  // Links may form a loop.
  constexpr std::size_t longest_chain = 40;
  std::vector<FileKey> chain{of(path)};
  while (chain.size() < longest_chain) {
    const fs::path target = files_.link_target(path);
    if (target.empty()) break;
    path = path.parent_path() / target;
    chain.push_back(of(path));
  }
  return chain;
}

}  // namespace trilace::io
