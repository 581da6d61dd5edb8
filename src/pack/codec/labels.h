// What a cell says of each triangle besides its shape. It does not depend on the geometry's stream.

#pragma once

#include <optional>

#include "core/scratch.h"
#include "pack/varint.h"

namespace trilace::lace {

/// Each is empty, or has a value for each stored triangle.
struct CellLabels {
  /// Its place in the cell's palette.
  Scratch<std::uint32_t> entries;
  /// Four times its number in the source, plus the source's corner that is stored first.
  Scratch<std::uint32_t> sources;
};

Bytes encode_labels(CellLabels labels, std::size_t palette_size, const Context& context);

/// Nothing if the bytes make no sense.
std::optional<CellLabels> decode_labels(ByteSpan bytes, std::uint32_t triangles,
                                        std::size_t palette_size, bool has_sources,
                                        const Context& context);

}  // namespace trilace::lace
