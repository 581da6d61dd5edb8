#include "jobs/simplify/new_vertices.h"

#include "core/points_and_lines.h"
#include "core/vertices.h"
#include "jobs/simplify/vertex_blending.h"

namespace trilace::simplifier {
namespace {

/// Builds one mesh from the pieces that it was cut into.
class MeshRebuilder {
 public:
  MeshRebuilder(const SceneSurface& scene, const Reduced& reduced, const Mesh& given,
                bool keeps_vertices)
      : scene_(scene),
        reduced_(reduced),
        given_(given),
        keeps_vertices_(keeps_vertices),
        lists_(given.parts.size()) {}

  void add_piece(std::size_t piece, const ReducedRun& run) {
    const auto first = static_cast<std::uint32_t>(vertices_.sources.size());
    vertices_.add(
        scene_, piece,
        std::span(reduced_.vertices).subspan(run.first_vertex, run.end_vertex - run.first_vertex));
    for (std::size_t t = run.first_triangle; t < run.end_triangle; ++t) {
      std::array<std::uint32_t, 3> corners{};
      for (std::size_t k = 0; k < 3; ++k) {
        corners[k] = first + reduced_.indices[(3 * t) + k] - run.first_vertex;
        if (keeps_vertices_) corners[k] = vertices_.sources[corners[k]].vertices[0];
      }
      const std::uint32_t given = reduced_.triangles[t];
      if (scene_.flat_normals[given] != no_id) shade_flat(given, corners);
      std::vector<std::uint32_t>& list = lists_[scene_.parts[given]];
      list.insert(list.end(), corners.begin(), corners.end());
    }
  }

  /// `mesh` is the one given.
  void finish(Mesh& mesh) {
    for (std::size_t i = 0; i < lists_.size(); ++i) {
      mesh.parts[i].list = std::move(lists_[i]);
      mesh.parts[i].strips = {};
      mesh.parts[i].meshlet_sizes = {};
    }
    mesh.has_batches = false;
    mesh.keeps_vertices = keeps_vertices_;
    if (keeps_vertices_) return;
    std::vector<std::uint32_t> kept(mesh.point_line_parts.empty() ? 0 : mesh.positions.size(),
                                    no_id);
    for (PointLinePart& part : mesh.point_line_parts) {
      for_each_point_line_index(part, [&](std::uint32_t& index) {
        if (kept[index] == no_id) kept[index] = vertices_.add(given_, index);
        index = kept[index];
      });
    }
    Mesh made = vertices_.blended(given_);
    for (const auto& [vertex, normal] : face_normals_) made.normals[vertex] = normal;
    mesh.positions = std::move(made.positions);
    mesh.normals = std::move(made.normals);
    mesh.uvs = std::move(made.uvs);
    mesh.colors = std::move(made.colors);
    mesh.custom_attributes = std::move(made.custom_attributes);
    mesh.position_ids = {};
    compact(mesh);
  }

 private:
  /// Gives the triangle vertices of its own. One that has not turned keeps its normal, so that the
  /// triangles of a plane can share vertices again.
  void shade_flat(std::uint32_t given, std::array<std::uint32_t, 3>& corners) {
    const auto old = [&](std::size_t k) {
      return given_.positions[scene_.mesh_vertices[scene_.surface.list[given][k]]];
    };
    const std::vector<Position>& positions = vertices_.positions;
    const Vector before = normalized(area_normal(old(0), old(1), old(2)));
    const Vector after = normalized(
        area_normal(positions[corners[0]], positions[corners[1]], positions[corners[2]]));
    const bool has_turned = after != Vector{} && dot(before, after) < 0.9999;
    const Normal normal =
        has_turned ? to_floats(after) : given_.normals[scene_.flat_normals[given]];
    for (std::uint32_t& corner : corners) {
      const VertexSource source = vertices_.sources[corner];
      const Position position = positions[corner];
      corner = static_cast<std::uint32_t>(positions.size());
      vertices_.sources.push_back(source);
      vertices_.positions.push_back(position);
      face_normals_.emplace_back(corner, normal);
    }
  }

  /// Drops the vertices that flat triangles were copied from.
  void compact(Mesh& mesh) const {
    if (face_normals_.empty()) return;
    IndexLists lists;
    for (Part& part : mesh.parts) lists.emplace_back(part.list);
    std::vector<std::uint32_t> scratch;
    gather_vertices(mesh, compact_vertices(lists, mesh.positions.size(), scratch), mesh);
  }

  const SceneSurface& scene_;
  const Reduced& reduced_;
  const Mesh& given_;
  const bool keeps_vertices_;
  NewVertices vertices_;
  /// By part.
  std::vector<std::vector<std::uint32_t>> lists_;
  std::vector<std::pair<std::uint32_t, Normal>> face_normals_;
};

}  // namespace

// Triangles keep their order and vertices are numbered by first use, so each piece's are together.
std::vector<ReducedRun> runs_in(const SceneSurface& scene, const Reduced& reduced) {
  std::vector<ReducedRun> runs(scene.runs.size());
  ReducedRun run;
  for (std::size_t piece = 0; piece < runs.size(); ++piece) {
    run = {run.end_triangle, run.end_triangle, run.end_vertex, run.end_vertex};
    while (run.end_triangle < reduced.triangles.size() &&
           reduced.triangles[run.end_triangle] < scene.runs[piece].end_triangle)
      ++run.end_triangle;
    while (run.end_vertex < reduced.vertices.size() &&
           reduced.vertices[run.end_vertex].given < scene.runs[piece].end_vertex)
      ++run.end_vertex;
    runs[piece] = run;
  }
  return runs;
}

void NewVertices::add(const SceneSurface& scene, std::size_t piece,
                      std::span<const Reduced::Vertex> vertices) {
  const Mesh& mesh = scene.mesh_of(piece);
  const Piece& own = scene.layout.pieces[piece];
  const Transform to_mesh = scene.runs[piece].transform.inverse();
  const ScalarType type = mesh.precision == Precision::float64 && !is_integer(own.position_type)
                              ? ScalarType::float64
                              : own.position_type;
  for (const Reduced::Vertex& vertex : vertices) {
    add(mesh, scene.mesh_vertices[vertex.given]);
    if (!vertex.is_moved) continue;
    Position position = to_mesh.point(scene.frame.from_frame(vertex.position));
    for (double& coordinate : position)
      coordinate = as_stored(coordinate, type, own.is_normalized) + 0.0;
    if (is_finite(position)) positions.back() = position;
    VertexSource& source = sources.back() = vertex.source;
    for (std::uint32_t& id : source.vertices) id = scene.mesh_vertices[id];
  }
}

std::uint32_t NewVertices::add(const Mesh& mesh, std::uint32_t vertex) {
  sources.push_back({{vertex, vertex, vertex}});
  positions.push_back(mesh.positions[vertex]);
  return static_cast<std::uint32_t>(sources.size() - 1);
}

Mesh NewVertices::blended(const Mesh& mesh) const {
  Mesh made = blend_vertices(mesh, sources);
  made.positions = positions;
  return made;
}

void replace_meshes(const SceneSurface& scene, const Reduced& reduced, std::span<Mesh> meshes,
                    bool keeps_vertices, const Context& context) {
  const std::vector<ReducedRun> runs = runs_in(scene, reduced);
  const std::vector<Piece>& pieces = scene.layout.pieces;
  context.for_each(meshes.size(), [&](std::size_t number) {
    const auto own = std::ranges::equal_range(pieces, number, {}, &Piece::mesh);
    if (own.empty() || own.front().is_fixed) return;
    Mesh& mesh = meshes[number];
    MeshRebuilder rebuilder(scene, reduced, mesh, keeps_vertices || mesh.keeps_vertices);
    for (const Piece& piece : own) {
      const auto place = static_cast<std::size_t>(&piece - pieces.data());
      rebuilder.add_piece(place, runs[place]);
    }
    rebuilder.finish(mesh);
  });
}

}  // namespace trilace::simplifier
