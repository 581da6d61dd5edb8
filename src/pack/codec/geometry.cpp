// The coder is inlined whole into a copy for each instruction set. All give the same bytes.

#include "pack/codec/geometry.h"

#include "core/cpu/dispatch.h"
#include "pack/codec/geometry_walk.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "pack/codec/geometry.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace trilace::lace::HWY_NAMESPACE {

TRILACE_FLATTEN_IN_RELEASE EncodedGeometry encode(const CellSource& cell, const Context& context) {
  StreamWriter stream;
  GeometryWalk walk(stream, version_1_training(), cell, context);
  Scratch<Corner> order = walk.run();
  return {stream.finish(), walk.coder().finish(context), std::move(order)};
}

TRILACE_FLATTEN_IN_RELEASE std::optional<CellGeometry> decode(ByteSpan bytes, const GridBox& box,
                                                              std::uint32_t triangles,
                                                              const Context& context) {
  StreamReader stream(bytes);
  GeometryCoder coder(stream, version_1_training(), box, triangles, context);
  const Front& front = coder.state().front;
  while (!front.is_full()) {
    if (!(front.gate() != no_corner ? coder.code_step({}) : coder.code_start(0, {})))
      return std::nullopt;
  }
  return coder.finish(context);
}

}  // namespace trilace::lace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trilace::lace {

EncodedGeometry encode_geometry(const CellSource& cell, const Context& context) {
  return TRILACE_DISPATCH(encode)(cell, context);
}

std::optional<CellGeometry> decode_geometry(ByteSpan bytes, const GridBox& box,
                                            std::uint32_t triangles, const Context& context) {
  return TRILACE_DISPATCH(decode)(bytes, box, triangles, context);
}

}  // namespace trilace::lace
#endif
