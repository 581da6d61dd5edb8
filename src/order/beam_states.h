#pragma once

// Each state is a partial order with its own copy of every vertex's record, so that scoring a move
// is a few table look-ups. Copies are seldom made whole: a state that takes over a dead one's
// records walks both histories back to their common ancestor and mends only what differs.

#include <algorithm>
#include <utility>

#include "order/beam_graph.h"
#include "order/beam_search.h"
#include "order/beam_selection.h"

namespace trilace {

template <class Scorer>
class BeamStates {
  static constexpr std::uint32_t never_used = 0xFFFFFFFF;

 public:
  using Vertex = typename Scorer::Vertex;

  struct State {
    typename Scorer::Cache cache;
    BeamMove last;
    /// No vertex below this one is live.
    std::uint32_t cursor = 0;
    /// The triangles that its records have seen.
    std::uint32_t level = never_used;
    /// The state that it descends from at the last pruning.
    std::uint32_t ancestor = 0;
  };

  /// Starts with one state, which has emitted nothing.
  BeamStates(const BeamGraph& graph, std::uint32_t width, const typename Scorer::Cache& empty_cache,
             const Context& context)
      : graph_(graph),
        width_(width),
        // An odd number of cache lines apart, so that the copies of a record do not collide.
        stride_((((graph.vertex_count() / 8) + 1) | 1) * std::size_t{8}),
        vertices_(width_ * stride_, context),
        states_(width_, context),
        history_(width_ * graph.triangle_count(), context),
        alive_(1, 0, context),
        unused_(context),
        heirs_(width_, context) {
    for (std::uint32_t id = 0; id < graph.vertex_count(); ++id) {
      Vertex& vertex = vertices_[id] = {};
      vertex.live = static_cast<std::uint8_t>(graph.fan(id).size);
      vertex.live_bits = static_cast<std::uint32_t>((1ULL << vertex.live) - 1);
      if (vertex.live == 0) continue;
      vertex.column = Vertex::untouched + std::min(vertex.live, Vertex::live_cap);
    }
    states_[0] = {.cache = empty_cache, .last = {0, 0, graph.border(), 0, 0}, .level = 0};
    for (std::uint32_t id = width; id-- > 1;) unused_.push_back(id);
  }

  std::span<const std::uint32_t> alive() const { return alive_; }
  State& operator[](std::uint32_t id) { return states_[id]; }
  const Vertex* vertices(std::uint32_t id) const { return &vertices_[id * stride_]; }

  /// A state's last surviving move takes it over; the others each need a copy. Moves come
  /// grouped by parent, and `emit(state, vertices)` applies a state's last one.
  template <class Emit>
  void advance(std::span<const BeamMove> moves, const Emit& emit) {
    for (const std::uint32_t id : alive_) heirs_[id] = never_used;
    for (std::uint32_t i = 0; i < moves.size(); ++i) heirs_[moves[i].parent] = i;
    for (const std::uint32_t id : alive_) {
      if (heirs_[id] == never_used) unused_.push_back(id);
    }
    alive_.resize(moves.size());
    for (std::uint32_t i = 0; i < moves.size(); ++i) {
      const BeamMove& move = moves[i];
      const std::uint32_t id = heirs_[move.parent] == i ? move.parent : copy_of(move.parent);
      State& state = states_[id];
      state.last = move;
      emit(state, &vertices_[id * stride_]);
      state.level = level_ + 1;
      history_[(level_ * width_) + id] = {move.parent, move.corner};
      alive_[i] = id;
    }
    if (level_++ == next_pruning_) drop_distant_rivals();
  }

  void write_best(const TriangleList& piece, std::span<std::uint32_t> ordered) const {
    std::uint32_t id = best_state();
    for (std::size_t level = level_; level-- > 0;) {
      const Step step = history_[(level * width_) + id];
      std::copy_n(piece[triangle_of(step.corner())], 3, &ordered[3 * level]);
      id = step.parent();
    }
  }

 private:
  /// A step of history: a triangle, and the state that came before it.
  class Step {
   public:
    Step() = default;
    Step(std::uint32_t parent, Corner corner) : bits_((corner * largest_beam_width) + parent) {}

    std::uint32_t parent() const { return bits_ % largest_beam_width; }
    Corner corner() const { return bits_ / largest_beam_width; }

   private:
    std::uint32_t bits_;
  };

  std::uint32_t best_state() const {
    return *std::ranges::min_element(alive_, {},
                                     [&](std::uint32_t id) { return states_[id].last.score; });
  }

  /// On a regular mesh two families of orders can stay level for good, and each copy from one to
  /// the other would walk their whole histories.
  void drop_distant_rivals() {
    const std::uint32_t kept_ancestor = states_[best_state()].ancestor;
    std::erase_if(alive_, [&](std::uint32_t id) {
      const bool is_distant = std::exchange(states_[id].ancestor, id) != kept_ancestor;
      if (is_distant) unused_.push_back(id);
      return is_distant;
    });
    next_pruning_ += 64 + (2 * width_);
  }

  std::uint32_t copy_of(std::uint32_t source) {
    const std::uint32_t target = unused_.back();
    unused_.pop_back();
    if (states_[target].level == never_used || !mend_records(source, target)) {
      std::copy_n(&vertices_[source * stride_], stride_, &vertices_[target * stride_]);
    }
    states_[target] = states_[source];
    return target;
  }

  /// False if the two parted so long ago that a plain copy is quicker.
  bool mend_records(std::uint32_t source, std::uint32_t target) {
    const Vertex* const from = &vertices_[source * stride_];
    Vertex* const to = &vertices_[target * stride_];
    const Step* row = history_.data() + (level_ * width_);
    const auto mend_step = [&](std::uint32_t id) {
      const Step step = row[id];
      const BeamGraph::Side* const sides = &graph_.side(step.corner() & ~3U);
      for (std::size_t k = 0; k < 3; ++k) to[sides[k].vertex] = from[sides[k].vertex];
      return step.parent();
    };
    std::size_t steps_left = stride_ / 8;
    const std::size_t lag = level_ - states_[target].level;
    if (lag >= steps_left) return false;
    for (std::size_t i = 0; i < lag; ++i) {
      row -= width_;
      source = mend_step(source);
    }
    for (; source != target; --steps_left) {
      if (steps_left == 0) return false;
      row -= width_;
      source = mend_step(source);
      target = mend_step(target);
    }
    return true;
  }

  const BeamGraph& graph_;
  const std::size_t width_;
  const std::size_t stride_;
  /// By state, then by vertex.
  Scratch<Vertex> vertices_;
  Scratch<State> states_;
  /// By level, then by state.
  Scratch<Step> history_;
  Scratch<std::uint32_t> alive_;
  Scratch<std::uint32_t> unused_;
  Scratch<std::uint32_t> heirs_;
  std::uint32_t level_ = 0;
  std::size_t next_pruning_ = 0;
};

}  // namespace trilace
