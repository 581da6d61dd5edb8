#include "simplify/vertex_sources.h"

#include <limits>

namespace trilace::simplifier {
namespace {

VertexSource source_on(const std::uint32_t* triangle, float u, float v) {
  VertexSource source{{triangle[0], triangle[1], triangle[2]}, {std::max(1 - u - v, 0.0F), u, v}};
  const auto heaviest = std::ranges::max_element(source.weights) - source.weights.begin();
  std::ranges::rotate(source.vertices, source.vertices.begin() + heaviest);
  std::ranges::rotate(source.weights, source.weights.begin() + heaviest);
  return source;
}

/// Looks only at the triangles of each new vertex's nearest given one.
class SourceSearch {
 public:
  SourceSearch(const Surface& surface, std::span<Reduced::Vertex> vertices,
               std::span<float> distances)
      : surface_(surface), vertices_(vertices), distances_(distances) {}

  void add(std::uint32_t vertex, std::uint32_t triangle) {
    pairs_[count_++] = {vertex, triangle};
    if (count_ == 4) flush();
  }

  void flush() {
    if (count_ == 0) return;
    const auto pair = [&](std::uint32_t i) { return pairs_[std::min(i, count_ - 1)]; };
    const auto side = [&](std::size_t k) {
      return gather_points(
          [&](auto i) { return surface_.positions[surface_.list[pair(i).second][k]]; });
    };
    const auto nearest =
        TriangleLanes<Float4>(side(0), side(1), side(2)).nearest(gather_points([&](auto i) {
          return vertices_[pair(i).first].position;
        }));
    for (std::uint32_t i = 0; i < count_; ++i) {
      const auto [vertex, triangle] = pairs_[i];
      if (nearest.distance2[i] >= distances_[vertex]) continue;
      distances_[vertex] = nearest.distance2[i];
      vertices_[vertex].source = source_on(surface_.list[triangle], nearest.u[i], nearest.v[i]);
    }
    count_ = 0;
  }

 private:
  const Surface& surface_;
  std::span<Reduced::Vertex> vertices_;
  std::span<float> distances_;
  /// A new vertex and a given triangle.
  std::array<std::pair<std::uint32_t, std::uint32_t>, 4> pairs_ = {};
  std::uint32_t count_ = 0;
};

}  // namespace

Reduced with_sources(const Surface& surface, const CoarseMesh& mesh, const Context& context) {
  Reduced reduced{Scratch<Reduced::Vertex>(context),
                  Scratch<std::uint32_t>(mesh.indices.size(), context), mesh.triangles};
  Scratch<Reduced::Vertex>& vertices = reduced.vertices;
  vertices.reserve(mesh.points.size());
  Scratch<std::uint32_t> new_ids(surface.positions.size(), no_id, context);
  for (std::size_t i = 0; i < mesh.indices.size(); ++i) {
    const std::uint32_t wedge = mesh.wedges[i];
    if (new_ids[wedge] == no_id) {
      new_ids[wedge] = static_cast<std::uint32_t>(vertices.size());
      const Float4 position = mesh.points[mesh.indices[i]].position;
      vertices.push_back({position,
                          wedge,
                          !is_same_point(position, surface.positions[wedge]),
                          {{wedge, wedge, wedge}}});
    }
    reduced.indices[i] = new_ids[wedge];
  }

  Scratch<float> distances(vertices.size(), std::numeric_limits<float>::infinity(), context);
  for (std::uint32_t given = 0; given < surface.positions.size(); ++given) {
    const std::uint32_t id = new_ids[mesh.wedge_of_vertex[given]];
    if (id == no_id || !vertices[id].is_moved) continue;
    const float distance2 = length2(surface.positions[given] - vertices[id].position);
    if (distance2 >= distances[id]) continue;
    distances[id] = distance2;
    vertices[id].given = given;
    vertices[id].is_moved = distance2 != 0;
  }
  std::ranges::fill(new_ids, no_id);
  for (std::uint32_t id = 0; id < vertices.size(); ++id) {
    Reduced::Vertex& vertex = vertices[id];
    vertex.source.vertices.fill(vertex.given);
    if (vertex.is_moved) new_ids[vertex.given] = id;
  }
  if (surface.channels.count == 0) return reduced;
  SourceSearch search(surface, vertices, distances);
  for (std::uint32_t t = 0; t < surface.list.size(); ++t) {
    for (const std::uint32_t given : std::span(surface.list[t], 3)) {
      if (new_ids[given] != no_id) search.add(new_ids[given], t);
    }
  }
  search.flush();
  return reduced;
}

}  // namespace trilace::simplifier
