#include "surface_distance.h"

#include <random>

#include "core/vector_math.h"
#include "suite.h"

namespace trilace::bench {
namespace {

Mesh mesh_of(const Sample& sample) {
  Mesh mesh;
  for (const auto& [x, y, z] : sample.positions) mesh.positions.push_back({x, y, z});
  mesh.parts.push_back({.list = sample.indices});
  return mesh;
}

std::vector<Position> points_on(const Mesh& mesh) {
  constexpr double count = 20000;
  const auto area_of = [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    const Vector normal = area_normal(mesh.positions[a], mesh.positions[b], mesh.positions[c]);
    return std::sqrt(dot(normal, normal));
  };
  double total = 0;
  for_each_triangle(mesh.parts[0], [&](auto... corners) { total += area_of(corners...); });
  std::mt19937 random(1);
  std::uniform_real_distribution<double> uniform;
  std::vector<Position> points;
  double owed = 0.5;
  for_each_triangle(mesh.parts[0], [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    for (owed += count * area_of(a, b, c) / total; owed >= 1; owed -= 1) {
      const double out = std::sqrt(uniform(random));
      const double across = uniform(random);
      points.push_back(sum(scaled(mesh.positions[a], 1 - out),
                           sum(scaled(mesh.positions[b], out * across),
                               scaled(mesh.positions[c], out * (1 - across)))));
    }
  });
  return points;
}

}  // namespace

SampledSurface::SampledSurface(const Sample& sample)
    : lace_(must(Lace::of_meshes({mesh_of(sample), {{"", 0, 1}}}))),
      points_(points_on(mesh_of(sample))) {
  const auto [low, high] = sample.bounds();
  diagonal_ = std::hypot(high[0] - low[0], high[1] - low[1], high[2] - low[2]);
}

SampledSurface::Distance SampledSurface::distance_to(const SampledSurface& other) const {
  Distance distance{0, 0};
  for (const auto& [from, to] : {std::pair(this, &other), std::pair(&other, this)}) {
    std::vector<std::optional<NearestPoint>> found(from->points_.size());
    must(to->lace_.nearest(from->points_, found));
    for (const auto& nearest : found) {
      const double own = nearest ? nearest->distance : diagonal_;
      distance.rms += own * own / static_cast<double>(2 * found.size());
      distance.largest = std::max(distance.largest, own);
    }
  }
  const double floor = diagonal_ / 1e6;
  return {std::max(std::sqrt(distance.rms), floor), std::max(distance.largest, floor)};
}

}  // namespace trilace::bench
