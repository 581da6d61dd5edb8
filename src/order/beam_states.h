#pragma once

// Each state is a partial order with its own copy of every vertex's record, so that scoring a move
// is a few table look-ups. Copies are seldom made whole. A state that takes over a dead one's
// records mends only the vertices that were in the FIFO when the two parted, or were loaded since.

#include <algorithm>

#include "order/beam_graph.h"
#include "order/beam_selection.h"
#include "order/cache_simulator.h"
#include "order/weights.h"

namespace trilace {

struct BeamVertex {
  /// A bit for each of its triangles that is not yet emitted.
  std::uint32_t live_bits;
  std::uint32_t loaded_at;
  std::uint16_t live;
  /// A column of the score tables: `live`, capped, plus `untouched` until it is first loaded. A
  /// search may use the higher bits.
  std::uint16_t column;

  static constexpr std::uint16_t live_cap = live_classes + 1;
  static constexpr std::uint16_t untouched = live_cap + 1;

  bool is_open() const { return live != 0 && (column & untouched) == 0; }
};

/// The latest loads of a FIFO, by the tick of its clock. Each is a vertex and its present column.
class LoadLog {
 public:
  static constexpr std::uint32_t size = 2048;

  struct Write {
    std::uint32_t tick;
    std::uint32_t entry;
  };

  std::uint32_t vertex_at(std::uint32_t tick) const { return entries_[tick % size] >> 8; }
  std::uint32_t column_at(std::uint32_t tick) const { return entries_[tick % size] & 0xFF; }
  static std::uint32_t entry_of(std::uint32_t vertex, std::uint32_t column) {
    return (vertex << 8) | column;
  }
  /// A triangle's writes come together, since a load that follows one may wait to learn its place.
  void set(const std::array<Write, 3>& writes) {
    for (const Write& write : writes) entries_[write.tick % size] = write.entry;
  }
  void clear_flag(std::uint32_t tick, std::uint32_t flag) { entries_[tick % size] &= ~flag; }
  void copy(std::uint32_t tick, const LoadLog& other) {
    entries_[tick % size] = other.entries_[tick % size];
  }

 private:
  std::array<std::uint32_t, size> entries_;
};

/// `Vertex` is a `BeamVertex`, and `Cache` has the FIFO's `clock`.
template <class Vertex, class Cache>
class BeamStates {
 public:
  struct State {
    Cache cache;
    BeamMove last;
    /// No vertex below this one is live.
    std::uint32_t cursor;
    Vertex* vertices;
    LoadLog log;
  };

  /// Starts with one state, which has emitted nothing.
  BeamStates(const BeamGraph& graph, std::uint32_t width, std::uint32_t cache_size,
             std::size_t levels, const Context& context)
      : vertex_count_(graph.vertex_count()),
        width_(width),
        cache_size_(cache_size),
        // An odd number of cache lines apart, so that the copies of a record do not collide.
        stride_((((vertex_count_ / 16) + 1) | 1) * std::size_t{16}),
        vertices_(width_ * stride_, context),
        states_(width_, context),
        parted_at_(width_ * width_, 0, context),
        history_(width_ * levels, context),
        alive_(1, 0, context),
        unused_(context),
        heirs_(width_, context) {
    for (std::uint32_t id = 0; id < vertex_count_; ++id) {
      Vertex& vertex = vertices_[id] = {};
      vertex.live = static_cast<std::uint16_t>(graph.fan(id).size);
      vertex.live_bits = graph.fan(id).all_bits();
      vertex.column = Vertex::untouched + std::min(vertex.live, Vertex::live_cap);
    }
    for (std::uint32_t id = width; id-- > 0;) {
      states_[id].cache = {};
      states_[id].cache.clock = first_tick;
      states_[id].vertices = &vertices_[id * stride_];
      if (id != 0) unused_.push_back(id);
    }
    states_[0].last = {0, 0, graph.border(), 0, 0};
    states_[0].cursor = 0;
    states_[0].log = {};
  }

  std::span<const std::uint32_t> alive() const { return alive_; }
  State& operator[](std::uint32_t id) { return states_[id]; }

  /// A state's last surviving move takes it over; the others each need a copy. Moves come
  /// grouped by parent, and `apply(state)` carries out a state's last one.
  template <class Apply>
  void advance(std::span<const BeamMove> moves, const Apply& apply) {
    for (const std::uint32_t id : alive_) heirs_[id] = no_heir;
    for (std::uint32_t i = 0; i < moves.size(); ++i) heirs_[moves[i].parent] = i;
    for (const std::uint32_t id : alive_) {
      if (heirs_[id] == no_heir) unused_.push_back(id);
    }
    alive_.resize(moves.size());
    for (std::uint32_t i = 0; i < moves.size(); ++i) {
      const BeamMove& move = moves[i];
      const std::uint32_t id = heirs_[move.parent] == i ? move.parent : copy_of(move.parent);
      State& state = states_[id];
      state.last = move;
      apply(state);
      history_[(level_ * width_) + id] = {move.parent, state.last.step};
      alive_[i] = id;
    }
    if (++level_ % pruning_interval == 0) drop_distant_rivals();
  }

  /// Of the first few unfinished vertices, the one with the fewest triangles left.
  std::uint32_t escape_dead_end(State& state) const {
    const Vertex* const vertices = state.vertices;
    while (vertices[state.cursor].live == 0) ++state.cursor;
    std::uint32_t best = state.cursor;
    if (!vertices[best].is_open()) return best;
    const std::uint32_t end = std::min(best + 256, vertex_count_);
    for (std::uint32_t id = best + 1, seen = 1; id < end && seen < 16; ++id) {
      if (!vertices[id].is_open()) continue;
      ++seen;
      if (vertices[id].live < vertices[best].live) best = id;
    }
    return best;
  }

  /// The steps of the state with the lowest score, from the first.
  Scratch<std::uint32_t> best_steps(const Context& context) const {
    Scratch<std::uint32_t> steps(level_, context);
    std::uint32_t id = best_state();
    for (std::size_t level = level_; level-- > 0;) {
      const Link link = history_[(level * width_) + id];
      steps[level] = link.step();
      id = link.parent();
    }
    return steps;
  }

 private:
  static constexpr std::uint32_t no_heir = 0xFFFFFFFF;
  static constexpr std::uint32_t pruning_interval = 32;
  /// So late that a state which was never used seems to have parted too long ago to mend.
  static constexpr std::uint32_t first_tick = 2 * LoadLog::size;

  /// A step of history, and the state that came before it.
  class Link {
   public:
    Link() = default;
    Link(std::uint32_t parent, std::uint32_t step) : bits_((step * largest_beam_width) + parent) {}

    std::uint32_t parent() const { return bits_ % largest_beam_width; }
    std::uint32_t step() const { return bits_ / largest_beam_width; }

   private:
    std::uint32_t bits_;
  };

  std::uint32_t best_state() const {
    return *std::ranges::min_element(alive_, {},
                                     [&](std::uint32_t id) { return states_[id].last.score; });
  }

  /// On a regular mesh two families of orders can stay level for good, and each copy from one to
  /// the other would mend their whole histories.
  void drop_distant_rivals() {
    const std::uint32_t best = best_state();
    const std::size_t horizon = states_[best].cache.clock - 64 - (2 * width_);
    std::erase_if(alive_, [&](std::uint32_t id) {
      const bool is_distant = id != best && parted_at_[(best * width_) + id] < horizon;
      if (is_distant) unused_.push_back(id);
      return is_distant;
    });
  }

  std::uint32_t copy_of(std::uint32_t source) {
    const std::uint32_t target = unused_.back();
    unused_.pop_back();
    const State& from = states_[source];
    State& to = states_[target];
    std::uint32_t* const row = &parted_at_[source * width_];
    newest_tick_ = std::max({newest_tick_, from.cache.clock, to.cache.clock});
    if (newest_tick_ + cache_size_ - row[target] <= LoadLog::size) {
      mend(from, to, row[target]);
    } else {
      std::copy_n(from.vertices, vertex_count_, to.vertices);
      to.log = from.log;
    }
    to.cache = from.cache;
    to.cursor = from.cursor;

    row[source] = row[target] = from.cache.clock;
    for (std::size_t other = 0; other < width_; ++other) {
      parted_at_[(target * width_) + other] = parted_at_[(other * width_) + target] = row[other];
    }
    return target;
  }

  void mend(const State& from, State& to, std::uint32_t parted_at) const {
    const Vertex* const good = from.vertices;
    Vertex* const stale = to.vertices;
    for (std::uint32_t tick = parted_at, end = to.cache.clock; tick < end; ++tick) {
      stale[to.log.vertex_at(tick)] = good[to.log.vertex_at(tick)];
    }
    for (std::uint32_t tick = parted_at - cache_size_, end = from.cache.clock; tick < end; ++tick) {
      const std::uint32_t vertex = from.log.vertex_at(tick);
      to.log.copy(tick, from.log);
      stale[vertex] = good[vertex];
    }
  }

  const std::uint32_t vertex_count_;
  const std::size_t width_;
  const std::uint32_t cache_size_;
  const std::size_t stride_;
  /// By state, then by vertex.
  Scratch<Vertex> vertices_;
  Scratch<State> states_;
  /// For each two states, dead ones too, the clock when they were last the same.
  Scratch<std::uint32_t> parted_at_;
  /// By level, then by state.
  Scratch<Link> history_;
  Scratch<std::uint32_t> alive_;
  Scratch<std::uint32_t> unused_;
  Scratch<std::uint32_t> heirs_;
  std::size_t level_ = 0;
  /// No log that a copy has touched has been written past this tick.
  std::uint32_t newest_tick_ = 0;
};

}  // namespace trilace
