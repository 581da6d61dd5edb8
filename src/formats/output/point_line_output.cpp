#include "formats/output/point_line_output.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "core/points_and_lines.h"

namespace trilace::io {

Result<std::vector<Mesh>> only_triangles(std::span<const Mesh> meshes,
                                         const std::filesystem::path& path, OutputSet& output) {
  std::vector<std::string> kinds;
  for (const Mesh& mesh : meshes) {
    for (std::string& kind : point_line_kinds(mesh)) kinds.push_back(std::move(kind));
  }
  std::vector<Mesh> kept;
  if (kinds.empty()) return kept;
  for (const Mesh& mesh : meshes) {
    if (count_triangles(mesh) != 0) remove_points_and_lines(kept.emplace_back(mesh));
  }
  if (kept.empty()) return nothing_to_write(path, kinds);
  for (const std::string& kind : kinds) output.lose(kind);
  return kept;
}

Error nothing_to_write(const std::filesystem::path& path, std::span<const std::string> kinds) {
  const std::set<std::string, std::greater<>> distinct(kinds.begin(), kinds.end());
  return {ErrorKind::bad_input,
          fmt::format("{}: the input has {} but no triangles, and {} holds only triangles; "
                      ".glb, .obj and .ply hold points and lines",
                      path.string(), fmt::join(distinct, " and "), path.extension().string())};
}

}  // namespace trilace::io
