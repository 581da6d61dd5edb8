// The regions of a world that have a fast BVH. Queries read the list with no lock. It only grows,
// so nothing that a query is in is ever freed.

#pragma once

#include "core/compiler.h"
#include "pack/fast/quad_bvh.h"
#include "pack/query/cell_cache.h"

namespace trilace::lace {

class FastTier {
 public:
  explicit FastTier(const Box& world_bounds) : bounds_(world_bounds) {}

  /// A region that has every triangle, or null.
  const FastRegion* whole() const { return read(whole_); }
  /// The start of a list through `FastRegion::next`, or null.
  const FastRegion* latest() const { return read(latest_); }

  /// Whether the regions from `first` on have every triangle that reaches into the box.
  bool covers(const Box& box, const FastRegion* first) const;
  /// False if other threads have covered its box meanwhile. It is then dropped.
  bool add(std::unique_ptr<FastRegion> region);
  std::size_t bytes() const;

 private:
  /// A small build has no regions. With that known, the code that searches them drops out.
  static const FastRegion* read(const std::atomic<const FastRegion*>& region) {
    return is_small_build ? nullptr : region.load(std::memory_order_acquire);
  }

  Box bounds_;
  std::atomic<const FastRegion*> whole_ = nullptr;
  std::atomic<const FastRegion*> latest_ = nullptr;
  mutable Mutex mutex_;
  std::vector<std::unique_ptr<FastRegion>> regions_;
};

}  // namespace trilace::lace
