#include "trilace/inspect_mesh.h"

#include <utility>

#include "core/bounds.h"
#include "core/try.h"
#include "core/vertices.h"
#include "order/redundant_triangles.h"

namespace trilace {
namespace {

/// Each edge is counted at its lower vertex.
void count_edge_defects(const TriangleList& list, Defects& defects, const Context& context) {
  const CornerLists corners(list, context);
  // By far vertex: the half-edges that leave for it, and those that come from it.
  Scratch<std::array<std::uint32_t, 2>> uses(list.vertex_count, {0, 0}, context);
  const auto far_ends = [&](Corner corner) {
    const std::uint32_t* const triangle = list[triangle_of(corner)];
    return std::array{triangle[next_side(side_of(corner))],
                      triangle[previous_side(side_of(corner))]};
  };
  for (std::uint32_t vertex = 0; vertex < list.vertex_count; ++vertex) {
    for (const Corner corner : corners[vertex]) {
      const auto [to, from] = far_ends(corner);
      ++uses[to][0];
      ++uses[from][1];
    }
    for (const Corner corner : corners[vertex]) {
      for (const std::uint32_t far : far_ends(corner)) {
        const auto [outward, inward] = std::exchange(uses[far], {0, 0});
        if (far < vertex) continue;
        if (outward + inward == 1) ++defects.border_edges;
        if (outward + inward == 2 && outward != inward) ++defects.flipped_edges;
        if (outward + inward > 2) ++defects.non_manifold_edges;
      }
    }
  }
}

Defects find_defects(const Mesh& mesh, const Context& context) {
  const Scratch<std::uint32_t> firsts = find_equal_positions(mesh.positions, context);
  Scratch<std::uint32_t> indices(context);
  indices.reserve(3 * count_triangles(mesh));
  for (const Part& part : mesh.parts) {
    for_each_triangle(part, [&](auto... corners) { (indices.push_back(firsts[corners]), ...); });
  }

  Defects defects;
  TriangleList list{indices, mesh.positions.size()};
  const Scratch<std::uint32_t> degenerates = find_degenerates(list, context);
  defects.degenerate_triangles = degenerates.size();
  list = without(list, degenerates, indices);
  const Scratch<std::uint32_t> duplicates = find_duplicates(list, context);
  defects.duplicate_triangles = duplicates.size();
  count_edge_defects(without(list, duplicates, indices), defects, context);
  return defects;
}

}  // namespace

Result<MeshSummary> inspect_mesh(const Mesh& mesh, const Context& context) {
  TRILACE_TRY(DrawFigures figures, measure_draws({&mesh, 1}, inspected_models, context));
  const Bounds bounds = bounds_in_use(mesh);
  return MeshSummary{bounds.min, bounds.max, find_defects(mesh, context), std::move(figures)};
}

}  // namespace trilace
