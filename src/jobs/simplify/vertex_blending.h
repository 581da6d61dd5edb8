#pragma once

#include "core/scalars.h"
#include "trilace/scene.h"
#include "trilace/simplify.h"

namespace trilace::simplifier {

/// Joints and their weights, with as many components each.
struct SkinSet {
  const CustomAttribute* joints;
  const CustomAttribute* weights;
};

std::vector<SkinSet> skin_sets_of(const Mesh& mesh);

/// Calls `visit(joint, weight)` for each joint that moves the vertex.
template <class Visit>
void for_each_influence(std::span<const SkinSet> sets, std::uint32_t vertex, const Visit& visit) {
  for (const auto& [joints, weights] : sets) {
    for (std::size_t i = 0; i < weights->components; ++i) {
      const double weight = component_of(*weights, vertex, i);
      if (weight > 0 && std::isfinite(weight)) visit(component_of(*joints, vertex, i), weight);
    }
  }
}

/// A mesh of only vertices, one for each source, at the position of its heaviest. What cannot be
/// blended, such as an application's own attribute, also comes from that one.
Mesh blend_vertices(const Mesh& mesh, std::span<const VertexSource> sources);

}  // namespace trilace::simplifier
