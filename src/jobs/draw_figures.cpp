#include "trilace/draw_figures.h"

#include <algorithm>

#include "core/try.h"
#include "jobs/mesh_steps.h"
#include "jobs/strip_runs.h"
#include "order/arguments.h"
#include "order/recency_simulator.h"

namespace trilace {
namespace {

double ratio(std::uint64_t count, std::uint64_t per) {
  return per == 0 ? 0 : static_cast<double>(count) / static_cast<double>(per);
}

void add_counts(const Mesh& mesh, DrawStatistics& statistics, const Context& context) {
  Scratch<std::uint8_t> is_used(mesh.positions.size(), 0, context);
  for (const Part& part : mesh.parts) {
    for_each_triangle(part, [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
      is_used[a] = is_used[b] = is_used[c] = 1;
      ++statistics.triangles;
    });
    for_each_strip(part.strips, [&](std::span<const std::uint32_t> strip) {
      for_each_in_runs(strip,
                       [&](auto, bool starts_run) { statistics.strips += starts_run ? 1 : 0; });
      if (mesh.join != StripJoin::restart) statistics.indices += strip.size();
    });
    if (mesh.join == StripJoin::restart) statistics.indices += part.strips.size();
    statistics.indices += part.list.size();
    statistics.list_triangles += part.list.size() / 3;
  }
  statistics.parts += mesh.parts.size();
  statistics.vertices += static_cast<std::uint64_t>(std::ranges::count(is_used, 1));
}

std::uint64_t count_misses(const Mesh& mesh, const CacheModel& model, const Context& context) {
  return with_simulator(model, mesh.positions.size(), context, [&](auto cache) {
    const auto draw = [&](auto... corners) { cache.draw(corners...); };
    for (const Part& part : mesh.parts) {
      cache.start_batch();
      // On real GPUs, swaps and stitches take their place in a batch.
      if (model.replacement == Replacement::fifo) {
        for_each_strip_triangle(part.strips, draw);
      } else {
        for_each_assembled_triangle(part.strips, draw);
      }
      for (std::size_t i = 0; i < part.list.size(); i += 3) {
        draw(part.list[i], part.list[i + 1], part.list[i + 2]);
      }
    }
    return cache.loads();
  });
}

}  // namespace

double DrawStatistics::acmr(std::size_t model) const { return ratio(misses[model], triangles); }

double DrawStatistics::misses_per_vertex(std::size_t model) const {
  return ratio(misses[model], vertices);
}

double DrawStatistics::indices_per_triangle() const { return ratio(indices, triangles); }

DrawStatistics measure_checked_draws(std::span<const Mesh> meshes,
                                     std::span<const CacheModel> models, const Context& context) {
  DrawStatistics statistics;
  statistics.misses.resize(models.size());
  context.for_each(models.size() + 1, [&](std::size_t task) {
    for (const Mesh& mesh : meshes) {
      if (task == models.size()) {
        add_counts(mesh, statistics, context);
      } else {
        statistics.misses[task] += count_misses(mesh, models[task], context);
      }
    }
  });
  return statistics;
}

Result<DrawStatistics> measure_draws(std::span<const Mesh> meshes,
                                     std::span<const CacheModel> models, const Context& context) {
  for (const Mesh& mesh : meshes) TRILACE_CHECK(check_mesh(mesh));
  for (const CacheModel& model : models) TRILACE_CHECK(check_cache_model(model));
  return measure_checked_draws(meshes, models, context);
}

}  // namespace trilace
