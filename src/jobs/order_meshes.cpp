#include "trilace/order_meshes.h"

#include <algorithm>
#include <iterator>

#include "core/normals.h"
#include "core/points_and_lines.h"
#include "core/try.h"
#include "core/vertices.h"
#include "jobs/coded_values.h"
#include "jobs/mesh_steps.h"
#include "order/arguments.h"
#include "order/occlusion.h"
#include "order/plans.h"
#include "order/redundant_triangles.h"
#include "trilace/compression_order.h"
#include "trilace/vertex_order.h"

namespace trilace {
namespace {

/// What ordering one draw took out of it.
struct Removed {
  std::size_t degenerates = 0;
  std::size_t duplicates = 0;
};

using ChangeDraw = std::function<Result<Removed>(Part&, std::size_t mesh_number)>;

Result<void> check_job(std::span<const Mesh> meshes, const MeshLimits& limits) {
  if (limits.vertices < 3) return invalid_argument("a mesh must be allowed 3 vertices or more");
  if (limits.batch.vertices != 0) TRILACE_CHECK(check_options(BatchOptions{limits.batch.vertices}));
  for (const Mesh& mesh : meshes) TRILACE_CHECK(check_mesh(mesh));
  return {};
}

void split_checked_meshes(std::vector<Mesh>& meshes, const MeshLimits& limits,
                          const Context& context) {
  const auto stays_whole = [&](const Mesh& mesh) {
    return mesh.positions.size() <= limits.vertices || mesh.keeps_vertices;
  };
  if (std::ranges::all_of(meshes, stays_whole)) return;
  std::vector<Mesh> within_limit;
  for (Mesh& mesh : meshes) {
    if (stays_whole(mesh)) {
      within_limit.push_back(std::move(mesh));
      continue;
    }
    if (limits.completes_normals && has_triangle_indices(mesh))
      mesh.normals = completed_normals(mesh);
    merge_like_parts(mesh);
    std::ranges::move(split_checked_mesh(std::move(mesh), limits.vertices, context),
                      std::back_inserter(within_limit));
  }
  meshes = std::move(within_limit);
}

Result<void> order_vertices_of(Mesh& mesh, const Context& context) {
  if (mesh.keeps_vertices) return {};
  std::vector<std::span<std::uint32_t>> draws;
  for (Part& part : mesh.parts) {
    draws.emplace_back(part.strips);
    draws.emplace_back(part.list);
  }
  for (PointLinePart& part : mesh.point_line_parts) {
    draws.emplace_back(part.points);
    draws.emplace_back(part.lines);
  }
  TRILACE_TRY(const auto old_ids, order_vertices(draws, mesh.positions.size(), context));
  gather_vertices(mesh, old_ids, mesh);
  return {};
}

/// The steps that `optimize_meshes` and `strip_meshes` share.
class OrderJob {
 public:
  OrderJob(std::vector<Mesh>& meshes, const MeshLimits& limits, const Context& context)
      : meshes_(meshes), limits_(limits), context_(context) {}

  bool has_indexed_batches() const {
    return limits_.batch.vertices != 0 && !limits_.batch.counts_repeats;
  }
  bool has_unindexed_batches() const {
    return limits_.batch.vertices != 0 && limits_.batch.counts_repeats;
  }
  /// For ordering each draw. With indexed batches, cutting those is most of the work, and reports
  /// the progress instead.
  Context draw_context() const {
    return {context_.executor, context_.memory,
            has_indexed_batches() ? nullptr : context_.progress};
  }

  void start(std::vector<CacheModel> models, StripJoin join) {
    report.models = std::move(models);
    report.before = measure_checked_draws(meshes_, report.models, context_);
    std::uint64_t vertices = 0;
    for (const Mesh& mesh : meshes_) vertices += mesh.positions.size();
    const bool may_have_unused = vertices != report.before.vertices;
    for (Mesh& mesh : meshes_) {
      merge_like_parts(mesh);
      if (!mesh.keeps_vertices && has_triangle_indices(mesh)) {
        if (may_have_unused) report.vertices_dropped += count_unused_vertices(mesh);
        report.vertices_joined += weld_vertices(mesh, context_);
      }
      mesh.join = join;
      mesh.has_batches = false;
    }
    split_checked_meshes(meshes_, limits_, context_);
    for (Mesh& mesh : meshes_) {
      if (has_triangle_indices(mesh)) ordered_.push_back(&mesh);
    }
  }

  Result<void> make_indexed_batches(Effort effort) {
    for (Mesh* const mesh : ordered_) {
      TRILACE_CHECK(cut_into_indexed_batches(*mesh, limits_.batch.vertices, effort, context_));
    }
    return {};
  }

  Result<void> change_draws(const ChangeDraw& change) {
    std::vector<std::pair<Part*, std::size_t>> draws;
    for (std::size_t number = 0; number < meshes_.size(); ++number) {
      for (Part& part : meshes_[number].parts) {
        if (part.keeps_order) {
          draw_context().advance(count_triangles(part));
        } else {
          draws.emplace_back(&part, number);
        }
      }
    }
    std::vector<Result<Removed>> results(draws.size(), Removed{});
    context_.for_each(draws.size(), [&](std::size_t i) {
      results[i] = change(*draws[i].first, draws[i].second);
    });
    for (const Result<Removed>& removed : results) {
      TRILACE_CHECK(removed);
      report.degenerates_removed += removed->degenerates;
      report.duplicates_removed += removed->duplicates;
    }
    return {};
  }

  Result<void> drop_redundant(bool keep_duplicates) {
    return change_draws([&](Part& part, std::size_t mesh) -> Result<Removed> {
      Scratch<std::uint32_t> storage(context_);
      const auto kept = find_essential({part.list, meshes_[mesh].positions.size()}, keep_duplicates,
                                       storage, context_);
      part.list = std::vector(kept.list.indices.begin(), kept.list.indices.end());
      context_.advance(kept.degenerates + kept.duplicates);
      return Removed{kept.degenerates, kept.duplicates};
    });
  }

  Result<void> finish() {
    for (Mesh* const mesh : ordered_) {
      if (has_unindexed_batches()) pack_into_unindexed_batches(*mesh, limits_.batch);
      TRILACE_CHECK(order_vertices_of(*mesh, context_));
    }
    report.after = measure_checked_draws(meshes_, report.models, context_);
    return {};
  }

  OrderReport report;

 private:
  std::vector<Mesh>& meshes_;
  /// Those that came with triangles. The others pass through as they are.
  std::vector<Mesh*> ordered_;
  const MeshLimits& limits_;
  const Context& context_;
};

/// Strips that keep their order are not made anew. Those that break a limit become a list.
void unroll_kept_strips(std::span<Mesh> meshes, const StripOptions& options) {
  for (Mesh& mesh : meshes) {
    for (Part& part : mesh.parts) {
      bool is_allowed = true;
      for_each_strip(part.strips, [&](std::span<const std::uint32_t> strip) {
        std::size_t triangles = 0;
        for_each_strip_triangle(strip, [&](auto...) { ++triangles; });
        is_allowed = is_allowed && (options.allows_swaps || triangles + 2 == strip.size()) &&
                     (options.max_strip == 0 || strip.size() <= options.max_strip);
      });
      if (!is_allowed) unroll_strips(part);
    }
  }
}

Result<Overdraw> measure_overdraw_of(std::span<const Mesh> meshes, const Context& context) {
  std::size_t triangles = 0;
  for (const Mesh& mesh : meshes) triangles += count_triangles(mesh);
  Overdraw total;
  for (const Mesh& mesh : meshes) {
    const double size = picture_size_among(count_triangles(mesh), triangles);
    TRILACE_TRY(const Overdraw own, measure_overdraw_at(size, drawn_indices(mesh, context),
                                                        unit_positions(mesh, context), context));
    total += own;
  }
  return total;
}

Result<void> check_goals(const OptimizeOptions& options, const MeshLimits& limits) {
  if (options.overdraw && limits.batch.vertices != 0) {
    return invalid_argument("overdraw cannot be cut within batches");
  }
  if (options.goal != OrderGoal::misses && (options.overdraw || limits.batch.vertices != 0)) {
    return invalid_argument(mention_option("cache") + " none orders for bytes alone: leave out " +
                            mention_option(options.overdraw ? "overdraw" : "batch_vertices"));
  }
  return {};
}

Result<OrderReport> make_meshlets(std::vector<Mesh>& meshes, const OptimizeOptions& options,
                                  const MeshLimits& limits, const Context& context) {
  MeshletOptions own = *options.meshlets;
  own.effort = options.order.effort;
  TRILACE_CHECK(check_options(own));
  if (options.overdraw || limits.batch.vertices != 0 || options.goal != OrderGoal::misses ||
      options.order.cache.kind != CacheTarget::Kind::gpu) {
    return invalid_argument(mention_option("meshlets") + " sets the order: leave out " +
                            mention_option("cache") + ", " + mention_option("overdraw") + " and " +
                            mention_option("batch_vertices"));
  }
  OrderJob job(meshes, limits, context);
  job.start(models_of(options.order.cache), StripJoin::restart);
  std::vector<Scratch<FloatPosition>> positions;
  positions.reserve(meshes.size());
  for (const Mesh& mesh : meshes) positions.push_back(unit_positions(mesh, context));
  const auto order_draw = [&](Part& part, std::size_t mesh) -> Result<Removed> {
    TRILACE_CHECK(order_into_meshlets(part, positions[mesh], own, context));
    return Removed{};
  };
  TRILACE_CHECK(job.change_draws(order_draw));
  for (std::size_t mesh = 0; mesh < meshes.size(); ++mesh) {
    for (Part& part : meshes[mesh].parts) {
      if (part.keeps_order) TRILACE_CHECK(order_into_meshlets(part, positions[mesh], own, context));
      job.report.meshlets += part.meshlet_sizes.size();
    }
  }
  TRILACE_CHECK(job.finish());
  return std::move(job.report);
}

}  // namespace

Result<OrderReport> optimize_meshes(std::vector<Mesh>& meshes, const OptimizeOptions& options,
                                    const MeshLimits& limits, const Context& context) {
  const OverdrawOptions overdraw{options.order.cache, options.overdraw.value_or(1)};
  TRILACE_CHECK(check_options(options.order));
  TRILACE_CHECK(check_options(overdraw));
  TRILACE_CHECK(check_job(meshes, limits));
  if (options.meshlets) return make_meshlets(meshes, options, limits, context);
  TRILACE_CHECK(check_goals(options, limits));
  const bool counts_bytes = options.goal != OrderGoal::misses;

  OrderJob job(meshes, limits, context);
  if (options.overdraw) {
    TRILACE_TRY(job.report.overdraw_before, measure_overdraw_of(meshes, context));
  }
  job.start(models_of(options.order.cache), StripJoin::restart);
  if (job.has_indexed_batches()) TRILACE_CHECK(job.make_indexed_batches(options.order.effort));
  std::vector<Scratch<FloatPosition>> positions;
  for (const Mesh& mesh : meshes) {
    if (options.overdraw) positions.push_back(unit_positions(mesh, context));
  }
  std::vector<CodedValues> coded(counts_bytes ? meshes.size() : 0);
  context.for_each(coded.size(), [&](std::size_t i) { coded[i] = coded_values_of(meshes[i]); });
  const auto order_draw = [&](Part& part, std::size_t mesh) -> Result<Removed> {
    if (counts_bytes) {
      TRILACE_CHECK(order_for_compression(part.list, coded[mesh].values, coded[mesh].components,
                                          {options.goal != OrderGoal::bytes, options.order.effort},
                                          context));
      return Removed{};
    }
    TRILACE_CHECK(order_triangles(part.list, meshes[mesh].positions.size(), options.order,
                                  job.draw_context()));
    if (options.overdraw) {
      TRILACE_CHECK(order_for_overdraw(part.list, positions[mesh], overdraw, context));
    }
    return Removed{};
  };
  TRILACE_CHECK(job.change_draws(order_draw));
  TRILACE_CHECK(job.finish());
  if (options.overdraw) {
    TRILACE_TRY(job.report.overdraw_after, measure_overdraw_of(meshes, context));
  }
  return std::move(job.report);
}

Result<OrderReport> strip_meshes(std::vector<Mesh>& meshes, const StripOptions& options,
                                 const MeshLimits& limits, const Context& context) {
  TRILACE_CHECK(check_options(options));
  TRILACE_CHECK(check_job(meshes, limits));
  OrderJob job(meshes, limits, context);
  StripOptions fitted = options;
  if (job.has_unindexed_batches() &&
      (fitted.max_strip == 0 || fitted.max_strip > limits.batch.vertices)) {
    fitted.max_strip = limits.batch.vertices;
  }
  // Stitched strips that were cut to a length are separate draws.
  const bool is_cut = options.join == StripJoin::degenerate && fitted.max_strip != 0;
  job.start(asks_for_fewest_indices(options) ? std::vector{fifo16_model}
                                             : models_of(list_options_of(options).cache),
            is_cut ? StripJoin::none : options.join);

  if (job.has_indexed_batches()) {
    // Copies of a triangle must go before they land in different batches.
    TRILACE_CHECK(job.drop_redundant(options.keep_duplicates));
    TRILACE_CHECK(job.make_indexed_batches(options.effort));
  }
  if (fitted.max_strip != 0 || !fitted.allows_swaps) unroll_kept_strips(meshes, fitted);
  const auto strip_draw = [&](Part& part, std::size_t mesh) -> Result<Removed> {
    TRILACE_TRY(Strips strips,
                make_strips(part.list, meshes[mesh].positions.size(), fitted, job.draw_context()));
    part.strips = std::move(strips.indices);
    part.list = std::move(strips.list);
    return Removed{strips.degenerates_removed, strips.duplicates_removed};
  };
  TRILACE_CHECK(job.change_draws(strip_draw));
  TRILACE_CHECK(job.finish());
  return std::move(job.report);
}

Result<OrderReport> drop_redundant_triangles(std::vector<Mesh>& meshes, bool keep_duplicates,
                                             const Context& context) {
  const MeshLimits limits;
  TRILACE_CHECK(check_job(meshes, limits));
  OrderJob job(meshes, limits, context);
  job.start({}, StripJoin::restart);
  TRILACE_CHECK(job.drop_redundant(keep_duplicates));
  TRILACE_CHECK(job.finish());
  return std::move(job.report);
}

Result<void> join_equal_vertices(std::vector<Mesh>& meshes, const Context& context) {
  TRILACE_CHECK(check_job(meshes, {}));
  for (Mesh& mesh : meshes) {
    if (mesh.keeps_vertices || !has_triangle_indices(mesh)) continue;
    weld_vertices(mesh, context);
    TRILACE_CHECK(order_vertices_of(mesh, context));
  }
  return {};
}

Result<void> split_meshes(std::vector<Mesh>& meshes, const MeshLimits& limits,
                          const Context& context) {
  TRILACE_CHECK(check_job(meshes, limits));
  split_checked_meshes(meshes, limits, context);
  return {};
}

}  // namespace trilace
