#include "pack/write/districts.h"

#include <cmath>

#include "core/scratch.h"

namespace trilace::lace {

Districts::Districts(std::span<Item> samples, std::size_t most, const Context& context) {
  constexpr int most_depth = 24;
  Scratch<Item> spare(samples.size(), context);
  add(samples, spare, most, most_depth);
}

void Districts::add(std::span<Item> samples, std::span<Item> spare, std::size_t most,
                    int depth_left) {
  const std::size_t own = branches_.size();
  const Cut cut = samples.size() > most && depth_left > 0 ? choose_cut(samples, 1) : Cut{};
  branches_.push_back({cut, 0, size_});
  if (std::isinf(cut.cost)) {
    ++size_;
    return;
  }
  const std::size_t middle = make_cut(samples, cut, spare.first(samples.size()));
  add(samples.first(middle), spare, most, depth_left - 1);
  branches_[own].second = static_cast<std::uint32_t>(branches_.size() - own);
  add(samples.subspan(middle), spare, most, depth_left - 1);
}

}  // namespace trilace::lace
