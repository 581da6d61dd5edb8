#include "order/codec/vertex_values.h"

#include <algorithm>

#include "core/morton.h"

namespace trilace {

MortonNeighbors::MortonNeighbors(const VertexValues& values, std::size_t vertex_count,
                                 const Context& context)
    : links_{Scratch<std::uint32_t>(vertex_count, end, context),
             Scratch<std::uint32_t>(vertex_count, end, context)} {
  constexpr unsigned axis_bits = 14;
  constexpr unsigned id_bits = 64 - (3 * axis_bits);
  Float4 low = values.position(0);
  Float4 high = low;
  for (std::uint32_t vertex = 0; vertex < vertex_count; ++vertex) {
    low = lane_min(low, values.position(vertex));
    high = lane_max(high, values.position(vertex));
  }
  const Float4 sides = high - low;
  const float scale = ((1 << axis_bits) - 1) / std::max({sides[0], sides[1], sides[2], 1.0F});
  Scratch<std::uint64_t> keys(vertex_count, context);
  for (std::uint32_t vertex = 0; vertex < vertex_count; ++vertex) {
    const Float4 cell = (values.position(vertex) - low) * scale;
    std::uint64_t code = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const auto along = static_cast<std::uint32_t>(cell[axis]);
      code |= (morton_spread[along % 128] | (std::uint64_t{morton_spread[along / 128]} << 21))
              << axis;
    }
    keys[vertex] = (code << id_bits) | vertex;
  }
  std::ranges::sort(keys);
  const auto vertex_at = [&](std::size_t i) {
    return static_cast<std::uint32_t>(keys[i] % (1U << id_bits));
  };
  for (std::size_t i = 1; i < vertex_count; ++i) {
    links_[0][vertex_at(i)] = vertex_at(i - 1);
    links_[1][vertex_at(i - 1)] = vertex_at(i);
  }
}

}  // namespace trilace
