#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "trilace/context.h"

namespace trilace::simplifier {

/// The weights of corners 1 and 2 at a well-spread point of a triangle. It is the R2 sequence of
/// Roberts, "The Unreasonable Effectiveness of Quasirandom Sequences", 2018, folded in half.
inline std::array<float, 2> sample_weights(std::uint32_t triangle, std::uint32_t number) {
  const std::uint32_t place = (triangle * 7919) + number;
  const float u = static_cast<float>((place * 0xC13FA9A9U) >> 8) * 0x1p-24F;
  const float v = static_cast<float>((place * 0x91E10DA5U) >> 8) * 0x1p-24F;
  return u + v > 1 ? std::array{1 - u, 1 - v} : std::array{u, v};
}

/// Calls `work(first, end)` for runs of `size` items, which the data alone decides.
template <class Work>
void for_each_run(std::size_t count, std::size_t size, const Context& context, const Work& work) {
  context.for_each((count + size - 1) / size, [&](std::size_t run) {
    if (context.advance(0)) work(run * size, std::min(count, (run + 1) * size));
  });
}

}  // namespace trilace::simplifier
