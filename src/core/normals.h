#pragma once

#include "trilace/mesh.h"

namespace trilace {

/// The mesh's normals, and for each vertex that has none, NvTriStrip's: the sum of its triangles'
/// unit normals, with no weights.
std::vector<Normal> completed_normals(const Mesh& mesh);

}  // namespace trilace
