// Buffer views with EXT_meshopt_compression or KHR_meshopt_compression.

#pragma once

#include "formats/gltf/model.h"
#include "formats/meshopt/codec.h"
#include "trilace/gltf_options.h"

namespace trilace::io::gltf {

inline constexpr std::array<std::string_view, 2> meshopt_extensions{"EXT_meshopt_compression",
                                                                    "KHR_meshopt_compression"};

enum class StreamMode : std::uint8_t { attributes, triangles, indices };

/// Which of the two a buffer or view has; empty if neither.
std::string_view meshopt_extension_of(const Json& object);
/// Empty for none.
std::string_view meshopt_extension_of(Compression compression);
/// That of the first view with any.
Compression compression_of(const Model& model);

/// Fills in the rest of a view that has its `compressed` bytes.
void decode_meshopt(const Json& json, View& view, Budget& budget);

/// What a view's stream is made from.
struct StreamSource {
  StreamMode mode = StreamMode::attributes;
  meshopt::Filter filter = meshopt::Filter::none;
  std::size_t stride = 0;
  /// The view's data, or its codes if there is a filter. A multiple of the stride.
  std::string_view elements;
  meshopt::Aim aim = meshopt::Aim::least_gzipped;
};

/// Compresses a view, and makes its JSON say how. Does nothing if that saves no byte.
void encode_meshopt(const StreamSource& source, Compression compression, Json& json, View& view);

/// Leaves the view its plain data.
void remove_meshopt(Json& json, View& view);

/// Makes the root's lists name the extensions that views have, and no other of the two.
void list_meshopt(Json& root);

}  // namespace trilace::io::gltf
