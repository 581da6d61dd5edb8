#pragma once

#include "order/codec/vertex_values.h"

namespace trilace {

/// Roughly the bits of a list and its vertices in meshopt's codec, after gzip. Unlike the beam's
/// score, it sees what repeats over a long distance. It is for comparing orders of one list.
std::uint64_t estimate_coded_bits(const TriangleList& list, const VertexValues& values,
                                  const Context& context);

}  // namespace trilace
