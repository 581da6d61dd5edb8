// Meshlets of 64 vertices and 126 triangles, beside meshoptimizer's `buildMeshlets` without a cone
// weight, which is its setting for the fewest vertices and the smallest spheres.

#include <fmt/core.h>
#include <meshoptimizer.h>

#include <cmath>

#include "samples.h"
#include "suite.h"
#include "trilace/meshlets.h"

namespace trilace::bench {
namespace {

constexpr MeshletOptions limits;

struct MeshletFigures {
  double vertices = 0;
  /// The root mean square over the triangles.
  double radius = 0;
  double count = 0;
  double seconds = 0;
};

meshopt_Bounds peer_bounds(const Sample& sample, const Meshlets& all, const Meshlet& meshlet) {
  return meshopt_computeMeshletBounds(&all.vertices[meshlet.vertex_offset],
                                      &all.triangles[meshlet.triangle_offset],
                                      meshlet.triangle_count, sample.positions[0].data(),
                                      sample.positions.size(), sizeof(sample.positions[0]));
}

/// meshoptimizer measures the spheres of both.
MeshletFigures figures_of(const Sample& sample, const Meshlets& all, double seconds) {
  MeshletFigures figures{0, 0, static_cast<double>(all.meshlets.size()), seconds};
  for (const Meshlet& meshlet : all.meshlets) {
    const double radius = peer_bounds(sample, all, meshlet).radius;
    figures.vertices += meshlet.vertex_count;
    figures.radius += radius * radius * meshlet.triangle_count;
  }
  figures.radius = std::sqrt(figures.radius / sample.triangles());
  return figures;
}

MeshletFigures peer_figures(const Sample& sample) {
  const std::size_t size = sample.indices.size();
  std::vector<meshopt_Meshlet> built(
      meshopt_buildMeshletsBound(size, limits.vertices, limits.triangles));
  Meshlets all{{}, Indices(size), std::vector<std::uint8_t>(size)};
  std::size_t count = 0;
  const double seconds = best_seconds([&] {
    count = meshopt_buildMeshlets(built.data(), all.vertices.data(), all.triangles.data(),
                                  sample.indices.data(), size, sample.positions[0].data(),
                                  sample.positions.size(), sizeof(sample.positions[0]),
                                  limits.vertices, limits.triangles, 0);
  });
  for (const meshopt_Meshlet& m : std::span(built).first(count)) {
    all.meshlets.push_back({m.vertex_offset, m.triangle_offset, m.vertex_count, m.triangle_count});
  }
  return figures_of(sample, all, seconds);
}

/// The last two compare the two functions for bounds, on our meshlets.
std::array<double, 6> ratios_of(const Sample& sample, Effort effort) {
  Meshlets all;
  const double seconds = best_seconds(
      [&] { all = must(build_meshlets(sample.indices, sample.positions, {.effort = effort})); });
  const MeshletFigures ours = figures_of(sample, all, seconds);
  const MeshletFigures peer = peer_figures(sample);
  std::array<double, 2> radii = {};
  const double our_bounds = best_seconds([&] {
    radii[0] = 0;
    for (const MeshletBounds& each : must(bound_meshlets(all, sample.positions)))
      radii[0] += each.radius;
  });
  const double their_bounds = best_seconds([&] {
    radii[1] = 0;
    for (const Meshlet& each : all.meshlets) radii[1] += peer_bounds(sample, all, each).radius;
  });
  return {ours.vertices / peer.vertices, ours.radius / peer.radius, ours.seconds / peer.seconds,
          ours.count / peer.count,       radii[0] / radii[1],       our_bounds / their_bounds};
}

}  // namespace

void run_meshlets_suite(Benchmark& benchmark) {
  struct Level {
    std::string_view name;
    Effort effort;
    std::array<double, 3> musts;
    std::array<double, 3> aims;
  };
  constexpr std::array<std::string_view, 6> headings{"vertices", "radius",  "time",
                                                     "count",    "spheres", "their time"};
  const std::vector<Sample> samples = load_samples(benchmark.meshes);
  for (const Level& level : {Level{"fast", Effort::fast, {1, 1.05, 0.5}, {0.98, 1, 0.25}},
                             Level{"normal", Effort::normal, {0.97, 1, 3}, {0.94, 0.92, 2}}}) {
    Table table(benchmark, fmt::format("meshlets at {}, over meshoptimizer's", level.name),
                headings);
    for (const Sample& sample : samples) table.add(sample.name, ratios_of(sample, level.effort));
    const std::vector<double> means = table.finish();
    for (std::size_t i = 0; i < level.musts.size(); ++i) {
      benchmark.rows.push_back({fmt::format("meshlets, {}: {}", level.name, headings[i]), means[i],
                                level.musts[i], level.aims[i], true});
    }
  }
}

}  // namespace trilace::bench
