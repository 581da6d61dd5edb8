#pragma once

#include <cstdint>
#include <string_view>

#include "render/placed_mesh.h"

namespace trilace::render {

/// `what` is plural, and `name` starts the error.
Result<void> check_page_limit(std::uint64_t count, std::uint64_t most, std::string_view what,
                              std::string_view name);

/// Fails if the meshes are past the limits of trilace/view.h.
Result<void> check_page_size(const PlacedMeshes& all, std::string_view name);

}  // namespace trilace::render
