#include "order/plans.h"

#include <algorithm>

#include "order/codec/tuned_weights.h"
#include "order/search/tuned_weights.h"
#include "trilace/vertex_cache.h"

namespace trilace {
namespace {

std::uint32_t planned_size(std::uint32_t cache_size) {
  return cache_size == no_cache ? largest_planned_cache
                                : std::min(cache_size, largest_planned_cache);
}

/// Strips that suit a FIFO of this size come back to a vertex soon enough for both vendors.
constexpr std::uint32_t gpu_strip_cache = 9;

}  // namespace

FanPlan list_fan_plan(const CacheTarget& target) {
  switch (target.kind) {
    case CacheTarget::Kind::fifo:
      return {planned_size(target.fifo_size), false, tuned::fan_fifo};
    case CacheTarget::Kind::nvidia:
      return {amd_model.size, true, tuned::fan_nvidia};
    case CacheTarget::Kind::amd:
      return {amd_model.size, false, tuned::fan_amd};
    case CacheTarget::Kind::gpu:
      break;
  }
  return {amd_model.size, true, tuned::fan_gpu};
}

std::variant<FanBeamPlan, BeamPlan> list_beam_plan(const OrderOptions& options) {
  const bool is_best = options.effort == Effort::best;
  FanBeamPlan plan{.width = is_best ? 104U : 4U, .margin = is_best ? 1000 : 330};
  switch (options.cache.kind) {
    case CacheTarget::Kind::fifo:
      return BeamPlan{.cache_size = planned_size(options.cache.fifo_size),
                      .width = is_best ? 160U : 6U,
                      .margin = is_best ? 400 : 200,
                      .jump_vertices = is_best ? 3U : 2U,
                      .most_live_to_jump = is_best ? 4U : 3U,
                      .jump_margin = is_best ? 400 : 0,
                      .weights = is_best ? tuned::beam_fifo_best : tuned::beam_fifo};
    case CacheTarget::Kind::nvidia:
      plan.weights = tuned::fan_beam_nvidia;
      plan.batch = nvidia_measured_model;
      break;
    case CacheTarget::Kind::amd:
      // Its batches are long, so an order takes longer to show its worth.
      plan.width = std::max(plan.width, 8U);
      plan.margin = std::max(plan.margin, 450);
      plan.cache_size = amd_model.size;
      plan.weights = tuned::fan_beam_amd;
      plan.batch = amd_measured_model;
      break;
    case CacheTarget::Kind::gpu:
      plan.weights = is_best ? tuned::fan_beam_gpu_best : tuned::fan_beam_gpu;
      break;
  }
  return plan;
}

CodecPlan codec_plan(const CompressionOrderOptions& options, bool is_for_repeated_components) {
  constexpr std::array<std::uint32_t, 3> widths_by_effort{1, 4, 24};
  constexpr std::array<std::uint32_t, 3> neighbors_by_effort{1, 3, 6};
  const auto effort = static_cast<std::size_t>(options.effort);
  CodecPlan plan{.width = widths_by_effort[effort],
                 .margin = 150,
                 .neighbors = neighbors_by_effort[effort],
                 .weights = is_for_repeated_components ? tuned::codec_repeated_components
                                                       : tuned::codec_bytes};
  if (!options.weighs_misses) return plan;
  // Misses are scored exactly and bytes only roughly, so only here does a wider margin pay.
  plan.margin = options.effort == Effort::best ? 400 : 200;
  plan.neighbors = std::min(plan.neighbors, 2U);
  plan.follows_batches = true;
  plan.weights = tuned::codec_bytes_and_misses;
  return plan;
}

FanBeamPlan batch_beam_plan(const BatchOptions& options) {
  constexpr std::array<std::uint32_t, 3> widths_by_effort{1, 6, 64};
  return {.cache_size = planned_size(options.vertices),
          .width = widths_by_effort[static_cast<std::size_t>(options.effort)],
          .margin = 500,
          .weights = tuned::fan_beam_batches,
          .batch = {options.vertices, options.vertices, 0}};
}

bool asks_for_fewest_indices(const StripOptions& options) {
  return options.cache_kind == CacheTarget::Kind::fifo && options.cache_size == no_cache;
}

OrderOptions list_options_of(const StripOptions& options) {
  if (asks_for_fewest_indices(options)) return {CacheTarget::gpu(), options.effort};
  return {{options.cache_kind, options.cache_size}, options.effort};
}

FanPlan strip_fan_plan(const StripOptions& options) {
  if (options.cache_kind != CacheTarget::Kind::fifo) {
    return {gpu_strip_cache, false, tuned::fan_strips_gpu};
  }
  return {planned_size(options.cache_size), false, tuned::fan_strips};
}

BeamPlan strip_beam_plan(const StripOptions& options) {
  const bool is_best = options.effort == Effort::best;
  BeamPlan plan{.makes_strips = true,
                .cache_size = planned_size(options.cache_size),
                .width = is_best ? 152U : 10U,
                .margin = is_best ? 600 : 450,
                .jump_vertices = 2,
                .most_live_to_jump = 3,
                .jump_margin = is_best ? 300 : 0,
                .weights = is_best ? tuned::beam_strips_best : tuned::beam_strips};
  if (options.cache_kind != CacheTarget::Kind::fifo) {
    plan.cache_size = gpu_strip_cache;
    plan.weights = tuned::beam_strips_gpu;
  }
  if (!options.allows_swaps) plan.weights.swap = plan.weights.jump;
  return plan;
}

AnnealingPlan strip_annealing_plan(const StripOptions& options) {
  constexpr std::array<std::uint32_t, 3> sweeps_by_effort{32, 256, 4096};
  const std::uint32_t sweeps = sweeps_by_effort[static_cast<std::size_t>(options.effort)];
  // A swap that is not allowed becomes a cut.
  if (!options.allows_swaps)
    return {.sweeps = sweeps,
            .good_end = 3,
            .bad_end = 5,
            .first_temperature = 700,
            .last_temperature = 450,
            .swap = 8};
  // Beyond its triangles a strip costs 3 indices with a marker, about 4 stitched and 2 alone.
  switch (options.join) {
    case StripJoin::degenerate:
      return {.sweeps = sweeps,
              .good_end = 8,
              .bad_end = 8,
              .first_temperature = 790,
              .last_temperature = 500};
    case StripJoin::none:
      return {.sweeps = sweeps,
              .good_end = 4,
              .bad_end = 5,
              .first_temperature = 680,
              .last_temperature = 430};
    case StripJoin::restart:
      break;
  }
  return {.sweeps = sweeps,
          .good_end = 5,
          .bad_end = 7,
          .first_temperature = 720,
          .last_temperature = 480};
}

}  // namespace trilace
