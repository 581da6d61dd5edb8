#include "simplify/distance/triangle_bvh.h"

#include <limits>

namespace trilace::simplifier {
namespace {

/// Below this depth, ranges are halved whatever their shape. It bounds the search's stack.
constexpr int deepest_free_split = 24;
constexpr std::size_t deepest_stack = 3 * std::size_t{deepest_free_split + 17};

}  // namespace

/// Splits at the middle of the centers' longest axis, which is quick and does well for points near
/// the surface.
class TriangleBvh::Builder {
 public:
  Builder(const TriangleList& list, std::span<const Float4> positions, TriangleBvh& bvh,
          const Context& context)
      : list_(list), positions_(positions), bvh_(bvh), items_(list.size(), context) {
    for (std::uint32_t t = 0; t < list.size(); ++t) {
      const auto [a, b, c] =
          std::array{positions[list[t][0]], positions[list[t][1]], positions[list[t][2]]};
      const Float4 low = lane_min(lane_min(a, b), c);
      const Float4 high = lane_max(lane_max(a, b), c);
      items_[t] = {std::bit_cast<std::array<float, 4>>((low + high) * 0.5F), t};
    }
    bvh.leaves_.reserve((list.size() / 3) + 1);
    bvh.nodes_.reserve((list.size() / 8) + 1);
    if (!items_.empty()) add_node(items_, 0);
    bvh.order_.resize(items_.size());
    std::ranges::transform(items_, bvh.order_.begin(), &Item::triangle);
  }

 private:
  struct Item {
    /// The center of its AABB.
    std::array<float, 4> key;
    std::uint32_t triangle;
  };
  using Items = std::span<Item>;

  struct Subtree {
    Float4 low = Float4{} + std::numeric_limits<float>::max();
    Float4 high = Float4{} - std::numeric_limits<float>::max();
    std::uint32_t reference = 0;

    void include(Float4 own_low, Float4 own_high) {
      low = lane_min(low, own_low);
      high = lane_max(high, own_high);
    }
  };

  /// Unlike `std::partition`, it gives the same order everywhere.
  static std::size_t partition(Items items, std::size_t axis, float limit) {
    std::size_t below = 0;
    for (Item& item : items) {
      const bool is_below = item.key[axis] < limit;
      std::swap(item, items[below]);
      below += is_below ? 1 : 0;
    }
    return below;
  }

  static std::array<Items, 2> split(Items items, int depth) {
    if (items.size() <= 4) return {items, {}};
    Subtree keys;
    for (const Item& item : items)
      keys.include(load_lanes<Float4>(&item.key), load_lanes<Float4>(&item.key));
    const Float4 extent = with_last(keys.high - keys.low, -1);
    const std::uint32_t axis = least_lane(-extent);
    std::size_t size = partition(items, axis, (keys.low[axis] + keys.high[axis]) / 2);
    if (size == 0 || size == items.size() || depth >= deepest_free_split) size = items.size() / 2;
    if (items.size() <= 8) size = std::clamp<std::size_t>(size, items.size() - 4, 4);
    return {items.first(size), items.subspan(size)};
  }

  struct Slab {
    Float4 across = {};
    float low = 0;
    float high = 0;
  };

  /// It lies along the first triangle, if that is a sliver which spans much of the subtree.
  Slab slab_of(Items items, const Subtree& subtree) const {
    const auto corner = [&](const Item& item, std::size_t k) {
      return positions_[list_[item.triangle][k]];
    };
    const Float4 ab = corner(items[0], 1) - corner(items[0], 0);
    const Float4 ac = corner(items[0], 2) - corner(items[0], 0);
    const Float4 along = length2(ab) > length2(ac) ? ab : ac;
    if (8 * length2(along) < length2(subtree.high - subtree.low)) return {};
    const Float4 normal = cross3(ab, ac);
    const Float4 across = cross3(along, normal);
    if (400 * length2(normal) > length2(along) * length2(along) || length2(across) < 1e-30F)
      return {};
    Slab slab{across * (1 / std::sqrt(length2(across))), std::numeric_limits<float>::max(),
              std::numeric_limits<float>::lowest()};
    for (const Item& item : items) {
      for (std::size_t k = 0; k < 3; ++k) {
        const float depth = dot3(slab.across, corner(item, k));
        slab = {slab.across, std::min(slab.low, depth), std::max(slab.high, depth)};
      }
    }
    return slab;
  }

  Subtree add_leaf(Items items) {
    Subtree subtree{.reference = (2 * static_cast<std::uint32_t>(bvh_.leaves_.size())) + 1};
    Leaf leaf{};
    for (std::size_t i = 0; i < 4; ++i)
      leaf.triangles[i] = items[std::min(i, items.size() - 1)].triangle;
    for (std::size_t k = 0; k < 3; ++k) {
      leaf.corners[k] = gather_points([&](auto i) {
        const Float4 corner = positions_[list_[leaf.triangles[i]][k]];
        subtree.include(corner, corner);
        return corner;
      });
    }
    bvh_.leaves_.push_back(leaf);
    return subtree;
  }

  Subtree add_node(Items items, int depth) {
    const std::size_t number = bvh_.nodes_.size();
    bvh_.nodes_.emplace_back();
    Subtree whole{.reference = 2 * static_cast<std::uint32_t>(number)};
    std::array<Subtree, 4> children;
    std::array<Slab, 4> slabs;
    std::size_t count = 0;
    for (const Items half : split(items, depth)) {
      for (const Items quarter : split(half, depth)) {
        if (quarter.empty()) continue;
        const Subtree& child = children[count++] =
            quarter.size() <= 4 ? add_leaf(quarter) : add_node(quarter, depth + 1);
        whole.include(child.low, child.high);
        slabs[count - 1] = slab_of(quarter, child);
      }
    }
    bvh_.nodes_[number] = {gather_points([&](auto i) { return children[i].low; }),
                           gather_points([&](auto i) { return children[i].high; }),
                           gather_points([&](auto i) { return slabs[i].across; }),
                           Float4{slabs[0].low, slabs[1].low, slabs[2].low, slabs[3].low},
                           Float4{slabs[0].high, slabs[1].high, slabs[2].high, slabs[3].high},
                           {children[0].reference, children[1].reference, children[2].reference,
                            children[3].reference}};
    return whole;
  }

  const TriangleList list_;
  const std::span<const Float4> positions_;
  TriangleBvh& bvh_;
  Scratch<Item> items_;
};

TriangleBvh::TriangleBvh(const TriangleList& list, std::span<const Float4> positions,
                         const Context& context)
    : nodes_(context), leaves_(context), order_(context) {
  const Builder builder(list, positions, *this, context);
}

TriangleBvh::Hit TriangleBvh::nearest(Float4 point, Hit known, float enough2,
                                      std::size_t& work) const {
  // Where thousands of AABBs overlap, a full search would make the job quadratic.
  constexpr std::size_t most_leaves = 128;
  struct Pending {
    float distance2;
    std::uint32_t reference;
  };
  std::array<Pending, 2 * deepest_stack> stack;
  stack[0] = {0, 0};
  const Points4 lanes = broadcast(point);
  const std::size_t first_work = work;
  for (std::size_t size = nodes_.empty() ? 0 : 1;
       size > 0 && known.distance2 > enough2 && work < first_work + most_leaves;) {
    const Pending next = stack[--size];
    if (next.distance2 >= known.distance2) continue;
    if (next.reference % 2 != 0) {
      const Leaf& leaf = leaves_[next.reference / 2];
      const Float4 distances =
          TriangleLanes<Float4>(leaf.corners[0], leaf.corners[1], leaf.corners[2])
              .nearest(lanes)
              .distance2;
      const std::uint32_t lane = least_lane(distances);
      if (distances[lane] < known.distance2) known = {leaf.triangles[lane], distances[lane]};
      // A search that drags on has gone down the wrong branch, and turns to the most promising.
      if (++work > first_work + 4 && size > 1 && size < deepest_stack) {
        std::swap(*std::ranges::min_element(std::span(stack).first(size), {}, &Pending::distance2),
                  stack[size - 1]);
      }
      continue;
    }
    const Node& node = nodes_[next.reference / 2];
    const Points4 below = node.low - lanes;
    const Points4 above = lanes - node.high;
    const auto outside = [](Float4 a, Float4 b) { return lane_max(lane_max(a, b), Float4{}); };
    const Points4 gap{outside(below.x, above.x), outside(below.y, above.y),
                      outside(below.z, above.z)};
    const Float4 depth = dot(node.across, lanes);
    const Float4 beside = outside(node.slab_low - depth, depth - node.slab_high);
    const Float4 distances = lane_max(dot(gap, gap), beside * beside);
    // The nearest child goes on top.
    const std::uint32_t first = least_lane(distances);
    for (std::uint32_t i = 1; i <= 4; ++i) {
      const std::uint32_t lane = (first + i) % 4;
      stack[size] = {distances[lane], node.children[lane]};
      size += distances[lane] < known.distance2 ? 1U : 0U;
    }
  }
  return known;
}

}  // namespace trilace::simplifier
