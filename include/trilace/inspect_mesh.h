#pragma once

#include <array>
#include <cstdint>

#include "trilace/draw_figures.h"
#include "trilace/flatten.h"
#include "trilace/mesh.h"

namespace trilace {

/// Vertices at one position count as one, so seams are not defects. Edges are those of the
/// triangles that are neither degenerate nor duplicates.
struct Defects {
  /// Triangles with two corners at one position.
  std::uint64_t degenerate_triangles = 0;
  /// Later copies of a triangle, with the same winding.
  std::uint64_t duplicate_triangles = 0;
  /// Edges of more than two triangles.
  std::uint64_t non_manifold_edges = 0;
  /// Edges of two triangles that run along them in the same direction.
  std::uint64_t flipped_edges = 0;
  /// Edges of one triangle.
  std::uint64_t border_edges = 0;
};

inline constexpr std::array inspected_models{fifo16_model, nvidia_model, amd_model,
                                             nvidia_measured_model, amd_measured_model};

struct MeshSummary {
  /// The box round the vertices in use; all zero if there are none.
  Position min = {};
  Position max = {};
  Defects defects;
  /// For `inspected_models`.
  DrawStatistics statistics;
  /// As `measure_overdraw` has it, for all the parts in their order.
  double overdraw = 0;
  /// Bytes fetched per byte of the vertices in use, if they are interleaved with 8-bit colours and
  /// otherwise floats.
  double overfetch = 0;
  /// Those that no triangle, line or point uses.
  std::uint64_t unused_vertices = 0;
};

/// Fails if the mesh fails `check_mesh`.
Result<MeshSummary> inspect_mesh(const Mesh& mesh, const Context& context = {});

/// Counts and figures are over all that is drawn, but each mesh is inspected once. So defects and
/// overdraw between instances, or between meshes, are not seen.
Result<MeshSummary> inspect_meshes(std::span<const InstancedMesh> meshes,
                                   const Context& context = {});

}  // namespace trilace
