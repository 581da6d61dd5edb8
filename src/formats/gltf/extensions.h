// What extensions, known and unknown, mean for the order of triangles and vertices.

#pragma once

#include <string>
#include <vector>

#include "formats/gltf/asset.h"

namespace trilace::io::gltf {

inline constexpr std::string_view instancing_extension = "EXT_mesh_gpu_instancing";
inline constexpr std::string_view quantization_extension = "KHR_mesh_quantization";
inline constexpr std::string_view visibility_extension = "KHR_node_visibility";

/// The name of a required extension that may change the geometry in a way that is not known, or
/// null. A document with one can still be written back, if nothing in it is reordered. So this
/// throws only if the extension is on buffers or views, which writing moves, or is on nothing.
const Json* find_unknown_requirement(const Json& root);
ParseError unknown_extension_error(const Json& name);

/// Whether an extension of this mesh, primitive or accessor may refer to triangles, corners or
/// vertices by number.
bool may_depend_on_order(const Json& object);
/// Whether all that the document uses is known to name buffer views only by the usual keys.
bool has_only_known_extensions(const Json& root);
/// Whether an extension may use a mesh or a skin other than by drawing it, as physics does.
bool may_read_meshes(std::string_view extension);

/// Why a primitive's triangles or vertices may not be reordered. Each reason is empty if they may.
struct OrderLocks {
  std::string triangles;
  std::string vertices;
};

/// For each of the asset's primitives.
std::vector<OrderLocks> find_order_locks(const Asset& asset);

/// Puts `way` before each relative URI inside an extension, such as a sound's.
void rebase_uris(Json& json, const std::filesystem::path& way);

}  // namespace trilace::io::gltf
