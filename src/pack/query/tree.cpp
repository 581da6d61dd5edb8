// A binary tree by the surface-area heuristic, then merged into the wide nodes of least
// total area, after Ylitie, Karras and Laine, "Efficient Incoherent Ray Traversal on GPUs Through
// Compressed Wide BVHs", 2017.

#include "pack/query/tree.h"

namespace trilace::lace {

TreePlan::TreePlan(std::span<Item> items, const Options& options, const Context& context)
    : branches_(context), wide_(context) {
  Scratch<Item> spare(items.size(), context);
  branches_.reserve(4 * items.size() / options.usual_leaf);
  Scratch<std::uint32_t> waiting(1, branch(items, spare, 0, options), context);
  for (std::size_t i = 0; i < waiting.size(); ++i) {
    Wide wide{{}, 0, static_cast<std::uint32_t>(waiting.size())};
    gather(waiting[i], node_width, wide);
    for (const std::uint32_t id : std::span(wide.branches).first(wide.count)) {
      if (branches_[id].below[0] != is_leaf) waiting.push_back(id);
    }
    wide_.push_back(wide);
  }
}

std::uint32_t TreePlan::branch(std::span<Item> items, std::span<Item> spare, std::size_t depth,
                               const Options& options) {
  Branch made{};
  const std::optional<std::uint32_t> leaf =
      items.size() <= options.largest_leaf ? options.make_leaf(items) : std::nullopt;
  if (leaf) {
    made.box = bounds_of(items);
    made.below = {is_leaf, *leaf};
  } else {
    // Halving is sure to reach single items in the depth that is left.
    const bool has_depth_to_spare = depth + width_of(items.size() - 1) < most_tree_depth;
    const std::uint32_t group =
        std::min(options.usual_leaf, static_cast<std::uint32_t>(items.size() - 1));
    const std::size_t middle =
        make_cut(items, has_depth_to_spare ? choose_cut(items, group) : Cut{}, spare);
    made.below = {branch(items.first(middle), spare, depth + 1, options),
                  branch(items.subspan(middle), spare, depth + 1, options)};
    weigh(made);
  }
  branches_.push_back(made);
  return static_cast<std::uint32_t>(branches_.size() - 1);
}

void TreePlan::weigh(Branch& branch) const {
  const Branch& first = branches_[branch.below[0]];
  const Branch& second = branches_[branch.below[1]];
  branch.box = first.box;
  branch.box.add(second.box);
  for (std::size_t places = 2; places <= node_width; ++places) {
    float best = FloatBox::huge;
    std::size_t best_share = 1;
    for (std::size_t share = 1; share < places; ++share) {
      const float cost = first.costs[share - 1] + second.costs[places - share - 1];
      best_share = cost < best ? share : best_share;
      best = std::min(best, cost);
    }
    branch.costs[places - 1] = best;
    branch.shares[places - 1] = static_cast<std::uint8_t>(best_share);
  }
  branch.costs[0] = branch.costs.back() + branch.box.area();
  for (std::size_t i = 1; i + 1 < node_width; ++i) {
    if (branch.costs[0] >= branch.costs[i]) continue;
    branch.costs[i] = branch.costs[0];
    branch.shares[i] = 0;
  }
}

void TreePlan::gather(std::uint32_t branch, unsigned places, Wide& wide) const {
  const unsigned share = branches_[branch].shares[places - 1];
  if (share == 0) {
    wide.branches[wide.count++] = branch;
    return;
  }
  gather(branches_[branch].below[0], share, wide);
  gather(branches_[branch].below[1], places - share, wide);
}

void TreePlan::write(Node* nodes,
                     const std::function<std::uint32_t(std::uint32_t, std::size_t)>& refer) const {
  for (std::size_t id = 0; id < wide_.size(); ++id) {
    Node& node = *new (nodes + id) Node{};
    std::size_t next_node = wide_[id].first_node;
    for (std::size_t lane = 0; lane < node_width; ++lane) {
      const Branch* const child =
          lane < wide_[id].count ? &branches_[wide_[id].branches[lane]] : nullptr;
      const FloatBox box = child != nullptr ? child->box : FloatBox{};
      for (std::size_t axis = 0; axis < 3; ++axis) {
        node.sides[2 * axis][lane] = box.low[axis];
        node.sides[(2 * axis) + 1][lane] = box.high[axis];
      }
      node.children[lane] = no_child;
      if (child == nullptr) continue;
      node.children[lane] = child->below[0] == is_leaf
                                ? refer(child->below[1], id)
                                : static_cast<std::uint32_t>((next_node++ - id) * sizeof(Node));
    }
  }
}

}  // namespace trilace::lace
