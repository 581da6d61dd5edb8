#include "formats/common/link_finder.h"

#include <algorithm>

#include "formats/common/linked_files.h"
#include "formats/common/text_cursor.h"
#include "formats/obj/mtl_library.h"
#include "os/text.h"

namespace trilace::io {

namespace fs = std::filesystem;

std::vector<fs::path> tails_of(std::string_view path) {
  // Deeper trees of companions are unheard of, and each tail costs a search.
  constexpr std::size_t most_tails = 8;
  std::vector<fs::path> tails;
  if (has_scheme(path) || path.find('\0') != std::string_view::npos) return tails;
  for (fs::path tail; tails.size() < most_tails;) {
    const std::size_t separator = path.find_last_of("/\\:");
    if (separator == std::string_view::npos) break;
    const fs::path part = path_text(path.substr(separator + 1));
    path = path.substr(0, separator);
    if (part == ".." || (tail.empty() && part.empty())) break;
    if (part.empty() || part == ".") continue;
    tail = tail.empty() ? part : part / tail;
    tails.insert(tails.begin(), tail);
  }
  return tails;
}

fs::path LinkFinder::in_any_case(Files& files, Path folder, const Path& path) {
  // Any spelling opens a file there, but the true one is what a web server will want.
  const bool ignores_case = files.ignores_case(folder / ".");
  for (const Path& part : path) {
    const bool is_there = is_taken(files, folder / part);
    if (is_there && !ignores_case) {
      folder /= part;
      continue;
    }
    const std::scoped_lock lock(mutex_);
    const auto [known, is_new] = listings_.try_emplace({&files, folder});
    Listing& names = known->second;
    for (const Path& entry : is_new ? entries_of(files, folder / ".") : std::vector<Path>()) {
      // Of several, the same one is taken on every machine.
      const std::string name = entry.filename().string();
      std::string& chosen = names.try_emplace(lower_case(name), name).first->second;
      chosen = std::min(chosen, name);
    }
    const auto match = names.find(lower_case(part.string()));
    if (match == names.end() && !is_there) return {};
    folder /= match == names.end() ? part : Path(match->second);
  }
  return folder;
}

std::string LinkFinder::locate(Files& files, const Path& folder, std::string_view name) {
  const bool can_be_file = !has_scheme(name) && name.find('\0') == std::string_view::npos;
  if (!can_be_file) return std::string(name);
  const Path whole = with_slashes(name);
  const auto has_stored_case = [&] {
    return !files.ignores_case(folder / ".") || in_any_case(files, folder, whole) == folder / whole;
  };
  if (is_file(files, linked_path(files, folder, name)) && has_stored_case())
    return std::string(name);
  std::vector<Path> paths = tails_of(name);
  paths.insert(paths.begin(), whole);
  for (const Path& path : paths) {
    const Path file = in_any_case(files, folder, path);
    if (file.empty() || !is_file(files, file)) continue;
    // Only the last parts of `file` are those of `path`. In libc++, `std::prev` cannot step a path.
    Path spelling;
    for (auto part = std::ranges::prev(file.end(), std::ranges::distance(path)); part != file.end();
         ++part) {
      spelling /= *part;
    }
    return spelling.generic_string();
  }
  return std::string(name);
}

const fs::path* LinkFinder::root_of(Files& files, const Path& file) const {
  const auto root =
      std::ranges::find_if(roots_, [&](const Path& each) { return is_inside(files, file, each); });
  return root == roots_.end() ? nullptr : &*root;
}

bool LinkFinder::is_within_reach(Files& files, const Path& file, const Path& folder) const {
  return is_inside(files, file, folder) || root_of(files, file) != nullptr;
}

void LinkFinder::link(Files& files, const Path& folder, const Path& asset_folder,
                      TextureMap& texture) {
  if (texture.is_embedded()) return;
  texture.folder = folder.string();
  texture.asset_folder = asset_folder == folder ? "" : asset_folder.string();
  for (const Path* const start : {&folder, &asset_folder}) {
    std::string path = locate(files, *start, texture.path);
    const std::optional<Path> file = find_linked_file(files, *start, path);
    if (!file) continue;
    texture.path = std::move(path);
    texture.folder = start->string();
    if (const Path* const root = root_of(files, *file)) {
      texture.asset_folder = files.absolute(*root).string();
    }
    return;
  }
}

std::shared_ptr<const MtlLibrary> LinkFinder::shared_library(Files& files, const Path& path) {
  // Its images' paths start from the folder in which it is named, so a link is not resolved.
  const Key key{&files, files.resolve(path.parent_path()) / path.filename()};
  const std::scoped_lock lock(mutex_);
  const auto [known, is_new] = libraries_.try_emplace(key);
  if (is_new) known->second = MtlLibrary::open(files, path);
  return known->second;
}

}  // namespace trilace::io
