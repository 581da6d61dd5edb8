#include "pack/query/world.h"

#include "core/try.h"
#include "trilace/pack.h"

namespace trilace::lace {
namespace {

/// The steps that the side of meshes that are not packed takes.
constexpr std::int32_t steps_of_meshes = 1 << 20;

Grid grid_around(const Box& box) {
  const double side = std::max(
      {std::ranges::max(difference(box.max, box.min)), magnitude_of(box) * 0x1p-40, 1e-100});
  return {.step = side / steps_of_meshes, .offset = box.min};
}

GridBox box_on_grid(const World& world) {
  if (!world.assembly) return world.file.head().root.box;
  return {{}, {steps_of_meshes, steps_of_meshes, steps_of_meshes}};
}

double ray_magnitude_of(const Grid& grid, const GridBox& box) {
  const Position corner = grid.position_of({});
  return magnitude_of({corner, corner}) +
         (2 * furthest_origin * (std::ranges::max(box.high) + 1) * grid.step);
}

}  // namespace

Result<void> check_placement(const LaceBytes& file, const Link& link, const Shape& shape,
                             const MeshRecord& record) {
  if (magnitude_of(world_bounds(shape, record.transform)) <= 4 * max_coordinate) return {};
  return file.makes_no_sense(link.block, "a mesh's record");
}

World::World(LaceBytes bytes, const OpenOptions& options, std::optional<CheckedMeshes> meshes)
    : file(std::move(bytes)),
      assembly(meshes ? std::move(meshes->assembly) : nullptr),
      bounds(meshes ? meshes->bounds
                    : Box{file.head().grid.position_of(file.head().root.box.low),
                          file.head().grid.position_of(file.head().root.box.high)}),
      grid(meshes ? grid_around(bounds) : file.head().grid),
      ray_magnitude(ray_magnitude_of(grid, box_on_grid(*this))),
      frame(grid, box_on_grid(*this), {}, ray_magnitude),
      is_one_mesh(file.head().root.level == 0 && file.head().root.triangles > 0),
      root(file.head().root, 0),
      context_{.memory = options.memory},
      persistent_(options.memory),
      cache(options.memory_budget, options.memory),
      fast(bounds),
      adaptation(*this, options.adapts) {}

/// Under the lock.
void* World::allocate_persistent(std::size_t size) {
  cache.count_persistent(size);
  return persistent_.allocate(size, alignof(BvhNode));
}

Result<const BvhNode*> World::load_directory(Slot& slot) {
  TRILACE_TRY(const std::vector<Link> links, file.directory(slot.link));
  Scratch<PrimRef> items(context_);
  for (const Link& link : links) items.emplace_back(Aabb::around(link.box), items.size());
  const BvhBuilder plan(items, {1, 1, [](std::span<const PrimRef> one) { return one[0].id(); }},
                        context_);

  const Lock lock(mutex_);
  if (slot.loaded.load() == nullptr) {
    auto* const nodes = static_cast<BvhNode*>(
        allocate_persistent((plan.node_count() * sizeof(BvhNode)) + (links.size() * sizeof(Slot))));
    auto* next_slot = reinterpret_cast<Slot*>(nodes + plan.node_count());
    std::uint64_t first_triangle = slot.first_triangle;
    for (const Link& link : links)
      new (next_slot++) Slot(link, std::exchange(first_triangle, first_triangle + link.triangles));
    plan.write(nodes, [&](std::uint32_t child, std::size_t node) {
      return static_cast<std::uint32_t>(((plan.node_count() - node) * sizeof(BvhNode)) +
                                        (child * sizeof(Slot)) + slot_child);
    });
    slot.loaded.store(nodes);
  }
  return static_cast<const BvhNode*>(slot.loaded.load());
}

Result<OpenMesh*> World::load_mesh(Slot& slot) {
  TRILACE_TRY(const MeshRecord record, file.mesh_record(slot.link));
  const Lock lock(mutex_);
  if (slot.loaded.load() == nullptr) {
    auto known = shapes_.find(record.shape.offset);
    if (known == shapes_.end()) {
      TRILACE_TRY(Shape shape, file.shape(record.shape));
      cache.count_persistent(sizeof(OpenShape) + (shape.labels.size() * sizeof(Label)));
      known = shapes_.try_emplace(record.shape.offset, std::move(shape)).first;
    }
    const Shape& shape = known->second.shape;
    TRILACE_CHECK(check_placement(file, slot.link, shape, record));
    slot.loaded.store(new (allocate_persistent(sizeof(OpenMesh))) OpenMesh{
        known->second, Frame(shape.grid, shape.root.box, record.transform, ray_magnitude),
        shape.grid, record.number, record.transform && record.transform->mirrors(),
        record.transform});
  }
  return static_cast<OpenMesh*>(slot.loaded.load());
}

Result<DecodedCell*> World::load_cell(Slot& slot, const Shape& shape, CellCache::Pin& pin) {
  TRILACE_TRY(const StoredCell stored, file.cell(slot.link, shape, slot.first_triangle));
  TRILACE_TRY(const CellGeometry geometry, file.geometry(stored, shape, context_));
  DecodedCell* const cell = DecodedCell::make(geometry, slot.link.box, context_);
  cell->first_triangle = stored.block.palette[0].first_triangle;
  cell->material = shape.labels[stored.block.palette[0].label].material;
  cell->has_tags = stored.block.labels.size > 0;
  for (std::size_t axis = 0; axis < 3; ++axis)
    cell->base[axis] = static_cast<double>(shape.grid.base[axis] + cell->low[axis]) * cell->scale;
  cell->corner = shape.grid.position_of({cell->low[0], cell->low[1], cell->low[2]});
  cell->step = shape.grid.step / cell->scale;
  cell->steps_a_unit = cell->scale / shape.grid.step;
  cell->slot = &slot;
  return cache.add(cell, pin);
}

Result<const DecodedCell::Tag*> World::load_tags(DecodedCell& cell, const Shape& shape) {
  TRILACE_TRY(const StoredCell stored,
              file.cell(cell.slot->link, shape, cell.slot->first_triangle));
  TRILACE_TRY(const Scratch<NumberedTriangle> triangles,
              file.numbered_triangles(stored, shape, context_));
  Scratch<DecodedCell::Tag> tags(triangles.size(), context_);
  for (std::size_t t = 0; t < tags.size(); ++t)
    tags[t] = {triangles[t].first_corner, shape.labels[triangles[t].label].material};
  return cache.add_tags(cell, tags);
}

}  // namespace trilace::lace
