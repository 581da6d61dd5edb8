// Triangle order for the GPU models at the higher efforts: a beam search whose step emits all the
// remaining triangles round one vertex, the fan's center, as in Tipsify (Sander, Nehab and Barczak,
// "Fast Triangle Reordering for Vertex Locality and Reduced Overdraw", SIGGRAPH 2007).
//
// Moves are not scored exactly before they are made. A table estimates the cost of each cached
// vertex's fan, the most promising are emitted, and only those orders are scored. Level i holds
// orders that have finished i vertices, so one that finishes several with one fan waits for the
// others to catch up.

#include "order/search/fan_beam.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "order/search/fan_scorer.h"

namespace trilace {
namespace {

/// The live triangles at a vertex, in order round it or against that order.
class FanTriangles {
 public:
  FanTriangles(const BeamGraph& graph, std::uint32_t center, std::uint32_t live_bits)
      : graph_(graph),
        fan_(graph.fan(center)),
        start_(BeamGraph::first_in_fan(fan_, live_bits)),
        left_(std::rotr(live_bits, start_)) {}

  bool empty() const { return left_ == 0; }
  Corner peek(bool backward) const { return corner_at(next_bit(backward)); }
  Corner take(bool backward) {
    const int bit = next_bit(backward);
    left_ ^= 1U << bit;
    return corner_at(bit);
  }

 private:
  int next_bit(bool backward) const {
    const int first = std::countr_zero(left_ | (1U << 31));
    const int last = 31 ^ std::countl_zero(left_ | 1);
    return first + ((last - first) & (backward ? -1 : 0));
  }
  Corner corner_at(int bit) const { return graph_.corner_at(fan_, (start_ + bit) & 31); }

  const BeamGraph& graph_;
  const BeamGraph::Fan fan_;
  const int start_;
  std::uint32_t left_;
};

/// A step is twice the center, plus 1 if its fan was emitted backward.
class FanBeam {
 public:
  FanBeam(const TriangleList& partition, const FanBeamPlan& plan, const Context& context)
      : plan_(plan),
        graph_(partition, context),
        idle_vertex_(graph_.vertex_count() - 1),
        scorer_(plan, context),
        selection_(plan.width, plan.margin, std::size_t{plan.width} * (plan.cache_size + 1),
                   context),
        states_(graph_, plan.width, plan.cache_size, idle_vertex_, context) {}

  void run(const TriangleList& partition, std::span<std::uint32_t> ordered,
           const Context& context) {
    constexpr std::uint32_t report_interval = 512;
    std::size_t reported = 0;
    for (std::uint32_t level = 0; level < idle_vertex_; ++level) {
      selection_.clear();
      const std::uint32_t base = estimates_.score;
      for (const std::uint32_t id : states_.alive()) offer_moves(id, level, base);
      states_.advance(selection_.select(), [&](FanState& state) { emit_fan(state); });
      if ((level + 1) % report_interval != 0) continue;
      const auto done =
          static_cast<std::size_t>(std::uint64_t{level} * partition.size() / idle_vertex_);
      if (!context.advance(done - std::exchange(reported, done))) return;
    }
    context.advance(partition.size() - reported);
    write_best(partition, ordered.data(), context);
  }

 private:
  /// Scores wrap, so they are counted from `base`, which is that of some state nearby.
  void offer_moves(std::uint32_t id, std::uint32_t level, std::uint32_t base) {
    FanState& state = states_[id];
    const FanCache& cache = state.cache;
    scorer_.estimate(state, estimates_);
    const auto score = static_cast<int>(estimates_.score - base);
    const auto offer = [&](int extra, std::uint32_t center, std::uint32_t key) {
      selection_.add(
          {score + extra, cache.key ^ key, 2 * center, static_cast<std::uint16_t>(id), 0});
    };
    if (const std::uint32_t ahead = cache.finished - level; ahead != 0) {
      const int extra = plan_.weights.ahead * static_cast<int>(std::min(ahead, 3U));
      return offer(plan_.weights.waits + extra, idle_vertex_, ahead - 1);
    }

    const std::span centers(estimates_.centers.data(), plan_.cache_size);
    const int least = estimates_.least_center;
    if (least > FanScorer::no_center / 2) {
      for_each_restart(state, [&](std::uint32_t center, int extra) {
        offer(plan_.weights.dead_end + extra, center, FanScorer::key_of(center));
      });
      return;
    }
    const int limit = std::min(least + plan_.margin, selection_.worst_wanted() - score);
    std::uint64_t slots = 0;
    for (std::size_t slot = centers.size(); slot-- > 0;) {
      slots = (2 * slots) + (centers[slot] <= limit ? 1 : 0);
    }
    for (; slots != 0; slots &= slots - 1) {
      const auto slot = static_cast<std::uint32_t>(std::countr_zero(slots));
      const std::uint32_t center = state.log.vertex_at(cache.clock - plan_.cache_size + slot);
      offer(centers[slot], center, FanScorer::key_of(center));
    }
  }

  /// At a new connected component, a few later vertices are tried too. They start it elsewhere, or
  /// start another component that may fit the batch better.
  template <class Visit>
  void for_each_restart(FanState& state, const Visit& visit) const {
    constexpr int out_of_turn = 20;
    const std::uint32_t first = states_.escape_dead_end(state);
    visit(first, 0);
    if (state.vertices[first].is_open()) return;
    for (const std::uint32_t center : {first + 4, first + 8, first + 16}) {
      if (center < idle_vertex_ && state.vertices[center].live != 0) visit(center, out_of_turn);
    }
  }

  std::uint32_t ring_vertex(Corner corner, bool is_later) const {
    return graph_.side(is_later ? previous_corner(corner) : next_corner(corner)).vertex;
  }

  static bool is_in_last_triangle(const FanCache& cache, std::uint32_t vertex) {
    return vertex == cache.last_center || vertex == cache.last_ring[0] ||
           vertex == cache.last_ring[1];
  }

  /// Starts from the end that is uncached, or else will leave the cache first.
  void emit_fan(FanState& state) const {
    const std::uint32_t center = state.last.step / 2;
    FanTriangles triangles(graph_, center, state.vertices[center].live_bits);
    if (triangles.empty()) return;
    const auto loaded_at = [&](bool at_back) {
      const FanVertex& end = state.vertices[ring_vertex(triangles.peek(at_back), at_back)];
      return std::max(end.loaded_at, state.cache.clock - plan_.cache_size - 1);
    };
    const auto goes_on = [&](bool at_back) {
      return is_in_last_triangle(state.cache, center) &&
             is_in_last_triangle(state.cache, ring_vertex(triangles.peek(at_back), at_back));
    };
    bool backward = loaded_at(true) < loaded_at(false);
    if (plan_.weights.apart != 0 && !goes_on(backward)) {
      const bool turns = goes_on(!backward);
      backward = backward != turns;
      state.cache.spent += turns ? 0 : static_cast<std::uint32_t>(plan_.weights.apart);
    }
    state.last.step += backward ? 1 : 0;
    Corner corner = 0;
    do {
      corner = triangles.take(backward);
      scorer_.emit(state, &graph_.side(corner & ~3U));
    } while (!triangles.empty());
    state.cache.last_center = center;
    state.cache.last_ring = {ring_vertex(corner, false), ring_vertex(corner, true)};
  }

  void write_best(const TriangleList& partition, std::uint32_t* out, const Context& context) const {
    Scratch<std::uint16_t> is_live(partition.size(), 1, context);
    for (const std::uint32_t step : states_.best_steps(context)) {
      const BeamGraph::Fan& fan = graph_.fan(step / 2);
      std::uint32_t live_bits = 0;
      for (auto bit = static_cast<int>(fan.size); bit-- > 0;) {
        live_bits = (2 * live_bits) + is_live[triangle_of(graph_.corner_at(fan, bit))];
      }
      for (FanTriangles triangles(graph_, step / 2, live_bits); !triangles.empty();) {
        const std::uint32_t triangle = triangle_of(triangles.take(step % 2 != 0));
        is_live[triangle] = 0;
        out = std::copy_n(partition[triangle], 3, out);
      }
    }
  }

  const FanBeamPlan plan_;
  const BeamGraph graph_;
  /// A dummy vertex without triangles. A state waits by emitting its fan.
  const std::uint32_t idle_vertex_;
  const FanScorer scorer_;
  BeamSelection selection_;
  FanStates states_;
  FanEstimates estimates_ = {};
};

}  // namespace

void search_beam(const TriangleList& partition, const FanBeamPlan& plan,
                 std::span<std::uint32_t> ordered, const Context& context) {
  FanBeam(partition, plan, context).run(partition, ordered, context);
}

}  // namespace trilace
