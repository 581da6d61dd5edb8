#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "trilace/vertex_cache.h"

namespace trilace::bench {

using Indices = std::vector<std::uint32_t>;

/// A mesh as one draw, with the vertices at one position joined.
struct Sample {
  std::string name;
  std::vector<std::uint32_t> indices;
  std::vector<std::array<float, 3>> positions;

  double triangles() const { return static_cast<double>(indices.size()) / 3; }
  /// The least corner, then the greatest.
  std::array<std::array<float, 3>, 2> bounds() const;
};

std::vector<Sample> load_samples(std::span<const std::filesystem::path> paths);

/// A square of about so many triangles, in rows, with its diagonals turned at random.
Sample make_terrain(std::size_t triangles);

/// From meshoptimizer's `optimizeVertexCache`.
Indices peer_order(const Sample& sample);

/// From its `stripify`, with restart markers.
Indices peer_strips(const Sample& sample, const Indices& ordered);

/// As meshoptimizer measures it, if it has the model.
double acmr(std::span<const std::uint32_t> indices, std::size_t vertex_count,
            const CacheModel& model);

/// The triangles of strips with restart markers, as meshoptimizer decodes them.
std::vector<std::uint32_t> unstrip(std::span<const std::uint32_t> strips);

}  // namespace trilace::bench
