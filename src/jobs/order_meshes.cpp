#include "trilace/order_meshes.h"

#include <algorithm>
#include <iterator>

#include "core/normals.h"
#include "core/try.h"
#include "core/vertices.h"
#include "jobs/trusted.h"
#include "order/arguments.h"
#include "trilace/vertex_order.h"

namespace trilace {
namespace {

struct Draw {
  Part* part;
  std::size_t vertex_count;
};

/// What ordering one draw took out of it.
struct Removed {
  std::size_t degenerates = 0;
  std::size_t duplicates = 0;
};

using OrderDraw = std::function<Result<Removed>(const Draw&)>;

Result<void> check_job(std::span<const Mesh> meshes, const MeshLimits& limits) {
  if (limits.vertices < 3) return invalid_argument("a mesh must be allowed 3 vertices or more");
  for (const Mesh& mesh : meshes) TRILACE_CHECK(check_mesh(mesh));
  return {};
}

void split_checked_meshes(std::vector<Mesh>& meshes, const MeshLimits& limits,
                          const Context& context) {
  std::vector<Mesh> within_limit;
  for (Mesh& mesh : meshes) {
    if (mesh.positions.size() <= limits.vertices || mesh.keeps_vertices) {
      within_limit.push_back(std::move(mesh));
      continue;
    }
    if (limits.completes_normals) mesh.normals = completed_normals(mesh);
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
  TRILACE_TRY(const auto old_ids, order_vertices(draws, mesh.positions.size(), context));
  gather_vertices(mesh, old_ids, mesh);
  return {};
}

Result<OrderReport> order_meshes(std::vector<Mesh>& meshes, std::vector<CacheModel> models,
                                 StripJoin join, const OrderDraw& order_draw,
                                 const MeshLimits& limits, const Context& context) {
  TRILACE_CHECK(check_job(meshes, limits));
  OrderReport report;
  report.models = std::move(models);
  report.before = measure_checked_draws(meshes, report.models, context);
  for (Mesh& mesh : meshes) {
    merge_like_parts(mesh);
    if (!mesh.keeps_vertices) report.vertices_joined += weld_vertices(mesh, context);
    mesh.join = join;
  }
  split_checked_meshes(meshes, limits, context);

  std::vector<Draw> draws;
  for (Mesh& mesh : meshes) {
    for (Part& part : mesh.parts) {
      if (part.keeps_order) {
        context.advance(count_triangles(part));
      } else {
        draws.push_back({&part, mesh.positions.size()});
      }
    }
  }
  std::vector<Result<Removed>> results(draws.size(), Removed{});
  context.for_each(draws.size(), [&](std::size_t i) { results[i] = order_draw(draws[i]); });
  for (const Result<Removed>& removed : results) {
    TRILACE_CHECK(removed);
    report.degenerates_removed += removed->degenerates;
    report.duplicates_removed += removed->duplicates;
  }

  for (Mesh& mesh : meshes) TRILACE_CHECK(order_vertices_of(mesh, context));
  report.after = measure_checked_draws(meshes, report.models, context);
  return report;
}

std::vector<CacheModel> models_of(const CacheTarget& target) {
  switch (target.kind) {
    case CacheTarget::Kind::fifo:
      return {CacheModel{target.fifo_size}};
    case CacheTarget::Kind::nvidia:
      return {nvidia_model};
    case CacheTarget::Kind::amd:
      return {amd_model};
    case CacheTarget::Kind::gpu:
      break;
  }
  return {fifo16_model, nvidia_model, amd_model};
}

}  // namespace

Result<OrderReport> optimize_meshes(std::vector<Mesh>& meshes, const OrderOptions& options,
                                    const MeshLimits& limits, const Context& context) {
  TRILACE_CHECK(check_options(options));
  const auto order_draw = [&](const Draw& draw) -> Result<Removed> {
    TRILACE_CHECK(order_triangles(draw.part->list, draw.vertex_count, options, context));
    return Removed{};
  };
  return order_meshes(meshes, models_of(options.cache), StripJoin::restart, order_draw, limits,
                      context);
}

Result<OrderReport> strip_meshes(std::vector<Mesh>& meshes, const StripOptions& options,
                                 const MeshLimits& limits, const Context& context) {
  TRILACE_CHECK(check_options(options));
  const auto strip_draw = [&](const Draw& draw) -> Result<Removed> {
    TRILACE_TRY(Strips strips, make_strips(draw.part->list, draw.vertex_count, options, context));
    draw.part->strips = std::move(strips.indices);
    draw.part->list = std::move(strips.list);
    return Removed{strips.degenerates_removed, strips.duplicates_removed};
  };
  const CacheModel model =
      options.cache_size == no_cache ? fifo16_model : CacheModel{options.cache_size};
  return order_meshes(meshes, {model}, options.join, strip_draw, limits, context);
}

Result<void> split_meshes(std::vector<Mesh>& meshes, const MeshLimits& limits,
                          const Context& context) {
  TRILACE_CHECK(check_job(meshes, limits));
  split_checked_meshes(meshes, limits, context);
  return {};
}

}  // namespace trilace
