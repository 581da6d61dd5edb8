#pragma once

#include <vector>

#include "pack/split.h"
#include "trilace/context.h"

namespace trilace::lace {

/// The first few cuts of a large set, chosen on a sample of it. Sorting items into districts takes
/// one pass, where each cut would take its own.
class Districts {
 public:
  /// A district gets at most `most` of the samples, unless no plane parts them.
  Districts(std::span<Item> samples, std::size_t most, const Context& context);

  std::uint32_t size() const { return size_; }

  std::uint32_t of(const FloatBox& box) const {
    const Float4 centre = box.low + box.high;
    const Branch* branch = branches_.data();
    while (branch->second != 0) {
      branch += centre[branch->cut.axis] < branch->cut.threshold ? 1 : branch->second;
    }
    return branch->district;
  }

 private:
  /// Its first side follows it, and its second is so many further. A district has neither.
  struct Branch {
    Cut cut;
    std::uint32_t second = 0;
    std::uint32_t district = 0;
  };

  void add(std::span<Item> samples, std::span<Item> spare, std::size_t most, int depth_left);

  std::vector<Branch> branches_;
  std::uint32_t size_ = 0;
};

}  // namespace trilace::lace
