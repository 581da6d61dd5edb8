#include "jobs/draw_trace.h"

#include "core/try.h"
#include "jobs/strip_runs.h"
#include "order/arguments.h"
#include "order/cache_simulator.h"

namespace trilace {
namespace {

class DrawTracer {
 public:
  DrawTracer(const Mesh& mesh, const CacheModel& model, const Context& context)
      : cache_(model, mesh.positions.size(), context) {
    const std::size_t triangles = count_triangles(mesh);
    trace.triangles.reserve(triangles);
    trace.misses.reserve(triangles);
    trace.strips.reserve(triangles);
    trace.cached.reserve(triangles);
  }

  void draw_part(const Part& part) {
    cache_.start_batch();
    for_each_strip(part.strips, [&](std::span<const std::uint32_t> strip) { draw_strip(strip); });
    for (std::size_t i = 0; i < part.list.size(); i += 3) {
      draw({part.list[i], part.list[i + 1], part.list[i + 2]}, no_id);
    }
  }

  DrawTrace trace;

 private:
  void draw_strip(std::span<const std::uint32_t> strip) {
    for_each_in_runs(strip, [&](const std::array<std::uint32_t, 3>& corners, bool starts_run) {
      strip_count_ += starts_run ? 1 : 0;
      draw(corners, strip_count_ - 1);
    });
  }

  void draw(const std::array<std::uint32_t, 3>& corners, std::uint32_t strip) {
    cache_.draw(corners[0], corners[1], corners[2]);
    const auto loads = static_cast<std::uint32_t>(cache_.loads());
    trace.triangles.push_back(corners);
    trace.misses.push_back(static_cast<std::uint8_t>(loads - trace.loads.size()));
    trace.strips.push_back(strip);
    trace.cached.push_back({cache_.oldest_load(), loads});
    trace.loads.resize(loads);
    for (const std::uint32_t vertex : corners) trace.loads[cache_.last_load_of(vertex)] = vertex;
  }

  CacheSimulator<true> cache_;
  std::uint32_t strip_count_ = 0;
};

}  // namespace

void add_copies(const DrawStatistics& own, std::uint64_t copies, DrawStatistics& total) {
  for (const auto count :
       {&DrawStatistics::triangles, &DrawStatistics::vertices, &DrawStatistics::indices,
        &DrawStatistics::strips, &DrawStatistics::list_triangles, &DrawStatistics::parts}) {
    total.*count += copies * own.*count;
  }
  for (std::size_t i = 0; i < own.misses.size(); ++i) total.misses[i] += copies * own.misses[i];
}

Result<DrawTrace> trace_draws(const Mesh& mesh, const CacheModel& model, const Context& context) {
  TRILACE_CHECK(check_mesh(mesh));
  TRILACE_CHECK(check_cache_model(model));
  if (model.replacement != Replacement::fifo) return invalid_argument("only a FIFO can be shown");
  DrawTracer tracer(mesh, model, context);
  for (const Part& part : mesh.parts) tracer.draw_part(part);
  return std::move(tracer.trace);
}

}  // namespace trilace
