#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "trilace/context.h"
#include "trilace/effort.h"
#include "trilace/result.h"
#include "trilace/spans.h"

namespace trilace {

/// The vertex cache that an order is made for. vertex_cache.h defines the models.
struct CacheTarget {
  enum class Kind : std::uint8_t { gpu, nvidia, amd, fifo };

  Kind kind = Kind::gpu;
  std::uint32_t fifo_size = 16;

  /// Good on a FIFO of 16 and on both vendors' GPUs: the choice when the hardware is unknown.
  static constexpr CacheTarget gpu() { return {Kind::gpu}; }
  static constexpr CacheTarget nvidia() { return {Kind::nvidia}; }
  static constexpr CacheTarget amd() { return {Kind::amd}; }
  /// `size` is 3 to 65,536. When unsure, guess low: an order made for a larger cache than the real
  /// one loses more than the reverse.
  static constexpr CacheTarget fifo(std::uint32_t size) { return {Kind::fifo, size}; }
};

struct OrderOptions {
  CacheTarget cache = CacheTarget::gpu();
  Effort effort = Effort::normal;
};

/// Reorders the triangle list of one draw in place, so that the vertex cache misses less often.
///
/// Every triangle is kept, with its corners in their order. The result never misses more than the
/// given order does, nor more than `Effort::fast` would; for `gpu`, that is over the three models
/// together, and for `nvidia` it takes indices to be of 16 bits. The same input gives the same
/// order on every machine and with any executor. Time and memory are linear in the number of
/// triangles, however many vertices they leave unused.
///
/// Fails, leaving `indices` as it was, if its size is no multiple of 3, an index is not below
/// `vertex_count`, an option is out of range, or the job is cancelled.
///
///     auto ordered = order_triangles(indices, positions.size(), {.cache = CacheTarget::fifo(24)});
Result<void> order_triangles(IndexSpan indices, std::size_t vertex_count,
                             const OrderOptions& options = {}, const Context& context = {});

}  // namespace trilace
