#pragma once

#include <functional>
#include <optional>

#include "core/scratch.h"
#include "pack/split.h"

namespace trilace::lace {

/// No tree that is built here is deeper.
inline constexpr std::size_t most_tree_depth = 24;

inline constexpr std::size_t node_width = 16;

/// Sixteen boxes, on the grid of their shape or of the whole file. An unused one is inside out.
struct alignas(32) Node {
  /// The low and the high side on x, then on y and z.
  std::array<std::array<float, node_width>, 6> sides;
  /// The low two bits are a `ChildKind`.
  std::array<std::uint32_t, node_width> children;
};

enum ChildKind : std::uint8_t {
  node_child,  ///< The number is its distance in bytes from this node.
  slot_child,  ///< The same, plus 1.
  leaf_child,  ///< See `Leaf`.
  no_child,    ///< Only numbers that have overflowed can reach it.
};

/// The shape of a tree over items, before it is given memory.
class TreePlan {
 public:
  struct Options {
    /// What a leaf is expected to hold, and the most that it can.
    std::uint32_t usual_leaf = 1;
    std::uint32_t largest_leaf = 1;
    /// Is offered each run that is short enough. If it makes a leaf, it returns its number.
    std::function<std::optional<std::uint32_t>(std::span<const Item>)> make_leaf;
  };

  /// There is at least one item. They are reordered.
  TreePlan(std::span<Item> items, const Options& options, const Context& context);

  std::size_t node_count() const { return wide_.size(); }
  /// The root is first. `refer` gives a child's word from its leaf's number and its node's.
  void write(Node* nodes,
             const std::function<std::uint32_t(std::uint32_t, std::size_t)>& refer) const;

 private:
  struct Branch {
    FloatBox box;
    /// Branches, or for a leaf `is_leaf` and its number.
    std::array<std::uint32_t, 2> below;
    /// The least area of the wide nodes under it, if it may take up to i + 1 of its parent's
    /// places.
    std::array<float, node_width> costs;
    /// How many of those go to its first side, or 0 if it stays whole. The last is for its own
    /// node.
    std::array<std::uint8_t, node_width> shares;
  };
  struct Wide {
    std::array<std::uint32_t, node_width> branches;
    std::uint32_t count = 0;
    /// Where those of its children that are nodes start.
    std::uint32_t first_node = 0;
  };
  static constexpr std::uint32_t is_leaf = 0xFFFFFFFF;

  std::uint32_t branch(std::span<Item> items, std::span<Item> spare, std::size_t depth,
                       const Options& options);
  void weigh(Branch& branch) const;
  void gather(std::uint32_t branch, unsigned places, Wide& wide) const;

  Scratch<Branch> branches_;
  Scratch<Wide> wide_;
};

}  // namespace trilace::lace
