#pragma once

#include "formats/gltf/asset.h"

namespace trilace::io::gltf {

inline constexpr std::string_view draco_extension = "KHR_draco_mesh_compression";

/// Turns every Draco primitive of the asset's model into a plain one, from its fallback data if it
/// has that and else through the Draco library. If there is any, sets `with_draco`.
void decode_draco(Asset& asset);

/// For each primitive, whether it was read from Draco.
std::vector<bool> find_draco_primitives(const Asset& asset);

/// Keeps jobs from changing those primitives, so that they can be written back as they were.
void keep_draco_in_order(const Asset& asset, Scene& scene);

}  // namespace trilace::io::gltf
