// The greedy order of collapses. An edge is queued at an estimate of its cost, from the quadrics
// alone and four edges at a time. Only when its turn comes is it checked and priced in full, and
// queued again if it turns out to be dearer. The removal of a whole component competes in the same
// queue.

#include "simplify/collapse/greedy_collapse.h"

#include "simplify/collapse/collapse_queue.h"

namespace trilace::simplifier {
namespace {

/// Of a quadric's trace. It keeps a point from sliding far along a flat surface.
constexpr float solver_damping = 1e-4F;
/// A best point within this share of an edge's end is taken to be the end.
constexpr float end_snap = 0.05F;
constexpr float relative_noise = 2e-8F;
/// A component that goes is taken to be off by the root of this times its diagonal.
constexpr float removal_weight = 3;
constexpr float fold_weight = 0.02F;
/// Keeping the volume may raise the quadric's error by this factor.
constexpr float most_volume_cost = 3;
/// The buckets for which an edge that fails is put off. It doubles each time.
constexpr std::uint32_t first_delay = 6;
constexpr std::size_t most_pending_edges = 2048;

/// The errors of four collapses, at each end of the edge and at the best place.
struct EdgeErrors {
  Points4 best_offset;
  Float4 at_best, on_edge, at_a, at_b;
  /// What rounding may have added to them.
  Float4 noise;
};

/// The solution is drawn toward the best point of the edge itself. So where that is exact, as on
/// the faces and creases of a machine part, it stays exact.
TRILACE_ALWAYS_INLINE inline EdgeErrors errors_of(const QuadricLanes& quadric,
                                                  const Points4& edge) {
  const Points4 along = quadric.times(edge);
  const Float4 curvature = dot(edge, along);
  const Float4 slope = dot(edge, quadric.linear);
  const Float4 scale = quadric.trace() * dot(edge, edge);
  const Float4 damping = (scale * 1e-6F) + 1e-30F;
  Float4 t = ((damping * 0.5F) - slope) / (lane_max(curvature, Float4{}) + damping);
  t = select(t < end_snap, Float4{}, select(t > 1 - end_snap, Float4{} + 1, t));
  const Float4 on_edge = quadric.constant + (t * (slope + slope + (t * curvature)));

  const Points4 gradient = quadric.linear + (along * t);
  const Points4 step = quadric.solve(gradient, solver_damping);
  const Float4 gain = dot(step, gradient) + (dot(step, step) * quadric.trace() * solver_damping);
  const Float4 noise = scale * relative_noise;
  const Int4 steps = gain > noise;
  return {(edge * t) - (step * ones_where(steps)),
          on_edge - select(steps, gain, Float4{}),
          on_edge,
          quadric.constant,
          quadric.constant + slope + slope + curvature,
          noise};
}

/// An error is a squared distance, summed over an area. Dividing by a root of that area trades a
/// little of the mean distance for much of the largest, and keeps thin parts. Among collapses that
/// cost nothing, short edges go first.
Float4 cost_of(Float4 error, Float4 noise, Float4 area) {
  return (lane_max(error - noise, Float4{}) + (noise * 1e-5F)) / lane_sqrt(area + 1e-30F);
}

float cost_of(float error, float noise, float area) {
  return cost_of(Float4{} + error, Float4{} + noise, Float4{} + area)[0];
}

class GreedyCollapse {
 public:
  GreedyCollapse(Collapser& collapser, const CollapseGoal& goal, Scratch<Step>* steps,
                 const Context& context)
      : collapser_(collapser),
        mesh_(collapser.mesh()),
        analysis_(collapser.analysis()),
        goal_(goal),
        steps_(steps),
        context_(context),
        queue_(2 * analysis_.edges.size(), context),
        changed_at_(mesh_.point_count(), 0, context),
        pending_(context) {}

  std::size_t run() {
    offer_edges<Edge>(analysis_.edges);
    for (std::uint32_t i = 0; i < analysis_.components.size(); ++i) offer_removal(i);
    drain();
    while (is_open() && retry_all_edges()) drain();
    if (is_open() && !std::isfinite(goal_.error))
      collapser_.drop_triangles_between_hubs(goal_.triangles);
    return reported_;
  }

 private:
  using Entry = CollapseQueue::Entry;

  struct Estimate {
    EdgeErrors errors;
    Float4 costs;
  };

  struct Option {
    Collapser::Placement placement;
    float error;
  };

  bool is_open() const {
    return !is_cancelled_ && collapser_.counted_triangles() > goal_.triangles;
  }
  bool is_stale(const Entry& entry) const {
    return std::max(changed_at_[entry.a], changed_at_[entry.b]) > entry.time;
  }

  /// Edges are evaluated a batch at a time, before and after its collapses. One by one, the
  /// divisions would wait for each other.
  TRILACE_FLATTEN_IN_RELEASE void drain() {
    CollapseQueue::Batch batch{};
    std::array<EdgeErrors, (CollapseQueue::block_size / 4) + 1> errors;
    while (is_open() && queue_.pop(batch, [&](const Entry& entry) { return !is_stale(entry); })) {
      const std::span<const Entry> entries(batch.entries.data(), batch.size);
      for (std::size_t first = 0; first < entries.size(); first += 4)
        errors[first / 4] = estimate(entries, first).errors;
      for (std::uint32_t i = 0; i < batch.size && is_open(); ++i) {
        if (i + 2 < batch.size) prefetch_edge(entries[i + 2]);
        if (entries[i].a == entries[i].b) {
          try_removal(entries[i].extra);
        } else if (!is_stale(entries[i])) {
          try_collapse(entries[i], errors[i / 4], i % 4);
        }
      }
      if (pending_.size() > most_pending_edges || queue_.is_bucket_done()) offer_pending_edges();
    }
  }

  void prefetch_edge(const Entry& entry) const {
    prefetch(mesh_.corners_at(entry.a).data());
    prefetch(mesh_.corners_at(entry.b).data());
  }

  /// Gives every edge another turn. Pinches are allowed once nothing else is left.
  bool retry_all_edges() {
    constexpr int most_rounds = 24;
    const bool has_changed = collapser_.tidy_hubs() || time_ != std::exchange(last_retry_, time_);
    if (!has_changed && (allows_any_pinch_ || std::isfinite(goal_.error))) return false;
    allows_any_pinch_ = allows_any_pinch_ || !has_changed;
    queue_.rewind();
    pending_.clear();
    for (std::uint32_t t = 0; t < mesh_.triangle_count(); ++t) {
      for (Corner corner = corner_of(t, 0); corner < corner_of(t, 3) && mesh_.is_live(t);
           ++corner) {
        pending_.push_back({mesh_.point_at(corner), mesh_.point_at(next_corner(corner)), time_, 0});
      }
    }
    offer_pending_edges();
    return ++rounds_ < most_rounds;
  }

  /// For four edges from `first` on.
  template <class AnyEdge>
  TRILACE_ALWAYS_INLINE Estimate estimate(std::span<const AnyEdge> edges, std::size_t first) const {
    const auto edge = [&](std::uint32_t i) {
      return &edges[std::min(first + i, edges.size() - 1)];
    };
    const std::array<const AnyEdge*, 4> own{edge(0), edge(1), edge(2), edge(3)};
    const auto quadrics = [&](std::uint32_t AnyEdge::* end) {
      return QuadricLanes::gather(
          [&](auto i) -> const Quadric& { return analysis_.quadrics[own[i]->*end]; });
    };
    const Points4 sides = gather_points(
        [&](auto i) { return mesh_.positions[own[i]->b] - mesh_.positions[own[i]->a]; });
    const QuadricLanes sum = quadrics(&AnyEdge::a).plus(quadrics(&AnyEdge::b), sides);
    const EdgeErrors errors = errors_of(sum, sides);
    if (are_all_free_) return {errors, cost_of(errors.on_edge, errors.noise, sum.area)};
    const auto freedoms = [&](std::uint32_t AnyEdge::* end) {
      const auto at = [&](std::size_t i) {
        return static_cast<std::int32_t>(analysis_.freedoms[own[i]->*end]);
      };
      return Int4{at(0), at(1), at(2), at(3)};
    };
    const Int4 a = freedoms(&AnyEdge::a);
    const Int4 b = freedoms(&AnyEdge::b);
    const Float4 at_ends =
        select(a == b, lane_min(errors.at_a, errors.at_b), select(a > b, errors.at_a, errors.at_b));
    return {errors, cost_of(select((a | b) == 0, errors.on_edge, at_ends), errors.noise, sum.area)};
  }

  template <class AnyEdge>
  TRILACE_NOINLINE TRILACE_FLATTEN_IN_RELEASE void offer_edges(std::span<const AnyEdge> edges) {
    constexpr std::size_t run = 64;
    std::array<Float4, run / 4> costs;
    for (; !edges.empty(); edges = edges.subspan(std::min(run, edges.size()))) {
      const std::size_t count = std::min(run, edges.size());
      for (std::size_t first = 0; first < count; first += 4)
        costs[first / 4] = estimate(edges, first).costs;
      for (std::size_t i = 0; i < count; ++i) {
        queue_.push({edges[i].a, edges[i].b, time_, 0},
                    CollapseQueue::bucket_of(costs[i / 4][i % 4]));
      }
    }
  }

  void offer_pending_edges() {
    std::size_t kept = 0;
    for (const Entry& entry : pending_) {
      const bool is_wanted = !is_stale(entry);
      pending_[kept] = entry;
      kept += is_wanted ? 1 : 0;
    }
    offer_edges(std::span<const Entry>(pending_).first(kept));
    pending_.clear();
  }

  /// For each two triangles, as a collapse saves.
  static std::uint32_t bucket_of_removal(const Component& component) {
    const float error = component.area * component.diagonal2 * removal_weight;
    return CollapseQueue::bucket_of(cost_of(error, 0, component.area) * 2 /
                                    static_cast<float>(component.live));
  }

  void offer_removal(std::uint32_t number) {
    const Component& component = analysis_.components[number];
    // It may lie close to something else, which only measuring will tell.
    if (component.may_go && component.live != 0 &&
        component.diagonal2 <= goal_.error * goal_.error * 16) {
      queue_.push({0, 0, no_id, number}, bucket_of_removal(component));
    }
  }

  void try_removal(std::uint32_t number) {
    const Component& component = analysis_.components[number];
    if (component.live == 0) return;
    if (bucket_of_removal(component) > queue_.current()) return offer_removal(number);
    const std::uint32_t triangles = component.live;
    collapser_.remove_component(number);
    note({number, no_id, {}, LinkChange::none}, triangles);
  }

  /// It may succeed once its neighbors have changed.
  void put_off(Entry entry) {
    constexpr std::uint32_t most_failures = 6;
    const std::uint32_t bucket =
        queue_.current() + ((goal_.is_hasty ? 2 * first_delay : first_delay) << entry.extra);
    if (++entry.extra <= most_failures && bucket < CollapseQueue::bucket_count)
      queue_.push(entry, bucket);
  }

  /// A manifold stays one, unless its handles take up much of what is left of it.
  bool may_pinch(const Component& component) const {
    constexpr std::int64_t triangles_per_handle = 20;
    return allows_any_pinch_ || !component.is_manifold ||
           -std::int64_t{component.euler_characteristic} * triangles_per_handle > component.live;
  }

  bool is_blocked_by_hub(const Entry& entry) {
    if (!mesh_.is_hub(entry.a) && !mesh_.is_hub(entry.b)) return false;
    // Tidying scans every hub, so it waits until a share of the mesh has gone.
    if (time_ - last_tidy_ > mesh_.point_count() / 16) {
      last_tidy_ = time_;
      collapser_.tidy_hubs();
    }
    return mesh_.is_hub(entry.a) || mesh_.is_hub(entry.b);
  }

  void try_collapse(const Entry& entry, const EdgeErrors& errors, std::uint32_t lane) {
    // A hub loses triangles only as its neighbors change, which queues its edges anew.
    if (is_blocked_by_hub(entry) || !collapser_.select(entry.a, entry.b)) return;
    // Most edges cost just what they were queued at, and can go to their best place.
    if (collapser_.is_plain() && !collapser_.has_channels() &&
        errors.at_best[lane] <= goal_.error * goal_.error * collapser_.quadric().area() &&
        analysis_.freedoms[entry.a] == Freedom::free &&
        analysis_.freedoms[entry.b] == Freedom::free) {
      Option option{{lane_of(errors.best_offset, lane), false}, errors.at_best[lane]};
      const bool is_curved = option.error > errors.noise[lane];
      if (is_curved) keep_volume(option);
      if (!collapser_.turns_triangles_over(option.placement.offset))
        return collapse(option.placement, is_curved);
    }
    weigh_options(entry);
  }

  /// A pinch is a blemish, and an edge of a border saves one triangle where others save two.
  float cost_factor(bool pinches) const {
    if (goal_.is_hasty) return 1;
    return (pinches ? 2.0F : 1) * (collapser_.dying_triangles() == 1 ? 2.0F : 1);
  }

  TRILACE_NOINLINE void weigh_options(const Entry& entry) {
    const LinkChange change = collapser_.link_change();
    const bool pinches = change != LinkChange::none;
    // A tetrahedron can only go whole.
    if (change == LinkChange::damage && collapser_.component().live <= 4) return;
    if (change == LinkChange::damage || (pinches && !may_pinch(collapser_.component())))
      return put_off(entry);

    const Quadric& quadric = collapser_.quadric();
    const Float4 edge = mesh_.positions[entry.b] - mesh_.positions[entry.a];
    const EdgeErrors errors = errors_of(QuadricLanes::of(quadric), broadcast(edge));
    const float factor = cost_factor(pinches);

    std::uint32_t cheapest = CollapseQueue::bucket_count;
    std::array<Option, 3> options;
    for (Option option : list_options(entry, edge, errors, options)) {
      const std::uint32_t survivor = option.placement.keeps_b ? entry.b : entry.a;
      const bool is_free = analysis_.freedoms[survivor] == Freedom::free;
      // No plane resists the loss of what a fold hides or cuts off.
      if (change == LinkChange::fold) option.error += fold_weight * quadric.area() * length2(edge);
      if (!is_free) option.error += collapser_.match_wedges(option.placement.keeps_b);
      if (!std::isfinite(option.error) ||
          option.error - errors.noise[0] > goal_.error * goal_.error * quadric.area())
        continue;
      const std::uint32_t bucket =
          CollapseQueue::bucket_of(factor * cost_of(option.error, errors.noise[0], quadric.area()));
      if (bucket >= cheapest) continue;
      if (bucket <= queue_.current() && is_free && option.error > errors.noise[0])
        keep_volume(option);
      if (collapser_.turns_triangles_over(option.placement.offset)) continue;
      if (bucket <= queue_.current()) return collapse(option.placement);
      cheapest = bucket;
    }
    cheapest == CollapseQueue::bucket_count ? put_off(entry) : queue_.push(entry, cheapest);
  }

  /// The cheapest first.
  std::span<const Option> list_options(const Entry& entry, Float4 edge, const EdgeErrors& errors,
                                       std::array<Option, 3>& options) const {
    const Freedom a = analysis_.freedoms[entry.a];
    const Freedom b = analysis_.freedoms[entry.b];
    std::size_t count = 0;
    if (a == Freedom::free && b == Freedom::free) {
      const Float4 offset = lane_of(errors.best_offset, 0);
      options[count++] = {{offset, false}, errors.at_best[0]};
    }
    const std::size_t first_end = count;
    if (a >= b && b != Freedom::locked) options[count++] = {{Float4{}, false}, errors.at_a[0]};
    if (b >= a && a != Freedom::locked) options[count++] = {{edge, true}, errors.at_b[0]};
    if (count == first_end + 2 && errors.at_b[0] < errors.at_a[0])
      std::swap(options[first_end], options[first_end + 1]);
    return {options.data(), count};
  }

  void keep_volume(Option& option) const {
    if (goal_.is_hasty) return;
    const Float4 offset = collapser_.keeping_volume(option.placement.offset);
    if (collapser_.quadric().at(offset) < option.error * most_volume_cost)
      option.placement.offset = offset;
  }

  void collapse(const Collapser::Placement& placement, bool is_smooth = false) {
    const Step step = collapser_.collapse(placement);
    changed_at_[step.source] = no_id;
    changed_at_[step.target] = ++time_;
    const std::span<const std::uint32_t> neighbors = collapser_.neighbors();
    // In a smooth region one edge is much like another.
    const std::size_t count = is_smooth && goal_.is_hasty
                                  ? std::min(neighbors.size(), (neighbors.size() + 3) / 2)
                                  : neighbors.size();
    for (const std::uint32_t point : neighbors.first(count))
      pending_.push_back({step.target, point, time_, 0});
    note(step, collapser_.dying_triangles());
  }

  void note(const Step& step, std::uint32_t triangles) {
    constexpr std::size_t report_interval = 8192;
    if (steps_ != nullptr) steps_->push_back(step);
    unreported_ += triangles;
    if (unreported_ < report_interval) return;
    // The other half is for the fit and the measuring.
    const std::size_t done = std::exchange(unreported_, 0) / 2;
    reported_ += done;
    is_cancelled_ = !context_.advance(done);
  }

  Collapser& collapser_;
  const PointMesh& mesh_;
  const MeshAnalysis& analysis_;
  const CollapseGoal goal_;
  const bool are_all_free_ =
      std::ranges::count(analysis_.freedoms, Freedom::free) == std::ssize(analysis_.freedoms);
  Scratch<Step>* steps_;
  const Context& context_;
  CollapseQueue queue_;
  /// By point: the number of the last collapse that changed it.
  Scratch<std::uint32_t> changed_at_;
  /// The edges that have changed since the last batch.
  Scratch<Entry> pending_;
  std::uint32_t time_ = 0;
  std::uint32_t last_tidy_ = 0;
  std::uint32_t last_retry_ = 0;
  int rounds_ = 0;
  std::size_t unreported_ = 0;
  std::size_t reported_ = 0;
  bool allows_any_pinch_ = false;
  bool is_cancelled_ = false;
};

}  // namespace

std::size_t collapse_greedily(Collapser& collapser, const CollapseGoal& goal, Scratch<Step>* steps,
                              const Context& context) {
  return GreedyCollapse(collapser, goal, steps, context).run();
}

}  // namespace trilace::simplifier
