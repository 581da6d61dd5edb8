// The cost of attributes, after Hoppe, "New Quadric Metric for Simplifying Meshes with Appearance
// Attributes", 1999.
//
// With its values left free, a wedge's quadric is the variance of its triangles' linear functions.
// That is a quadric in the position alone, and is added to the point's own. So a wedge keeps only
// its area and its mean functions, and merging two adds the square of their difference.

#pragma once

#include "core/union_find.h"
#include "simplify/collapse/point_mesh.h"
#include "simplify/quadric.h"

namespace trilace::simplifier {

class Wedges {
 public:
  /// Adds the variance within each vertex to its point's quadric.
  Wedges(const Surface& surface, const PointMesh& mesh, std::span<Quadric> quadrics,
         const Context& context);

  /// A wedge is named by one of the vertices that it has absorbed.
  std::uint32_t of_vertex(std::uint32_t vertex) { return find_root(parents_, vertex); }
  std::uint32_t at(Corner corner) {
    return of_vertex(surface_.list[triangle_of(corner)][side_of(corner)]);
  }

  /// Adds the cost of merging them to a quadric about `origin`.
  void add_merge_cost(std::uint32_t a, std::uint32_t b, Float4 origin, Quadric& quadric) const;
  /// The cost of giving a wedge the position and the values of a vertex, beyond its variance.
  float mismatch(std::uint32_t wedge, std::uint32_t vertex) const;
  void merge(std::uint32_t source, std::uint32_t target);

  /// The cost of turning the diagonal of the quad a, c, b, d from ab to cd, for each unit of area.
  float flip_cost(const std::array<std::uint32_t, 4>& wedges,
                  const std::array<Float4, 4>& positions) const;

 private:
  /// A gradient, and the value at `origin`.
  Float4 function(std::uint32_t wedge, std::uint32_t channel, Float4 origin) const {
    const Float4 own = functions_[(std::size_t{wedge} * channels_) + channel];
    return with_last(own, own[3] + dot3(own, origin - surface_.positions[wedge]));
  }
  float weight_of(std::uint32_t channel, float area) const {
    return channel < surface_.channels.lengths ? 1 : area;
  }
  float importance_of(std::uint32_t vertex) const {
    return surface_.spaces[surface_.space_of(vertex)].importance;
  }
  /// Calls `visit(vertex, channel, gradient, area)` for each corner and channel.
  template <class Visit>
  void for_each_gradient(const PointMesh& mesh, const Visit& visit) const;

  const Surface& surface_;
  const std::uint32_t channels_;
  Scratch<std::uint32_t> parents_;
  Scratch<float> areas_;
  /// By wedge and channel, about the position of the vertex that names the wedge.
  Scratch<Float4> functions_;
};

}  // namespace trilace::simplifier
