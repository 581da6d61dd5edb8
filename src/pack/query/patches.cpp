#include "pack/query/patches.h"

#include <ranges>

#include "core/try.h"
#include "trilace/pack.h"

namespace trilace::lace {
namespace {

/// As many as a cell has by default.
constexpr std::size_t triangles_a_run = 4096;

Box box_on(const Grid& grid, const GridBox& box) {
  return {grid.position_of(box.low), grid.position_of(box.high)};
}

Result<Patch> read_cell_patch(const LaceBytes& file, const Shape& shape,
                              const PatchList::Entry& entry, const Context& context) {
  TRILACE_TRY(const StoredCell cell, file.cell(entry.cell, shape, entry.first_triangle));
  TRILACE_TRY(CellGeometry geometry, file.geometry(cell, shape, context));
  TRILACE_TRY(const Scratch<NumberedTriangle> numbered,
              file.numbered_triangles(cell, shape, context));
  Patch patch{Scratch<Position>(geometry.points.size(), context), std::move(geometry.indices),
              Scratch<DecodedCell::Tag>(numbered.size(), context)};
  for (std::size_t i = 0; i < patch.positions.size(); ++i)
    patch.positions[i] = shape.grid.position_of(geometry.points[i]);
  for (std::size_t t = 0; t < numbered.size(); ++t)
    patch.tags[t] = {numbered[t].first_corner, shape.labels[numbered[t].label].material};
  return patch;
}

Patch weld_run(std::span<const Position> positions, const PatchList::Entry& entry,
               const Context& context) {
  Patch patch{Scratch<Position>(context), Scratch<std::uint32_t>(context),
              Scratch<DecodedCell::Tag>(context)};
  patch.indices.reserve(entry.indices.size());
  patch.tags.reserve(entry.triangles);
  FirstSeen seen(entry.indices.size(), context);
  const auto weld = [&](const Position& position) {
    return weld_position(position, patch.positions, seen);
  };
  const TriangleList list{entry.indices};
  for (std::uint32_t t = 0; t < list.size(); ++t) {
    const std::array corners{weld(positions[list[t][0]]), weld(positions[list[t][1]]),
                             weld(positions[list[t][2]])};
    if (corners[0] == corners[1] || corners[1] == corners[2] || corners[2] == corners[0]) continue;
    patch.indices.insert(patch.indices.end(), corners.begin(), corners.end());
    patch.tags.push_back(
        {corner_of(static_cast<std::uint32_t>(entry.first_triangle) + t, 0), entry.material});
  }
  return patch;
}

}  // namespace

std::uint32_t weld_position(const Position& position, Scratch<Position>& positions,
                            FirstSeen& seen) {
  std::uint64_t hash = 0;
  // Adding 0 turns -0 into 0.
  for (const double x : position) hash = mix_hash(hash, std::bit_cast<std::uint64_t>(x + 0.0));
  const auto next = static_cast<std::uint32_t>(positions.size());
  const std::uint32_t vertex = seen.find_or_add(
      hash, next, [&](std::uint32_t other) { return positions[other] == position; });
  if (vertex == next) positions.push_back(position);
  return vertex;
}

PatchList::PatchList(const World& world, const Box& region) : world_(world), region_(region) {
  if (world.has_unpacked_meshes()) {
    list_assembly(*world.assembly);
  } else if (world.root.link.triangles > 0) {
    waiting_.push_back({world.root.link, no_id, 0});
  }
}

Result<void> PatchList::extend() {
  for (int i = 0; i < 64 && !is_complete(); ++i) {
    const Visit next = waiting_.back();
    waiting_.pop_back();
    TRILACE_CHECK(visit(next));
  }
  return {};
}

Result<void> PatchList::complete() {
  while (!is_complete()) TRILACE_CHECK(extend());
  return {};
}

Result<Patch> PatchList::read(const ListedShape& shape, const Entry& entry,
                              const Context& context) const {
  if (world_.has_unpacked_meshes())
    return weld_run(world_.assembly->geometry.positions, entry, context);
  return read_cell_patch(world_.file, shape.stored, entry, context);
}

Result<void> PatchList::visit(const Visit& next) {
  ListedShape* const shape = next.shape != no_id ? &shapes[next.shape] : nullptr;
  const Box box =
      box_on(shape != nullptr ? shape->stored.grid : world_.file.head().grid, next.link.box);
  if ((shape == nullptr || !shape->is_transformed) && !overlap(box, region_)) return {};
  if (next.link.level == 0) {
    if (shape == nullptr) return add_mesh(next.link);
    add_patch(*shape, {box,
                       static_cast<std::uint32_t>(next.link.triangles),
                       next.first_triangle,
                       next.link,
                       {},
                       no_id});
    return {};
  }
  TRILACE_TRY(const std::vector<Link> links, world_.file.directory(next.link));
  // Backwards, so that they are visited in stored order.
  std::uint64_t first_triangle = next.first_triangle + next.link.triangles;
  for (const Link& link : std::views::reverse(links))
    waiting_.push_back({link, next.shape, first_triangle -= link.triangles});
  return {};
}

Result<void> PatchList::add_mesh(const Link& link) {
  TRILACE_TRY(const MeshRecord record, world_.file.mesh_record(link));
  const auto [known, is_new] =
      known_shapes_.try_emplace({record.shape.offset, record.transform.has_value()}, shapes.size());
  if (is_new) {
    TRILACE_TRY(Shape shape, world_.file.shape(record.shape));
    waiting_.push_back({shape.root, known->second, 0});
    shapes.push_back({std::move(shape), record.transform.has_value()});
  }
  TRILACE_CHECK(check_placement(world_.file, link, shapes[known->second].stored, record));
  placements.push_back({record.number, known->second, record.transform});
  return {};
}

void PatchList::add_patch(ListedShape& shape, const Entry& entry) {
  if (shape.patches.empty()) shape.bounds = entry.bounds;
  shape.bounds.add(entry.bounds);
  shape.triangles += entry.triangles;
  shape.patches.push_back(entry);
}

void PatchList::list_assembly(const Assembly& assembly) {
  const Mesh& geometry = assembly.geometry;
  for (const auto& [name, first_part, part_count, transform] : assembly.instances) {
    const auto [known, is_new] = known_shapes_.try_emplace(
        {(std::uint64_t{first_part} << 32) | part_count, transform.has_value()}, shapes.size());
    placements.push_back({static_cast<std::uint32_t>(placements.size()), known->second, transform});
    if (!is_new) continue;
    ListedShape& shape = shapes.emplace_back(ListedShape{{}, transform.has_value()});
    for (const Part& part : std::span(geometry.parts).subspan(first_part, part_count)) {
      for (std::span<const std::uint32_t> rest = part.list; !rest.empty();) {
        const auto run = rest.first(std::min(rest.size(), 3 * triangles_a_run));
        Box box{geometry.positions[run[0]], geometry.positions[run[0]]};
        for (const std::uint32_t vertex : run)
          box.add({geometry.positions[vertex], geometry.positions[vertex]});
        add_patch(shape, {box,
                          static_cast<std::uint32_t>(run.size() / 3),
                          shape.triangles,
                          {},
                          run,
                          part.material});
        rest = rest.subspan(run.size());
      }
    }
  }
}

}  // namespace trilace::lace
