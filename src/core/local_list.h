#pragma once

#include "core/adjacency.h"

namespace trilace {

/// A few triangles of a large mesh, with their vertices numbered from 0 by first use. Work on
/// them then costs nothing for the vertices that they do not touch.
class LocalList {
 public:
  LocalList(const TriangleList& global, const Context& context);

  TriangleList list() const { return {indices_, global_ids_.size()}; }
  std::span<std::uint32_t> indices() { return indices_; }
  std::uint32_t global_id(std::uint32_t local_id) const { return global_ids_[local_id]; }

  /// Writes local indices to `global`, which may be the same memory. Restart markers pass through.
  void to_global(std::span<const std::uint32_t> local, std::span<std::uint32_t> global) const;

 private:
  Scratch<std::uint32_t> indices_;
  Scratch<std::uint32_t> global_ids_;
};

/// Whether arrays over all vertices would cost more than a `LocalList` does.
inline bool is_sparse(const TriangleList& list) { return list.vertex_count > list.indices.size(); }

}  // namespace trilace
