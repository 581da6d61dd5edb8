#include "mutations.h"

#include <array>
#include <cstring>

namespace trilace::fuzz {
namespace {

/// The first word after a random place.
std::string_view any_word(std::string_view text, std::minstd_rand& random) {
  constexpr std::string_view breaks = " \t\r\n\",:;/=()[]{}";
  text.remove_prefix(random() % text.size());
  text.remove_prefix(std::min(text.size(), text.find_first_of(breaks)));
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(breaks)));
  return text.substr(0, text.find_first_of(breaks));
}

}  // namespace

void change_word(std::string& input, std::minstd_rand& random) {
  constexpr std::array edges{
      "0",          "1",     "2",     "3",          "4",          "-1",
      "255",        "65535", "65536", "2147483647", "2147483648", "4294967295",
      "4294967296", "1e18",  "1e38",  "-1e39",      "1e308",      "-1e308",
      "1e-320",     "0.5",   "nan",   "inf",        "null",       "18446744073709551615"};
  const std::string_view word = any_word(input, random);
  const std::string other(random() % 2 == 0 ? any_word(input, random)
                                            : edges[random() % edges.size()]);
  input.replace(static_cast<std::size_t>(word.data() - input.data()), word.size(), other);
}

void change_field(std::string& input, std::minstd_rand& random) {
  const std::size_t size = std::size_t{1} << random() % 3;
  if (input.size() < size) return;
  const std::uint64_t sign = std::uint64_t{1} << ((8 * size) - 1);
  const std::array<std::uint64_t, 6> values{0,        random() % 16, random() % 256,
                                            sign - 1, sign,          ~0ULL};
  std::memcpy(&input[random() % (input.size() / size) * size], &values[random() % values.size()],
              size);
}

}  // namespace trilace::fuzz
