// How glTF output is quantized and compressed. docs/compression.md is the guide.

#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "trilace/context.h"
#include "trilace/mesh.h"
#include "trilace/quantization_error.h"
#include "trilace/result.h"

namespace trilace {

enum class Compression : std::uint8_t {
  none,
  meshopt,      ///< EXT_meshopt_compression, which more programs read.
  meshopt_khr,  ///< KHR_meshopt_compression, which is a few percent smaller.
};

struct QuantizeOptions {
  /// At most one of these two sets the grid of positions. With neither, each connected component
  /// gets a step that keeps its shape, and what meets stays closed.
  ///
  /// 2^this points, from 2 to 16, over the longest side of all meshes' own bounds.
  std::uint32_t position_bits = 0;
  /// No vertex moves further than this in the scene at rest.
  double max_error = 0;
  /// UVs are rounded to multiples of 2^-this, from 4 to 23. With 0 it is 12, or more for textures
  /// that need it.
  std::uint32_t uv_bits = 0;
  /// For each component of a normal or a tangent, from 4 to 16. With 0 it is 8.
  std::uint32_t normal_bits = 0;
  /// From 2 to 16. With 0, colours that 8 bits hold exactly get 8, and others 12.
  std::uint32_t color_bits = 0;
  /// For each component of an animated rotation, from 4 to 16.
  std::uint32_t rotation_bits = 12;
  /// Positions are rounded but stay floats, so that no node gets a child and no skin changes.
  bool float_positions = false;
};

struct GltfOptions {
  /// Without loss. With none, a meshopt file stays as compressed as it was, and Draco primitives
  /// are kept as they are.
  std::optional<Compression> compression = {};
  /// Data that is stored as integers already is rounded again only if its bits are given.
  std::optional<QuantizeOptions> quantization = {};
  /// If set, it is called after quantizing, to join the vertices that have become equal and to
  /// order them, as `optimize_meshes` does.
  std::function<Result<void>(std::vector<Mesh>&)> on_quantized = {};
  /// For a meshopt file whose meshes have only been reordered: if that has made it larger, it is
  /// written as it was read. Not if `compression` is given, or quantizing changes a value.
  bool never_grows = false;
  Context context = {};
};

}  // namespace trilace
