#include "trilace/vertex_order.h"

#include "core/scratch.h"
#include "core/try.h"
#include "order/arguments.h"
#include "trilace/indices.h"

namespace trilace {

Result<std::vector<std::uint32_t>> order_vertices(std::span<const std::span<std::uint32_t>> draws,
                                                  std::size_t vertex_count,
                                                  const Context& context) {
  for (const auto& draw : draws) TRILACE_CHECK(check_strips(draw, vertex_count));

  constexpr std::uint32_t unnumbered = 0xFFFFFFFF;
  Scratch<std::uint32_t> new_ids(vertex_count, unnumbered, context);
  std::vector<std::uint32_t> old_ids(vertex_count + 1);
  std::uint32_t count = 0;
  for (const auto& draw : draws) {
    for (std::uint32_t& index : draw) {
      if (index == restart_index) continue;
      old_ids[count] = index;
      index = new_ids[index] = std::min(new_ids[index], count);
      count += index == count ? 1U : 0U;
    }
  }
  old_ids.resize(count);
  return old_ids;
}

}  // namespace trilace
