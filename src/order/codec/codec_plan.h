#pragma once

#include <array>
#include <cstdint>

#include "order/search/weights.h"

namespace trilace {

/// The ages, in loads, at which a vertex passes into the next row of `CodecWeights::open`. At the
/// last, it has left the codec's FIFO and the smallest GPU cache.
inline constexpr std::array<std::uint32_t, 5> age_steps{3, 6, 9, 12, 14};

/// How the beam for the meshopt codec scores a partial order. Lower wins, and a bit is about 16.
struct CodecWeights {
  /// These five are factors, in 64ths. A new vertex costs the bits of its delta from the one
  /// before,
  int delta;
  /// and of how that differs from the last delta, and from the last but one.
  int bend;
  int second_bend;
  /// Every vertex must be paid for some time, so it is credited with the bits of its cheapest edge
  /// and of its mean one.
  int least_edge;
  int mean_edge;
  int new_vertex;

  /// For a triangle across an edge in the codec's FIFO, by that edge's age.
  std::array<int, 6> edge;
  /// For its third vertex, if that is in the FIFO, next to the last index that was spelled out,
  /// within a byte of that, or further. Index 1 is for each vertex of any other triangle.
  std::array<int, 2> recent;
  std::array<int, 2> adjacent;
  std::array<int, 2> near;
  std::array<int, 2> far;
  /// For a triangle across no such edge, whose first vertex is new or is not.
  std::array<int, 2> apart;
  /// For the same code as one, two or three triangles back, which deflate then finds.
  std::array<int, 3> repeat;
  /// For the code that last followed the same three codes, and the same eight.
  std::array<int, 2> predicted;
  /// For leaving a dead end by the first triangle that is left. Copies of a part then start alike.
  int in_turn;
  /// For a triangle, by the neighbors that it leaves behind.
  std::array<int, 4> open_sides;
  /// For each vertex that is touched but not finished, by its age.
  std::array<ByLive, age_steps.size() + 1> open;

  /// For each unfinished vertex of an NVIDIA-like batch that ends.
  int batch_carry;
  /// For each one of the current batch, and for the fill itself, at evenly spaced knots from an
  /// empty batch to a full one.
  std::array<int, 5> batch_open;
  std::array<int, 5> batch_fill;
};

struct CodecPlan {
  /// The partial orders kept at each step.
  std::uint32_t width = 1;
  /// Orders that score this much worse than the best are dropped, even if there is room.
  int margin = 200;
  /// At a dead end, so many vertices on each side in Morton order are tried.
  std::uint32_t neighbors = 2;
  /// If false, the weights for batches are not used.
  bool follows_batches = false;
  CodecWeights weights = {};
};

}  // namespace trilace
