#pragma once

#include "trilace/draw_figures.h"

// Steps of jobs, for meshes that have passed `check_mesh`.

namespace trilace {

DrawFigures measure_checked_draws(std::span<const Mesh> meshes, std::span<const CacheModel> models,
                                  const Context& context);

/// Makes one list of all triangles with the same material and group, where the first of them was.
void merge_like_parts(Mesh& mesh);

/// Cuts a mesh of lists into compact meshes of at most `vertex_limit` vertices, which is 3 or more.
std::vector<Mesh> split_checked_mesh(Mesh mesh, std::size_t vertex_limit, const Context& context);

}  // namespace trilace
