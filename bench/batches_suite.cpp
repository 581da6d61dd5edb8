// Vertices loaded per triangle when hardware holds few at a time, beside the better of
// meshoptimizer's two meshlet builders.

#include <fmt/core.h>
#include <meshoptimizer.h>

#include "samples.h"
#include "suite.h"
#include "trilace/batches.h"

namespace trilace::bench {
namespace {

double peer_loads(const Sample& sample, std::size_t most_vertices) {
  constexpr std::size_t most_triangles = 512;
  const Indices ordered = peer_order(sample);
  std::vector<meshopt_Meshlet> meshlets(
      meshopt_buildMeshletsBound(ordered.size(), most_vertices, most_triangles));
  Indices vertices(ordered.size());
  std::vector<unsigned char> triangles(ordered.size());
  const auto loads_of = [&](std::size_t count) {
    double loads = 0;
    for (const meshopt_Meshlet& meshlet : std::span(meshlets).first(count)) {
      loads += meshlet.vertex_count;
    }
    return loads / sample.triangles();
  };
  const double grown = loads_of(
      meshopt_buildMeshlets(meshlets.data(), vertices.data(), triangles.data(), ordered.data(),
                            ordered.size(), sample.positions[0].data(), sample.positions.size(),
                            sizeof(sample.positions[0]), most_vertices, most_triangles, 0));
  return std::min(
      grown, loads_of(meshopt_buildMeshletsScan(
                 meshlets.data(), vertices.data(), triangles.data(), ordered.data(), ordered.size(),
                 sample.positions.size(), most_vertices, most_triangles)));
}

double our_loads(const Sample& sample, const BatchOptions& options) {
  Indices indices = sample.indices;
  must(order_into_batches(indices, sample.positions.size(), options));
  return acmr(indices, sample.positions.size(), {options.vertices, options.vertices, 0});
}

}  // namespace

void run_batches_suite(Benchmark& benchmark) {
  const std::vector<Sample> samples = load_samples(benchmark.meshes);
  for (const std::uint32_t size : {32U, 68U, 255U}) {
    Table table(benchmark, fmt::format("vertices loaded per triangle, in batches of {}", size),
                std::array<std::string_view, 3>{"peer", "fast", "normal"});
    for (const Sample& sample : samples) {
      table.add(sample.name,
                std::array{peer_loads(sample, size), our_loads(sample, {size, Effort::fast}),
                           our_loads(sample, {size})});
    }
    const std::vector<double> means = table.finish();
    benchmark.rows.push_back({fmt::format("batches of {}: loads against meshoptimizer's", size),
                              means[2] / means[0], 1, 1, true});
  }
}

}  // namespace trilace::bench
