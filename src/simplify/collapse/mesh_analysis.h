#pragma once

#include "simplify/collapse/point_mesh.h"
#include "simplify/quadric.h"

namespace trilace::simplifier {

struct Edge {
  std::uint32_t a;
  std::uint32_t b;
};

/// Triangles that are connected through edges.
struct Component {
  std::uint64_t copies = 0;
  /// Its run of `MeshAnalysis::component_triangles`.
  std::uint32_t start = 0;
  std::uint32_t size = 0;
  std::uint32_t live = 0;
  /// Vertices less edges plus triangles: 2 for a sphere, and 2 less for each handle.
  std::int32_t euler_characteristic = 0;
  bool is_manifold = true;
  bool may_go = true;
  /// Times the space's importance.
  float area = 0;
  /// The square of its AABB's diagonal.
  float diagonal2 = 0;
  /// If it is a heightfield, such as terrain, the axis that it faces. Otherwise zero.
  Float4 up = {};
};

/// What one pass over a surface finds, before any collapse.
struct MeshAnalysis {
  /// By point. They hold the planes of its triangles, and keep borders, seams and creases in place.
  Scratch<Quadric> quadrics;
  /// By point. None is `pinned_on_seam`.
  Scratch<Freedom> freedoms;
  /// By point: whether each of its edges has two triangles, which are wound alike.
  Scratch<std::uint8_t> is_plain;
  Scratch<Edge> edges;
  Scratch<Component> components;
  /// Empty if there is only one component.
  Scratch<std::uint32_t> component_triangles;
};

/// Also tags each triangle with its component, and kills those that repeat an earlier one.
MeshAnalysis analyze(const Surface& surface, PointMesh& mesh, bool locks_borders,
                     const Context& context);

}  // namespace trilace::simplifier
