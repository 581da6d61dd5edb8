#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "trilace/context.h"
#include "trilace/result.h"
#include "trilace/spans.h"

namespace trilace {

/// Which vertices a cache of a given size still holds.
enum class Replacement : std::uint8_t {
  fifo,    ///< The last ones loaded.
  lru,     ///< The last distinct ones named.
  window,  ///< Those that the last indices name.
};

/// A cache of transformed vertices.
struct CacheModel {
  std::uint32_t size = 16;
  /// The cache is emptied before a triangle that would take its batch past either of these.
  /// 0 is no limit.
  std::uint32_t batch_vertices = 0;
  std::uint32_t batch_triangles = 0;
  Replacement replacement = Replacement::fifo;
  /// For `window`: it also empties at an index whose upper 16 bits differ from the last one's.
  bool compares_16_bits = false;

  bool operator==(const CacheModel&) const = default;
};

inline constexpr std::uint32_t min_cache_size = 3;
inline constexpr std::uint32_t max_cache_size = 65536;

inline constexpr CacheModel fifo16_model{16, 0, 0};
/// The vendors' caches as meshoptimizer approximates them.
inline constexpr CacheModel nvidia_model{32, 32, 32};
inline constexpr CacheModel amd_model{14, 64, 128};
/// The same as Kerbl and others measured them in "Revisiting the Vertex Cache", 2018. The first
/// predicts an H100 exactly; we have measured no AMD GPU. See docs/benchmarks.md.
inline constexpr CacheModel nvidia_measured_model{42, 32, 32, Replacement::window, true};
inline constexpr CacheModel amd_measured_model{15, 0, 128, Replacement::lru};

/// The vertices that a triangle list loads, starting from an empty cache. Divided by the number
/// of triangles, this is the average cache miss ratio (ACMR).
///
/// Fails if the list's size is no multiple of 3, an index is not below `vertex_count`, the model's
/// size is out of range, or its batch cannot hold a triangle.
Result<std::uint64_t> count_cache_misses(ConstIndexSpan indices, std::size_t vertex_count,
                                         const CacheModel& model = {}, const Context& context = {});

}  // namespace trilace
