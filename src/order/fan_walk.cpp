// The fast triangle order. Like Tipsify (Sander, Nehab and Barczak, "Fast Triangle Reordering for
// Vertex Locality and Reduced Overdraw", SIGGRAPH 2007), each step emits all the remaining
// triangles round one vertex.
//
// Unlike it, we follow the real FIFO and take steps in rows. A row stops before it has loaded a
// cacheful, and the next starts at an old vertex of the row just made, so that the walk sweeps a
// band as wide as the cache allows. Fans are emitted edge to edge, which also makes them strips.
//
// A vertex's corners are read once and a step looks at one cacheful, so time is linear whatever
// the valence.

#include "order/fan_walk.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "trilace/vertex_cache.h"

namespace trilace {
namespace {

constexpr std::uint32_t none = 0xFFFFFFFF;
constexpr std::uint32_t live_cap = live_classes;
constexpr std::uint32_t batch_triangles = nvidia_model.batch_triangles;

struct Vertex {
  /// Its triangles that are not yet emitted.
  std::uint32_t live;
  std::uint32_t loaded_at;
  /// While a fan is ordered: the blades that leave and reach this vertex of its rim.
  std::array<std::uint32_t, 2> blade;
};

/// A triangle (hub, rim[0], rim[1]) of the fan being emitted.
struct Blade {
  std::uint32_t triangle;
  std::array<std::uint32_t, 2> rim;
};

template <bool FollowsBatches>
class FanWalk {
 public:
  FanWalk(const TriangleList& list, const FanPlan& plan, std::span<std::uint32_t> ordered,
          const Context& context)
      : list_(list),
        weights_(plan.weights),
        cache_size_(plan.cache_size),
        row_loads_(static_cast<std::uint32_t>(weights_.row_loads[0]) * cache_size_ / 16),
        corners_(list, context),
        vertices_(list.vertex_count + 1, context),
        done_(list.size(), false, context),
        loads_(list.indices.size() + cache_size_ + 2, context),
        blades_(context),
        batch_of_(FollowsBatches ? list.vertex_count + 1 : 0, 0, context),
        out_(ordered.data()),
        clock_(cache_size_ + 1),
        load_cursor_(clock_) {
    const auto idle_vertex = static_cast<std::uint32_t>(list.vertex_count);
    std::size_t top_valence = 0;
    for (std::uint32_t vertex = 0; vertex < idle_vertex; ++vertex) {
      vertices_[vertex] = {static_cast<std::uint32_t>(corners_[vertex].size()), 0, {none, none}};
      top_valence = std::max(top_valence, corners_[vertex].size());
    }
    vertices_[idle_vertex] = {0, 0, {none, none}};
    blades_.resize(top_valence + 1);
    std::fill_n(loads_.begin(), clock_, idle_vertex);
    last_ = {idle_vertex, idle_vertex, idle_vertex};
    tabulate_row_scores();
  }

  void run() {
    const std::uint32_t triangle_count = list_.size();
    while (emitted_ < triangle_count) emit_fan(row_goes_on() ? last_[2] : start_row());
  }

 private:
  /// By live triangles.
  using Straddles = std::array<int, live_cap + 1>;

  void tabulate_row_scores() {
    for (std::uint32_t room = 0; room < live_cap; ++room) {
      std::ranges::fill(std::span(straddle_scores_[room]).subspan(room + 1),
                        weights_.straddles_batch * slack_range);
    }
    for (std::uint32_t slack = 0; slack < cache_size_; ++slack) {
      row_scores_[slack][0] = row_scores_[slack][live_cap + 1] = no_score;
      for (std::uint32_t live = 1; live <= live_cap; ++live) {
        const int score = weight_in_cache(weights_.cached, live, slack, cache_size_);
        const int earlier_score = score + weights_.earlier_row[live - 1];
        row_scores_[slack][live] = (score * slack_range) + static_cast<int>(slack);
        row_scores_[slack][live_cap + 1 + live] =
            (earlier_score * slack_range) + static_cast<int>(slack);
      }
    }
  }

  bool is_cached(const Vertex& vertex) const { return clock_ - vertex.loaded_at <= cache_size_; }
  /// The loads that a cached vertex will survive.
  std::uint32_t slack_of(const Vertex& vertex) const {
    return vertex.loaded_at + cache_size_ - clock_;
  }
  std::uint32_t batch_fill() const { return batch_fill_ % batch_triangles; }

  bool row_goes_on() const {
    const Vertex& end = vertices_[last_[2]];
    const std::uint32_t loads = end.live - 1;
    const auto most_live =
        end_is_new_ ? 1 : static_cast<std::uint32_t>(weights_.most_live_to_go_on);
    std::uint32_t row_loads = row_loads_;
    bool fits = loads < most_live;
    if constexpr (FollowsBatches) {
      row_loads =
          static_cast<std::uint32_t>(weights_.row_loads[batch_fill() * 4 / batch_triangles]);
      fits &= batch_fill() + end.live <= batch_triangles;
    }
    fits &= clock_ - row_start_ + loads <= row_loads;
    fits &= clock_ - end.loaded_at + loads <= cache_size_;
    return fits;
  }

  /// The score of a cached vertex, with its slack in the low bits so that the oldest wins a tie.
  int row_score(std::uint32_t id, std::uint32_t slack, const Straddles& straddles) const {
    const Vertex& vertex = vertices_[id];
    const std::uint32_t live = std::min(vertex.live, live_cap);
    const int score = row_scores_[slack][live + (vertex.loaded_at < row_start_ ? live_cap + 1 : 0)];
    if constexpr (!FollowsBatches) return score;
    return score + straddles[live] + (outside_score_ & (batch_of_[id] != batch_ ? -1 : 0));
  }

  std::uint32_t start_row() {
    const std::uint32_t* const cache = loads_.data() + (clock_ - cache_size_);
    const Straddles& straddles =
        straddle_scores_[std::min(batch_triangles - batch_fill(), live_cap)];
    int best = no_score;
    for (std::uint32_t slack = 0; slack < cache_size_; ++slack) {
      best = std::min(best, row_score(cache[slack], slack, straddles));
    }
    const bool is_dead_end = best >= no_score / 2;
    for (const std::uint32_t id : last_) {
      const Vertex& vertex = vertices_[id];
      if (!is_cached(vertex)) continue;
      best = std::min(best, row_score(id, slack_of(vertex), straddles) +
                                (weights_.in_last_triangle * slack_range));
    }
    row_start_ = clock_;
    return is_dead_end ? escape_dead_end() : cache[best & (slack_range - 1)];
  }

  /// The earliest vertex loaded that is still live, or else the lowest numbered.
  std::uint32_t escape_dead_end() {
    for (; load_cursor_ < clock_; ++load_cursor_) {
      if (vertices_[loads_[load_cursor_]].live > 0) return loads_[load_cursor_];
    }
    while (vertices_[vertex_cursor_].live == 0) ++vertex_cursor_;
    return vertex_cursor_;
  }

  std::span<const Blade> gather_blades(std::uint32_t hub) {
    std::uint32_t count = 0;
    for (std::span<const Corner> rest = corners_[hub]; !rest.empty();) {
      // A mask lets all the look-ups overlap, where packing the corners would chain them.
      const std::span<const Corner> corners = rest.first(std::min<std::size_t>(rest.size(), 32));
      rest = rest.subspan(corners.size());
      std::uint32_t live = 0;
      for (std::size_t i = corners.size(); i-- > 0;) {
        live = (2 * live) + 1 - done_[triangle_of(corners[i])];
      }
      for (; live != 0; live &= live - 1, ++count) {
        const Corner corner = corners[static_cast<std::size_t>(std::countr_zero(live))];
        const std::uint32_t* const triangle = list_[triangle_of(corner)];
        const std::uint32_t from = triangle[next_side(side_of(corner))];
        const std::uint32_t to = triangle[previous_side(side_of(corner))];
        blades_[count] = {triangle_of(corner), {from, to}};
        vertices_[from].blade[0] = count;
        vertices_[to].blade[1] = count;
      }
    }
    return {blades_.data(), count};
  }

  bool is_in_last(std::uint32_t id) const {
    return static_cast<bool>(static_cast<unsigned>(id == last_[0]) |
                             static_cast<unsigned>(id == last_[1]) |
                             static_cast<unsigned>(id == last_[2]));
  }

  /// Lower for a better place to start: on from the last triangle, else at an uncached end, else
  /// at the end that leaves the cache first.
  std::uint32_t start_rank(std::uint32_t rim, bool hub_is_in_last) const {
    const Vertex& vertex = vertices_[rim];
    const std::uint32_t by_age = is_cached(vertex) ? 2 + slack_of(vertex) : 1;
    return by_age & (static_cast<std::uint32_t>(hub_is_in_last & is_in_last(rim)) - 1);
  }

  void emit_fan(std::uint32_t hub) {
    const std::span<const Blade> blades = gather_blades(hub);
    const bool hub_is_in_last = is_in_last(hub);
    // The rank is above the blade and its direction, so that the first wins a tie.
    std::uint64_t best = std::numeric_limits<std::uint64_t>::max();
    for (std::size_t i = 0; i < blades.size(); ++i) {
      for (std::size_t direction = 0; direction < 2; ++direction) {
        const std::uint32_t rim = blades[i].rim[direction];
        const bool is_end = vertices_[rim].blade[1 - direction] == none;
        const std::uint64_t rank =
            start_rank(rim, hub_is_in_last) + (is_end ? 0 : 128 * (direction + 1));
        best = std::min(best, (rank << 40) | (2 * i) | direction);
      }
    }
    emit_chain(hub, static_cast<std::uint32_t>(best >> 1), best & 1);
    if (vertices_[hub].live > 0) emit_other_chains(hub, blades);
    for (const Blade& blade : blades) {
      vertices_[blade.rim[0]].blade[0] = none;
      vertices_[blade.rim[1]].blade[1] = none;
    }
  }

  void emit_other_chains(std::uint32_t hub, std::span<const Blade> blades) {
    for (std::uint32_t i = 0; i < blades.size(); ++i) {
      if (vertices_[blades[i].rim[0]].blade[1] == none) emit_chain(hub, i, 0);
    }
    for (std::uint32_t i = 0; i < blades.size(); ++i) emit_chain(hub, i, 0);
  }

  void emit_chain(std::uint32_t hub, std::uint32_t at, std::size_t direction) {
    while (at != none && !done_[blades_[at].triangle]) {
      const Blade& blade = blades_[at];
      last_ = {hub, blade.rim[direction], blade.rim[1 - direction]};
      const Vertex& end = vertices_[last_[2]];
      end_is_new_ = !is_cached(end);
      at = end.blade[direction];
      emit(blade.triangle);
    }
  }

  void add_to_batch(const std::uint32_t* triangle) {
    const std::array stamps{&batch_of_[triangle[0]], &batch_of_[triangle[1]],
                            &batch_of_[triangle[2]]};
    std::uint32_t batch = batch_;
    std::uint32_t loads = batch_loads_;
    for (const std::uint32_t* const stamp : stamps) loads += *stamp != batch ? 1U : 0U;
    if (batch_fill_ == batch_triangles || loads > nvidia_model.batch_vertices) {
      batch_ = ++batch;
      batch_fill_ = 0;
      loads = 3;
    }
    ++batch_fill_;
    batch_loads_ = loads;
    for (std::uint32_t* const stamp : stamps) *stamp = batch;
  }

  void emit(std::uint32_t triangle) {
    done_[triangle] = true;
    ++emitted_;
    if constexpr (FollowsBatches) add_to_batch(list_[triangle]);
    std::uint32_t clock = clock_;
    for (std::uint32_t side = 0; side < 3; ++side) {
      const std::uint32_t id = list_[triangle][side];
      Vertex& vertex = vertices_[id];
      const std::uint32_t age = clock - vertex.loaded_at;
      const std::uint32_t miss = age > cache_size_ ? 1 : 0;
      --vertex.live;
      vertex.loaded_at += age * miss;
      loads_[clock] = id;
      clock += miss;
      *out_++ = id;
    }
    clock_ = clock;
  }

  static constexpr int slack_range = largest_planned_cache;
  static constexpr int no_score = 1 << 28;

  const TriangleList list_;
  const FanWeights weights_;
  const std::uint32_t cache_size_;
  const std::uint32_t row_loads_;
  const CornerLists corners_;
  /// By slack, then by live triangles: first for this row's vertices, then for earlier ones.
  std::array<std::array<int, 2 * (live_classes + 1)>, largest_planned_cache> row_scores_;
  /// By the room for triangles in the batch.
  std::array<Straddles, live_cap + 1> straddle_scores_ = {};
  const int outside_score_ = weights_.outside_batch * slack_range;

  Scratch<Vertex> vertices_;
  Scratch<std::uint16_t> done_;
  /// The vertex loaded at each tick of the clock.
  Scratch<std::uint32_t> loads_;
  Scratch<Blade> blades_;
  /// The last batch that used each vertex.
  Scratch<std::uint32_t> batch_of_;
  std::uint32_t* out_;

  std::uint32_t emitted_ = 0;
  std::uint32_t clock_;
  std::uint32_t row_start_ = 0;
  std::uint32_t load_cursor_;
  std::uint32_t vertex_cursor_ = 0;
  /// The last triangle: its hub, then its rim in the direction of travel.
  std::array<std::uint32_t, 3> last_;
  bool end_is_new_ = false;
  std::uint32_t batch_ = 1;
  std::uint32_t batch_fill_ = 0;
  std::uint32_t batch_loads_ = 0;
};

}  // namespace

void walk_fans(const TriangleList& list, const FanPlan& plan, std::span<std::uint32_t> ordered,
               const Context& context) {
  if (plan.follows_batches) {
    FanWalk<true>(list, plan, ordered, context).run();
  } else {
    FanWalk<false>(list, plan, ordered, context).run();
  }
}

}  // namespace trilace
