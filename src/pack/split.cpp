// Binned surface-area splits, after Wald, "On fast Construction of SAH-based Bounding Volume
// Hierarchies", 2007.

#include "pack/split.h"

#include <algorithm>
#include <cmath>

namespace trilace::lace {
namespace {

constexpr std::size_t most_bins = 32;

struct Bins {
  std::array<FloatBox, most_bins> boxes;
  std::array<std::uint32_t, most_bins> counts = {};
};

}  // namespace

FloatBox FloatBox::around(const GridBox& box) {
  // Floats hold 24 bits, so dropping the rest by hand makes both conversions exact.
  const std::int32_t dropped =
      std::max({box.high[0], box.high[1], box.high[2]}) >> 24 != 0 ? 63 : 0;
  const Int4 low = Int4{box.low[0], box.low[1], box.low[2], 0} & ~dropped;
  const Int4 high = (Int4{box.high[0], box.high[1], box.high[2], 0} + dropped) & ~dropped;
  return {__builtin_convertvector(low, Float4), __builtin_convertvector(high, Float4)};
}

FloatBox bounds_of(std::span<const Item> items) {
  FloatBox bounds;
  for (const Item& item : items) bounds.add(item.box);
  return bounds;
}

Cut choose_cut(std::span<const Item> items, std::uint32_t group_size) {
  const std::size_t stride = (items.size() / 1024) | 1;
  FloatBox centres;
  for (std::size_t i = 0; i < items.size(); i += stride) {
    const Float4 centre = items[i].box.low + items[i].box.high;
    centres.add({centre, centre});
  }
  const std::size_t bin_count = std::min(most_bins, 6 + (items.size() / 16));
  const Float4 bin_size =
      (centres.high - centres.low + 1.0F) / (static_cast<float>(bin_count) - 0.01F);
  const Float4 scale = 1.0F / bin_size;

  std::array<Bins, 3> bins;
  for (std::size_t i = 0; i < items.size(); i += stride) {
    const FloatBox& box = items[i].box;
    const Int4 bin = __builtin_convertvector((box.low + box.high - centres.low) * scale, Int4);
    for (unsigned axis = 0; axis < 3; ++axis) {
      bins[axis].boxes[static_cast<std::size_t>(bin[axis])].add(box);
      bins[axis].counts[static_cast<std::size_t>(bin[axis])] += static_cast<std::uint32_t>(stride);
    }
  }

  const float per_item = 1.0F / static_cast<float>(group_size);
  const auto cost_of = [&](const FloatBox& box, std::uint32_t count) {
    const auto groups =
        static_cast<std::int32_t>((static_cast<float>(count) - 0.5F) * per_item) + 1;
    return count == 0 ? Cut().cost : box.area() * static_cast<float>(groups);
  };
  Cut best;
  for (unsigned axis = 0; axis < 3; ++axis) {
    std::array<float, most_bins> later_costs;
    FloatBox box;
    std::uint32_t count = 0;
    for (std::size_t bin = bin_count - 1; bin > 0; --bin) {
      box.add(bins[axis].boxes[bin]);
      later_costs[bin] = cost_of(box, count += bins[axis].counts[bin]);
    }
    box = {};
    count = 0;
    for (std::size_t bin = 1; bin < bin_count; ++bin) {
      box.add(bins[axis].boxes[bin - 1]);
      const float cost = cost_of(box, count += bins[axis].counts[bin - 1]) + later_costs[bin];
      if (cost < best.cost) {
        best = {axis, centres.low[axis] + (static_cast<float>(bin) * bin_size[axis]), cost};
      }
    }
  }
  return best;
}

std::size_t make_cut(std::span<Item> items, const Cut& cut, std::span<Item> spare) {
  std::size_t first = 0;
  std::size_t second = 0;
  // Each item is written to both sides, since a branch here could not be predicted.
  for (const Item& each : items) {
    const bool goes_first = each.box.low[cut.axis] + each.box.high[cut.axis] < cut.threshold;
    const Item item = each;
    spare[second] = item;
    items[first] = item;
    first += goes_first ? 1 : 0;
    second += goes_first ? 0 : 1;
  }
  std::ranges::copy(spare.first(second), items.subspan(first).begin());
  return first == 0 || second == 0 ? items.size() / 2 : first;
}

}  // namespace trilace::lace
