#include <algorithm>

#include "core/try.h"
#include "jobs/mesh_steps.h"
#include "trilace/batches.h"

namespace trilace {
namespace {

Result<void> cut_in_order(Part& part, std::size_t vertex_count, const MeshletOptions& options,
                          const Context& context) {
  // Its strips stay, since it may be a glTF primitive that must not change.
  std::vector<std::uint32_t> list;
  for_each_triangle(part, [&](auto... corners) { list.insert(list.end(), {corners...}); });
  TRILACE_TRY(const auto sizes,
              order_into_batches(list, vertex_count,
                                 {.vertices = options.vertices, .keeps_order = true}, context));
  for (std::size_t left : sizes) {
    for (; left > 0; left -= part.meshlet_sizes.back()) {
      part.meshlet_sizes.push_back(
          static_cast<std::uint32_t>(std::min<std::size_t>(left, options.triangles)));
    }
  }
  return {};
}

}  // namespace

Result<void> order_into_meshlets(Part& part, PositionSpan positions, const MeshletOptions& options,
                                 const Context& context) {
  const Context silent{context.executor, context.memory};
  if (part.keeps_order) return cut_in_order(part, positions.size(), options, silent);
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
