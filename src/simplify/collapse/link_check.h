// What a collapse would do to the topology. On a manifold this is the link condition of Dey and
// others, "Topology Preserving Edge Contraction", 1999. Elsewhere it asks that no edge end up with
// more triangles than it had.

#pragma once

#include "simplify/collapse/point_mesh.h"

namespace trilace::simplifier {

enum class LinkChange : std::uint8_t {
  none,
  /// Sheets or borders are pinched together. A closed surface stays closed.
  pinch,
  /// Besides, two triangles end up on the same points, or a third point loses its own.
  fold,
  /// The same, where that would flatten a component or cut off a locked point.
  damage,
};

class LinkCheck {
 public:
  LinkCheck(std::uint32_t point_count, const Context& context)
      : counts_(point_count, 0, context), seen_at_(point_count, 0, context) {}

  /// The usual case, where every edge at both points has two triangles that are wound alike. The
  /// survivors must then name each neighbor once.
  bool is_plain_collapse(const EdgeStar& star) {
    const std::uint32_t now = ++checks_;
    std::uint32_t repeats = 0;
    for (std::uint32_t i = 0; i < star.count; ++i) {
      const std::uint32_t point = neighbors_[i] = star.spokes[i].next;
      repeats |= std::exchange(seen_at_[point], now) == now ? 1U : 0U;
    }
    neighbor_count_ = star.count;
    return repeats == 0 && star.count >= 3 && star.a_count != 0 && star.a_count != star.count;
  }

  LinkChange check(const EdgeStar& star, std::uint32_t b) {
    neighbor_count_ = 0;
    for (const EdgeStar::Spoke& spoke : star.at_a()) count(spoke, at_a);
    for (const EdgeStar::Spoke& spoke : star.at_b()) count(spoke, at_b);
    const std::uint32_t kept_neighbors = neighbor_count_;
    for (const EdgeStar::Spoke& spoke : star.on_edge())
      count(spoke.next ^ spoke.previous ^ b, on_edge);

    const bool folds = neighbor_count_ != kept_neighbors || doubles_a_triangle(star);
    std::uint32_t borders = 0;
    std::uint32_t excess = 0;
    for (const std::uint32_t point : neighbors()) {
      const std::uint32_t counts = std::exchange(counts_[point], 0);
      const std::uint32_t of_a = counts % at_b;
      const std::uint32_t of_b = (counts % on_edge) / at_b;
      const std::uint32_t dying = counts / on_edge;
      borders |= (of_a + dying == 1 ? 1U : 0U) | (of_b + dying == 1 ? 2U : 0U);
      excess |= of_a + of_b > std::max(std::max(of_a, of_b) + dying, 2U) ? 1U : 0U;
    }
    if (folds) return LinkChange::fold;
    return excess != 0 || (borders == 3 && star.edge_count > 1) ? LinkChange::pinch
                                                                : LinkChange::none;
  }

  /// Of the point that the last collapse checked would leave.
  std::span<const std::uint32_t> neighbors() const { return {neighbors_.data(), neighbor_count_}; }

 private:
  static constexpr std::uint32_t at_a = 1;
  static constexpr std::uint32_t at_b = 1U << 8;
  static constexpr std::uint32_t on_edge = 1U << 16;

  void count(std::uint32_t point, std::uint32_t unit) {
    neighbors_[neighbor_count_] = point;
    neighbor_count_ += counts_[point] == 0 ? 1U : 0U;
    counts_[point] += unit;
  }
  void count(const EdgeStar::Spoke& spoke, std::uint32_t unit) {
    count(spoke.next, unit);
    count(spoke.previous, unit);
  }

  bool doubles_a_triangle(const EdgeStar& star) const {
    const auto is_at_b = [&](std::uint32_t point) { return counts_[point] % on_edge >= at_b; };
    return std::ranges::any_of(star.at_a(), [&](const EdgeStar::Spoke& own) {
      return is_at_b(own.next) && is_at_b(own.previous) &&
             std::ranges::any_of(star.at_b(), [&](const EdgeStar::Spoke& other) {
               return std::minmax(own.next, own.previous) ==
                      std::minmax(other.next, other.previous);
             });
    });
  }

  /// For each neighbor, the triangles that join it to a, to b, and to both. Otherwise 0.
  Scratch<std::uint32_t> counts_;
  std::array<std::uint32_t, (4 * most_fan_triangles) + 1> neighbors_ = {};
  std::uint32_t neighbor_count_ = 0;

  /// By point: the last plain check that met it. A stale match only costs a full check.
  Scratch<std::uint32_t> seen_at_;
  std::uint32_t checks_ = 0;
};

}  // namespace trilace::simplifier
