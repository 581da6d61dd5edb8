// Items are sorted by the Morton codes of their centers, and cut wherever the highest bit changes,
// after Lauterbach and others, "Fast BVH Construction on GPUs", 2009.
//
// Unlike the paper, items that share a code get new codes within their own bounds. So 30 bits serve
// a teapot in a stadium too.

#include "pack/write/linear_bvh.h"

#include <utility>

#include "core/morton.h"

namespace trilace::lace {

class LinearBvh::Builder {
 public:
  Builder(LinearBvh& tree, const BoxesOf& boxes_of, const Context& context)
      : tree_(tree), boxes_of_(boxes_of), context_(context), codes_(tree.ids_.size(), context) {}

  /// Adds the subtree over the items from `first` to `end`, and returns its box.
  Aabb add(std::uint32_t first, std::uint32_t end) {
    const std::size_t own = tree_.nodes_.size();
    Node node{{}, 0, first};
    tree_.nodes_.push_back(node);
    if (end - first <= most_leaf_items) {
      node.count = end - first;
      for_each_box(first, end, [&](std::uint32_t, const Aabb& box) { node.box.add(box); });
    } else {
      const std::uint32_t middle = split(first, end);
      node.box = add(first, middle);
      node.box.add(add(middle, end));
    }
    node.skip = static_cast<std::uint32_t>(tree_.nodes_.size());
    tree_.nodes_[own] = node;
    return node.box;
  }

 private:
  template <class Visit>
  void for_each_box(std::uint32_t first, std::uint32_t end, const Visit& visit) {
    while (first < end) {
      const std::uint32_t count = std::min(end - first, most_leaf_items);
      boxes_of_(std::span(tree_.ids_).subspan(first, count), boxes_.data());
      for (std::uint32_t i = 0; i < count; ++i) visit(first++, boxes_[i]);
    }
  }

  std::uint32_t split(std::uint32_t first, std::uint32_t end) {
    const bool is_root = end - first == codes_.size();
    if (is_root || codes_[first] == codes_[end - 1]) sort(first, end);
    const std::uint32_t differing = std::bit_floor(codes_[first] ^ codes_[end - 1]);
    if (differing == 0) return first + ((end - first) / 2);
    const auto middle =
        std::partition_point(codes_.data() + first, codes_.data() + end,
                             [&](std::uint32_t code) { return (code & differing) == 0; });
    return static_cast<std::uint32_t>(middle - codes_.data());
  }

  void sort(std::uint32_t first, std::uint32_t end) {
    Aabb centers;
    for_each_box(first, end, [&](std::uint32_t, const Aabb& box) {
      centers.add({box.low + box.high, box.low + box.high});
    });
    const Float4 sides = centers.high - centers.low;
    const float scale = 1023.5F / std::max({sides[0], sides[1], sides[2], 0x1p-100F});
    std::array<std::array<std::uint32_t, 1024>, 3> starts = {};
    for_each_box(first, end, [&](std::uint32_t i, const Aabb& box) {
      const Float4 place = (box.low + box.high - centers.low) * scale;
      std::uint32_t code = 0;
      for (unsigned axis = 0; axis < 3; ++axis)
        code |= morton_spread[static_cast<std::uint32_t>(place[axis])] << axis;
      codes_[i] = code;
      for (unsigned digit = 0; digit < 3; ++digit) ++starts[digit][(code >> (10 * digit)) & 1023];
    });

    Scratch<std::uint32_t> spare(2 * std::size_t{end - first}, context_);
    std::array from{&codes_[first], &tree_.ids_[first]};
    std::array to{spare.data(), &spare[end - first]};
    for (unsigned digit = 0; digit < 3; ++digit, std::swap(from, to)) {
      std::uint32_t total = 0;
      for (std::uint32_t& start : starts[digit]) start = std::exchange(total, total + start);
      for (std::uint32_t i = 0; i < end - first; ++i) {
        const std::uint32_t place = starts[digit][(from[0][i] >> (10 * digit)) & 1023]++;
        to[0][place] = from[0][i];
        to[1][place] = from[1][i];
      }
    }
    for (std::size_t k = 0; k < 2; ++k) std::copy_n(from[k], end - first, to[k]);
  }

  LinearBvh& tree_;
  const BoxesOf& boxes_of_;
  const Context& context_;
  Scratch<std::uint32_t> codes_;
  std::array<Aabb, most_leaf_items> boxes_;
};

LinearBvh::LinearBvh(Scratch<std::uint32_t> ids, const BoxesOf& boxes_of, const Context& context)
    : ids_(std::move(ids)), nodes_(context) {
  if (ids_.empty()) return;
  nodes_.reserve(ids_.size() / 8);
  Builder(*this, boxes_of, context).add(0, static_cast<std::uint32_t>(ids_.size()));
}

}  // namespace trilace::lace
