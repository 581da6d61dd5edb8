#pragma once

#include "jobs/simplify/scene_surface.h"

namespace trilace::simplifier {

/// A piece's share of a `Reduced`.
struct ReducedRun {
  std::uint32_t first_triangle = 0;
  std::uint32_t end_triangle = 0;
  std::uint32_t first_vertex = 0;
  std::uint32_t end_vertex = 0;
};

/// By piece.
std::vector<ReducedRun> runs_in(const SceneSurface& scene, const Reduced& reduced);

/// Vertices for one mesh, as they will be stored.
struct NewVertices {
  /// Over the mesh's given vertices.
  std::vector<VertexSource> sources;
  std::vector<Position> positions;

  void add(const SceneSurface& scene, std::size_t piece, std::span<const Reduced::Vertex> vertices);
  /// One of the mesh's own. Returns its number.
  std::uint32_t add(const Mesh& mesh, std::uint32_t vertex);
  /// A mesh of only these vertices.
  Mesh blended(const Mesh& mesh) const;
};

/// Puts the reduced surface in place of the meshes' triangles. They are the scene's.
void replace_meshes(const SceneSurface& scene, const Reduced& reduced, std::span<Mesh> meshes,
                    bool keeps_vertices, const Context& context);

}  // namespace trilace::simplifier
