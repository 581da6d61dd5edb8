// Meshlets advance over the surface as a front. Each starts in a corner that earlier ones have
// left, so that no slivers remain. Above `fast`, several are grown on trial and the best is kept.

#include "order/meshlets/meshlet_search.h"

#include <algorithm>
#include <ranges>

#include "order/meshlets/meshlet_draft.h"

namespace trilace {
namespace {

class MeshletSearch {
 public:
  MeshletSearch(const TriangleList& list, std::span<const Float4> points,
                const MeshletOptions& options, const Context& context)
      : list_(list),
        points_(points),
        trials_(std::array{1U, 12U, 96U}[static_cast<std::size_t>(options.effort)]),
        draft_(list, points, options, context),
        front_(context),
        starts_(context),
        best_vertices_(context),
        best_triangles_(context) {}

  Meshlets run(const Context& context) {
    Meshlets result;
    result.vertices.reserve(list_.vertex_count + (list_.vertex_count / 2));
    result.triangles.reserve(list_.indices.size() + (list_.size() / 16));
    Float4 last_start = {};
    for (std::size_t left = list_.size(); left > 0;) {
      find_starts();
      if (!starts_.empty()) {
        grow_best();
      } else {
        grow_best(left == list_.size() ? outermost_triangle() : draft_.nearest_free(last_start));
      }
      last_start = points_[draft_.vertices()[0]];
      for (const std::uint32_t vertex : draft_.vertices()) {
        if (draft_.uses(vertex) == 0 && draft_.live(vertex) != 0) front_.push_back(vertex);
      }
      const std::size_t count = draft_.triangles().size();
      draft_.commit(result);
      left -= count;
      if (!context.advance(count)) break;
    }
    return result;
  }

 private:
  std::uint32_t outermost_triangle() const {
    return std::ranges::min(std::views::iota(0U, list_.size()), {}, [&](std::uint32_t triangle) {
      const Float4 point = points_[list_[triangle][0]];
      return point[0] + point[1] + point[2];
    });
  }

  /// Of the oldest unfinished vertices, those that are most hemmed in.
  void find_starts() {
    const std::size_t window = 16 + (2 * std::size_t{trials_});
    std::size_t end = front_start_;
    std::size_t found = 0;
    while (end < front_.size() && found < window) found += draft_.live(front_[end++]) != 0 ? 1 : 0;
    // Finished vertices drop out as the others close ranks.
    front_start_ = end;
    starts_.clear();
    while (starts_.size() < found) {
      const std::uint32_t vertex = front_[--end];
      if (draft_.live(vertex) == 0) continue;
      front_[--front_start_] = vertex;
      const std::int64_t rank = (std::int64_t{27} * draft_.live(vertex)) -
                                (std::int64_t{32} * std::min(draft_.uses(vertex), 3U)) -
                                std::ssize(starts_);
      starts_.emplace_back(rank, vertex);
    }
    found = std::min<std::size_t>(found, trials_);
    std::partial_sort(starts_.data(), starts_.data() + found, starts_.data() + starts_.size());
    starts_.resize(found);
  }

  std::uint32_t seed_at(std::uint32_t vertex) {
    const auto live_of = [&](const MeshletDraft::Wedge& wedge) {
      return draft_.live(wedge.others[0]) + draft_.live(wedge.others[1]);
    };
    return std::ranges::min(draft_.wedges_of(vertex), {}, live_of).triangle;
  }

  /// From `starts_`, or if there are none from this triangle.
  void grow_best(std::uint32_t lone_seed = 0) {
    constexpr std::array prices{0.06F, 0.17F, 0.4F};
    // Trials differ in their start or their price.
    const std::size_t count =
        std::min<std::size_t>(trials_, prices.size() * std::max<std::size_t>(starts_.size(), 1));
    float least = HUGE_VALF;
    for (std::size_t trial = 0; trial < count; ++trial) {
      const std::size_t start = trial * starts_.size() / count;
      draft_.grow(starts_.empty() ? lone_seed : seed_at(starts_[start].second), prices[trial % 3]);
      if (count == 1) return;
      if (const float cost = cost_of_draft(); trial == 0 || cost < least) {
        least = cost;
        best_vertices_.assign(draft_.vertices().begin(), draft_.vertices().end());
        best_triangles_.assign(draft_.triangles().begin(), draft_.triangles().end());
      }
      draft_.clear();
    }
    draft_.restore(best_vertices_, best_triangles_);
  }

  /// For each triangle, the vertices that must be loaded again; and the radius for its size.
  float cost_of_draft() const {
    constexpr std::array<float, 4> by_live{0, 0.4F, 0.63F, 1};
    constexpr float radius_price = 0.6F;
    const Float4 center = draft_.center();
    float squared_radius = 0;
    float border = 0;
    for (const std::uint32_t vertex : draft_.vertices()) {
      squared_radius = std::max(squared_radius, squared_length(points_[vertex] - center));
      border += by_live[std::min(draft_.live(vertex), 3U)];
    }
    Float4 squared_edges = {1e-30F};
    for (const std::uint32_t triangle : draft_.triangles()) {
      const Float4 u = points_[list_[triangle][1]] - points_[list_[triangle][0]];
      const Float4 v = points_[list_[triangle][2]] - points_[list_[triangle][0]];
      squared_edges += (u * u) + (v * v) + ((u - v) * (u - v));
    }
    const float size = squared_edges[0] + squared_edges[1] + squared_edges[2];
    return (border / static_cast<float>(draft_.triangles().size())) +
           (radius_price * std::sqrt(squared_radius / size));
  }

  TriangleList list_;
  std::span<const Float4> points_;
  std::uint32_t trials_;
  MeshletDraft draft_;
  /// From `front_start_` on: the vertices that meshlets have left unfinished, the oldest first.
  Scratch<std::uint32_t> front_;
  std::size_t front_start_ = 0;
  /// Ranks and vertices.
  Scratch<std::pair<std::int64_t, std::uint32_t>> starts_;
  Scratch<std::uint32_t> best_vertices_;
  Scratch<std::uint32_t> best_triangles_;
};

}  // namespace

Meshlets search_meshlets(const TriangleList& list, std::span<const Float4> points,
                         const MeshletOptions& options, const Context& context) {
  return ScratchObject<MeshletSearch>(context, list, points, options, context)->run(context);
}

}  // namespace trilace
