#pragma once

#include "simplify/surface.h"

namespace trilace::simplifier {

/// Whether the surface is large, and its triangles come in no order. Nearly every step would then
/// miss the processor's caches.
bool is_shuffled(const Surface& surface);

/// A copy with its triangles in Morton order, and only the vertices in use, by first use.
class SortedSurface {
 public:
  SortedSurface(const Surface& given, const Context& context);
  SortedSurface(const SortedSurface&) = delete;
  SortedSurface& operator=(const SortedSurface&) = delete;
  ~SortedSurface() = default;

  const Surface& surface() const { return surface_; }
  std::uint32_t vertex_for(std::uint32_t given) const { return new_vertices_[given]; }
  /// A result for this copy, as one for the given surface.
  Reduced restored(const Reduced& reduced) const;

 private:
  void sort_triangles(const Surface& given);
  void copy_vertices(const Surface& given);

  const Context& context_;
  Surface surface_;
  Scratch<std::uint32_t> indices_;
  Scratch<std::uint32_t> materials_;
  Scratch<std::uint32_t> given_triangles_;
  Scratch<std::uint32_t> given_vertices_;
  Scratch<std::uint32_t> new_vertices_;
};

}  // namespace trilace::simplifier
