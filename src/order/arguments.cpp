#include "order/arguments.h"

#include <algorithm>
#include <cmath>

#include "core/try.h"
#include "order/plans.h"

namespace trilace {
namespace {

/// Adding a `shift` of 1 wraps restart markers to 0, where they pass.
Result<void> check_range(std::span<const std::uint32_t> indices, std::size_t vertex_count,
                         std::uint32_t shift) {
  if (vertex_count > max_vertices) {
    return Error{ErrorKind::too_large, "more than " + std::to_string(max_vertices) + " vertices"};
  }
  const auto is_past_end = [limit = static_cast<std::uint32_t>(vertex_count) + shift,
                            shift](std::uint32_t index) { return index + shift >= limit; };
  // With no early exit, this loop becomes vector code.
  std::uint32_t any_past_end = 0;
  for (const std::uint32_t index : indices) any_past_end |= is_past_end(index) ? 1U : 0U;
  if (any_past_end == 0) return {};

  const auto wrong = std::ranges::find_if(indices, is_past_end);
  return invalid_argument("index " + std::to_string(*wrong) + " at position " +
                          std::to_string(wrong - indices.begin()) + " is out of range for " +
                          std::to_string(vertex_count) + " vertices");
}

}  // namespace

Error invalid_argument(std::string message) {
  return {ErrorKind::invalid_argument, std::move(message)};
}

Result<TriangleList> check_list(std::span<const std::uint32_t> indices, std::size_t vertex_count) {
  if (indices.size() % 3 != 0) {
    return invalid_argument(std::to_string(indices.size()) + " indices are no multiple of 3");
  }
  if (indices.size() / 3 > max_triangles) {
    return Error{ErrorKind::too_large, "more than " + std::to_string(max_triangles) + " triangles"};
  }
  TRILACE_CHECK(check_range(indices, vertex_count, 0));
  return TriangleList{indices, vertex_count};
}

Result<void> check_strips(std::span<const std::uint32_t> indices, std::size_t vertex_count) {
  return check_range(indices, vertex_count, 1);
}

Result<void> check_cache_model(const CacheModel& model) {
  if (model.size < min_cache_size || model.size > max_cache_size) {
    return invalid_argument("a cache size of " + std::to_string(model.size) + " is outside " +
                            std::to_string(min_cache_size) + " to " +
                            std::to_string(max_cache_size));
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

Result<void> check_not_cancelled(const Context& context) {
  if (!context.advance(0)) return Error{ErrorKind::cancelled, "cancelled"};
  return {};
}

}  // namespace trilace
