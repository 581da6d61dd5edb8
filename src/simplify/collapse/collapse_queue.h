#pragma once

#include <bit>

#include "core/scratch.h"

namespace trilace::simplifier {

/// A priority queue of buckets, each a quarter of an octave of cost, and each first in, first out.
/// Beside a heap it is quicker, keeps to the order of memory, and thins a flat region evenly.
class CollapseQueue {
 public:
  struct Entry {
    std::uint32_t a;
    std::uint32_t b;
    /// The number of collapses before it was made.
    std::uint32_t time;
    /// How often it has failed. If a is b, the entry is for removing this component instead.
    std::uint32_t extra;
  };

  static constexpr std::uint32_t block_size = 63;
  struct Batch {
    std::array<Entry, block_size> entries;
    std::uint32_t size;
  };

  static constexpr int bucket_shift = 21;
  static constexpr std::uint32_t bucket_count = 1U << (31 - bucket_shift);

  explicit CollapseQueue(std::size_t expected, const Context& context)
      : buckets_(bucket_count, Bucket{}, context), blocks_(context) {
    blocks_.reserve((expected / block_size) + 64);
  }

  /// `cost` is not negative.
  static std::uint32_t bucket_of(float cost) {
    return (std::bit_cast<std::uint32_t>(cost) >> bucket_shift) % bucket_count;
  }
  /// That of the last entry taken.
  std::uint32_t current() const { return current_; }
  bool is_bucket_done() const { return buckets_[current_].first == none; }
  /// Lets an empty queue take cheap entries again.
  void rewind() { current_ = 0; }

  /// An entry that is cheaper than the current bucket joins that.
  void push(const Entry& entry, std::uint32_t number) {
    Bucket& bucket = buckets_[std::max(number, current_)];
    if (bucket.filled == block_size) grow(bucket);
    blocks_[bucket.last].entries[bucket.filled++] = entry;
  }

  /// Takes some of the cheapest entries, and keeps those that are wanted. False if none is left.
  template <class IsWanted>
  bool pop(Batch& batch, const IsWanted& is_wanted) {
    while (current_ < bucket_count && buckets_[current_].first == none) ++current_;
    if (current_ == bucket_count) return false;
    Bucket& bucket = buckets_[current_];
    const std::uint32_t size = bucket.first == bucket.last ? bucket.filled : block_size;
    std::uint32_t kept = 0;
    for (const Entry& entry : std::span(blocks_[bucket.first].entries).first(size)) {
      batch.entries[kept] = entry;
      kept += is_wanted(entry) ? 1U : 0U;
    }
    batch.size = kept;
    shrink(bucket);
    return true;
  }

 private:
  static constexpr std::uint32_t none = 0xFFFFFFFF;

  struct Block {
    std::array<Entry, block_size> entries;
    std::uint32_t next;
  };

  struct Bucket {
    std::uint32_t first = none;
    std::uint32_t last = none;
    std::uint32_t filled = block_size;
  };

  void grow(Bucket& bucket) {
    std::uint32_t block = unused_;
    if (block == none) {
      block = static_cast<std::uint32_t>(blocks_.size());
      blocks_.resize(blocks_.size() + 1);
    } else {
      unused_ = blocks_[block].next;
    }
    (bucket.first == none ? bucket.first : blocks_[bucket.last].next) = block;
    bucket.last = block;
    bucket.filled = 0;
  }

  void shrink(Bucket& bucket) {
    const std::uint32_t block = bucket.first;
    if (block == bucket.last) {
      bucket = {};
    } else {
      bucket.first = blocks_[block].next;
    }
    blocks_[block].next = std::exchange(unused_, block);
  }

  Scratch<Bucket> buckets_;
  Scratch<Block> blocks_;
  std::uint32_t unused_ = none;
  std::uint32_t current_ = 0;
};

}  // namespace trilace::simplifier
