#pragma once

#include <array>
#include <utility>

#include "core/adjacency.h"
#include "core/simd.h"

namespace trilace {

/// The quantized values of a partition's vertices, and what differences between them cost to code.
class VertexValues {
 public:
  /// `values_of(vertex)` points to its `components` values.
  template <class ValuesOf>
  VertexValues(std::size_t vertex_count, std::size_t components, const Context& context,
               const ValuesOf& values_of)
      : row_size_((components + 3) / 4), rows_(vertex_count * row_size_, Float4{}, context) {
    for (std::uint32_t vertex = 0; vertex < vertex_count; ++vertex) {
      std::memcpy(&rows_[vertex * row_size_], values_of(vertex), components * sizeof(float));
    }
  }

  Float4 position(std::uint32_t vertex) const { return row(vertex)[0]; }

  /// In sixteenths of a bit.
  int delta_bits(std::uint32_t from, std::uint32_t to) const {
    Int4 total = {};
    for (std::size_t i = 0; i < row_size_; ++i) total += bits_of(row(to)[i] - row(from)[i]);
    return sum_of(total);
  }

  /// For the delta to `vertex` from `previous[0]`, and for how that differs from the two deltas
  /// before it. `previous` runs back in time.
  std::array<int, 3> step_bits(const std::array<std::uint32_t, 3>& previous,
                               std::uint32_t vertex) const {
    std::array<Int4, 3> totals = {};
    for (std::size_t i = 0; i < row_size_; ++i) {
      const Float4 last = row(previous[0])[i];
      const Float4 second = row(previous[1])[i];
      const Float4 delta = row(vertex)[i] - last;
      totals[0] += bits_of(delta);
      totals[1] += bits_of(delta - (last - second));
      totals[2] += bits_of(delta - (second - row(previous[2])[i]));
    }
    return {sum_of(totals[0]), sum_of(totals[1]), sum_of(totals[2])};
  }

  std::size_t row_size() const { return row_size_; }
  const Float4* row(std::uint32_t vertex) const { return &rows_[vertex * row_size_]; }

  /// A float's bits are its logarithm, near enough, and the same on every machine.
  static Int4 bits_of(Float4 delta) {
    const Float4 size = lane_max(delta, -delta) + 1.0F;
    return (std::bit_cast<Int4>(size) - std::bit_cast<std::int32_t>(1.0F)) >> 19;
  }

  static int sum_of(Int4 x) {
    x += shuffle<2, 3, 0, 1>(x, x);
    return x[0] + x[1];
  }

 private:
  std::size_t row_size_;
  Scratch<Float4> rows_;
};

/// Finds vertices near another, as its neighbors along the Morton curve.
class MortonNeighbors {
 public:
  MortonNeighbors(const VertexValues& values, std::size_t vertex_count, const Context& context);

  /// Goes from `vertex` one way along the curve, while `visit(vertex)` gives true. Vertices for
  /// which `is_spent` holds are left out, now and from then on.
  template <class IsSpent, class Visit>
  void walk(std::uint32_t vertex, bool is_forward, const IsSpent& is_spent, const Visit& visit) {
    Scratch<std::uint32_t>& links = links_[is_forward ? 1 : 0];
    do {
      std::uint32_t next = links[vertex];
      while (next != end && is_spent(next)) next = links[next];
      while (vertex != next) vertex = std::exchange(links[vertex], next);
    } while (vertex != end && visit(vertex));
  }

 private:
  static constexpr std::uint32_t end = 0xFFFFFFFF;

  /// For each vertex, the one before and the one after. Paths are compressed, as in union-find.
  std::array<Scratch<std::uint32_t>, 2> links_;
};

}  // namespace trilace
