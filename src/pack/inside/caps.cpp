#include "pack/inside/caps.h"

#include "core/first_seen.h"
#include "core/sorting.h"

namespace trilace::lace {
namespace {

/// As many edges enter each vertex as leave it, since that holds for every triangle.
struct BoundaryGraph {
  Scratch<Position> positions;
  /// The start in the high half and the end in the low, in rising order.
  Scratch<std::uint64_t> edges;
};

constexpr std::uint64_t edge_key(std::uint32_t from, std::uint32_t to) {
  return (std::uint64_t{from} << 32) | to;
}

BoundaryGraph cancel_opposite_edges(std::span<const BoundaryEdge> edges, const Context& context) {
  BoundaryGraph graph{Scratch<Position>(context), Scratch<std::uint64_t>(context)};
  FirstSeen seen(edges.size(), context);
  const auto weld = [&](const Position& position) {
    return weld_position(position, graph.positions, seen);
  };
  Scratch<std::uint64_t> rising(context);
  Scratch<std::uint64_t> falling(context);
  for (const auto& [start, end] : edges) {
    const std::uint32_t from = weld(start);
    const std::uint32_t to = weld(end);
    if (from < to) rising.push_back(edge_key(from, to));
    if (to < from) falling.push_back(edge_key(to, from));
  }
  sort_items(rising);
  sort_items(falling);
  std::ranges::set_difference(falling, rising, std::back_inserter(graph.edges));
  for (std::uint64_t& edge : graph.edges) edge = std::rotl(edge, 32);
  std::ranges::set_difference(rising, falling, std::back_inserter(graph.edges));
  sort_items(graph.edges);
  return graph;
}

/// Clips every other corner, again and again. Most caps are then as small as the loop's edges, and
/// only a few are near any point. The loop is overwritten.
void span_loop(std::span<std::uint32_t> loop, std::span<const Position> positions,
               Scratch<Cap>& caps) {
  for (; loop.size() >= 3; loop = loop.first((loop.size() + 1) / 2)) {
    for (std::size_t i = 0; i + 1 < loop.size(); i += 2) {
      const Cap cap{positions[loop[i]], positions[loop[i + 1]],
                    positions[loop[(i + 2) % loop.size()]]};
      const Vector normal = area_normal(cap[0], cap[1], cap[2]);
      if (dot(normal, normal) > 0) caps.push_back(cap);
    }
    for (std::size_t i = 0; i < loop.size(); i += 2) loop[i / 2] = loop[i];
  }
}

}  // namespace

Scratch<BoundaryEdge> boundary_of(Patch patch, std::uint32_t mesh, const TriangleFilter* filter,
                                  const Context& context) {
  if (filter != nullptr) {
    std::size_t kept = 0;
    for (std::size_t t = 0; t < patch.tags.size(); ++t) {
      const auto [corner, material] = patch.tags[t];
      if (!filter->accepts({mesh, triangle_of(corner), material})) continue;
      for (std::size_t k = 0; k < 3; ++k) patch.indices[kept++] = patch.indices[(3 * t) + k];
    }
    patch.indices.resize(kept);
  }
  const TriangleList list = patch.list();
  const Scratch<Corner> twins = find_twins(list, CornerLists(list, context), context);
  Scratch<BoundaryEdge> edges(context);
  for (std::uint32_t t = 0; t < list.size(); ++t) {
    for (std::uint32_t side = 0; side < 3; ++side) {
      if (twins[corner_of(t, side)] == no_corner)
        edges.push_back(
            {patch.positions[list[t][side]], patch.positions[list[t][next_side(side)]]});
    }
  }
  return edges;
}

Scratch<Cap> caps_over(std::span<const BoundaryEdge> edges, const Context& context) {
  const BoundaryGraph graph = cancel_opposite_edges(edges, context);
  Scratch<std::size_t> next_edge(graph.positions.size(), graph.edges.size(), context);
  for (std::size_t i = graph.edges.size(); i-- > 0;)
    next_edge[static_cast<std::uint32_t>(graph.edges[i] >> 32)] = i;
  const auto has_edge = [&](std::uint32_t vertex) {
    return next_edge[vertex] < graph.edges.size() && graph.edges[next_edge[vertex]] >> 32 == vertex;
  };

  // Walks along unused edges, and takes off a loop whenever the path meets itself.
  Scratch<Cap> caps(context);
  Scratch<std::uint32_t> path(context);
  Scratch<std::uint32_t> place_on_path(graph.positions.size(), 0, context);
  for (std::uint32_t start = 0; start < graph.positions.size(); ++start) {
    path.assign(1, start);
    place_on_path[start] = 0;
    while (has_edge(path.back())) {
      const auto vertex = static_cast<std::uint32_t>(graph.edges[next_edge[path.back()]++]);
      std::uint32_t& place = place_on_path[vertex];
      if (place < path.size() && path[place] == vertex) {
        span_loop(std::span(path).subspan(place), graph.positions, caps);
        path.resize(std::size_t{place} + 1);
      } else {
        place = static_cast<std::uint32_t>(path.size());
        path.push_back(vertex);
      }
    }
  }
  return caps;
}

}  // namespace trilace::lace
