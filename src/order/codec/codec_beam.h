#pragma once

#include "order/codec/codec_plan.h"
#include "order/codec/vertex_values.h"

namespace trilace {

/// Writes the triangles of one partition to `ordered`, each from the corner that the codec starts
/// with. None may repeat a vertex, and every vertex is in use. Reports its progress, and writes
/// nothing if cancelled.
void search_codec_beam(const TriangleList& partition, const VertexValues& values,
                       const CodecPlan& plan, std::span<std::uint32_t> ordered,
                       const Context& context);

}  // namespace trilace
