// Collapses, fits and measures. To keep a limit on the error, the collapses stop on an estimate and
// the result is measured. Wherever it strays too far, the last steps there are undone, and the
// others are repeated, until the bound holds.

#include "simplify/reduction.h"

#include "core/checks.h"
#include "core/try.h"
#include "simplify/collapse/greedy_collapse.h"
#include "simplify/fitting.h"
#include "simplify/sorted_surface.h"
#include "simplify/vertex_sources.h"

namespace trilace::simplifier {
namespace {

class Reducer {
 public:
  Reducer(const Surface& surface, const SimplifyOptions& options, const Context& context)
      : surface_(surface),
        options_(options),
        context_(context),
        steps_(context),
        far_rounds_(context) {}

  /// Returns the progress that it has reported.
  std::size_t collapse(const CollapseGoal& goal) {
    collapser_.emplace(surface_, options_.lock_borders, context_);
    return collapse_greedily(*collapser_, goal, options_.goal.max_error ? &steps_ : nullptr,
                             context_);
  }

  Reduced finish() {
    CoarseMesh mesh = collapser_->coarse_mesh();
    if (options_.effort == Effort::fast) return with_sources(surface_, mesh, context_);
    for (std::size_t vertex = 0; vertex < far_rounds_.size(); ++vertex) {
      const std::uint32_t point = mesh.point_of_vertex[vertex];
      if (point != no_id && far_rounds_[vertex] > 1) mesh.points[point].is_frozen = true;
    }
    fit_to_surface(surface_, collapser_->wedges(), options_.effort, mesh, context_);
    return with_sources(surface_, mesh, context_);
  }

  /// Undoes the last steps at these vertices, and the last `share` of all. False if none is left.
  bool roll_back(std::span<const std::uint32_t> far_vertices, double share) {
    const PointMesh& mesh = collapser_->mesh();
    far_rounds_.resize(surface_.positions.size(), 0);
    // For each point, how many steps to take back.
    Scratch<std::uint8_t> depths(mesh.point_count(), 0, context_);
    Scratch<std::uint8_t> is_far(surface_.positions.size(), 0, context_);
    for (const std::uint32_t vertex : far_vertices) {
      if (std::exchange(is_far[vertex], 1) == 0) ++far_rounds_[vertex];
      std::uint8_t& depth = depths[collapser_->root_of(mesh.point_of_vertex[vertex])];
      depth = std::max<std::uint8_t>(depth, far_rounds_[vertex] > 3 ? 2 : 1);
    }
    Scratch<std::uint8_t> is_undone(steps_.size(), 0, context_);
    const auto first_undone =
        static_cast<std::size_t>((1 - share) * static_cast<double>(steps_.size()));
    for (std::size_t i = steps_.size(); i-- > 0;) {
      const Step& step = steps_[i];
      if (step.target == no_id) {
        is_undone[i] = has_far_vertex(step.source, is_far) ? 1 : 0;
      } else if (depths[step.target] != 0) {
        is_undone[i] = 1;
        depths[step.source] = --depths[step.target];
      }
      if (i >= first_undone) is_undone[i] = 1;
    }
    repeat_steps(is_undone);
    return !steps_.empty();
  }

 private:
  bool has_far_vertex(std::uint32_t number, std::span<const std::uint8_t> is_far) const {
    const MeshAnalysis& analysis = collapser_->analysis();
    const Component& component = analysis.components[number];
    return std::ranges::any_of(
        std::span(analysis.component_triangles).subspan(component.start, component.size),
        [&](std::uint32_t t) { return is_far[surface_.list[t][0]] != 0; });
  }

  /// A step that builds on one which is undone, or which now fails, goes too.
  void repeat_steps(std::span<const std::uint8_t> is_undone) {
    collapser_.emplace(surface_, options_.lock_borders, context_);
    Scratch<std::uint8_t> is_stopped(collapser_->mesh().point_count(), 0, context_);
    std::size_t kept = 0;
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      const Step step = steps_[i];
      const bool is_collapse = step.target != no_id;
      const bool is_barred =
          is_undone[i] != 0 ||
          (is_collapse && (is_stopped[step.source] | is_stopped[step.target]) != 0);
      if (!is_barred && collapser_->repeat(step)) {
        steps_[kept++] = step;
      } else if (is_collapse) {
        is_stopped[step.source] = is_stopped[step.target] = 1;
      }
    }
    steps_.resize(kept);
  }

  const Surface& surface_;
  const SimplifyOptions& options_;
  const Context& context_;
  std::optional<Collapser> collapser_;
  Scratch<Step> steps_;
  /// For each vertex, the rounds in which it was too far.
  Scratch<std::uint8_t> far_rounds_;
};

Reduction unchanged(const SimplifyOptions& options) {
  const bool measures = options.measures_error || options.goal.max_error;
  return {{}, measures ? std::optional(SurfaceError{}) : std::nullopt};
}

Reduction measure_until_within_limit(Reducer& reducer, const SimplifyOptions& options,
                                     const MeasureError& meter, const Context& context) {
  // After so many rounds, more and more of all steps are undone, so that the search ends.
  constexpr int local_rounds = 12;
  const double limit = options.goal.max_error.value_or(std::numeric_limits<double>::infinity());
  for (int round = 0; context.advance(0); ++round) {
    Reduced reduced = reducer.finish();
    if (!options.measures_error && !options.goal.max_error) return {std::move(reduced), {}};
    const MeasuredError result = meter(reduced, limit);
    if (result.far_vertices.empty()) return {std::move(reduced), result.error};
    const double share =
        round < local_rounds ? 0 : std::min(std::ldexp(1.0, round - local_rounds - 8), 1.0);
    if (!reducer.roll_back(result.far_vertices, share)) break;
  }
  return unchanged(options);
}

Reduction reduce_in_order(const Surface& surface, const CollapseGoal& goal,
                          const SimplifyOptions& options, const MeasureError& meter,
                          std::size_t& reported, const Context& context) {
  ScratchObject<Reducer> reducer(context, surface, options, context);
  reported = reducer->collapse(goal);
  return measure_until_within_limit(*reducer, options, meter, context);
}

Reduction reduce_sorted(const Surface& surface, const CollapseGoal& goal,
                        const SimplifyOptions& options, const MeasureError& meter,
                        std::size_t& reported, const Context& context) {
  const SortedSurface sorted(surface, context);
  const auto measure = [&](const Reduced& reduced, double limit) {
    MeasuredError result = meter(sorted.restored(reduced), limit);
    for (std::uint32_t& vertex : result.far_vertices) vertex = sorted.vertex_for(vertex);
    return result;
  };
  Reduction reduction =
      reduce_in_order(sorted.surface(), goal, options, measure, reported, context);
  if (reduction.reduced) reduction.reduced = sorted.restored(*reduction.reduced);
  return reduction;
}

}  // namespace

Result<void> check_goal(const SimplifyGoal& goal) {
  if (!goal.triangles && !goal.ratio && !goal.max_error) {
    return invalid_argument("give a goal: " + mention_option("ratio") + ", " +
                            mention_option("triangles") + " or " + mention_option("max_error"));
  }
  if (goal.triangles == 0U)
    return invalid_argument(mention_option("triangles") + " must be 1 or more");
  if (goal.ratio && !(*goal.ratio > 0 && *goal.ratio <= 1)) {
    return invalid_argument(mention_option("ratio") + " must be above 0 and at most 1");
  }
  if (goal.max_error && !(*goal.max_error > 0))
    return invalid_argument(mention_option("max_error") + " must be above 0");
  return {};
}

Result<void> check_options(const SimplifyOptions& options) {
  if (options.effort > Effort::best) return invalid_argument("unknown effort");
  return check_goal(options.goal);
}

std::uint64_t triangles_wanted(const SimplifyGoal& goal, std::uint64_t triangles) {
  // A tenth of 30 is 3, though the product of the doubles may be just below.
  const auto share =
      static_cast<std::uint64_t>((goal.ratio.value_or(0) * static_cast<double>(triangles)) + 1e-6);
  return std::max({goal.triangles.value_or(0), share, std::uint64_t{1}});
}

Result<Reduction> reduce(const Surface& surface, const Frame& frame, std::uint64_t triangles,
                         const SimplifyOptions& options, const MeasureError& meter,
                         const Context& context) {
  CollapseGoal goal{triangles_wanted(options.goal, triangles)};
  goal.is_hasty = options.effort == Effort::fast;
  if (options.goal.max_error) {
    // A quadric gives about the mean distance, and the largest is some times that.
    goal.error = clamped_to_float(*options.goal.max_error * frame.scale() * 0.5);
  }
  Reduction reduction = unchanged(options);
  std::size_t reported = 0;
  if (goal.triangles < triangles) {
    reduction = (is_shuffled(surface) ? reduce_sorted : reduce_in_order)(surface, goal, options,
                                                                         meter, reported, context);
  }
  context.advance(surface.list.size() - reported);
  TRILACE_CHECK(check_not_cancelled(context));
  return reduction;
}

}  // namespace trilace::simplifier
