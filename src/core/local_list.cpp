#include "core/local_list.h"

#include <algorithm>

#include "core/first_seen.h"
#include "trilace/indices.h"

namespace trilace {

LocalList::LocalList(const TriangleList& global, const Context& context)
    : indices_(global.indices.size(), context), global_ids_(context) {
  const std::size_t most_vertices = std::min(global.indices.size(), global.vertex_count);
  global_ids_.resize(most_vertices + 1);
  FirstSeen seen(most_vertices, context);
  std::uint32_t count = 0;
  for (std::size_t i = 0; i < indices_.size(); ++i) {
    const std::uint32_t vertex = global.indices[i];
    global_ids_[count] = vertex;
    indices_[i] = seen.find_or_add(mix_hash(0, vertex), count,
                                   [&](std::uint32_t id) { return global_ids_[id] == vertex; });
    count += indices_[i] == count ? 1U : 0U;
  }
  global_ids_.resize(count);
}

void LocalList::to_global(std::span<const std::uint32_t> local,
                          std::span<std::uint32_t> global) const {
  std::ranges::transform(local, global.begin(), [&](std::uint32_t id) {
    return id == restart_index ? id : global_ids_[id];
  });
}

}  // namespace trilace
