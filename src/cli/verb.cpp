#include "cli/verb.h"

#include <charconv>
#include <cmath>

namespace trilace::cli {

std::optional<std::uint32_t> parse_count(std::string_view text, std::uint32_t least,
                                         std::uint32_t most) {
  std::uint32_t count = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, count);
  if (error != std::errc() || stop != end || count < least || count > most) return std::nullopt;
  return count;
}

std::optional<double> parse_number(std::string_view text) {
  double number = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (error != std::errc() || stop != end || !std::isfinite(number)) return std::nullopt;
  return number;
}

Argument number_option(std::string name, std::string value_name, std::string help, double& target,
                       Sign sign) {
  const auto take = [&target, sign](std::string_view text) {
    const std::optional<double> number = parse_number(text);
    target = number.value_or(target);
    return number &&
           (sign == Sign::any || target > 0 || (sign == Sign::not_negative && target == 0));
  };
  return {std::move(name), std::move(value_name), std::move(help), take};
}

Argument flag(std::string name, std::string help, bool& target) {
  return {std::move(name), "", std::move(help),
          [&target](std::string_view) { return target = true; }};
}

Argument yes_or_no(std::string name, std::string help, bool& target) {
  return choice_option<bool>(std::move(name), std::move(help), target,
                             {{"yes", true}, {"no", false}});
}

Argument count_option(std::string name, std::string help, std::uint32_t& target,
                      std::uint32_t least, std::uint32_t most) {
  const auto take = [&target, least, most](std::string_view text) {
    const std::optional<std::uint32_t> count = parse_count(text, least, most);
    target = count.value_or(target);
    return count.has_value();
  };
  return {std::move(name), std::to_string(least) + ".." + std::to_string(most), std::move(help),
          take};
}

}  // namespace trilace::cli
