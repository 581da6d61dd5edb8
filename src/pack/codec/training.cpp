#include "pack/codec/training.h"

#include <algorithm>
#include <array>
#include <cstdint>

namespace trilace::lace {
namespace {

#include "pack/codec/trained_tables.inc"

/// Each row is `count` digits and a space. Only the levels end up in the program.
template <unsigned count, std::size_t length>
constexpr auto levels_of(const char (&digits)[length]) {
  static_assert(length % (count + 1) == 1);
  std::array<std::uint8_t, length / (count + 1) * count> levels = {};
  for (std::size_t i = 0; i < levels.size(); ++i) {
    const char digit = digits[i + (i / count)];
    levels[i] = static_cast<std::uint8_t>(digit >= 'a'   ? digit - 'a' + 36
                                          : digit >= 'A' ? digit - 'A' + 10
                                                         : digit - '0');
  }
  return levels;
}

template <const auto& digits, unsigned count, std::size_t rows>
void fill(std::array<Cdf<count>, rows>& table) {
  static constexpr std::array<std::uint8_t, rows * count> all = levels_of<count>(digits);
  for (std::size_t row = 0; row < rows; ++row) {
    std::array<unsigned, count> levels;
    std::copy_n(&all[row * count], count, levels.begin());
    table[row] = Cdf<count>::of_levels(levels);
  }
}

struct Version1 : Training {
  Version1() {
    fill<move_levels>(cdfs.moves);
    fill<predictor_levels>(cdfs.predictors);
    fill<residual_levels>(cdfs.residuals);
    fill<number_levels>(cdfs.numbers);
    blends = trained_blends;
  }
};

}  // namespace

const Training& version_1_training() {
  static const Version1 training;
  return training;
}

}  // namespace trilace::lace
