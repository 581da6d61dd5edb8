#include "core/sorting.h"
#include "core/try.h"
#include "jobs/mesh_steps.h"

namespace trilace {
namespace {

/// Strips stay, since the part may be a glTF primitive that must not change.
void cut_in_order(Part& part, const MeshletOptions& options) {
  std::vector<std::uint32_t> loaded;
  for_each_triangle(part, [&](auto... corners) {
    (push_if_absent(loaded, corners), ...);
    if (part.meshlet_sizes.empty() || loaded.size() > options.vertices ||
        part.meshlet_sizes.back() == options.triangles) {
      part.meshlet_sizes.push_back(0);
      loaded.clear();
      (push_if_absent(loaded, corners), ...);
    }
    ++part.meshlet_sizes.back();
  });
}

}  // namespace

Result<void> order_into_meshlets(Part& part, PositionSpan positions, const MeshletOptions& options,
                                 const Context& context) {
  if (part.keeps_order) {
    cut_in_order(part, options);
    return {};
  }
  const Context silent{context.executor, context.memory};
  TRILACE_TRY(const Meshlets built, build_meshlets(part.list, positions, options, context));
  std::vector<std::uint32_t> list;
  list.reserve(part.list.size());
  for (const Meshlet& meshlet : built.meshlets) {
    const std::uint8_t* const corners = &built.triangles[meshlet.triangle_offset];
    std::vector<std::uint32_t> own(corners, corners + (3 * std::size_t{meshlet.triangle_count}));
    // For programs that draw each meshlet as a range of the indices.
    TRILACE_CHECK(order_triangles(own, meshlet.vertex_count, {.effort = Effort::fast}, silent));
    for (const std::uint32_t id : own) list.push_back(built.vertices[meshlet.vertex_offset + id]);
    part.meshlet_sizes.push_back(meshlet.triangle_count);
  }
  part.list = std::move(list);
  return {};
}

}  // namespace trilace
