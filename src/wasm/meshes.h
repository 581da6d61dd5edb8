#pragma once

#include "trilace/mesh.h"

namespace trilace::wasm {

/// Hands a mesh to the host, as the number "mesh".
void give_mesh(Mesh mesh);

}  // namespace trilace::wasm
