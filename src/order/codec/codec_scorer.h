// Simulates meshopt's triangle codec along a partial order, and scores it: the bits of its codes
// and vertex deltas so far, plus an estimate of what its unfinished vertices will cost.

#pragma once

#include <algorithm>

#include "order/codec/codec_plan.h"
#include "order/codec/vertex_values.h"
#include "trilace/vertex_cache.h"

namespace trilace {

struct CodecVertex {
  static constexpr std::uint32_t untouched = 0xFFFFFFFF;

  /// The index that it has by first use.
  std::uint32_t number = untouched;
  std::uint32_t loaded_at = 0;
  /// The triangles that it has left.
  std::uint32_t live = 0;
  /// The last NVIDIA-like batch to load it.
  std::uint32_t batch = 0;
};

/// One partial order. What it knows of vertices and triangles is interleaved with the other
/// orders', at a stride of the beam's width.
struct CodecState {
  static constexpr std::uint32_t fifo_size = 16;

  CodecVertex* vertices = nullptr;
  std::uint8_t* is_done = nullptr;

  /// All of it is copied when one order branches from another.
  struct Cursor {
    int score = 0;
    /// A hash of the triangles so far.
    std::uint32_t key = 0;
    std::uint32_t clock = fifo_size;
    std::uint32_t edge_clock = 0;
    /// The codec's two registers.
    std::uint32_t next = 0;
    std::uint32_t last = 0;
    /// The latest new vertices, and a byte for each of the latest codes.
    std::array<std::uint32_t, 3> previous = {};
    std::uint64_t codes = 0;
    std::array<std::uint8_t, 2> predictions = {};
    /// No triangle before this one is left.
    std::uint32_t first_live = 0;
    std::uint32_t batch = 1;
    std::uint32_t batch_loads = 0;
    std::uint32_t batch_triangles = 0;
    int batch_open = 0;
    /// What one more load adds to the score, as vertices grow older.
    int aging = 0;
    std::array<std::uint32_t, fifo_size> loaded = {};
    /// The half-edges across from those in the codec's FIFO.
    std::array<Corner, fifo_size> edges;
  } cursor;

  Corner edge(std::uint32_t age) const {
    return cursor.edges[(cursor.edge_clock - 1 - age) % fifo_size];
  }
  std::uint32_t loaded(std::uint32_t age) const {
    return cursor.loaded[(cursor.clock - 1 - age) % fifo_size];
  }
};

/// A triangle, from the corner that is coded first, and the age of the edge that starts there.
struct CodecStep {
  static constexpr std::uint32_t no_edge = 15;

  Corner corner = 0;
  std::uint32_t edge_age = no_edge;
};

class CodecScorer {
 public:
  CodecScorer(const TriangleList& list, const VertexValues& values, const CornerLists& corners,
              const CodecPlan& plan, const Context& context);

  CodecVertex& vertex(const CodecState& state, std::uint32_t id) const {
    return state.vertices[std::size_t{id} * stride_];
  }
  std::uint8_t& is_done(const CodecState& state, std::uint32_t triangle) const {
    return state.is_done[std::size_t{triangle} * stride_];
  }
  bool is_live(const CodecState& state, Corner corner) const {
    return corner != no_corner && is_done(state, triangle_of(corner)) == 0;
  }
  std::array<std::uint32_t, 3> vertices_from(Corner corner) const {
    const std::uint32_t* const triangle = list_[triangle_of(corner)];
    const std::uint32_t side = side_of(corner);
    return {triangle[side], triangle[next_side(side)], triangle[previous_side(side)]};
  }

  /// What the step would add to the score.
  int score(const CodecState& state, CodecStep step) const {
    const CodecState::Cursor& cursor = state.cursor;
    const std::array<std::uint32_t, 3> ids = vertices_from(step.corner);
    const bool is_apart = step.edge_age == CodecStep::no_edge;
    std::array<std::uint32_t, 3> previous = cursor.previous;
    std::uint32_t last = cursor.last;
    std::array<bool, 3> is_loaded = {};
    int total = start_cost(state, step, ids[0]);
    std::uint32_t loads = 0;
    std::uint32_t code = 0;
    for (std::size_t k = is_apart ? 0 : 2; k < 3; ++k) {
      const CodecVertex& own = vertex(state, ids[k]);
      code = code_of(cursor, own, is_apart, k);
      is_loaded[k] = !is_recent(code);
      loads += is_loaded[k] ? 1 : 0;
      if (code == new_code) {
        total += new_vertex_cost(previous, ids[k]);
        previous = {ids[k], previous[0], previous[1]};
      } else {
        total += is_loaded[k] ? given_cost(own.number - std::exchange(last, own.number), is_apart)
                              : weights_.recent[is_apart ? 1 : 0];
      }
    }
    total += repetition_cost(cursor, code + (16 * step.edge_age));
    total += static_cast<int>(loads) * cursor.aging;
    std::size_t open_sides = 0;
    for (std::uint32_t k = 0; k < 3; ++k) {
      const CodecVertex& own = vertex(state, ids[k]);
      const std::uint32_t age = cursor.clock + loads - own.loaded_at;
      total += open_cost(is_loaded[k] ? 0 : age, own.live - 1);
      total -= own.number == CodecVertex::untouched ? 0 : open_cost(age, own.live);
      open_sides += is_live(state, twins_[corner_of(triangle_of(step.corner), k)]) ? 1 : 0;
    }
    return total + weights_.open_sides[open_sides] +
           (follows_batches_ ? batch_cost(state, ids) : 0);
  }

  /// Only the best order's codes teach what follows them.
  void take(CodecState& state, CodecStep step, bool is_best);

 private:
  /// The low nibble of a triangle's code. Those between are ages in the FIFO.
  static constexpr std::uint32_t new_code = 0;
  static constexpr std::uint32_t given_code = 15;
  static constexpr std::uint32_t batch_size = nvidia_model.batch_triangles;

  static bool is_recent(std::uint32_t code) { return code != new_code && code != given_code; }

  bool is_new(const CodecState& state, std::uint32_t id) const {
    return vertex(state, id).number == CodecVertex::untouched;
  }

  /// Across an edge, the latest vertex has no code. Apart from one, the first vertex cannot be
  /// taken from the FIFO.
  static std::uint32_t code_of(const CodecState::Cursor& cursor, const CodecVertex& own,
                               bool is_apart, std::size_t corner) {
    if (own.number == CodecVertex::untouched) return new_code;
    const std::uint32_t code = cursor.clock - own.loaded_at + (is_apart ? 1 : 0);
    return corner != 0 && code - 1 < (is_apart ? 14U : 12U) ? code : given_code;
  }

  int start_cost(const CodecState& state, CodecStep step, std::uint32_t first) const {
    if (step.edge_age == CodecStep::no_edge) return weights_.apart[is_new(state, first) ? 0 : 1];
    return weights_.edge[std::min<std::size_t>(step.edge_age, 5)];
  }

  int repetition_cost(const CodecState::Cursor& cursor, std::uint32_t code) const {
    int total = 0;
    for (std::size_t back = 0; back < weights_.repeat.size(); ++back) {
      total += (cursor.codes >> (8 * back)) % 256 == code ? weights_.repeat[back] : 0;
    }
    for (std::size_t i = 0; i < cursor.predictions.size(); ++i) {
      total += cursor.predictions[i] == code ? weights_.predicted[i] : 0;
    }
    return total;
  }

  int new_vertex_cost(const std::array<std::uint32_t, 3>& previous, std::uint32_t id) const {
    const auto [delta, bend, second_bend] = values_.step_bits(previous, id);
    return credits_[id] + (((weights_.delta * delta) + (weights_.bend * bend) +
                            (weights_.second_bend * second_bend)) >>
                           6);
  }

  int given_cost(std::uint32_t delta, bool is_apart) const {
    const auto& costs = delta + 1 <= 2     ? weights_.adjacent
                        : delta + 64 < 128 ? weights_.near
                                           : weights_.far;
    return costs[is_apart ? 1 : 0];
  }

  int open_cost(std::uint32_t age, std::uint32_t live) const {
    return open_costs_[std::min(age, age_steps.back())][std::min<std::size_t>(live, live_classes)];
  }

  struct Batch {
    bool is_fresh = false;
    std::uint32_t loads = 0;
    std::uint32_t triangles = 0;
    int open = 0;
  };

  /// As it is once it has these vertices' triangle.
  Batch batch_with(const CodecState& state, const std::array<std::uint32_t, 3>& ids) const {
    const CodecState::Cursor& cursor = state.cursor;
    std::uint32_t loads = 0;
    int finished = 0;
    for (const std::uint32_t id : ids) {
      loads += vertex(state, id).batch != cursor.batch ? 1 : 0;
      finished += vertex(state, id).live == 1 ? 1 : 0;
    }
    if (cursor.batch_triangles == batch_size ||
        cursor.batch_loads + loads > nvidia_model.batch_vertices) {
      return {true, 3, 1, 3 - finished};
    }
    return {false, cursor.batch_loads + loads, cursor.batch_triangles + 1,
            cursor.batch_open + static_cast<int>(loads) - finished};
  }

  int batch_cost(const CodecState& state, const std::array<std::uint32_t, 3>& ids) const {
    const auto estimate = [&](std::uint32_t loads, std::uint32_t triangles, int open) {
      const auto [for_open, for_fill] = batch_costs_[std::max(loads, triangles)];
      return (for_open * open) + for_fill;
    };
    const CodecState::Cursor& cursor = state.cursor;
    const Batch batch = batch_with(state, ids);
    return estimate(batch.loads, batch.triangles, batch.open) -
           estimate(cursor.batch_loads, cursor.batch_triangles, cursor.batch_open) +
           (batch.is_fresh ? weights_.batch_carry * cursor.batch_open : 0);
  }

  const TriangleList list_;
  const VertexValues& values_;
  const CodecWeights weights_;
  const std::size_t stride_;
  const bool follows_batches_;
  const Scratch<Corner> twins_;
  /// For each vertex: the part of its cost as a new one that does not depend on the order.
  Scratch<int> credits_;
  /// By a hash of the latest codes: the one that followed them.
  Scratch<std::uint8_t> followers_;
  /// By age, then by live valence.
  std::array<std::array<int, live_classes + 1>, age_steps.back() + 1> open_costs_;
  /// By how full the batch is: for each unfinished vertex, and for the batch.
  std::array<std::array<int, 2>, batch_size + 1> batch_costs_;
};

}  // namespace trilace
