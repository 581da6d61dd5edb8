#pragma once

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>
#include <vector>

#include "core/compiler.h"

namespace trilace {

/// As `std::ranges::sort`, for items whose ties need no order. Each use of that is kilobytes of
/// code, so a small build has Shell's sort, with Knuth's gaps.
template <class Range, class Less = std::ranges::less, class Key = std::identity>
void sort_items(Range&& items, Less less = {}, Key key = {}) {
  if constexpr (is_small_build) {
    std::size_t gap = 1;
    while (gap < items.size() / 3) gap = (3 * gap) + 1;
    for (; gap > 0; gap /= 3) {
      for (std::size_t i = gap; i < items.size(); ++i) {
        for (std::size_t k = i;
             k >= gap && less(std::invoke(key, items[k]), std::invoke(key, items[k - gap]));
             k -= gap)
          std::swap(items[k], items[k - gap]);
      }
    }
  } else {
    std::ranges::sort(items, less, key);
  }
}

/// A stable sort. Clang warns of a deprecated call inside libstdc++ 12's `std::stable_sort`.
template <class T, class Key>
void sort_stably(std::vector<T>& items, Key key) {
  std::vector<std::size_t> order(items.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::sort(order, [&](std::size_t i, std::size_t k) {
    const auto& a = std::invoke(key, items[i]);
    const auto& b = std::invoke(key, items[k]);
    return a < b || (!(b < a) && i < k);
  });
  std::vector<T> sorted;
  sorted.reserve(items.size());
  for (const std::size_t i : order) sorted.push_back(std::move(items[i]));
  items = std::move(sorted);
}

/// For short lists.
template <class T>
void push_if_absent(std::vector<T>& items, T item) {
  if (std::ranges::find(items, item) == items.end()) items.push_back(std::move(item));
}

}  // namespace trilace
