// Triangle order for meshopt's codec: a beam search whose step emits one triangle.
//
// Most of the bytes are deltas between vertices in the order of their first use, so this is a
// traveling salesman's path through them, bound to steps that the index codec has short codes for:
// across one of the latest edges. At a dead end, the search goes on from a vertex nearby in space,
// which on a mesh with seams is often at the very same place.

#include "order/codec/codec_beam.h"

#include "order/codec/codec_scorer.h"
#include "order/search/beam_selection.h"

namespace trilace {
namespace {

/// The triangles that are tried across edges, and round one vertex.
constexpr std::uint32_t most_across_edges = 4;
constexpr std::uint32_t most_round_vertex = 3;
/// Bounds what a dead end can cost where vertices have many triangles, or many are finished.
constexpr std::size_t most_looked_at = 16;
constexpr std::uint32_t most_recent_starts = 2;

class CodecBeam {
 public:
  CodecBeam(const TriangleList& list, const VertexValues& values, const CodecPlan& plan,
            const Context& context)
      : list_(list),
        plan_(plan),
        corners_(list, context),
        scorer_(list, values, corners_, plan, context),
        neighbors_(values, list.vertex_count, context),
        selection_(plan.width, plan.margin,
                   std::size_t{plan.width} * most_round_vertex *
                       ((2 * plan.neighbors) + most_recent_starts + 1),
                   context),
        vertices_(list.vertex_count * plan.width, context),
        is_done_(std::size_t{list.size()} * plan.width, 0, context),
        states_(plan.width, context),
        tips_(plan.width, 0, context),
        history_(1, Node{}, context),
        alive_(1, 0, context),
        moved_(context),
        is_taken_(plan.width, context) {
    history_.reserve(1 + is_done_.size());
    for (std::uint32_t slot = 0; slot < plan.width; ++slot) {
      states_[slot] = {&vertices_[slot], &is_done_[slot], {}};
      states_[slot].cursor.edges.fill(no_corner);
    }
    for (std::uint32_t id = 0; id < list.vertex_count; ++id) {
      std::fill_n(&vertices_[std::size_t{id} * plan.width], plan.width,
                  CodecVertex{.live = static_cast<std::uint32_t>(corners_[id].size())});
    }
  }

  void run(std::span<std::uint32_t> ordered, const Context& context) {
    constexpr std::uint32_t report_interval = 1024;
    for (std::uint32_t level = 1; level <= list_.size(); ++level) {
      selection_.clear();
      for (const std::uint32_t slot : alive_) offer_moves(slot);
      advance(selection_.select());
      if (level % report_interval == 0 && !context.advance(report_interval)) return;
    }
    context.advance(list_.size() % report_interval);
    const auto score_of = [&](std::uint32_t slot) { return states_[slot].cursor.score; };
    std::uint32_t node = tips_[std::ranges::min(alive_, {}, score_of)];
    for (std::size_t end = ordered.size(); end > 0; end -= 3, node = history_[node].parent) {
      std::ranges::copy(scorer_.vertices_from(history_[node].corner), &ordered[end - 3]);
    }
  }

 private:
  /// A step in the tree of all orders. Its parent comes before it.
  struct Node {
    std::uint32_t parent = 0;
    Corner corner = 0;
  };

  static std::uint32_t hash_of(std::uint32_t number) {
    const std::uint32_t product = (number + 1) * 0x9E3779B1U;
    return product ^ (product >> 15);
  }

  void offer(std::uint32_t slot, CodecStep step, int extra = 0) {
    const CodecState& state = states_[slot];
    // Orders with the same triangles go on alike if they end alike.
    const std::uint32_t key =
        state.cursor.key + hash_of(triangle_of(step.corner)) + hash_of(~step.corner);
    selection_.add({state.cursor.score + scorer_.score(state, step) + extra, key, step.corner,
                    static_cast<std::uint16_t>(slot), static_cast<std::uint16_t>(step.edge_age)});
  }

  void offer_moves(std::uint32_t slot) {
    const CodecState& state = states_[slot];
    std::array<std::uint32_t, most_across_edges> offered;
    std::uint32_t count = 0;
    for (std::uint32_t age = 0; age < CodecStep::no_edge && count < most_across_edges; ++age) {
      const Corner corner = state.edge(age);
      if (!scorer_.is_live(state, corner)) continue;
      if (std::count(offered.data(), offered.data() + count, triangle_of(corner)) != 0) continue;
      offered[count++] = triangle_of(corner);
      offer(slot, {corner, age});
    }
    if (count == 0) leave_dead_end(slot);
  }

  /// False if the vertex is finished.
  bool offer_round(std::uint32_t slot, std::uint32_t vertex) {
    const CodecState& state = states_[slot];
    std::uint32_t left = std::min(scorer_.vertex(state, vertex).live, most_round_vertex);
    if (left == 0) return false;
    const std::span<const Corner> corners = corners_[vertex];
    for (const Corner corner : corners.first(std::min(corners.size(), most_looked_at))) {
      if (!scorer_.is_live(state, corner)) continue;
      offer(slot, {start_of(state, corner)});
      if (--left == 0) break;
    }
    return true;
  }

  /// The codec starts with a new vertex if it can.
  Corner start_of(const CodecState& state, Corner corner) const {
    const std::array<std::uint32_t, 3> ids = scorer_.vertices_from(corner);
    const auto is_new = [&](std::uint32_t id) {
      return scorer_.vertex(state, id).number == CodecVertex::untouched;
    };
    if (is_new(ids[0])) return corner;
    return is_new(ids[1]) ? next_corner(corner) : previous_corner(corner);
  }

  void leave_dead_end(std::uint32_t slot) {
    CodecState& state = states_[slot];
    std::uint32_t found = 0;
    for (std::uint32_t age = 0; age < age_steps.back() && found < most_recent_starts; ++age) {
      found += offer_round(slot, state.loaded(age)) ? 1 : 0;
    }
    const auto is_spent = [&](std::uint32_t vertex) {
      return std::ranges::all_of(alive_, [&](std::uint32_t each) {
        return scorer_.vertex(states_[each], vertex).live == 0;
      });
    };
    for (const bool is_forward : {false, true}) {
      std::size_t looked_at = 0;
      found = 0;
      neighbors_.walk(state.cursor.previous[0], is_forward, is_spent, [&](std::uint32_t vertex) {
        found += offer_round(slot, vertex) ? 1 : 0;
        return found < plan_.neighbors && ++looked_at < most_looked_at;
      });
    }
    std::uint32_t& first = state.cursor.first_live;
    while (scorer_.is_done(state, first) != 0) ++first;
    offer(slot, {start_of(state, corner_of(first, 0))}, plan_.weights.in_turn);
  }

  /// Makes one slot's order that of another. They differ only in what either has emitted since
  /// their common ancestor.
  void copy_order(std::uint32_t from, std::uint32_t to) {
    const CodecState& source = states_[from];
    CodecState& target = states_[to];
    std::uint32_t one = tips_[from];
    std::uint32_t other = std::exchange(tips_[to], one);
    while (one != other) {
      if (one < other) std::swap(one, other);
      const std::uint32_t triangle = triangle_of(history_[one].corner);
      scorer_.is_done(target, triangle) = scorer_.is_done(source, triangle);
      for (const std::uint32_t id : std::span(list_[triangle], 3)) {
        scorer_.vertex(target, id) = scorer_.vertex(source, id);
      }
      one = history_[one].parent;
    }
    target.cursor = source.cursor;
  }

  /// A parent's first move stays in its slot. Further ones take the slots of orders that end.
  void advance(std::span<const BeamMove> moves) {
    std::ranges::fill(is_taken_, std::uint8_t{0});
    moved_.clear();
    for (const BeamMove& move : moves) {
      moved_.push_back(std::exchange(is_taken_[move.parent], 1) == 0 ? move.parent : plan_.width);
    }
    std::uint32_t vacant = 0;
    for (std::size_t i = 0; i < moves.size(); ++i) {
      if (moved_[i] != plan_.width) continue;
      while (is_taken_[vacant] != 0) ++vacant;
      moved_[i] = vacant++;
      copy_order(moves[i].parent, moved_[i]);
    }
    for (std::size_t i = 0; i < moves.size(); ++i) {
      CodecState& state = states_[moved_[i]];
      scorer_.take(state, {moves[i].step, moves[i].heading}, moves[i].score == 0);
      state.cursor.score = moves[i].score;
      state.cursor.key += hash_of(triangle_of(moves[i].step));
      const auto node = static_cast<std::uint32_t>(history_.size());
      history_.push_back({std::exchange(tips_[moved_[i]], node), moves[i].step});
    }
    std::swap(alive_, moved_);
  }

  const TriangleList list_;
  const CodecPlan plan_;
  const CornerLists corners_;
  CodecScorer scorer_;
  MortonNeighbors neighbors_;
  BeamSelection selection_;
  Scratch<CodecVertex> vertices_;
  Scratch<std::uint8_t> is_done_;
  /// By slot: an order, and its latest node.
  Scratch<CodecState> states_;
  Scratch<std::uint32_t> tips_;
  Scratch<Node> history_;
  /// The slots of the orders that go on, and room for the next level's.
  Scratch<std::uint32_t> alive_;
  Scratch<std::uint32_t> moved_;
  Scratch<std::uint8_t> is_taken_;
};

}  // namespace

void search_codec_beam(const TriangleList& partition, const VertexValues& values,
                       const CodecPlan& plan, std::span<std::uint32_t> ordered,
                       const Context& context) {
  CodecBeam(partition, values, plan, context).run(ordered, context);
}

}  // namespace trilace
