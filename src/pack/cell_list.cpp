#include "pack/cell_list.h"

#include "core/checks.h"
#include "core/try.h"
#include "pack/format/outline.h"
#include "pack/unpack.h"

namespace trilace::lace {
namespace {

/// Adds a node and all below it, with cells in stored order.
Result<void> list_nodes(const LaceBytes& file, const Grid& grid, const Link& link,
                        std::uint32_t parent, std::vector<LaceCells::Node>& nodes) {
  const auto own = static_cast<std::uint32_t>(nodes.size());
  const Box bounds{grid.position_of(link.box.low), grid.position_of(link.box.high)};
  nodes.push_back({bounds, link.block.offset, link.level, parent});
  if (link.level == 0) return {};
  TRILACE_TRY(const std::vector<Link> children, file.directory(link));
  for (const Link& child : children) TRILACE_CHECK(list_nodes(file, grid, child, own, nodes));
  return {};
}

/// In the shape's own space.
Result<LaceCells> list_shape(const LaceBytes& file, const Outline::StoredShape& stored,
                             const Context& context) {
  LaceCells listed;
  TRILACE_CHECK(list_nodes(file, stored.shape.grid, stored.shape.root, no_id, listed.nodes));
  // Each triangle's number in unpacked order, and its cell.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> owners;
  auto cell = stored.cells.begin();
  for (std::uint32_t node = 0; node < listed.nodes.size(); ++node) {
    if (listed.nodes[node].level != 0) continue;
    TRILACE_CHECK(check_not_cancelled(context));
    TRILACE_TRY(const auto triangles, file.numbered_triangles(*cell++, stored.shape, context));
    for (const NumberedTriangle& triangle : triangles)
      owners.emplace_back(triangle_of(triangle.first_corner), node);
  }
  if (!std::ranges::is_sorted(owners)) std::ranges::sort(owners);
  listed.cell_of_triangle.reserve(owners.size());
  for (const auto& owner : owners) listed.cell_of_triangle.push_back(owner.second);
  return listed;
}

}  // namespace

Result<LaceCells> list_cells(const LaceBytes& file, const Context& context) {
  TRILACE_CHECK(check_fits_one_mesh(file));
  TRILACE_TRY(const Outline outline, read_outline(file));
  std::vector<LaceCells> shapes(outline.shapes.size());
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    TRILACE_TRY(shapes[i], list_shape(file, outline.shapes[i], context));
  }
  LaceCells all;
  for (const auto& [id, transform] : outline.meshes) {
    if (id == no_id) continue;
    const auto first = static_cast<std::uint32_t>(all.nodes.size());
    for (LaceCells::Node node : shapes[id].nodes) {
      node.bounds = placed(node.bounds, transform);
      if (node.parent != no_id) node.parent += first;
      all.nodes.push_back(node);
    }
    for (const std::uint32_t cell : shapes[id].cell_of_triangle)
      all.cell_of_triangle.push_back(first + cell);
  }
  return all;
}

}  // namespace trilace::lace
