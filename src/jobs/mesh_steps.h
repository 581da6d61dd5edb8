#pragma once

#include "core/blending.h"
#include "core/scratch.h"
#include "trilace/compare_meshes.h"
#include "trilace/order_meshes.h"
#include "trilace/overdraw.h"

// Steps of jobs, for meshes that have passed `check_mesh`.

namespace trilace {

DrawStatistics measure_checked_draws(std::span<const Mesh> meshes,
                                     std::span<const CacheModel> models, const Context& context);

/// A part like this one, with no triangles.
inline Part empty_like(const Part& part) {
  return {.material = part.material,
          .group = part.group,
          .keeps_order = part.keeps_order,
          .primitive = part.primitive};
}

class MaterialMatcher;

/// For many comparisons of meshes that share their materials.
Result<Comparison> compare_meshes(const Mesh& a, const Mesh& b, const CompareOptions& options,
                                  MaterialMatcher& looks, const Context& context);

/// Makes one list of all triangles with the same material, group and primitive, where the first of
/// them was.
void merge_like_parts(Mesh& mesh);

/// Cuts a mesh of lists into compact meshes of at most `vertex_limit` vertices, which is 3 or more.
std::vector<Mesh> split_checked_mesh(Mesh mesh, std::size_t vertex_limit, const Context& context);

/// For hardware that is sent indices: cuts each part into batches of at most `most_vertices`
/// distinct vertices. Each batch becomes a part, with its own copies of them.
Result<void> cut_into_indexed_batches(Mesh& mesh, std::uint32_t most_vertices, Effort effort,
                                      const Context& context);

/// For hardware that is sent vertices and no indices: packs strips and triangles into parts of at
/// most `limits.vertices` indices. Every strip must fit one.
void pack_into_unindexed_batches(Mesh& mesh, const BatchLimits& limits);

/// Orders a list meshlet by meshlet, or only cuts it if it keeps its order, and notes their sizes.
Result<void> order_into_meshlets(Part& part, PositionSpan positions, const MeshletOptions& options,
                                 const Context& context);

/// All the triangles as one list, in drawing order.
Scratch<std::uint32_t> drawn_indices(const Mesh& mesh, const Context& context);

/// The positions moved and scaled into the unit cube, where floats do them no harm.
Scratch<FloatPosition> unit_positions(const Mesh& mesh, const Context& context);

}  // namespace trilace
