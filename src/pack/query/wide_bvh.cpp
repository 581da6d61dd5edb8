// Builds a binary BVH by the surface area heuristic, then collapses it into the wide nodes of least
// total area, after Ylitie, Karras and Laine, "Efficient Incoherent Ray Traversal on GPUs Through
// Compressed Wide BVHs", 2017.

#include "pack/query/wide_bvh.h"

#include "core/sorting.h"

namespace trilace::lace {

BvhNode empty_node() {
  BvhNode node;
  for (std::size_t side = 0; side < 6; ++side)
    node.sides[side].fill(side % 2 == 0 ? Aabb::huge : -Aabb::huge);
  node.children.fill(no_child);
  return node;
}

void BinaryNode::join() {
  const BinaryNode& first = *below[0];
  const BinaryNode& second = *below[1];
  box = first.box;
  box.add(second.box);
  surface = first.surface + second.surface;
  leaf_area = first.leaf_area + second.leaf_area;
  for (std::size_t slots = 2; slots <= node_width; ++slots) {
    float best = Aabb::huge;
    std::size_t best_share = 1;
    for (std::size_t share = 1; share < slots; ++share) {
      const float cost = first.costs[share - 1] + second.costs[slots - share - 1];
      best_share = cost < best ? share : best_share;
      best = std::min(best, cost);
    }
    costs[slots - 1] = best;
    first_slots[slots - 1] = static_cast<std::uint8_t>(best_share);
  }
  costs[0] = costs.back() + box.area();
  for (std::size_t i = 1; i + 1 < node_width; ++i) {
    if (costs[0] >= costs[i]) continue;
    costs[i] = costs[0];
    first_slots[i] = 0;
  }
}

void WideNodes::WideNode::gather(const BinaryNode* branch, unsigned slots) {
  const unsigned first_slots = branch->first_slots[slots - 1];
  if (first_slots == 0) {
    branches[count++] = branch;
    return;
  }
  gather(branch->below[0], first_slots);
  gather(branch->below[1], slots - first_slots);
}

/// A ray that takes any hit should first try what is likeliest to stop it for the least work, after
/// Nah and Manocha, "SATO: Surface Area Traversal Order for Shadow Ray Tracing", 2014.
void WideNodes::WideNode::sort_by_occlusion() {
  const auto promise = [](const BinaryNode* branch) {
    return branch->surface / (branch->costs[0] + branch->leaf_area);
  };
  sort_items(std::span(branches).first(count), std::greater(), promise);
}

bool WideNodes::extend(std::size_t count) {
  for (; count > 0 && wide_.size() < waiting_.size(); --count) {
    WideNode wide{{}, 0, static_cast<std::uint32_t>(waiting_.size())};
    wide.gather(waiting_[wide_.size()], node_width);
    if (waiting_[0]->surface > 0) wide.sort_by_occlusion();
    for (const BinaryNode* const branch : std::span(wide.branches).first(wide.count)) {
      if (branch->below[0] != nullptr) waiting_.push_back(branch);
    }
    wide_.push_back(wide);
  }
  return wide_.size() < waiting_.size();
}

void WideNodes::write(std::size_t id, BvhNode* nodes, const Refer& refer) const {
  BvhNode& node = *new (nodes + id) BvhNode(empty_node());
  std::size_t next_node = wide_[id].first_node;
  for (std::size_t lane = 0; lane < wide_[id].count; ++lane) {
    const BinaryNode& child = *wide_[id].branches[lane];
    for (std::size_t axis = 0; axis < 3; ++axis) {
      node.sides[2 * axis][lane] = child.box.low[axis];
      node.sides[(2 * axis) + 1][lane] = child.box.high[axis];
    }
    node.children[lane] = child.below[0] == nullptr
                              ? refer(child.leaf, id)
                              : static_cast<std::uint32_t>((next_node++ - id) * sizeof(BvhNode));
  }
}

BvhBuilder::BvhBuilder(std::span<PrimRef> items, const Options& options, const Context& context)
    : branches_(context),
      spare_(items.size(), context),
      wide_(branch(items, spare_, 0, options), context) {
  wide_.extend(SIZE_MAX);
}

const BinaryNode* BvhBuilder::branch(std::span<PrimRef> items, std::span<PrimRef> spare,
                                     std::size_t depth, const Options& options) {
  BinaryNode& made = branches_.emplace_back();
  const std::optional<std::uint32_t> leaf =
      items.size() <= options.largest_leaf ? options.make_leaf(items) : std::nullopt;
  if (leaf) {
    made.box = bounds_of(items);
    made.leaf = *leaf;
    return &made;
  }
  // Halving is sure to reach single items in the depth that is left.
  const bool has_depth_to_spare = depth + width_of(items.size() - 1) < most_bvh_depth;
  const std::uint32_t group =
      std::min(options.usual_leaf, static_cast<std::uint32_t>(items.size() - 1));
  const std::size_t middle =
      apply_split(items, has_depth_to_spare ? choose_split(items, group) : SplitPlane{}, spare);
  made.below = {branch(items.first(middle), spare, depth + 1, options),
                branch(items.subspan(middle), spare, depth + 1, options)};
  made.join();
  return &made;
}

void BvhBuilder::write(BvhNode* nodes, const WideNodes::Refer& refer) const {
  for (std::size_t id = 0; id < wide_.size(); ++id) wide_.write(id, nodes, refer);
}

}  // namespace trilace::lace
