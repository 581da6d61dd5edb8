// Numbers in text. Plain decimals, which are nearly all that meshes hold, take an inline path that
// reads eight digits at a time and is exact after Clinger, "How to Read Floating Point Numbers
// Accurately", PLDI 1990. Everything else goes to fast_float.
//
// The text must be followed by `file_padding` bytes that are not digits.

#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "core/byte_reader.h"

namespace trilace::io {

struct Decimal {
  double value = 0;
  /// What one step of the last digit written is worth: 0.01 for "1.50".
  double last_digit = 1;
};

inline bool is_digit(char c) { return static_cast<unsigned char>(c - '0') < 10; }

struct Digits {
  std::uint64_t value = 0;
  unsigned count = 0;
};

/// The digits at `text`, eight at most.
inline Digits leading_digits(const char* text) {
  std::uint64_t word = load<std::uint64_t>(text) ^ 0x3030303030303030;
  const std::uint64_t not_digits = ((word + 0x7676767676767676) | word) & 0x8080808080808080;
  const unsigned count = static_cast<unsigned>(std::countr_zero(not_digits)) / 8;
  if (count == 0) return {};
  word <<= 64 - (8 * count);
  word = (word * 2561) >> 8;
  word = ((word & 0x00FF00FF00FF00FF) * 6553601) >> 16;
  return {((word & 0x0000FFFF0000FFFF) * 42949672960001) >> 32, count};
}

/// Any number, with an exponent, a plus sign, "nan" or "inf". Returns its end, or null.
const char* parse_any_decimal(const char* text, const char* end, Decimal& number);

/// As `parse_any_decimal`, but quicker.
[[gnu::always_inline]] inline const char* parse_decimal(const char* text, const char* end,
                                                        Decimal& number) {
  static constexpr std::array<std::uint64_t, 9> shifts{1,      10,      100,      1000,     10000,
                                                       100000, 1000000, 10000000, 100000000};
  static constexpr std::array<double, 20> powers{1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,
                                                 1e7,  1e8,  1e9,  1e10, 1e11, 1e12, 1e13,
                                                 1e14, 1e15, 1e16, 1e17, 1e18, 1e19};
  static constexpr auto steps = [] {
    std::array<double, powers.size()> inverses{};
    for (std::size_t i = 0; i < powers.size(); ++i) inverses[i] = 1 / powers[i];
    return inverses;
  }();

  const auto negative = static_cast<std::uint64_t>(*text == '-');
  const char* at = text + negative;
  const char* const first_digit = at;
  std::uint64_t mantissa = 0;
  for (; is_digit(*at); ++at) mantissa = (mantissa * 10) + static_cast<unsigned>(*at - '0');
  auto digits = static_cast<std::size_t>(at - first_digit);
  std::size_t decimals = 0;
  if (*at == '.') {
    const Digits high = leading_digits(++at);
    mantissa = (mantissa * shifts[high.count]) + high.value;
    decimals = high.count;
    if (is_digit(at[decimals])) {
      const Digits low = leading_digits(at + 8);
      mantissa = (mantissa * shifts[low.count]) + low.value;
      decimals += low.count;
    }
    at += decimals;
    digits += decimals;
  }
  // A digit, an exponent or the '#' of "1.#INF" may still follow.
  const bool is_whole_number = *at <= ' ' || *at == ')';
  if (digits - 1 >= 19 || mantissa >> 53 != 0 || !is_whole_number) [[unlikely]] {
    return parse_any_decimal(text, end, number);
  }
  const double size = static_cast<double>(static_cast<std::int64_t>(mantissa)) / powers[decimals];
  number = {std::bit_cast<double>(std::bit_cast<std::uint64_t>(size) | (negative << 63)),
            steps[decimals]};
  return at;
}

/// An integer of up to 18 digits. Returns its end, or null.
const char* parse_any_integer(const char* text, std::int64_t& number);

/// As `parse_any_integer`, but quicker.
inline const char* parse_integer(const char* text, std::int64_t& number) {
  const Digits digits = leading_digits(text);
  if (digits.count - 1 >= 7) [[unlikely]] {
    return parse_any_integer(text, number);
  }
  number = static_cast<std::int64_t>(digits.value);
  return text + digits.count;
}

/// Three indices from `base` with a space between, and the end of the line: most of a text mesh.
/// Returns the start of the next line, or null for anything else or an index out of range.
inline const char* parse_plain_triangle(const char* text, std::uint64_t base,
                                        std::size_t vertex_count,
                                        std::array<std::uint32_t, 3>& corners) {
  for (std::size_t i = 0; i < 3; ++i) {
    const Digits digits = leading_digits(text);
    if (digits.count == 0 || digits.value - base >= vertex_count) return nullptr;
    corners[i] = static_cast<std::uint32_t>(digits.value - base);
    text += digits.count;
    if (i < 2 && *text++ != ' ') return nullptr;
  }
  if (*text == '\n') return text + 1;
  if (*text == ' ') ++text;
  if (*text == '\r') ++text;
  return *text == '\n' ? text + 1 : nullptr;
}

}  // namespace trilace::io
