#include "render/page/shown_paths.h"

#include <algorithm>
#include <array>
#include <iterator>

#include "os/paths.h"

namespace trilace::render {
namespace fs = std::filesystem;
namespace {

bool is_outside_path(std::string_view word) {
  const auto starts_with = [&](std::string_view start) { return word.starts_with(start); };
  // glTF's animations name their targets so.
  constexpr std::array pointers{"/nodes/", "/meshes/", "/materials/", "/cameras/", "/extensions/"};
  constexpr std::array starts{"../", "..\\", "~/", "\\\\", "file:"};
  if (word.size() < 4) return false;
  const bool has_drive = word[1] == ':' && (word[2] == '/' || word[2] == '\\');
  const bool has_root = word[0] == '/' && word.find('/', 2) != std::string_view::npos &&
                        std::ranges::none_of(pointers, starts_with);
  return has_drive || has_root || std::ranges::any_of(starts, starts_with);
}

}  // namespace

bool names_outside_path(std::string_view text) {
  const auto is_gap = [](char c) {
    return static_cast<unsigned char>(c) <= ' ' || c == '"' || c == '\'';
  };
  for (std::size_t start = 0, end = 0; start < text.size(); start = ++end) {
    while (end < text.size() && !is_gap(text[end])) ++end;
    const std::string_view word = text.substr(start, end - start);
    // Most words of a mesh are numbers.
    if (!word.empty() && (word[0] < '0' || word[0] > '9') && word[0] != '-' &&
        is_outside_path(word))
      return true;
  }
  return false;
}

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
