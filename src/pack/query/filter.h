#pragma once

#include <algorithm>

#include "core/sorting.h"
#include "pack/inside/boundary_slot.h"
#include "trilace/queries.h"

namespace trilace::lace {

/// A set of numbers. A 64-bit mask of their low bits answers most questions.
class NumberSet {
 public:
  explicit NumberSet(std::vector<std::uint32_t> numbers) : numbers_(std::move(numbers)) {
    sort_items(numbers_);
    for (const std::uint32_t number : numbers_) mask_ |= std::uint64_t{1} << (number % 64);
  }

  bool is_empty() const { return numbers_.empty(); }
  bool contains(std::uint32_t number) const {
    return ((mask_ >> (number % 64)) & 1) != 0 && std::ranges::binary_search(numbers_, number);
  }

 private:
  std::uint64_t mask_ = 0;
  std::vector<std::uint32_t> numbers_;
};

/// A `QueryFilter`, ready for queries.
class TriangleFilter {
 public:
  explicit TriangleFilter(QueryFilter given)
      : culls_back(given.cull == Cull::back),
        materials(std::move(given.skip_materials)),
        meshes(std::move(given.skip_meshes)),
        accepts_triangle(std::move(given.accepts_triangle)),
        accepts_hit(std::move(given.accepts_hit)) {}

  bool accepts(const TriangleId& id) const {
    return !materials.contains(id.material) && !meshes.contains(id.mesh) &&
           (!accepts_triangle || accepts_triangle(id));
  }

  bool skips_triangles() const {
    return !materials.is_empty() || !meshes.is_empty() || accepts_triangle;
  }
  bool is_empty() const { return !skips_triangles() && !culls_back && !accepts_hit; }

  const bool culls_back;
  /// Those that are skipped.
  const NumberSet materials;
  const NumberSet meshes;
  const std::function<bool(const TriangleId&)> accepts_triangle;
  const std::function<bool(const Hit&)> accepts_hit;
  mutable BoundarySlot boundary;
};

}  // namespace trilace::lace
