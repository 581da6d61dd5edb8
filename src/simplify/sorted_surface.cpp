#include "simplify/sorted_surface.h"

#include <numeric>

#include "core/morton.h"

namespace trilace::simplifier {
namespace {

Float4 corner_sum_of(const Surface& surface, std::uint32_t triangle) {
  const std::uint32_t* const own = surface.list[triangle];
  return surface.positions[own[0]] + surface.positions[own[1]] + surface.positions[own[2]];
}

}  // namespace

bool is_shuffled(const Surface& surface) {
  constexpr std::uint32_t least_triangles = 200'000;
  constexpr std::uint32_t samples = 256;
  // About a tenth of the frame, for a sum of three corners.
  constexpr float jump = 200;
  if (surface.list.size() < least_triangles) return false;
  std::uint32_t jumps = 0;
  for (std::uint32_t i = 0; i < samples; ++i) {
    const std::uint32_t t = i * ((surface.list.size() / samples) - 1);
    jumps +=
        length2(corner_sum_of(surface, t) - corner_sum_of(surface, t + 1)) > jump * jump ? 1U : 0U;
  }
  return jumps > samples / 4;
}

SortedSurface::SortedSurface(const Surface& given, const Context& context)
    : context_(context),
      surface_(context),
      indices_(context),
      materials_(context),
      given_triangles_(given.list.size(), context),
      given_vertices_(context),
      new_vertices_(given.positions.size(), no_id, context) {
  sort_triangles(given);
  indices_.reserve(given.list.indices.size());
  for (const std::uint32_t t : given_triangles_) {
    for (const std::uint32_t vertex : std::span(given.list[t], 3)) {
      if (new_vertices_[vertex] == no_id) {
        new_vertices_[vertex] = static_cast<std::uint32_t>(given_vertices_.size());
        given_vertices_.push_back(vertex);
      }
      indices_.push_back(new_vertices_[vertex]);
    }
    if (!given.materials.empty()) materials_.push_back(given.materials[t]);
  }
  copy_vertices(given);
  surface_.list = {indices_, given_vertices_.size()};
  surface_.materials = materials_;
  surface_.mesh_spaces = given.mesh_spaces;
  surface_.must_remain = given.must_remain;
  surface_.spaces = given.spaces;
}

void SortedSurface::sort_triangles(const Surface& given) {
  Scratch<Float4> centers(given.list.size(), context_);
  Float4 low = corner_sum_of(given, 0);
  Float4 high = low;
  for (std::uint32_t t = 0; t < centers.size(); ++t) {
    centers[t] = corner_sum_of(given, t);
    low = lane_min(low, centers[t]);
    high = lane_max(high, centers[t]);
  }
  const Float4 extent = high - low;
  const float scale = 1023 / std::max({extent[0], extent[1], extent[2], 1.0F});
  Scratch<std::uint64_t> keys(centers.size(), context_);
  for (std::uint32_t t = 0; t < centers.size(); ++t) {
    const auto spread = [&](std::size_t axis) {
      return morton_spread[static_cast<std::size_t>((centers[t][axis] - low[axis]) * scale)]
             << axis;
    };
    keys[t] = (std::uint64_t{spread(0) | spread(1) | spread(2)} << 32) | t;
  }
  std::ranges::sort(keys);
  std::ranges::transform(keys, given_triangles_.begin(),
                         [](std::uint64_t key) { return static_cast<std::uint32_t>(key); });
}

void SortedSurface::copy_vertices(const Surface& given) {
  const auto gather = [&](const auto& from, auto& to, std::size_t width) {
    if (from.empty()) return;
    to.resize(given_vertices_.size() * width);
    for (std::size_t i = 0; i < given_vertices_.size(); ++i)
      std::copy_n(&from[given_vertices_[i] * width], width, &to[i * width]);
  };
  surface_.channels.lengths = given.channels.lengths;
  surface_.channels.count = given.channels.count;
  gather(given.channels.values, surface_.channels.values, given.channels.count);
  gather(given.positions, surface_.positions, 1);
  gather(given.freedoms, surface_.freedoms, 1);
  gather(given.meshes, surface_.meshes, 1);
}

Reduced SortedSurface::restored(const Reduced& reduced) const {
  Scratch<std::uint32_t> order(reduced.triangles.size(), context_);
  std::iota(order.begin(), order.end(), 0U);
  std::ranges::sort(order, {},
                    [&](std::uint32_t t) { return given_triangles_[reduced.triangles[t]]; });
  Reduced result{Scratch<Reduced::Vertex>(context_), Scratch<std::uint32_t>(context_),
                 Scratch<std::uint32_t>(context_)};
  Scratch<std::uint32_t> new_ids(reduced.vertices.size(), no_id, context_);
  for (const std::size_t t : order) {
    result.triangles.push_back(given_triangles_[reduced.triangles[t]]);
    for (const std::uint32_t id : std::span(reduced.indices).subspan(3 * t, 3)) {
      if (new_ids[id] == no_id) {
        new_ids[id] = static_cast<std::uint32_t>(result.vertices.size());
        Reduced::Vertex& vertex = result.vertices.emplace_back(reduced.vertices[id]);
        vertex.given = given_vertices_[vertex.given];
        for (std::uint32_t& source : vertex.source.vertices) source = given_vertices_[source];
      }
      result.indices.push_back(new_ids[id]);
    }
  }
  return result;
}

}  // namespace trilace::simplifier
