// The broad phase before `StepLimits`: all pairs of triangles whose boxes, grown by their margins,
// overlap. Each leaf of a BVH gathers the triangles near it, and tests its own against them in SIMD
// lanes. A vertex is tested by only one of its triangles, after Curtis, Tamstorf and Manocha, "Fast
// Collision Detection for Deformable Models using Representative-Triangles", 2008.
//
// A triangle with very many overlaps is *crowded*. It is not rounded at all, so it needs no tests
// of its own, and the time stays linear for any mesh. Where only visible contacts count, it is
// rounded, and tested against only so many other crowded ones.

#include "pack/write/proximity_search.h"

#include <utility>

#include "pack/write/space.h"
#include "pack/write/triangle_slabs.h"

namespace trilace::lace {
namespace {

constexpr std::uint16_t most_overlaps = 128;
/// A leaf with more triangles near it queries the BVH for each of its own separately.
constexpr std::size_t most_candidates = 512;

/// For each triangle, a bit for each corner whose vertex no earlier triangle has.
Scratch<std::uint8_t> find_first_uses(const TriangleList& list, const Context& context) {
  Scratch<std::uint8_t> uses(list.size(), context);
  Scratch<std::uint8_t> is_new(list.vertex_count, 1, context);
  for (std::uint32_t t = 0; t < uses.size(); ++t) {
    unsigned bits = 0;
    for (unsigned k = 0; k < 3; ++k) bits |= unsigned{std::exchange(is_new[list[t][k]], 0)} << k;
    uses[t] = static_cast<std::uint8_t>(bits);
  }
  return uses;
}

/// A bit for each of a triangle's corners that the other has too.
unsigned shared_corners(const std::uint32_t* own, const std::uint32_t* other) {
  const Uint4 lanes{own[0], own[1], own[2], 0};
  return or_of_lanes(((lanes == other[0]) | (lanes == other[1]) | (lanes == other[2])) &
                     Int4{1, 2, 4, 0});
}

/// Both as bits. There is none unless just one corner is given.
unsigned opposite_edge(unsigned corners) {
  static constexpr std::array<std::uint8_t, 8> edges{0, 2, 4, 0, 1, 0, 0, 0};
  return edges[corners];
}

/// Whether their normals are within about 2 degrees. Surfaces that cross at a wider angle show a
/// line, which rounding only shifts.
bool face_alike(const Surface& surface, const std::uint32_t* one, const std::uint32_t* other) {
  const auto normal_of = [&](const std::uint32_t* corners) {
    return area_normal(surface.positions[corners[0]], surface.positions[corners[1]],
                       surface.positions[corners[2]]);
  };
  const Vector a = normal_of(one);
  const Vector b = normal_of(other);
  return dot(a, b) * std::abs(dot(a, b)) > 0.999 * dot(a, a) * dot(b, b);
}

/// Triangles' boxes, in SIMD lanes.
class Candidates {
 public:
  void clear() { count_ = 0; }

  /// Adds those that overlap the box. False if there may be no room for them.
  bool add(const Surface& surface, std::span<const std::uint32_t> triangles, const Aabb& near) {
    if (count_ + triangles.size() > most_candidates) return false;
    for (const std::uint32_t triangle : triangles) {
      boxes_[count_] = surface.box_of(triangle);
      ids_[count_] = triangle;
      count_ += boxes_[count_].overlaps(near) ? 1U : 0U;
    }
    return true;
  }

  void transpose() {
    std::fill_n(&boxes_[count_], 3, Aabb{});
    for (std::size_t i = 0; i < count_; i += 4) {
      const Aabb* const four = &boxes_[i];
      lows_[i / 4] = transposed(four[0].low, four[1].low, four[2].low, four[3].low);
      highs_[i / 4] = transposed(four[0].high, four[1].high, four[2].high, four[3].high);
    }
  }

  /// Writes the triangles that overlap the box, and returns the end.
  std::uint32_t* overlapping(const Aabb& box, std::uint32_t* out) const {
    for (std::size_t first = 0; first < count_; first += 32) {
      Uint4 found = {};
      Uint4 bits = {1, 2, 4, 8};
      for (std::size_t i = first / 4; 4 * i < std::min(first + 32, count_); ++i, bits <<= 4) {
        const auto on = [&](std::size_t axis) {
          return (lows_[i][axis] <= box.high[axis]) & (highs_[i][axis] >= box.low[axis]);
        };
        found |= wrapping(on(0) & on(1) & on(2)) & bits;
      }
      for (std::uint32_t rest = or_of_lanes(as_signed(found)); rest != 0; rest &= rest - 1)
        *out++ = ids_[first + static_cast<std::size_t>(std::countr_zero(rest))];
    }
    return out;
  }

 private:
  std::size_t count_ = 0;
  std::array<std::uint32_t, most_candidates> ids_;
  std::array<Aabb, most_candidates + 3> boxes_;
  std::array<std::array<Float4, 4>, most_candidates / 4> lows_;
  std::array<std::array<Float4, 4>, most_candidates / 4> highs_;
};

}  // namespace

/// Tests the triangles of one leaf against those of a BVH.
class ProximitySearch::LeafQuery {
 public:
  struct Job {
    ProximitySearch& search;
    const Surface& surface;
    std::span<const std::uint8_t> first_uses;
    const LinearBvh& tree;
    Targets targets;
  };

  explicit LeafQuery(const Job& job) : job_(job), surface_(job.surface) {}

  void run(std::span<const std::uint32_t> triangles, const Aabb& box) {
    candidates_.clear();
    const bool has_all = job_.tree.for_each_leaf(box, [&](std::span<const std::uint32_t> ids) {
      return candidates_.add(surface_, ids, box);
    });
    candidates_.transpose();
    for (const std::uint32_t triangle : triangles) {
      if (job_.search.is_crowded(triangle) && surface_.parts.empty()) continue;
      const Aabb own = surface_.box_of(triangle);
      test(triangle,
           {found_.data(), has_all ? candidates_.overlapping(own, found_.data()) : walk(own)});
    }
  }

 private:
  /// Stops once it has found enough to crowd a triangle.
  std::uint32_t* walk(const Aabb& box) {
    std::size_t count = 0;
    job_.tree.for_each_leaf(box, [&](std::span<const std::uint32_t> ids) {
      for (const std::uint32_t id : ids) {
        found_[count] = id;
        count += surface_.box_of(id).overlaps(box) ? 1U : 0U;
      }
      return count <= most_overlaps;
    });
    return &found_[count];
  }

  void test(std::uint32_t triangle, std::span<const std::uint32_t> others) {
    ProximitySearch& search = job_.search;
    const std::uint32_t* const own = surface_.list()[triangle];
    if (job_.targets != Targets::crowded) {
      search.overlaps_[triangle] += static_cast<std::uint16_t>(others.size());
      if (search.is_crowded(triangle)) {
        if (surface_.parts.empty()) search.limits_.keep_exact(own);
        return;
      }
    }
    if (!surface_.parts.empty()) return test_visible(triangle, others);
    // When both triangles of a pair run a query, each tests the other's vertices, and only one
    // tests the edges.
    const bool is_mutual = job_.targets == Targets::own;
    const TriangleSlabs slabs(surface_, own);
    if (is_mutual && slabs.is_thin()) search.limits_.keep_width(surface_, own);
    for (const std::uint32_t other : others) {
      const std::uint32_t* const theirs = surface_.list()[other];
      const std::uint32_t outcodes = slabs.outcodes_of(surface_, theirs);
      const unsigned shared = test_one_way(own, other, outcodes);
      const unsigned edges = TriangleSlabs::edges_inside(outcodes);
      const bool tests_edges = (shared == 0) & (edges != 0) & (other > triangle || !is_mutual);
      if (!tests_edges && is_mutual) continue;
      const std::uint32_t own_outcodes = TriangleSlabs(surface_, theirs).outcodes_of(surface_, own);
      if (tests_edges) test_edges(own, TriangleSlabs::edges_inside(own_outcodes), theirs, edges);
      if (!is_mutual) test_one_way(theirs, triangle, own_outcodes);
    }
  }

  /// A picture shows only layers that change their order, and borders that leave what they touch.
  void test_visible(std::uint32_t triangle, std::span<const std::uint32_t> others) {
    const std::uint32_t* const own = surface_.list()[triangle];
    const TriangleSlabs slabs(surface_, own);
    for (const std::uint32_t other : others) {
      const std::uint32_t* const theirs = surface_.list()[other];
      const bool are_apart =
          surface_.parts[own[0]].component != surface_.parts[theirs[0]].component;
      const bool are_layers = are_apart && face_alike(surface_, own, theirs);
      const std::uint32_t outcodes = slabs.outcodes_of(surface_, theirs);
      test_visible_corners(theirs, TriangleSlabs::corners_inside(outcodes), own, are_layers);
      if (!are_layers && job_.targets == Targets::own) continue;
      const std::uint32_t own_outcodes = TriangleSlabs(surface_, theirs).outcodes_of(surface_, own);
      if (job_.targets != Targets::own) {
        test_visible_corners(own, TriangleSlabs::corners_inside(own_outcodes), theirs, are_layers);
      }
      if (are_layers) {
        test_edges(own, TriangleSlabs::edges_inside(own_outcodes), theirs,
                   TriangleSlabs::edges_inside(outcodes));
      }
    }
  }

  void test_visible_corners(const std::uint32_t* triangle, unsigned corners,
                            const std::uint32_t* other, bool are_layers) {
    for (corners &= ~shared_corners(triangle, other); corners != 0; corners &= corners - 1) {
      const std::uint32_t vertex = triangle[std::countr_zero(corners)];
      if (are_layers) {
        job_.search.limits_.keep_apart(surface_, vertex, other);
      } else if (surface_.parts[vertex].is_on_border) {
        job_.search.limits_.keep_touching(surface_, vertex, other);
      }
    }
  }

  /// Tests the other's vertices against a triangle and, if the two are joined, its edges too.
  /// Returns the other's corners that are shared.
  unsigned test_one_way(const std::uint32_t* triangle, std::uint32_t other,
                        std::uint32_t outcodes) {
    const std::uint32_t* const theirs = surface_.list()[other];
    const unsigned shared = shared_corners(theirs, triangle);
    const unsigned corners = TriangleSlabs::corners_inside(outcodes) & ~shared;
    const unsigned far_edge = TriangleSlabs::edges_inside(outcodes) & opposite_edge(shared);
    // Two that share an edge can cross only if they are folded over it.
    const unsigned hinge = opposite_edge(7 & ~shared_corners(triangle, theirs));
    const unsigned fold = hinge & ~TriangleSlabs::edges_passed(outcodes, 7 & ~shared);
    // Nearly all pairs leave by this one branch, which is well predicted.
    if (((corners & job_.first_uses[other]) | far_edge | fold) == 0) return shared;
    test_corners(other, corners, triangle);
    test_edges(theirs, far_edge, triangle, 7);
    if (fold != 0) test_edges(triangle, 7 & ~hinge, theirs, 7);
    return shared;
  }

  void test_corners(std::uint32_t triangle, unsigned corners, const std::uint32_t* other) {
    for (corners &= job_.first_uses[triangle]; corners != 0; corners &= corners - 1) {
      job_.search.limits_.keep_apart(surface_, surface_.list()[triangle][std::countr_zero(corners)],
                                     other);
    }
  }

  void test_edges(const std::uint32_t* one, unsigned edges, const std::uint32_t* other,
                  unsigned other_edges) {
    const auto lowest = [](const std::uint32_t* corners, unsigned bits) {
      const auto side = static_cast<std::uint32_t>(std::countr_zero(bits));
      return Edge{corners[side], corners[next_side(side)]};
    };
    for (; edges != 0; edges &= edges - 1) {
      for (unsigned rest = other_edges; rest != 0; rest &= rest - 1)
        job_.search.limits_.keep_apart(surface_, lowest(one, edges), lowest(other, rest));
    }
  }

  const Job& job_;
  const Surface& surface_;
  Candidates candidates_;
  std::array<std::uint32_t, most_candidates> found_;
};

LinearBvh ProximitySearch::tree_of(const Surface& surface, Scratch<std::uint32_t> triangles) const {
  const auto boxes_of = [&](std::span<const std::uint32_t> ids, Aabb* boxes) {
    for (const std::uint32_t id : ids) *boxes++ = surface.box_of(id);
  };
  return {std::move(triangles), boxes_of, context_};
}

template <class Visit>
void ProximitySearch::for_each_run_of_nodes(const Visit& visit) const {
  constexpr std::size_t nodes_a_task = 512;
  const std::span nodes = tree_.nodes();
  context_.for_each((nodes.size() + nodes_a_task - 1) / nodes_a_task, [&](std::size_t task) {
    if (!context_.advance(0)) return;
    const std::size_t first = task * nodes_a_task;
    visit(nodes.subspan(first, std::min(nodes_a_task, nodes.size() - first)));
  });
}

bool ProximitySearch::is_crowded(std::uint32_t triangle) const {
  return overlaps_[triangle] > most_overlaps;
}

void ProximitySearch::test_against(const Surface& surface, const LinearBvh& tree, Targets targets) {
  const Scratch<std::uint8_t> first_uses = find_first_uses(surface.list(), context_);
  const LeafQuery::Job job{*this, surface, first_uses, tree, targets};
  for_each_run_of_nodes([&](std::span<const LinearBvh::Node> nodes) {
    LeafQuery query(job);
    for (const LinearBvh::Node& node : nodes) {
      if (node.count != 0) query.run(tree_.items(node), node.box);
    }
  });
}

ProximitySearch::ProximitySearch(const Surface& own, const UnitFrame& frame, const Context& context)
    : frame_(frame),
      context_(context),
      tree_(tree_of(own, numbers_between(0, own.list().size(), context))),
      limits_(frame, own.positions.size(), context),
      overlaps_(own.list().size(), 0, context) {
  test_against(own, tree_, Targets::own);
  Scratch<std::uint32_t> crowded(context);
  for (std::uint32_t t = 0; t < overlaps_.size(); ++t) {
    if (is_crowded(t)) crowded.push_back(t);
  }
  if (!crowded.empty()) test_against(own, tree_of(own, std::move(crowded)), Targets::crowded);
}

void ProximitySearch::add_neighbors(const Surface& surface) {
  const auto first = static_cast<std::uint32_t>(overlaps_.size());
  test_against(surface, tree_of(surface, numbers_between(first, surface.list().size(), context_)),
               Targets::neighbors);
}

void ProximitySearch::add_obstacles(const Surface& own, std::span<const Box> boxes) {
  if (boxes.empty()) return;
  const auto box_of = [&](std::uint32_t id) {
    return Aabb{frame_.point_of(boxes[id].min, 0), frame_.point_of(boxes[id].max, 0)};
  };
  const LinearBvh obstacles(
      numbers_between(0, boxes.size(), context_),
      [&](std::span<const std::uint32_t> ids, Aabb* out) {
        std::ranges::transform(ids, out, box_of);
      },
      context_);
  const auto test = [&](std::uint32_t triangle) {
    // Twice the usual margin, since an obstacle brings none of its own.
    const float margin = margin_of(own.points[own.list()[triangle][0]]);
    Aabb box = own.box_of(triangle);
    box = {box.low - margin, box.high + margin};
    const bool is_clear = obstacles.for_each_leaf(box, [&](std::span<const std::uint32_t> ids) {
      return std::ranges::none_of(ids, [&](std::uint32_t id) { return box_of(id).overlaps(box); });
    });
    if (!is_clear) limits_.keep_exact(own.list()[triangle]);
  };
  for_each_run_of_nodes([&](std::span<const LinearBvh::Node> nodes) {
    for (const LinearBvh::Node& node : nodes) std::ranges::for_each(tree_.items(node), test);
  });
}

Aabb ProximitySearch::reach(const Surface& own) const {
  Aabb box;
  for (std::uint32_t t = 0; t < overlaps_.size(); ++t) {
    if (!is_crowded(t)) box.add(own.box_of(t));
  }
  return box;
}

}  // namespace trilace::lace
