#include "pack/write/cells.h"

#include <cmath>

#include "core/first_seen.h"
#include "core/vector_math.h"
#include "pack/write/grouping.h"

namespace trilace::lace {
namespace {

/// Larger cells repeat fewer vertices on their borders, and take longer on their first touch.
constexpr std::uint32_t usual_cell_triangles = 3072;

Scratch<Item> items_of(const Space& space, const Space::Range& range, const Grid& grid,
                       const Context& context) {
  const double scale = 1 / grid.step;
  const Position low = range.bounds.min;
  const auto place_of = [&](std::uint32_t vertex) {
    const auto [x, y, z] = to_floats(scaled(difference(space.position(vertex), low), scale));
    return Float4{x, y, z, 0};
  };
  // A shape that has the space to itself works each vertex out once.
  Scratch<Float4> places(space.ranges.size() == 1 ? space.positions.size() : 0, context);
  for (std::uint32_t vertex = 0; vertex < places.size(); ++vertex)
    places[vertex] = place_of(vertex);
  Scratch<Item> items(range.end - range.first, context);
  for (std::uint32_t t = range.first; t < range.end; ++t) {
    FloatBox box;
    for (const std::uint32_t vertex : std::span<const std::uint32_t, 3>(space.list()[t], 3)) {
      const Float4 place = places.empty() ? place_of(vertex) : places[vertex];
      box.add({place, place});
    }
    items[t - range.first] = Item(box, t);
  }
  return items;
}

/// Gives each triangle of a part that fits in a cell the box of its part, so that no cut goes
/// through it. It then repeats no vertex, and its copies are coded alike.
void keep_small_parts_whole(std::span<Item> items, const Space& space, const Context& context) {
  Scratch<FloatBox> boxes(context);
  Scratch<std::uint32_t> parts(context);
  Scratch<std::uint32_t> box_of(items.size(), no_id, context);
  FirstSeen seen(std::min(items.size(), space.parts.size()), context);
  for (std::size_t i = 0; i < items.size(); ++i) {
    const std::uint32_t part = space.part_of_triangle(items[i].id());
    if (space.parts[part].triangles > usual_cell_triangles) continue;
    box_of[i] = seen.find_or_add(mix_hash(0, part), static_cast<std::uint32_t>(parts.size()),
                                 [&](std::uint32_t id) { return parts[id] == part; });
    if (box_of[i] == parts.size()) {
      parts.push_back(part);
      boxes.push_back({});
    }
    boxes[box_of[i]].add(items[i].box);
  }
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (box_of[i] != no_id) items[i] = Item(boxes[box_of[i]], items[i].id());
  }
}

/// The leaves of an octree that starts at the shape's corner. A triangle goes by its centroid.
Groups group_by_octree(Scratch<Item>& items, const Space& space, const Space::Range& range,
                       double cell_size, const Context& context) {
  // The leaf's three coordinates, then the triangle.
  Scratch<std::array<std::uint32_t, 4>> keys(items.size(), context);
  for (std::uint32_t i = 0; i < keys.size(); ++i) {
    const std::uint32_t* const corners = space.list()[range.first + i];
    for (std::size_t axis = 0; axis < 3; ++axis) {
      double centroid = 0;
      for (std::size_t k = 0; k < 3; ++k)
        centroid += space.position(corners[k])[axis] - range.bounds.min[axis];
      keys[i][axis] = static_cast<std::uint32_t>(std::min(centroid / 3 / cell_size, 0x1p31));
    }
    keys[i][3] = i;
  }
  std::ranges::sort(keys);
  const Scratch<Item> unsorted = items;
  Groups groups;
  std::size_t first = 0;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    items[i] = unsorted[keys[i][3]];
    if (i + 1 < keys.size() && std::equal(&keys[i][0], &keys[i][3], keys[i + 1].begin())) continue;
    const Groups leaf = group_by_area(std::span(items).first(i + 1).subspan(first),
                                      {most_cell_triangles, true}, context);
    groups.insert(groups.end(), leaf.begin(), leaf.end());
    first = i + 1;
  }
  return groups;
}

LocalList local_list_of(const Space& space, std::span<const std::uint32_t> triangles,
                        const Context& context) {
  Scratch<std::uint32_t> indices(3 * triangles.size(), context);
  for (std::size_t i = 0; i < triangles.size(); ++i)
    std::memcpy(&indices[3 * i], space.list()[triangles[i]], 3 * sizeof(std::uint32_t));
  return {{indices, space.positions.size()}, context};
}

}  // namespace

Cells cut_into_cells(const Space& space, const Space::Range& range, const Grid& grid,
                     double cell_size, const Context& context) {
  Scratch<Item> items = items_of(space, range, grid, context);
  if (cell_size == 0 && space.parts.size() > 1) keep_small_parts_whole(items, space, context);
  const Groups groups = cell_size == 0 ? group_by_area(items, {usual_cell_triangles, true}, context)
                                       : group_by_octree(items, space, range, cell_size, context);
  Cells cells;
  cells.reserve(groups.size());
  for (const std::span<Item> group : groups) {
    std::ranges::transform(group, cells.emplace_back(group.size(), context).begin(), &Item::id);
  }
  return cells;
}

QuantizedCell::QuantizedCell(const Space& space, std::span<const std::uint32_t> triangles,
                             const Quantizer& quantizer, const Context& context)
    : local(local_list_of(space, triangles, context)),
      points(local.list().vertex_count, context),
      coarseness(points.size(), context) {
  for (std::uint32_t id = 0; id < points.size(); ++id) {
    points[id] = quantizer.point_of(local.global_id(id));
    coarseness[id] = quantizer.coarseness_of(local.global_id(id));
    box.add(points[id]);
  }
}

}  // namespace trilace::lace
