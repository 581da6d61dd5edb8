#pragma once

#include <deque>
#include <functional>
#include <list>
#include <optional>
#include <type_traits>

#include "core/compiler.h"
#include "core/scratch.h"
#include "pack/split.h"

namespace trilace::lace {

/// No BVH of a `BvhBuilder` is deeper.
inline constexpr std::size_t most_bvh_depth = 24;

inline constexpr std::size_t node_width = 16;

/// A node of a 16-wide BVH: its children's boxes, on the grid of their shape or of the whole file.
/// An unused box is inverted.
struct alignas(32) BvhNode {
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

BvhNode empty_node();

/// A node of the binary BVH that is collapsed into a wide one.
struct BinaryNode {
  /// Sets the rest from `below`, which are complete.
  void join();

  Aabb box;
  /// Null for a leaf.
  std::array<const BinaryNode*, 2> below = {};
  std::uint32_t leaf = 0;
  /// Of the triangles within the box, or 0 if it is not known.
  float surface = 0;
  /// The area of its leaves' boxes: by the SAH, what searching them costs.
  float leaf_area = 0;
  /// The least total area of the wide nodes under it, if it may fill up to i + 1 of its parent's
  /// child slots.
  std::array<float, node_width> costs = {};
  /// How many of those slots go to its first child, or 0 if it stays one node. The last entry is
  /// for the slots of its own wide node.
  std::array<std::uint8_t, node_width> first_slots = {};
};

/// They stay where they are.
using BinaryNodes = std::deque<BinaryNode, ScratchAllocator<BinaryNode>>;

/// The wide nodes of a binary BVH, before they are given memory. The root is first.
class WideNodes {
 public:
  /// Gives a child's word from its leaf's number and its node's.
  using Refer = std::function<std::uint32_t(std::uint32_t, std::size_t)>;

  WideNodes(const BinaryNode* root, const Context& context)
      : waiting_(1, root, context), wide_(context) {}

  /// Finds up to so many more. False once all are found.
  bool extend(std::size_t count);
  std::size_t size() const { return wide_.size(); }
  void write(std::size_t id, BvhNode* nodes, const Refer& refer) const;

 private:
  struct WideNode {
    std::array<const BinaryNode*, node_width> branches;
    std::uint32_t count = 0;
    /// Where those of its children that are nodes start.
    std::uint32_t first_node = 0;

    void gather(const BinaryNode* branch, unsigned slots);
    void sort_by_occlusion();
  };

  Scratch<const BinaryNode*> waiting_;
  Scratch<WideNode> wide_;
};

/// Builds a small wide BVH quickly, with no spatial splits.
class BvhBuilder {
 public:
  struct Options {
    /// What a leaf is expected to hold, and the most that it can.
    std::uint32_t usual_leaf = 1;
    std::uint32_t largest_leaf = 1;
    /// Is called for each run that is short enough. If it makes a leaf, it returns its number.
    std::function<std::optional<std::uint32_t>(std::span<const PrimRef>)> make_leaf;
  };

  /// There is at least one item. They are reordered.
  BvhBuilder(std::span<PrimRef> items, const Options& options, const Context& context);

  std::size_t node_count() const { return wide_.size(); }
  void write(BvhNode* nodes, const WideNodes::Refer& refer) const;

 private:
  const BinaryNode* branch(std::span<PrimRef> items, std::span<PrimRef> spare, std::size_t depth,
                           const Options& options);

  /// A list takes far less code than a deque.
  std::conditional_t<is_small_build, std::list<BinaryNode, ScratchAllocator<BinaryNode>>,
                     BinaryNodes>
      branches_;
  Scratch<PrimRef> spare_;
  WideNodes wide_;
};

}  // namespace trilace::lace
