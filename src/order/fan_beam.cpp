// A beam search whose step, like the fan walk's, emits all the remaining triangles round a vertex.
//
// Moves are not priced before they are made. A table guesses at each cached vertex's fan, the
// likeliest are emitted, and only those orders are scored. Level i holds orders that have finished
// i vertices, so one that finishes several with one fan waits for the others to catch up.

#include "order/fan_beam.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "order/fan_scorer.h"

namespace trilace {
namespace {

/// The live triangles at a vertex, in order round it or against that order.
class Blades {
 public:
  Blades(const BeamGraph& graph, std::uint32_t hub, std::uint32_t live_bits)
      : graph_(graph),
        fan_(graph.fan(hub)),
        start_(BeamGraph::first_blade(fan_, live_bits)),
        left_(std::rotr(live_bits, start_)) {}

  bool empty() const { return left_ == 0; }
  Corner peek(bool backward) const { return corner_at(next_place(backward)); }
  Corner take(bool backward) {
    const int place = next_place(backward);
    left_ ^= 1U << place;
    return corner_at(place);
  }

 private:
  int next_place(bool backward) const {
    const int first = std::countr_zero(left_ | (1U << 31));
    const int last = 31 ^ std::countl_zero(left_ | 1);
    return first + ((last - first) & (backward ? -1 : 0));
  }
  Corner corner_at(int place) const { return graph_.corner_at(fan_, (start_ + place) & 31); }

  const BeamGraph& graph_;
  const BeamGraph::Fan fan_;
  const int start_;
  std::uint32_t left_;
};

/// A step is twice the hub, plus 1 if its fan was emitted backward.
class FanBeam {
 public:
  FanBeam(const TriangleList& piece, const FanBeamPlan& plan, const Context& context)
      : plan_(plan),
        graph_(piece, context),
        idle_vertex_(graph_.vertex_count() - 1),
        scorer_(plan, context),
        selection_(plan.width, plan.margin, std::size_t{plan.width} * (plan.cache_size + 1),
                   context),
        states_(graph_, plan.width, plan.cache_size, idle_vertex_, context) {}

  void run(const TriangleList& piece, std::span<std::uint32_t> ordered, const Context& context) {
    constexpr std::uint32_t report_interval = 512;
    std::size_t reported = 0;
    for (std::uint32_t level = 0; level < idle_vertex_; ++level) {
      selection_.clear();
      const std::uint32_t base = survey_.score;
      for (const std::uint32_t id : states_.alive()) offer_moves(id, level, base);
      states_.advance(selection_.select(), [&](FanState& state) { emit_fan(state); });
      if ((level + 1) % report_interval != 0) continue;
      const auto done =
          static_cast<std::size_t>(std::uint64_t{level} * piece.size() / idle_vertex_);
      if (!context.advance(done - std::exchange(reported, done))) return;
    }
    context.advance(piece.size() - reported);
    write_best(piece, ordered.data(), context);
  }

 private:
  /// Scores wrap, so they are counted from `base`, which is that of some state nearby.
  void offer_moves(std::uint32_t id, std::uint32_t level, std::uint32_t base) {
    FanState& state = states_[id];
    const FanCache& cache = state.cache;
    scorer_.survey(state, survey_);
    const auto score = static_cast<int>(survey_.score - base);
    const auto offer = [&](int extra, std::uint32_t hub, std::uint32_t key) {
      selection_.add({score + extra, cache.key ^ key, 2 * hub, static_cast<std::uint16_t>(id), 0});
    };
    if (const std::uint32_t ahead = cache.finished - level; ahead != 0) {
      const int extra = plan_.weights.ahead * static_cast<int>(std::min(ahead, 3U));
      return offer(plan_.weights.waits + extra, idle_vertex_, ahead - 1);
    }

    const std::span hubs(survey_.hubs.data(), plan_.cache_size);
    const int least = survey_.least_hub;
    if (least > FanScorer::no_hub / 2) {
      for_each_restart(state, [&](std::uint32_t hub, int extra) {
        offer(plan_.weights.dead_end + extra, hub, FanScorer::key_of(hub));
      });
      return;
    }
    const int limit = std::min(least + plan_.margin, selection_.worst_wanted() - score);
    std::uint64_t slots = 0;
    for (std::size_t slot = hubs.size(); slot-- > 0;) {
      slots = (2 * slots) + (hubs[slot] <= limit ? 1 : 0);
    }
    for (; slots != 0; slots &= slots - 1) {
      const auto slot = static_cast<std::uint32_t>(std::countr_zero(slots));
      const std::uint32_t hub = state.log.vertex_at(cache.clock - plan_.cache_size + slot);
      offer(hubs[slot], hub, FanScorer::key_of(hub));
    }
  }

  /// Where a new part of the mesh begins, a few later vertices are tried too. They start it
  /// elsewhere, or start another part that may fit the batch better.
  template <class Visit>
  void for_each_restart(FanState& state, const Visit& visit) const {
    constexpr int out_of_turn = 20;
    const std::uint32_t first = states_.escape_dead_end(state);
    visit(first, 0);
    if (state.vertices[first].is_open()) return;
    for (const std::uint32_t hub : {first + 4, first + 8, first + 16}) {
      if (hub < idle_vertex_ && state.vertices[hub].live != 0) visit(hub, out_of_turn);
    }
  }

  std::uint32_t rim_vertex(Corner blade, bool is_later) const {
    return graph_.side(is_later ? previous_corner(blade) : next_corner(blade)).vertex;
  }

  /// Starts from the end that is uncached, or else will leave the cache first.
  void emit_fan(FanState& state) const {
    const std::uint32_t hub = state.last.step / 2;
    Blades blades(graph_, hub, state.vertices[hub].live_bits);
    if (blades.empty()) return;
    const auto loaded_at = [&](bool at_back) {
      const FanVertex& end = state.vertices[rim_vertex(blades.peek(at_back), at_back)];
      return std::max(end.loaded_at, state.cache.clock - plan_.cache_size - 1);
    };
    const bool backward = loaded_at(true) < loaded_at(false);
    state.last.step += backward ? 1 : 0;
    Corner blade = 0;
    do {
      blade = blades.take(backward);
      scorer_.emit(state, &graph_.side(blade & ~3U));
    } while (!blades.empty());
    state.cache.last_rim = {rim_vertex(blade, false), rim_vertex(blade, true)};
  }

  void write_best(const TriangleList& piece, std::uint32_t* out, const Context& context) const {
    Scratch<std::uint16_t> is_live(piece.size(), 1, context);
    for (const std::uint32_t step : states_.best_steps(context)) {
      const BeamGraph::Fan& fan = graph_.fan(step / 2);
      std::uint32_t live_bits = 0;
      for (auto bit = static_cast<int>(fan.size); bit-- > 0;) {
        live_bits = (2 * live_bits) + is_live[triangle_of(graph_.corner_at(fan, bit))];
      }
      for (Blades blades(graph_, step / 2, live_bits); !blades.empty();) {
        const std::uint32_t triangle = triangle_of(blades.take(step % 2 != 0));
        is_live[triangle] = 0;
        out = std::copy_n(piece[triangle], 3, out);
      }
    }
  }

  const FanBeamPlan plan_;
  const BeamGraph graph_;
  /// It has no triangles, so its fan is a wait.
  const std::uint32_t idle_vertex_;
  const FanScorer scorer_;
  BeamSelection selection_;
  FanStates states_;
  FanSurvey survey_ = {};
};

}  // namespace

void search_beam(const TriangleList& piece, const FanBeamPlan& plan,
                 std::span<std::uint32_t> ordered, const Context& context) {
  FanBeam(piece, plan, context).run(piece, ordered, context);
}

}  // namespace trilace
