#pragma once

#include "pack/codec/streams.h"

namespace trilace::lace {

/// Codes numbers by the width that each is expected to have. It needs no training.
class NumberModel {
 public:
  NumberModel() {
    for (unsigned width = 0; width < 16; ++width) odds_[width] = Odds<16>::peaked_at(width);
    wider_.fill(odds_[0]);
  }

  template <class Stream>
  std::uint32_t code(Stream& stream, unsigned expected_width, std::uint32_t value) {
    return code_number(stream, odds_[std::min(expected_width, 15U)], wider_, value);
  }

 private:
  std::array<Odds<16>, 16> odds_;
  std::array<Odds<16>, 2> wider_;
};

/// A difference that has wrapped round at 32 bits, folded.
inline std::uint32_t fold_wrapped(std::uint32_t difference) {
  return static_cast<std::uint32_t>(fold(static_cast<std::int32_t>(difference)));
}
inline std::uint32_t unfold_wrapped(std::uint32_t folded) {
  return static_cast<std::uint32_t>(unfold(folded));
}

}  // namespace trilace::lace
