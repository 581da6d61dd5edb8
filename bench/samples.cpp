#include "samples.h"

#include <meshoptimizer.h>

#include <cmath>
#include <random>

#include "core/vector_math.h"
#include "core/vertices.h"
#include "suite.h"
#include "trilace/mesh_file.h"

namespace trilace::bench {

namespace {

Sample load_sample(const std::filesystem::path& path) {
  const Mesh mesh = must(read_mesh(path)).mesh;
  Sample sample{path.stem().string(), {}, {}};
  const Scratch<std::uint32_t> firsts = find_equal_positions(mesh.positions, {});
  std::vector<std::uint32_t> ids(firsts.size());
  for (std::size_t vertex = 0; vertex < firsts.size(); ++vertex) {
    if (firsts[vertex] != vertex) continue;
    ids[vertex] = static_cast<std::uint32_t>(sample.positions.size());
    sample.positions.push_back(to_floats(mesh.positions[vertex]));
  }
  for (const Part& part : mesh.parts) {
    for_each_triangle(
        part, [&](auto... corners) { (sample.indices.push_back(ids[firsts[corners]]), ...); });
  }
  if (sample.indices.empty()) throw std::runtime_error(path.string() + ": no triangles");
  return sample;
}

}  // namespace

std::array<std::array<float, 3>, 2> Sample::bounds() const {
  std::array box{positions[0], positions[0]};
  for (const auto& position : positions) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      box[0][axis] = std::min(box[0][axis], position[axis]);
      box[1][axis] = std::max(box[1][axis], position[axis]);
    }
  }
  return box;
}

std::vector<Sample> load_samples(std::span<const std::filesystem::path> paths) {
  std::vector<Sample> samples(paths.size());
  std::ranges::transform(paths, samples.begin(), load_sample);
  return samples;
}

Sample make_terrain(std::size_t triangles) {
  const auto side = static_cast<std::uint32_t>(std::sqrt(static_cast<double>(triangles) / 2)) + 2;
  Sample sample{"terrain", {}, {}};
  std::mt19937 random(1);
  for (std::uint32_t a = 0; a < side * side; ++a) {
    const std::uint32_t x = a % side;
    const std::uint32_t y = a / side;
    sample.positions.push_back({static_cast<float>(x), static_cast<float>(y), 0});
    if (x + 1 == side || y + 1 == side) continue;
    const auto [b, c, d] = std::array{a + 1, a + side + 1, a + side};
    const auto cell =
        random() % 4 == 0 ? std::array{a, b, d, b, c, d} : std::array{a, b, c, a, c, d};
    sample.indices.insert(sample.indices.end(), cell.begin(), cell.end());
  }
  return sample;
}

Indices peer_order(const Sample& sample) {
  Indices ordered(sample.indices.size());
  meshopt_optimizeVertexCache(ordered.data(), sample.indices.data(), ordered.size(),
                              sample.positions.size());
  return ordered;
}

Indices peer_strips(const Sample& sample, const Indices& ordered) {
  Indices strips(meshopt_stripifyBound(ordered.size()));
  strips.resize(meshopt_stripify(strips.data(), ordered.data(), ordered.size(),
                                 sample.positions.size(), restart_index));
  return strips;
}

double acmr(std::span<const std::uint32_t> indices, std::size_t vertex_count,
            const CacheModel& model) {
  if (model.replacement != Replacement::fifo) {
    return 3 * static_cast<double>(must(count_cache_misses(indices, vertex_count, model))) /
           static_cast<double>(indices.size());
  }
  return meshopt_analyzeVertexCache(indices.data(), indices.size(), vertex_count, model.size,
                                    model.batch_vertices, model.batch_triangles)
      .acmr;
}

std::vector<std::uint32_t> unstrip(std::span<const std::uint32_t> strips) {
  std::vector<std::uint32_t> list(meshopt_unstripifyBound(strips.size()));
  list.resize(meshopt_unstripify(list.data(), strips.data(), strips.size(), restart_index));
  return list;
}

}  // namespace trilace::bench
