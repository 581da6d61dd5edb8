// The file that NVIDIA's NvTriStrip 1.1 program writes. docs/formats.md has the layout.

#pragma once

#include <string>

#include "core/float_rounding.h"
#include "trilace/mesh.h"

namespace trilace {

inline constexpr std::size_t most_strip_file_vertices = 65536;

struct EncodedStrips {
  std::string bytes;
  FloatRounding rounding;
};

/// Fails, with only the cause, if the format cannot hold the vertices.
Result<EncodedStrips> encode_strip_file(const Mesh& mesh);

}  // namespace trilace
