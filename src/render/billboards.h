// The rasterizer fills only triangles. So points, sprites and lines become quads that face the
// camera.

#pragma once

#include "render/camera.h"

namespace trilace::render {

/// Each takes four vertices, for each instance.
inline constexpr std::uint64_t most_billboards = 1'000'000;

std::uint64_t count_billboards(const PlacedMeshes& all);

/// For all instances of a mesh, in world space. Without `has_materials` its parts have none.
Mesh billboards_of(const PlacedMesh& placed, const Camera& camera, bool has_materials);

}  // namespace trilace::render
