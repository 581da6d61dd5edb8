#include "trilace/meshlets.h"

#include <algorithm>
#include <bit>

#include "core/local_list.h"
#include "core/try.h"
#include "core/wide_indices.h"
#include "order/arguments.h"
#include "order/meshlets/meshlet_search.h"

namespace trilace {
namespace {

/// A larger mesh is cut into regions, which are searched side by side.
constexpr std::size_t most_region_triangles = 1 << 17;

Float4 lanes_of(const FloatPosition& p) { return Float4{p[0], p[1], p[2], 0}; }

/// Halves, so that no difference overflows.
template <class PointOf>
std::array<Float4, 2> halved_box(std::size_t count, const PointOf& point_of) {
  std::array box{point_of(0), point_of(0)};
  for (std::size_t i = 1; i < count; ++i) {
    box = {lane_min(box[0], point_of(i)), lane_max(box[1], point_of(i))};
  }
  return {box[0] / 2.0F, box[1] / 2.0F};
}

struct PlacedTriangle {
  /// At three quarters of its scale, where the sum cannot overflow.
  FloatPosition centroid;
  std::uint32_t triangle;
};

/// Splits at the median of the longest side, into `count` regions that are numbered from `first`.
void assign_regions(std::span<PlacedTriangle> triangles, std::uint32_t first, std::uint32_t count,
                    std::span<std::uint32_t> region_of) {
  if (count == 1) {
    for (const PlacedTriangle& each : triangles) region_of[each.triangle] = first;
    return;
  }
  const auto [low, high] =
      halved_box(triangles.size(), [&](std::size_t i) { return lanes_of(triangles[i].centroid); });
  const Float4 sides = high - low;
  std::size_t axis = sides[1] > sides[0] ? 1 : 0;
  if (sides[2] > sides[axis]) axis = 2;
  const std::size_t half = triangles.size() / 2;
  std::ranges::nth_element(
      triangles, triangles.begin() + static_cast<std::ptrdiff_t>(half), {},
      [&](const PlacedTriangle& each) { return std::pair(each.centroid[axis], each.triangle); });
  assign_regions(triangles.first(half), first, count / 2, region_of);
  assign_regions(triangles.subspan(half), first + (count / 2), count / 2, region_of);
}

std::vector<Scratch<std::uint32_t>> cut_into_regions(const TriangleList& list,
                                                     PositionSpan positions,
                                                     const Context& context) {
  const auto count =
      static_cast<std::uint32_t>(std::bit_ceil(((list.size() - 1) / most_region_triangles) + 1));
  Scratch<PlacedTriangle> placed(list.size(), context);
  for (std::uint32_t t = 0; t < list.size(); ++t) {
    Float4 centroid = {};
    for (const std::uint32_t id : std::span(list[t], 3)) centroid += lanes_of(positions[id]) / 4.0F;
    placed[t] = {{centroid[0], centroid[1], centroid[2]}, t};
  }
  Scratch<std::uint32_t> region_of(list.size(), context);
  assign_regions(placed, 0, count, region_of);
  std::vector regions(count, Scratch<std::uint32_t>(context));
  for (Scratch<std::uint32_t>& region : regions) region.reserve((list.indices.size() / count) + 3);
  for (std::uint32_t t = 0; t < list.size(); ++t) {
    for (const std::uint32_t vertex : std::span(list[t], 3))
      regions[region_of[t]].push_back(vertex);
  }
  return regions;
}

Meshlets meshlets_of_region(const TriangleList& region, PositionSpan positions,
                            const MeshletOptions& options, const Context& context) {
  const LocalList local(region, context);
  Scratch<Float4> points(local.list().vertex_count, context);
  for (std::uint32_t i = 0; i < points.size(); ++i)
    points[i] = lanes_of(positions[local.global_id(i)]);
  const auto [low, high] = halved_box(points.size(), [&](std::size_t i) { return points[i]; });
  const Float4 sides = high - low;
  const float size = std::max({sides[0], sides[1], sides[2], 1e-30F});
  for (Float4& point : points) point = ((point / 2.0F) - low) / size;
  Meshlets meshlets = search_meshlets(local.list(), points, options, context);
  local.to_global(meshlets.vertices, meshlets.vertices);
  return meshlets;
}

void append(const Meshlets& more, Meshlets& all) {
  for (Meshlet meshlet : more.meshlets) {
    meshlet.vertex_offset += static_cast<std::uint32_t>(all.vertices.size());
    meshlet.triangle_offset += static_cast<std::uint32_t>(all.triangles.size());
    all.meshlets.push_back(meshlet);
  }
  all.vertices.insert(all.vertices.end(), more.vertices.begin(), more.vertices.end());
  all.triangles.insert(all.triangles.end(), more.triangles.begin(), more.triangles.end());
}

}  // namespace

Result<Meshlets> build_meshlets(ConstIndexSpan indices, PositionSpan positions,
                                const MeshletOptions& options, const Context& context) {
  TRILACE_CHECK(check_positions(positions));
  WideIndices wide(indices, context);
  TRILACE_TRY(const TriangleList list, check_list(wide.span(), positions.size()));
  TRILACE_CHECK(check_options(options));
  for (const std::uint32_t vertex : list.indices) TRILACE_CHECK(check_position(positions, vertex));

  Meshlets all;
  if (list.size() > most_region_triangles) {
    const auto regions = cut_into_regions(list, positions, context);
    std::vector<Meshlets> results(regions.size());
    context.for_each(regions.size(), [&](std::size_t i) {
      if (!context.advance(0)) return;
      results[i] = meshlets_of_region({regions[i], list.vertex_count}, positions, options, context);
    });
    for (Meshlets& result : results) append(std::exchange(result, {}), all);
  } else if (list.size() > 0) {
    all = meshlets_of_region(list, positions, options, context);
  }
  TRILACE_CHECK(check_not_cancelled(context));
  return all;
}

}  // namespace trilace
