#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "trilace/context.h"
#include "trilace/indices.h"
#include "trilace/result.h"
#include "trilace/spans.h"
#include "trilace/triangle_order.h"

namespace trilace {

/// As a cache size, asks for the fewest indices.
inline constexpr std::uint32_t no_cache = 0;

struct StripOptions {
  /// Entries in the FIFO cache to plan for, 3 to 65,536, or `no_cache`.
  std::uint32_t cache_size = 16;
  Effort effort = Effort::normal;
  /// Strips of fewer triangles go to the list.
  std::uint32_t min_strip = 0;
  StripJoin join = StripJoin::restart;
  /// Keeps later copies of a triangle with the same winding.
  bool keep_duplicates = false;
  /// The most indices in one strip, 3 or more; 0 is no limit. Stitched strips are held to it too,
  /// with `restart_index` between the draws that this takes.
  std::uint32_t max_strip = 0;
  /// If false, no triangle within a strip repeats an index. That takes more strips.
  bool allows_swaps = true;
  /// Any other kind plans for today's GPUs, and `cache_size` is then not used.
  CacheTarget::Kind cache_kind = CacheTarget::Kind::fifo;
};

struct Strips {
  /// Triangle k of a strip is (k, k+1, k+2) if k is even, else (k+1, k, k+2). Within a strip, a
  /// triangle that repeats an index turns it the other way and draws nothing.
  std::vector<std::uint32_t> indices;
  /// The triangles of short strips, ordered for the cache. Draw them last.
  std::vector<std::uint32_t> list;
  /// Input triangles that repeated a vertex.
  std::size_t degenerates_removed = 0;
  std::size_t duplicates_removed = 0;
};

/// Converts the triangle list of one draw to strips that draw the same triangles with the same
/// winding, less those counted as removed. Back-to-back pairs stay.
///
/// The same input gives the same strips on every machine and with any executor. Time and memory
/// are linear in the number of triangles.
///
/// Fails if the list's size is no multiple of 3, an index is not below `vertex_count`, an option is
/// out of range, or the job is cancelled.
Result<Strips> make_strips(ConstIndexSpan indices, std::size_t vertex_count,
                           const StripOptions& options = {}, const Context& context = {});

/// Strips or a list as 16-bit indices, with `restart_index_16` for each restart marker. Fails if an
/// index is 65,535 or more.
Result<std::vector<std::uint16_t>> narrow_indices(std::span<const std::uint32_t> indices);

}  // namespace trilace
