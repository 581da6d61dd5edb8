#include "render/page/shown_paths.h"

#include <algorithm>
#include <iterator>

#include "os/paths.h"

namespace trilace::render {
namespace fs = std::filesystem;
std::string_view shown_link(std::string_view path) {
  const bool leaves = path.find_first_of("/\\~") == 0 || path.find(':') != std::string_view::npos ||
                      path.find("..") != std::string_view::npos;
  return leaves ? path.substr(path.find_last_of("/\\") + 1) : path;
}

fs::path shown_path(Files& files, const fs::path& given, const fs::path& source) {
  const fs::path folder = io::folder_of(files, source);
  const fs::path path = files.absolute(given);
  // Resolving a link inside the folder would tell where it leads.
  fs::path way = path.lexically_normal().lexically_relative(folder.lexically_normal());
  if (!way.empty() && *way.begin() != ".." && files.is_same_file(folder / way, path)) return way;

  const fs::path from = files.resolve(folder);
  const fs::path to = files.resolve(path);
  // If the two share no more than "/home", the way between them would spell out a user's name. The
  // root counts as one part of a path, so they must share at least three.
  const bool is_near = std::distance(from.begin(), std::ranges::mismatch(from, to).in1) > 2;
  if (is_near) return to.lexically_relative(from);
  return to.has_filename() ? to.filename() : to.parent_path().filename();
}

}  // namespace trilace::render
