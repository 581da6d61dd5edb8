#pragma once

#include "simplify/surface.h"

namespace trilace::simplifier {

/// No step looks at all the triangles of a point that has more than this, a *hub*.
inline constexpr std::uint32_t most_fan_triangles = 96;

/// The live triangles at the two ends of an edge from a to b.
struct EdgeStar {
  struct Spoke {
    Corner corner;
    /// The triangle's other points, in its winding.
    std::uint32_t next;
    std::uint32_t previous;
  };
  using Spokes = std::span<const Spoke>;

  /// Those that survive its collapse: a's, then b's. The last is repeated to fill four lanes.
  std::array<Spoke, (2 * most_fan_triangles) + 4> spokes;
  /// Those on the edge, at a.
  std::array<Spoke, most_fan_triangles + 1> edge_spokes;
  std::uint32_t a_count;
  std::uint32_t count;
  std::uint32_t edge_count;

  Spokes survivors() const { return {spokes.data(), count}; }
  Spokes at_a() const { return survivors().first(a_count); }
  Spokes at_b() const { return survivors().subspan(a_count); }
  Spokes on_edge() const { return {edge_spokes.data(), edge_count}; }
};

/// Triangles over points, of any topology, whose edges can be collapsed.
class PointMesh {
 public:
  static constexpr std::uint32_t dead = 0xFFFFFFFF;

  /// Triangles that repeat a point start dead.
  PointMesh(const Surface& surface, const Context& context);

  std::uint32_t point_count() const { return static_cast<std::uint32_t>(positions.size()); }
  std::uint32_t triangle_count() const { return static_cast<std::uint32_t>(corners_.size() / 4); }
  bool has_seams() const { return point_count() != point_of_vertex.size(); }

  std::uint32_t point_at(Corner corner) const { return corners_[corner]; }
  /// A number of the caller's for a live triangle, or `dead`.
  std::uint32_t& tag(std::uint32_t triangle) { return corners_[corner_of(triangle, 3)]; }
  std::uint32_t tag(std::uint32_t triangle) const { return corners_[corner_of(triangle, 3)]; }
  bool is_live(std::uint32_t triangle) const { return tag(triangle) != dead; }

  /// Some may be of dead triangles.
  std::span<const Corner> corners_at(std::uint32_t point) const {
    return {fans_.data() + runs_[point].start, runs_[point].size};
  }
  bool is_hub(std::uint32_t point) const { return runs_[point].size > most_fan_triangles; }
  /// Drops dead triangles from the hubs' lists. Returns whether any is then a hub no more.
  bool tidy_hubs();

  /// Neither point is a hub.
  void gather(std::uint32_t a, std::uint32_t b, EdgeStar& star) const;
  /// Moves the triangles that survive to `target`. The caller marks the others as dead.
  void join(std::uint32_t source, std::uint32_t target, const EdgeStar& star);

  Scratch<std::uint32_t> point_of_vertex;
  Scratch<Float4> positions;

 private:
  struct Range {
    std::size_t start;
    std::uint32_t size;
    std::uint32_t capacity;
  };

  void weld(const Surface& surface, const Context& context);

  Scratch<std::uint32_t> corners_;
  Scratch<Range> runs_;
  Scratch<Corner> fans_;
  Scratch<std::uint32_t> hubs_;
};

inline void PointMesh::gather(std::uint32_t a, std::uint32_t b, EdgeStar& star) const {
  const std::span<const Corner> of_a = corners_at(a);
  const std::span<const Corner> of_b = corners_at(b);
  const std::uint32_t* const points = corners_.data();
  std::uint32_t count = 0;
  std::uint32_t edge_count = 0;
  // Without branches, which valences would make unpredictable.
  const auto add = [&](Corner corner, std::uint32_t other, bool is_at_a) {
    const std::uint32_t* const own = points + (corner & ~3U);
    const std::uint32_t next = own[next_side(side_of(corner))];
    const std::uint32_t previous = own[previous_side(side_of(corner))];
    const std::uint32_t live = own[3] != dead ? 1 : 0;
    const std::uint32_t is_shared = (next == other ? 1U : 0U) | (previous == other ? 1U : 0U);
    star.spokes[count] = {corner, next, previous};
    count += live & ~is_shared;
    if (!is_at_a) return;
    star.edge_spokes[edge_count] = {corner, next, previous};
    edge_count += live & is_shared;
  };
  for (const Corner corner : of_a) add(corner, b, true);
  star.a_count = count;
  star.edge_count = edge_count;
  for (const Corner corner : of_b) add(corner, a, false);
  star.count = count;
  if (count != 0)
    star.spokes[count] = star.spokes[count + 1] = star.spokes[count + 2] = star.spokes[count - 1];
}

}  // namespace trilace::simplifier
