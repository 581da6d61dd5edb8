// Walks a tree nearest box first, for any probe that can give eight boxes a distance.
//
// Nothing is sorted. A box's key is its distance with its lane in the low bits, so the least key
// names the next child, and the rest wait on the stack as one vector.

#if defined(TRILACE_PACK_QUERY_WALK_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TRILACE_PACK_QUERY_WALK_INL_H
#undef TRILACE_PACK_QUERY_WALK_INL_H
#else
#define TRILACE_PACK_QUERY_WALK_INL_H
#endif

#include <hwy/highway.h>

#include "pack/query/search.h"

HWY_BEFORE_NAMESPACE();
namespace trilace::lace::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::CappedTag<float, 8> floats;
inline constexpr hn::RebindToSigned<decltype(floats)> ints;
inline constexpr hn::RebindToUnsigned<decltype(floats)> words;
inline constexpr std::size_t lanes = hn::MaxLanes(floats);
/// The vectors that eight lanes take.
inline constexpr std::size_t pieces = 8 / lanes;

using Floats = hn::Vec<decltype(floats)>;
using Ints = hn::Vec<decltype(ints)>;
using Words = hn::Vec<decltype(words)>;

/// Distances are never negative, so they order as integers do.
inline std::int32_t key_of(double distance) {
  return std::bit_cast<std::int32_t>(static_cast<float>(std::min(distance, 1e38)));
}

/// The stack of a walk. A key of all ones is a box that is missed, or has been visited.
class Waiting {
 public:
  bool is_empty() const { return size_ == 0; }

  /// Of the probe's boxes in this node. False if it reaches none.
  template <class Probe>
  HWY_INLINE bool test(const Probe& probe, const Node* node, Words (&keys)[pieces]) {
    bool misses_all = true;
    for (std::size_t i = 0; i < pieces; ++i) {
      Ints near;
      Ints far;
      probe.measure(*node, i * lanes, near, far);
      const auto misses = hn::Gt(near, far);
      const Ints key = hn::Or(hn::And(near, hn::Set(ints, ~7)),
                              hn::Iota(ints, static_cast<std::int32_t>(i * lanes)));
      keys[i] = hn::BitCast(words, hn::Or(key, hn::VecFromMask(ints, misses)));
      misses_all &= hn::AllTrue(ints, misses);
    }
    return !misses_all;
  }

  /// Returns the least key, and leaves the others waiting.
  HWY_INLINE std::int32_t take_least(const Node* node, const Words (&keys)[pieces]) {
    Words least_key = keys[0];
    std::size_t count = 0;
    for (std::size_t i = 0; i < pieces; ++i) {
      least_key = hn::Min(least_key, keys[i]);
      count += hn::CountTrue(ints, hn::Gt(hn::BitCast(ints, keys[i]), hn::Set(ints, -1)));
    }
    least_key = hn::MinOfLanes(words, least_key);
    for (std::size_t i = 0; i < pieces; ++i) {
      hn::Store(hn::Or(keys[i], hn::VecFromMask(words, hn::Eq(keys[i], least_key))), words,
                &keys_[size_][i * lanes]);
    }
    nodes_[size_] = node;
    size_ += count > 1 ? 1 : 0;
    return static_cast<std::int32_t>(hn::GetLane(least_key));
  }

  HWY_INLINE const Node* pop(Words (&keys)[pieces]) {
    --size_;
    for (std::size_t i = 0; i < pieces; ++i) keys[i] = hn::Load(words, &keys_[size_][i * lanes]);
    return nodes_[size_];
  }

  HWY_INLINE void cut_to(std::size_t size) { size_ = size; }
  std::size_t size() const { return size_; }

 private:
  static constexpr std::size_t capacity = ((most_levels + 1) * most_tree_depth) + 1;

  std::size_t size_ = 0;
  const Node* nodes_[capacity];
  alignas(32) std::uint32_t keys_[capacity][8];
};

/// Calls `probe.reach(slot, next)` for each slot of level 0 and `probe.reach(word)` for each leaf
/// within `probe.limit`. The first may set `next` to a tree to walk at once. Returns false as soon
/// as one of them does, or on an error.
template <class Probe>
HWY_INLINE bool walk(Slot& root, Probe& probe) {
  Waiting waiting;
  const Node* node = nullptr;
  const auto enter = [&](Slot& slot) HWY_ATTR {
    node = slot.level > 0 ? probe.search.enter_directory(slot) : nullptr;
    return slot.level > 0 ? node != nullptr : probe.reach(slot, node);
  };
  if (!enter(root)) return false;
  while (true) {
    Words keys[pieces];
    std::int32_t key = 0;
    if (node != nullptr && waiting.test(probe, node, keys)) {
      key = waiting.take_least(node, keys);
    } else {
      while (true) {
        if (waiting.is_empty()) return true;
        node = waiting.pop(keys);
        const std::size_t size = waiting.size();
        key = waiting.take_least(node, keys);
        if (key <= probe.limit) break;
        waiting.cut_to(size);
      }
    }
    const std::uint32_t child = node->children[static_cast<std::size_t>(key & 7)];
    const char* const target = reinterpret_cast<const char*>(node);
    if (child % 4 == node_child) {
      node = reinterpret_cast<const Node*>(target + child);
    } else if (child % 4 == leaf_child) {
      if (!probe.reach(child)) return false;
      node = nullptr;
    } else if (!enter(*reinterpret_cast<Slot*>(const_cast<char*>(target + child - slot_child)))) {
      return false;
    }
  }
}

}  // namespace trilace::lace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
