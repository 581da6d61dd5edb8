#include "simplify/collapse/point_mesh.h"

#include "core/first_seen.h"

namespace trilace::simplifier {

PointMesh::PointMesh(const Surface& surface, const Context& context)
    : point_of_vertex(surface.positions.size(), context),
      positions(context),
      corners_(4 * std::size_t{surface.list.size()}, context),
      runs_(context),
      fans_(context),
      hubs_(context) {
  weld(surface, context);
  runs_.assign(point_count(), Range{});
  for (std::uint32_t t = 0; t < triangle_count(); ++t) {
    std::uint32_t* const own = &corners_[corner_of(t, 0)];
    for (std::size_t k = 0; k < 3; ++k) own[k] = point_of_vertex[surface.list[t][k]];
    own[3] = own[0] == own[1] || own[1] == own[2] || own[2] == own[0] ? dead : 0;
    for (std::size_t k = 0; k < 3 && own[3] != dead; ++k) ++runs_[own[k]].capacity;
  }
  // With this much room, most collapses leave their triangles in place.
  constexpr std::uint32_t room = 2;
  std::size_t total = 0;
  for (std::uint32_t point = 0; point < point_count(); ++point) {
    Range& run = runs_[point];
    if (run.capacity > most_fan_triangles) hubs_.push_back(point);
    run.start = total;
    total += run.capacity += room;
  }
  fans_.reserve(total + (total / 2));
  fans_.resize(total);
  for (std::uint32_t t = 0; t < triangle_count(); ++t) {
    for (std::uint32_t k = 0; k < 3 && is_live(t); ++k) {
      Range& run = runs_[corners_[corner_of(t, k)]];
      fans_[run.start + run.size++] = corner_of(t, k);
    }
  }
}

void PointMesh::weld(const Surface& surface, const Context& context) {
  const std::size_t count = surface.positions.size();
  positions.reserve(count);
  FirstSeen seen(count, context);
  for (std::uint32_t vertex = 0; vertex < count; ++vertex) {
    const Float4 position = surface.positions[vertex];
    const std::uint32_t space = surface.space_of(vertex);
    const std::uint32_t first =
        seen.find_or_add(hash_of(position, space), vertex, [&](std::uint32_t other) {
          return is_same_point(surface.positions[other], position) &&
                 surface.space_of(other) == space;
        });
    point_of_vertex[vertex] = first == vertex ? point_count() : point_of_vertex[first];
    if (first == vertex) positions.push_back(position);
  }
}

bool PointMesh::tidy_hubs() {
  for (const std::uint32_t hub : hubs_) {
    Range& run = runs_[hub];
    const std::span<const Corner> corners = corners_at(hub);
    run.size = 0;
    for (const Corner corner : corners) {
      if (is_live(triangle_of(corner))) fans_[run.start + run.size++] = corner;
    }
  }
  return std::erase_if(hubs_, [&](std::uint32_t hub) { return !is_hub(hub); }) != 0;
}

void PointMesh::join(std::uint32_t source, std::uint32_t target, const EdgeStar& star) {
  const std::uint32_t size = star.count;
  Range& run = runs_[target];
  if (runs_[source].capacity > run.capacity) run = runs_[source];
  runs_[source] = {};
  if (size > run.capacity) {
    run = {fans_.size(), 0, size + 4};
    fans_.resize(run.start + run.capacity);
  }
  run.size = size;
  Corner* out = fans_.data() + run.start;
  for (const EdgeStar::Spoke& spoke : star.survivors()) {
    *out++ = spoke.corner;
    corners_[spoke.corner] = target;
  }
  if (is_hub(target)) hubs_.push_back(target);
}

}  // namespace trilace::simplifier
