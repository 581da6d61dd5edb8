#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "trilace/draw_figures.h"
#include "trilace/mesh.h"
#include "trilace/meshlets.h"
#include "trilace/overdraw.h"
#include "trilace/strips.h"
#include "trilace/triangle_order.h"

// Both jobs join the vertices that are equal in every attribute, make one draw of each material
// and group, order its triangles, and number the vertices by first use, dropping unused ones.
//
// Parts that are blended or keep their order, and vertices that a mesh keeps, are left alone. So is
// a mesh without triangles. Points and lines keep their order, and follow their vertices.
//
// They fail if a mesh fails `check_mesh`, an option is out of range, or they are cancelled. The
// meshes then still draw what they did.

namespace trilace {

/// For hardware that takes few vertices at a time. Each batch becomes a part.
struct BatchLimits {
  /// The most vertices in a batch, 3 or more; 0 makes no batches.
  std::uint32_t vertices = 0;
  /// If false, the distinct vertices count, and each batch gets copies of its own. If true, every
  /// index counts, as on hardware that is sent vertices and no indices.
  bool counts_repeats = false;
  /// With `counts_repeats`, the most strips in a batch; 0 is no limit.
  std::uint32_t strips = 0;
};

struct MeshLimits {
  /// A mesh that needs more vertices is replaced by several compact ones.
  std::size_t vertices = max_vertices;
  /// Computes missing normals before such a cut, so that it does not show as a crease.
  bool completes_normals = false;
  BatchLimits batch = {};
};

struct OrderReport {
  /// The models that the figures' misses are for.
  std::vector<CacheModel> models;
  DrawStatistics before;
  DrawStatistics after;
  std::uint64_t vertices_joined = 0;
  /// Those that nothing used.
  std::uint64_t vertices_dropped = 0;
  std::uint64_t degenerates_removed = 0;
  std::uint64_t duplicates_removed = 0;
  /// These two are measured only if the job was to cut overdraw.
  Overdraw overdraw_before;
  Overdraw overdraw_after;
  std::uint64_t meshlets = 0;
};

/// What an order is to keep down.
enum class OrderGoal : std::uint8_t {
  misses,
  /// The bytes of meshopt compression too, as `order_for_compression` does. Only for
  /// `CacheTarget::gpu`, and like the next, without overdraw or batches.
  bytes_and_misses,
  bytes,
};

struct OptimizeOptions {
  OrderOptions order = {};
  /// Cuts overdraw, at the cost of at most this factor on the cache misses. Not with batches.
  std::optional<double> overdraw = {};
  OrderGoal goal = OrderGoal::misses;
  /// Orders each part meshlet by meshlet, and sets its `meshlet_sizes`. Of the other options, only
  /// `order.effort` may be given, which overrides the effort here.
  std::optional<MeshletOptions> meshlets = {};
};

/// Leaves cache-ordered lists of all the triangles.
Result<OrderReport> optimize_meshes(std::vector<Mesh>& meshes, const OptimizeOptions& options = {},
                                    const MeshLimits& limits = {}, const Context& context = {});

/// Leaves strips, and lists of what `options.min_strip` keeps out of them.
Result<OrderReport> strip_meshes(std::vector<Mesh>& meshes, const StripOptions& options = {},
                                 const MeshLimits& limits = {}, const Context& context = {});

/// Leaves lists, in their order, without the triangles that `strip_meshes` would remove.
Result<OrderReport> drop_redundant_triangles(std::vector<Mesh>& meshes,
                                             bool keep_duplicates = false,
                                             const Context& context = {});

/// Sets `keeps_order` on the parts that are blended, by their material or their vertices' alpha, as
/// the jobs above do. Returns the number of triangles that this adds to those kept.
std::size_t keep_blended_in_order(Mesh& mesh);

/// Only joins the vertices that are equal in every attribute, and numbers them by first use.
Result<void> join_equal_vertices(std::vector<Mesh>& meshes, const Context& context = {});

/// Only cuts the meshes that are over the limit, into lists.
Result<void> split_meshes(std::vector<Mesh>& meshes, const MeshLimits& limits,
                          const Context& context = {});

}  // namespace trilace
