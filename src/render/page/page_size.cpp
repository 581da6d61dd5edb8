#include "render/page/page_size.h"

#include <fmt/core.h>

#include "core/try.h"
#include "trilace/view.h"

namespace trilace::render {

Result<void> check_page_limit(std::uint64_t count, std::uint64_t most, std::string_view what,
                              std::string_view name) {
  if (count <= most) return {};
  return Error{ErrorKind::too_large, fmt::format("{}: {} {} are more than the {} that a page holds",
                                                 name, count, what, most)};
}

Result<void> check_page_size(const PlacedMeshes& all, std::string_view name) {
  std::uint64_t triangles = 0;
  std::uint64_t instances = 0;
  for (const PlacedMesh& placed : all.meshes) {
    triangles += count_triangles(placed.mesh);
    if (!placed.mesh.positions.empty()) instances += placed.instances.size();
  }
  TRILACE_CHECK(check_page_limit(triangles, max_view_triangles, "triangles", name));
  TRILACE_CHECK(check_page_limit(instances, max_view_instances, "instances", name));
  return check_page_limit(all.drawn_triangles, max_view_drawn_triangles, "triangles of instances",
                          name);
}

}  // namespace trilace::render
