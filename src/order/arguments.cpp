#include "order/arguments.h"

#include <algorithm>
#include <cmath>

#include "core/try.h"
#include "order/plans.h"

namespace trilace {

Result<void> check_cache_model(const CacheModel& model) {
  if (model.size < min_cache_size || model.size > max_cache_size) {
    return invalid_argument("a cache size of " + std::to_string(model.size) + " is outside " +
                            std::to_string(min_cache_size) + " to " +
                            std::to_string(max_cache_size));
  }
  if (model.replacement > Replacement::window) return invalid_argument("unknown replacement");
  if (model.compares_16_bits && model.replacement != Replacement::window) {
    return invalid_argument("only a window compares 16 bits");
  }
  if (model.batch_vertices == 1 || model.batch_vertices == 2) {
    return invalid_argument("a batch must hold at least 3 vertices");
  }
  return {};
}

Result<void> check_options(const OrderOptions& options) {
  if (options.effort > Effort::best) return invalid_argument("unknown effort");
  if (options.cache.kind > CacheTarget::Kind::fifo) return invalid_argument("unknown cache target");
  if (options.cache.kind != CacheTarget::Kind::fifo) return {};
  return check_cache_model({options.cache.fifo_size});
}

Result<void> check_options(const StripOptions& options) {
  if (options.join > StripJoin::none) return invalid_argument("unknown way to join strips");
  if (options.max_strip == 1 || options.max_strip == 2) {
    return invalid_argument("a strip must be allowed 3 indices or more");
  }
  return check_options(list_options_of(options));
}

Result<void> check_options(const OverdrawOptions& options) {
  if (!std::isfinite(options.miss_factor) || options.miss_factor < 1) {
    return invalid_argument("the factor on cache misses must be a finite number, 1 or more");
  }
  return check_options(OrderOptions{options.cache});
}

Result<void> check_options(const BatchOptions& options) {
  TRILACE_CHECK(check_options(OrderOptions{.effort = options.effort}));
  if (options.vertices < 3) return invalid_argument("a batch must hold at least 3 vertices");
  return {};
}

Result<void> check_options(const MeshletOptions& options) {
  if (options.vertices < 3 || options.vertices > max_meshlet_vertices || options.triangles < 1 ||
      options.triangles > max_meshlet_triangles) {
    return invalid_argument("a meshlet must hold 3 to 256 vertices, and 1 to 512 triangles");
  }
  return check_options(OrderOptions{.effort = options.effort});
}

Result<void> check_position(PositionSpan positions, std::uint32_t vertex) {
  const auto [x, y, z] = positions[vertex];
  if (std::isfinite(x) && std::isfinite(y) && std::isfinite(z)) return {};
  return invalid_argument("the position of vertex " + std::to_string(vertex) + " is not finite");
}

std::vector<CacheModel> models_of(const CacheTarget& target) {
  switch (target.kind) {
    case CacheTarget::Kind::fifo:
      return {CacheModel{target.fifo_size}};
    case CacheTarget::Kind::nvidia:
      return {nvidia_measured_model};
    case CacheTarget::Kind::amd:
      return {amd_measured_model};
    case CacheTarget::Kind::gpu:
      break;
  }
  return {fifo16_model, nvidia_model, amd_model};
}

}  // namespace trilace
