#pragma once

#include <cstdint>
#include <vector>

#include "trilace/draw_figures.h"
#include "trilace/mesh.h"
#include "trilace/strips.h"
#include "trilace/triangle_order.h"

// Both jobs join the vertices that are equal in every attribute, make one draw of each material
// and group, order its triangles, and number the vertices by first use, dropping unused ones.
//
// They fail if a mesh fails `check_mesh`, an option is out of range, or they are cancelled. The
// meshes then still draw what they did.

namespace trilace {

struct MeshLimits {
  /// A mesh that needs more vertices is replaced by several compact ones.
  std::size_t vertices = max_vertices;
  /// Computes missing normals before such a cut, so that it does not show as a crease.
  bool completes_normals = false;
};

struct OrderReport {
  /// The models that the figures' misses are for.
  std::vector<CacheModel> models;
  DrawFigures before;
  DrawFigures after;
  std::uint64_t vertices_joined = 0;
  std::uint64_t degenerates_removed = 0;
  std::uint64_t duplicates_removed = 0;
};

/// Leaves cache-ordered lists of all the triangles.
Result<OrderReport> optimize_meshes(std::vector<Mesh>& meshes, const OrderOptions& options = {},
                                    const MeshLimits& limits = {}, const Context& context = {});

/// Leaves strips, and lists of what `options.min_strip` keeps out of them.
Result<OrderReport> strip_meshes(std::vector<Mesh>& meshes, const StripOptions& options = {},
                                 const MeshLimits& limits = {}, const Context& context = {});

/// Only cuts the meshes that are over the limit, into lists.
Result<void> split_meshes(std::vector<Mesh>& meshes, const MeshLimits& limits,
                          const Context& context = {});

}  // namespace trilace
