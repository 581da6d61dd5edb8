#include "order/meshlets/nearest_triangles.h"

#include <algorithm>

namespace trilace {
namespace {

constexpr std::uint32_t most_leaf_triangles = 24;
/// Once it has a triangle, a search ends after so many leaves. That bounds its time where very many
/// triangles are about as near.
constexpr std::uint32_t most_leaves_searched = 12;

Float4 point_of(const std::array<float, 3>& p) { return Float4{p[0], p[1], p[2], 0}; }

}  // namespace

NearestTriangles::NearestTriangles(const TriangleList& list, std::span<const Float4> points,
                                   std::span<const TriangleState> states, const Context& context)
    : list_(list), points_(points), states_(states), items_(context), nodes_(context) {}

std::uint32_t NearestTriangles::find(Float4 point, float squared_reach) {
  if (nodes_.empty()) {
    items_.reserve(list_.size());
    for (std::uint32_t t = 0; t < list_.size(); ++t) {
      if (states_[t] == TriangleState::spent) continue;
      const Float4 c = (points_[list_[t][0]] + points_[list_[t][1]] + points_[list_[t][2]]) / 3.0F;
      items_.push_back({{c[0], c[1], c[2]}, t});
    }
    add_node(0, static_cast<std::uint32_t>(items_.size()));
  }
  Search search{point, squared_reach, none, 0};
  visit(0, search);
  return search.triangle;
}

void NearestTriangles::add_node(std::uint32_t first, std::uint32_t count) {
  Node node{Float4{} + HUGE_VALF, Float4{} - HUGE_VALF, first, count, 0};
  for (const Item& item : std::span(items_).subspan(first, count)) {
    node.low = lane_min(node.low, point_of(item.centroid));
    node.high = lane_max(node.high, point_of(item.centroid));
  }
  nodes_.push_back(node);
}

void NearestTriangles::drop_spent(Node& node) {
  const std::span<Item> items = std::span(items_).subspan(node.first, node.count);
  node.count = 0;
  for (const Item& item : items) {
    items[node.count] = item;
    node.count += states_[item.triangle] != TriangleState::spent ? 1U : 0U;
  }
}

/// In the middle of the longest side. Where that leaves a child under a sixteenth, it is at the
/// median, so that the tree stays shallow.
void NearestTriangles::split(std::uint32_t id) {
  const Node node = nodes_[id];
  const std::span<Item> items = std::span(items_).subspan(node.first, node.count);
  const Float4 sides = node.high - node.low;
  std::size_t axis = sides[1] > sides[0] ? 1 : 0;
  if (sides[2] > sides[axis]) axis = 2;
  const float middle = (node.low[axis] + node.high[axis]) / 2;
  // By hand, since the order that `std::partition` leaves differs between libraries.
  std::uint32_t below = 0;
  for (Item& item : items) {
    const bool is_below = item.centroid[axis] < middle;
    std::swap(item, items[below]);
    below += is_below ? 1U : 0U;
  }
  if (std::min(below, node.count - below) <= node.count / 16) {
    std::ranges::sort(
        items, {}, [&](const Item& item) { return std::pair(item.centroid[axis], item.triangle); });
    below = node.count / 2;
  }
  nodes_[id].child = static_cast<std::uint32_t>(nodes_.size());
  add_node(node.first, below);
  add_node(node.first + below, node.count - below);
}

void NearestTriangles::visit(std::uint32_t id, Search& search) {
  if (nodes_[id].child == 0) {
    drop_spent(nodes_[id]);
    if (nodes_[id].count > most_leaf_triangles) split(id);
  }
  const std::uint32_t child = nodes_[id].child;
  if (child == 0) {
    for (const Item& item : std::span(items_).subspan(nodes_[id].first, nodes_[id].count)) {
      const float distance = squared_length(point_of(item.centroid) - search.point);
      if (distance >= search.squared_distance || states_[item.triangle] != TriangleState::free)
        continue;
      search.squared_distance = distance;
      search.triangle = item.triangle;
    }
    search.leaves += search.triangle != none ? 1U : 0U;
    return;
  }
  const auto distance_to = [&](const Node& node) {
    if (node.count == 0) return HUGE_VALF;
    return squared_length(lane_min(lane_max(search.point, node.low), node.high) - search.point);
  };
  const std::array distances{distance_to(nodes_[child]), distance_to(nodes_[child + 1])};
  const std::uint32_t nearer = distances[1] < distances[0] ? 1 : 0;
  for (const std::uint32_t side : {nearer, 1 - nearer}) {
    if (distances[side] < search.squared_distance && search.leaves < most_leaves_searched) {
      visit(child + side, search);
    }
  }
  nodes_[id].count = nodes_[child].count + nodes_[child + 1].count;
}

}  // namespace trilace
