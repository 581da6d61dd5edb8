#include "pack/fast/fast_tier.h"

#include "pack/boxes.h"

namespace trilace::lace {
namespace {

bool is_covered(Box box, const FastRegion* region) {
  while (region != nullptr && !overlap(box, region->covered)) region = region->next;
  if (region == nullptr) return false;
  // The slabs of the box that lie outside this region are left to the others.
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (box.min[axis] < region->covered.min[axis]) {
      Box outside = box;
      outside.max[axis] = box.min[axis] = region->covered.min[axis];
      if (!is_covered(outside, region->next)) return false;
    }
    if (box.max[axis] > region->covered.max[axis]) {
      Box outside = box;
      outside.min[axis] = box.max[axis] = region->covered.max[axis];
      if (!is_covered(outside, region->next)) return false;
    }
  }
  return true;
}

}  // namespace

bool FastTier::covers(const Box& box, const FastRegion* first) const {
  return !overlap(box, bounds_) || is_covered(common_part(box, bounds_), first);
}

bool FastTier::add(std::unique_ptr<FastRegion> region) {
  const Lock lock(mutex_);
  const bool is_whole = common_part(region->covered, bounds_) == bounds_;
  if (is_whole ? whole() != nullptr : covers(region->covered, latest())) return false;
  region->next = latest();
  latest_.store(regions_.emplace_back(std::move(region)).get(), std::memory_order_release);
  if (is_whole) whole_.store(latest(), std::memory_order_release);
  return true;
}

std::size_t FastTier::bytes() const {
  const Lock lock(mutex_);
  std::size_t total = 0;
  for (const auto& region : regions_) total += region->bytes();
  return total;
}

}  // namespace trilace::lace
