// Greedy region growing, a vertex at a time. Each step loads the vertex that completes most
// triangles and has fewest left over, which by itself keeps a meshlet convex. Distance counts for
// little. Where a connected component ends, the meshlet goes on with the nearest triangle.

#include "order/meshlets/meshlet_draft.h"

#include <algorithm>
#include <utility>

namespace trilace {
namespace {

/// Tuned for the fewest vertices in all meshlets. `left` triangles would still need the vertex.
float worth_of_vertex(std::uint32_t gain, std::uint32_t left, bool is_on_border) {
  constexpr std::array<float, 7> by_left{3, 0.38F, -0.44F, -0.66F, -0.88F, -1.1F, -1.32F};
  return (gain == 1 ? 0 : 0.82F + (0.09F * static_cast<float>(gain))) +
         by_left[std::min(left, 6U)] + (is_on_border ? 0.13F : 0);
}

}  // namespace

MeshletDraft::MeshletDraft(const TriangleList& list, std::span<const Float4> points,
                           const MeshletOptions& options, const Context& context)
    : list_(list),
      points_(points),
      options_(options),
      states_(list.vertex_count, VertexState{}, context),
      wedges_(list.indices.size(), context),
      triangle_states_(list.size(), TriangleState::free, context),
      nearest_(list, points, triangle_states_, context),
      vertices_(context),
      triangles_(context) {
  for (const std::uint32_t vertex : list.indices) ++states_[vertex].live;
  std::uint32_t total = 0;
  for (VertexState& state : states_) {
    state.first = state.end = std::exchange(total, total + state.live);
  }
  for (std::uint32_t t = 0; t < list.size(); ++t) {
    const auto [a, b, c] = std::array{list[t][0], list[t][1], list[t][2]};
    wedges_[states_[a].end++] = {t, {b, c}};
    wedges_[states_[b].end++] = {t, {c, a}};
    wedges_[states_[c].end++] = {t, {a, b}};
  }
  candidates_.worth.fill(-HUGE_VALF);
  vertices_.reserve(options.vertices);
  triangles_.reserve(options.triangles);
}

std::span<const MeshletDraft::Wedge> MeshletDraft::wedges_of(std::uint32_t vertex) {
  VertexState& state = states_[vertex];
  const auto end = [&] { return std::min(state.end, state.first + most_wedges); };
  for (std::uint32_t i = state.first; state.uses != 0 && i < end();) {
    if (triangle_states_[wedges_[i].triangle] == TriangleState::spent) {
      wedges_[i] = wedges_[--state.end];
    } else {
      ++i;
    }
  }
  return {wedges_.data() + state.first, end() - state.first};
}

void MeshletDraft::grow(std::uint32_t seed, float distance_price) {
  // Once half full, it jumps no further than about six times the radius that it would have when
  // full.
  constexpr float squared_reach = 76;
  // A scrap of another component costs more vertices than it saves.
  constexpr float least_fill_without_scrap = 0.28F;
  const auto most_vertices = static_cast<float>(options_.vertices);
  std::size_t vertices_before_jump = 0;
  std::size_t triangles_before_jump = 0;
  add_triangle(seed);
  while (triangles_.size() < options_.triangles && vertices_.size() < options_.vertices) {
    const auto count = static_cast<float>(vertices_.size());
    const float variance =
        std::max((squares_ / count) - squared_length(center() - points_[vertices_[0]]), 1e-30F);
    if (candidates_.count != 0) {
      add_triangle(candidates_.triangle[best_candidate(distance_price / variance)]);
      continue;
    }
    if (vertices_.size() + 3 > options_.vertices) break;
    const bool is_half_full =
        2 * vertices_.size() >= options_.vertices || 2 * triangles_.size() >= options_.triangles;
    const std::uint32_t next = nearest_.find(
        center(), is_half_full ? squared_reach * variance * most_vertices / count : HUGE_VALF);
    if (next == NearestTriangles::none) break;
    vertices_before_jump = vertices_.size();
    triangles_before_jump = triangles_.size();
    add_triangle(next);
  }
  if (candidates_.count != 0 &&
      static_cast<float>(vertices_before_jump) > least_fill_without_scrap * most_vertices) {
    take_back(vertices_before_jump, triangles_before_jump);
  }
}

void MeshletDraft::restore(std::span<const std::uint32_t> vertices,
                           std::span<const std::uint32_t> triangles) {
  for (const std::uint32_t vertex : vertices) load(vertex);
  for (const std::uint32_t triangle : triangles) take(triangle);
}

void MeshletDraft::commit(Meshlets& meshlets) {
  const std::size_t offset = meshlets.triangles.size();
  meshlets.meshlets.push_back({static_cast<std::uint32_t>(meshlets.vertices.size()),
                               static_cast<std::uint32_t>(offset),
                               static_cast<std::uint32_t>(vertices_.size()),
                               static_cast<std::uint32_t>(triangles_.size())});
  meshlets.vertices.insert(meshlets.vertices.end(), vertices_.begin(), vertices_.end());
  meshlets.triangles.resize(offset + (((3 * triangles_.size()) + 3) / 4 * 4));
  std::uint8_t* out = &meshlets.triangles[offset];
  for (const std::uint32_t triangle : triangles_) {
    triangle_states_[triangle] = TriangleState::spent;
    for (const std::uint32_t vertex : std::span(list_[triangle], 3)) {
      *out++ = static_cast<std::uint8_t>(states_[vertex].slot);
    }
  }
  for (const std::uint32_t vertex : vertices_) ++states_[vertex].uses;
  triangles_.clear();
  clear();
}

std::uint32_t MeshletDraft::best_candidate(float squared_price) const {
  const Float4 middle = center();
  Float4 most = Float4{} - HUGE_VALF;
  Int4 best = {};
  Int4 places = {0, 1, 2, 3};
  for (std::uint32_t i = 0; i < candidates_.count; i += 4, places += 4) {
    const Float4 x = load_aligned(&candidates_.axes[0][i]) - middle[0];
    const Float4 y = load_aligned(&candidates_.axes[1][i]) - middle[1];
    const Float4 z = load_aligned(&candidates_.axes[2][i]) - middle[2];
    const Float4 score = load_aligned(&candidates_.worth[i]) -
                         lane_sqrt(((x * x) + (y * y) + (z * z)) * squared_price);
    best = select(score > most, places, best);
    most = lane_max(score, most);
  }
  std::size_t lane = 0;
  for (std::size_t i = 1; i < 4; ++i) lane = most[i] > most[lane] ? i : lane;
  return static_cast<std::uint32_t>(best[lane]);
}

void MeshletDraft::raise_candidate(std::uint32_t vertex, std::uint32_t triangle) {
  VertexState& state = states_[vertex];
  if (state.candidate == no_slot) {
    if (candidates_.count == most_candidates) return;
    const std::uint32_t place = state.candidate = static_cast<std::uint16_t>(candidates_.count++);
    for (std::size_t k = 0; k < 3; ++k) candidates_.axes[k][place] = points_[vertex][k];
    candidates_.vertex[place] = vertex;
    candidates_.triangle[place] = triangle;
    candidates_.gain[place] = 0;
  }
  const std::uint32_t gain = ++candidates_.gain[state.candidate];
  candidates_.worth[state.candidate] =
      worth_of_vertex(gain, state.live - std::min(gain, state.live), state.uses != 0);
}

void MeshletDraft::drop_candidate(std::uint32_t place) {
  const std::uint32_t last = --candidates_.count;
  states_[candidates_.vertex[last]].candidate = static_cast<std::uint16_t>(place);
  states_[candidates_.vertex[place]].candidate = no_slot;
  for (auto& axis : candidates_.axes) axis[place] = axis[last];
  candidates_.vertex[place] = candidates_.vertex[last];
  candidates_.gain[place] = candidates_.gain[last];
  candidates_.triangle[place] = candidates_.triangle[last];
  candidates_.worth[place] = candidates_.worth[last];
  candidates_.worth[last] = -HUGE_VALF;
}

void MeshletDraft::add_triangle(std::uint32_t triangle) {
  take(triangle);
  for (const std::uint32_t vertex : std::span(list_[triangle], 3)) {
    if (states_[vertex].slot == no_slot) add_vertex(vertex);
  }
}

// With all the triangles that it completes.
void MeshletDraft::add_vertex(std::uint32_t vertex) {
  load(vertex);
  if (states_[vertex].candidate != no_slot) drop_candidate(states_[vertex].candidate);
  if (states_[vertex].live == 0) return;
  for (const Wedge& wedge : wedges_of(vertex)) {
    const bool has_first = states_[wedge.others[0]].slot != no_slot;
    const bool has_second = states_[wedge.others[1]].slot != no_slot;
    if (!has_first && !has_second) continue;
    if (triangle_states_[wedge.triangle] != TriangleState::free) continue;
    if (has_first != has_second) {
      raise_candidate(wedge.others[has_first ? 1 : 0], wedge.triangle);
    } else if (triangles_.size() < options_.triangles) {
      take(wedge.triangle);
    }
  }
}

void MeshletDraft::load(std::uint32_t vertex) {
  states_[vertex].slot = static_cast<std::uint16_t>(vertices_.size());
  vertices_.push_back(vertex);
  sum_ += points_[vertex];
  squares_ += squared_length(points_[vertex] - points_[vertices_[0]]);
}

void MeshletDraft::take(std::uint32_t triangle) {
  triangle_states_[triangle] = TriangleState::taken;
  triangles_.push_back(triangle);
  for (const std::uint32_t vertex : std::span(list_[triangle], 3)) --states_[vertex].live;
}

// To so many of each. Unless that is none, it cannot grow on.
void MeshletDraft::take_back(std::size_t vertex_count, std::size_t triangle_count) {
  for (const std::uint32_t triangle : triangles().subspan(triangle_count)) {
    triangle_states_[triangle] = TriangleState::free;
    for (const std::uint32_t vertex : std::span(list_[triangle], 3)) ++states_[vertex].live;
  }
  triangles_.resize(triangle_count);
  for (const std::uint32_t vertex : vertices().subspan(vertex_count))
    states_[vertex].slot = no_slot;
  vertices_.resize(vertex_count);
  while (candidates_.count != 0) drop_candidate(candidates_.count - 1);
  sum_ = Float4{};
  for (const std::uint32_t vertex : vertices_) sum_ += points_[vertex];
  squares_ = 0;
}

}  // namespace trilace
