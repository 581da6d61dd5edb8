#include "simplify/collapse/wedges.h"

#include <numeric>

namespace trilace::simplifier {
namespace {

/// The gradients of the functions that are 1 at one corner of a triangle and 0 at the others.
struct Gradients {
  Gradients(Float4 a, Float4 b, Float4 c) {
    const Float4 normal = cross3(b - a, c - a);
    const float size2 = length2(normal);
    const float reach2 = length2(b - a) + length2(c - a);
    area = std::sqrt(size2) / 2;
    // A sliver's gradients would be huge, and mostly noise.
    const Float4 dual = normal * (1 / (size2 + (1e-5F * reach2 * reach2) + 1e-30F));
    of_b = cross3(c - a, dual);
    of_c = cross3(dual, b - a);
  }

  Float4 of(float a, float b, float c) const { return (of_b * (b - a)) + (of_c * (c - a)); }

  Float4 of_b, of_c;
  float area;
};

}  // namespace

template <class Visit>
void Wedges::for_each_gradient(const PointMesh& mesh, const Visit& visit) const {
  for (std::uint32_t t = 0; t < mesh.triangle_count(); ++t) {
    if (!mesh.is_live(t)) continue;
    const std::span<const std::uint32_t, 3> vertices(surface_.list[t], 3);
    const Gradients gradients(surface_.positions[vertices[0]], surface_.positions[vertices[1]],
                              surface_.positions[vertices[2]]);
    const auto a = surface_.channels.of(vertices[0]);
    const auto b = surface_.channels.of(vertices[1]);
    const auto c = surface_.channels.of(vertices[2]);
    for (std::uint32_t channel = 0; channel < channels_; ++channel) {
      const Float4 gradient = gradients.of(a[channel], b[channel], c[channel]);
      for (const std::uint32_t vertex : vertices) visit(vertex, channel, gradient, gradients.area);
    }
  }
}

Wedges::Wedges(const Surface& surface, const PointMesh& mesh, std::span<Quadric> quadrics,
               const Context& context)
    : surface_(surface),
      channels_(surface.channels.count),
      parents_(surface.positions.size(), context),
      areas_(channels_ == 0 ? 0 : parents_.size(), 1e-30F, context),
      functions_(parents_.size() * channels_, Float4{}, context) {
  std::iota(parents_.begin(), parents_.end(), 0U);
  if (channels_ == 0) return;
  const auto own = [&](std::size_t vertex, std::uint32_t channel) -> Float4& {
    return functions_[(vertex * channels_) + channel];
  };
  for_each_gradient(mesh,
                    [&](std::uint32_t vertex, std::uint32_t channel, Float4 gradient, float area) {
                      own(vertex, channel) += gradient * area;
                      areas_[vertex] += channel == 0 ? area : 0;
                    });
  for (std::size_t vertex = 0; vertex < parents_.size(); ++vertex) {
    for (std::uint32_t channel = 0; channel < channels_; ++channel) {
      own(vertex, channel) = with_last(own(vertex, channel) * (1 / areas_[vertex]),
                                       surface.channels.of(vertex)[channel]);
    }
  }
  for_each_gradient(mesh,
                    [&](std::uint32_t vertex, std::uint32_t channel, Float4 gradient, float area) {
                      quadrics[mesh.point_of_vertex[vertex]].add_square(
                          with_last(gradient - own(vertex, channel), 0),
                          area * weight_of(channel, areas_[vertex]) * importance_of(vertex));
                    });
}

void Wedges::add_merge_cost(std::uint32_t a, std::uint32_t b, Float4 origin,
                            Quadric& quadric) const {
  if (channels_ == 0) return;
  const float area = areas_[a] + areas_[b];
  const float weight = areas_[a] / area * areas_[b] * importance_of(a);
  for (std::uint32_t channel = 0; channel < channels_; ++channel) {
    quadric.add_square(function(a, channel, origin) - function(b, channel, origin),
                       weight * weight_of(channel, area));
  }
}

float Wedges::mismatch(std::uint32_t wedge, std::uint32_t vertex) const {
  if (channels_ == 0) return 0;
  float sum = 0;
  for (std::uint32_t channel = 0; channel < channels_; ++channel) {
    const float error = function(wedge, channel, surface_.positions[vertex])[3] -
                        surface_.channels.of(vertex)[channel];
    sum += error * error * weight_of(channel, areas_[wedge]);
  }
  return sum * areas_[wedge] * importance_of(wedge);
}

void Wedges::merge(std::uint32_t source, std::uint32_t target) {
  source = of_vertex(source);
  target = of_vertex(target);
  if (source == target) return;
  parents_[source] = target;
  if (channels_ == 0) return;
  areas_[target] += areas_[source];
  const float share = areas_[source] / areas_[target];
  for (std::uint32_t channel = 0; channel < channels_; ++channel) {
    Float4& mean = functions_[(std::size_t{target} * channels_) + channel];
    mean += (function(source, channel, surface_.positions[target]) - mean) * share;
  }
}

float Wedges::flip_cost(const std::array<std::uint32_t, 4>& wedges,
                        const std::array<Float4, 4>& positions) const {
  if (channels_ == 0) return 0;
  const Gradients gradients(positions[0], positions[1], positions[2]);
  float sum = 0;
  for (std::uint32_t channel = 0; channel < channels_; ++channel) {
    const auto value = [&](std::size_t i) { return function(wedges[i], channel, positions[i])[3]; };
    // The two diagonals differ by about half of what one triangle's function misses d by.
    const float error =
        value(3) - value(0) -
        dot3(gradients.of(value(0), value(1), value(2)), positions[3] - positions[0]);
    sum += error * error * weight_of(channel, 2 * gradients.area);
  }
  return sum / 24;
}

}  // namespace trilace::simplifier
