#pragma once

#include "core/scratch.h"
#include "pack/split.h"

namespace trilace::lace {

/// Runs of items, which together are all of them.
using Groups = std::vector<std::span<Item>>;

struct GroupOptions {
  std::uint32_t most = 0;
  /// Also parts fine detail from the vast triangles round it, since a cell sifts its triangles on
  /// 16 bits of its box.
  bool parts_scales = false;
};

/// Cuts the items into compact groups. Each keeps the items' order.
Groups group_by_area(std::span<Item> items, const GroupOptions& options, const Context& context);

}  // namespace trilace::lace
