#include "capi/order.h"

#include <algorithm>

#include "capi/call.h"
#include "core/try.h"
#include "order/arguments.h"
#include "trilace/overdraw.h"
#include "trilace/strips.h"
#include "trilace/vertex_cache.h"
#include "trilace/vertex_order.h"

namespace trilace::c {
namespace {

using Indices = std::vector<std::uint32_t>;

Result<void> check_array(const void* array, std::size_t size, std::size_t most) {
  if (array == nullptr && size > 0) return invalid_argument("an array is null");
  if (size > most) return Error{ErrorKind::too_large, "an array is longer than any mesh's"};
  return {};
}

template <class Index>
Result<std::span<Index>> span_of(Index* indices, std::size_t count) {
  TRILACE_CHECK(check_array(indices, count, 3 * max_triangles));
  return std::span(indices, count);
}

/// The 32-bit marker becomes the narrower one.
template <class Index>
Index* narrow(const Indices& indices, Index* out) {
  return std::ranges::transform(indices, out, [](std::uint32_t i) { return static_cast<Index>(i); })
      .out;
}

Result<Effort> effort_of(std::int32_t effort) {
  if (effort == TRILACE_EFFORT_NORMAL) return Effort::normal;
  if (effort == TRILACE_EFFORT_FAST) return Effort::fast;
  if (effort == TRILACE_EFFORT_BEST) return Effort::best;
  return invalid_argument("unknown effort");
}

Result<CacheTarget> target_of(std::int32_t cache) {
  if (cache == TRILACE_CACHE_DEFAULT || cache == TRILACE_CACHE_GPU) return CacheTarget::gpu();
  if (cache == TRILACE_CACHE_NVIDIA) return CacheTarget::nvidia();
  if (cache == TRILACE_CACHE_AMD) return CacheTarget::amd();
  if (cache < 0)
    return invalid_argument(cache == TRILACE_CACHE_NONE ? "that cache is not one for lists"
                                                        : "unknown cache");
  return CacheTarget::fifo(static_cast<std::uint32_t>(cache));
}

Result<StripOptions> options_of(const trilace_strip_options& given) {
  if (given.join < 0 || given.join > TRILACE_JOIN_NONE) {
    return invalid_argument("unknown way to join strips");
  }
  StripOptions options{.min_strip = given.min_strip,
                       .join = static_cast<StripJoin>(given.join),
                       .keep_duplicates = given.keep_duplicates != 0,
                       .max_strip = given.max_strip,
                       .allows_swaps = given.forbid_swaps == 0};
  if (given.cache == TRILACE_CACHE_NONE) {
    options.cache_size = no_cache;
  } else if (given.cache != TRILACE_CACHE_DEFAULT) {
    TRILACE_TRY(const CacheTarget target, target_of(given.cache));
    options.cache_kind = target.kind;
    options.cache_size = target.fifo_size;
  }
  TRILACE_TRY(options.effort, effort_of(given.effort));
  return options;
}

template <class Index>
Result<void> order_list(Index* indices, std::size_t index_count, std::size_t vertex_count,
                        const trilace_order_options* given, const Context& context) {
  TRILACE_TRY(const OrderOptions options, order_options_of(given));
  TRILACE_TRY(const std::span list, span_of(indices, index_count));
  return order_triangles(list, vertex_count, options, context);
}

template <class Index>
Result<void> cut_overdraw(Index* indices, std::size_t index_count, const float* positions,
                          std::size_t vertex_count, std::size_t stride, std::int32_t cache,
                          double miss_factor, const Context& context) {
  TRILACE_CHECK(check_array(positions, vertex_count, max_vertices));
  if (stride < sizeof(FloatPosition)) return invalid_argument("the stride is under 12 bytes");
  TRILACE_TRY(const CacheTarget target, target_of(cache));
  TRILACE_TRY(const std::span list, span_of(indices, index_count));
  return order_for_overdraw(list, {positions, vertex_count, stride}, {target, miss_factor},
                            context);
}

template <class Index>
Result<void> strip_list(Index* output, std::size_t capacity, trilace_strip_counts* counts,
                        const Index* indices, std::size_t index_count, std::size_t vertex_count,
                        const trilace_strip_options* given, const Context& context) {
  if (counts == nullptr || (output == nullptr && capacity > 0)) {
    return invalid_argument("an output is null");
  }
  TRILACE_TRY(const StripOptions options,
              options_of(given != nullptr ? *given : trilace_strip_options{}));
  TRILACE_TRY(const std::span list, span_of(indices, index_count));
  TRILACE_TRY(const Strips strips, make_strips(list, vertex_count, options, context));
  *counts = {strips.indices.size(), strips.list.size(), strips.degenerates_removed,
             strips.duplicates_removed};

  const bool has_markers = options.join != StripJoin::degenerate || options.max_strip != 0;
  if (sizeof(Index) == 2 && has_markers && std::ranges::count(strips.indices, 0xFFFFU) > 0) {
    return Error{ErrorKind::too_large, "vertex 65535 would look like a restart marker"};
  }
  if (strips.indices.size() + strips.list.size() > capacity) {
    return Error{ErrorKind::too_large, "the output is too small"};
  }
  narrow(strips.list, narrow(strips.indices, output));
  return {};
}

template <class Index>
Result<void> renumber(Index* indices, std::size_t index_count, std::size_t vertex_count,
                      std::uint32_t* old_ids, std::size_t* used_count, const Context& context) {
  TRILACE_CHECK(check_array(old_ids, vertex_count, max_vertices));
  if (used_count == nullptr) return invalid_argument("an output is null");
  TRILACE_TRY(const std::span draw, span_of(indices, index_count));
  TRILACE_TRY(const Indices ids, order_vertices(draw, vertex_count, context));
  std::ranges::copy(ids, old_ids);
  *used_count = ids.size();
  return {};
}

template <class Index>
Result<void> count_misses(const Index* indices, std::size_t index_count, std::size_t vertex_count,
                          std::int32_t cache, std::uint64_t* misses, const Context& context) {
  if (misses == nullptr) return invalid_argument("an output is null");
  TRILACE_TRY(const CacheTarget target, target_of(cache));
  TRILACE_TRY(const std::span list, span_of(indices, index_count));
  TRILACE_TRY(*misses, count_cache_misses(list, vertex_count, models_of(target).front(), context));
  return {};
}

/// `work` takes these arguments and then a `Context`.
template <class Work, class... Arguments>
trilace_status run(trilace_context* context, Work work, Arguments... arguments) {
  const auto body = [&](const Context& own) { return work(arguments..., own); };
  // By reference, since a copy could allocate outside the call's guard.
  return call(context, std::cref(body));
}

}  // namespace

Result<OrderOptions> order_options_of(const trilace_order_options* given) {
  OrderOptions options;
  if (given != nullptr) {
    TRILACE_TRY(options.cache, target_of(given->cache));
    TRILACE_TRY(options.effort, effort_of(given->effort));
  }
  return options;
}

}  // namespace trilace::c

using namespace trilace::c;

const char* trilace_version() { return TRILACE_VERSION; }

// A lone triangle and its stitch take six indices.
size_t trilace_strip_bound(size_t index_count) { return 2 * index_count; }

trilace_status trilace_order_triangles16(uint16_t* indices, size_t index_count, size_t vertex_count,
                                         const trilace_order_options* options,
                                         trilace_context* context) {
  return run(context, order_list<uint16_t>, indices, index_count, vertex_count, options);
}

trilace_status trilace_order_triangles32(uint32_t* indices, size_t index_count, size_t vertex_count,
                                         const trilace_order_options* options,
                                         trilace_context* context) {
  return run(context, order_list<uint32_t>, indices, index_count, vertex_count, options);
}

trilace_status trilace_order_for_overdraw16(uint16_t* indices, size_t index_count,
                                            const float* positions, size_t vertex_count,
                                            size_t stride, int32_t cache, double miss_factor,
                                            trilace_context* context) {
  return run(context, cut_overdraw<uint16_t>, indices, index_count, positions, vertex_count, stride,
             cache, miss_factor);
}

trilace_status trilace_order_for_overdraw32(uint32_t* indices, size_t index_count,
                                            const float* positions, size_t vertex_count,
                                            size_t stride, int32_t cache, double miss_factor,
                                            trilace_context* context) {
  return run(context, cut_overdraw<uint32_t>, indices, index_count, positions, vertex_count, stride,
             cache, miss_factor);
}

trilace_status trilace_make_strips16(uint16_t* output, size_t capacity,
                                     trilace_strip_counts* counts, const uint16_t* indices,
                                     size_t index_count, size_t vertex_count,
                                     const trilace_strip_options* options,
                                     trilace_context* context) {
  return run(context, strip_list<uint16_t>, output, capacity, counts, indices, index_count,
             vertex_count, options);
}

trilace_status trilace_make_strips32(uint32_t* output, size_t capacity,
                                     trilace_strip_counts* counts, const uint32_t* indices,
                                     size_t index_count, size_t vertex_count,
                                     const trilace_strip_options* options,
                                     trilace_context* context) {
  return run(context, strip_list<uint32_t>, output, capacity, counts, indices, index_count,
             vertex_count, options);
}

trilace_status trilace_order_vertices16(uint16_t* indices, size_t index_count, size_t vertex_count,
                                        uint32_t* old_ids, size_t* used_count,
                                        trilace_context* context) {
  return run(context, renumber<uint16_t>, indices, index_count, vertex_count, old_ids, used_count);
}

trilace_status trilace_order_vertices32(uint32_t* indices, size_t index_count, size_t vertex_count,
                                        uint32_t* old_ids, size_t* used_count,
                                        trilace_context* context) {
  return run(context, renumber<uint32_t>, indices, index_count, vertex_count, old_ids, used_count);
}

trilace_status trilace_count_cache_misses16(const uint16_t* indices, size_t index_count,
                                            size_t vertex_count, int32_t cache, uint64_t* misses,
                                            trilace_context* context) {
  return run(context, count_misses<uint16_t>, indices, index_count, vertex_count, cache, misses);
}

trilace_status trilace_count_cache_misses32(const uint32_t* indices, size_t index_count,
                                            size_t vertex_count, int32_t cache, uint64_t* misses,
                                            trilace_context* context) {
  return run(context, count_misses<uint32_t>, indices, index_count, vertex_count, cache, misses);
}
