#include "pipeline/options.h"

#include <fast_float/fast_float.h>
#include <fmt/core.h>

#include <cctype>
#include <charconv>
#include <cmath>

#include "core/checks.h"

namespace trilace::pipeline {
namespace {

/// Such as 65536, 512k, 256M, 1.5GB or 2GiB. Each unit is 1,024 of the last.
std::optional<std::size_t> parse_size(std::string_view text) {
  const std::size_t digits = std::min(text.size(), text.find_first_not_of("0123456789."));
  std::string unit;
  for (const char c : text.substr(digits))
    unit += static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  if (unit.ends_with('b')) unit.resize(unit.size() - (unit.size() == 3 && unit[1] == 'i' ? 2 : 1));
  const std::size_t power = unit.empty() ? 0 : std::string_view(" kmgt").find(unit[0], 1);
  if (unit.size() > 1 || power == std::string_view::npos) return std::nullopt;
  const double bytes =
      std::ldexp(parse_number(text.substr(0, digits)).value_or(0), 10 * static_cast<int>(power));
  if (bytes < 1 || bytes >= static_cast<double>(SIZE_MAX / 2)) return std::nullopt;
  return static_cast<std::size_t>(bytes);
}

bool has_sign(double number, Sign sign) {
  return sign == Sign::any || number > 0 || (sign == Sign::not_negative && number == 0);
}

template <class Target>
Option signed_number_option(std::string name, std::string value_name, std::string help,
                            Target& target, Sign sign) {
  const auto set = [&target, sign](std::string_view text) {
    const std::optional<double> number = parse_number(text);
    if (number) target = *number;
    return number && has_sign(*number, sign);
  };
  using Limits = std::numeric_limits<double>;
  const double least = sign == Sign::any        ? Limits::lowest()
                       : sign == Sign::positive ? Limits::denorm_min()
                                                : 0;
  Option option{std::move(name), Option::Type::number, std::move(value_name), std::move(help), set};
  option.range = {least, Limits::max()};
  return option;
}

}  // namespace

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
  const auto [stop, error] = fast_float::from_chars(text.data(), end, number);
  if (error != std::errc() || stop != end || !std::isfinite(number)) return std::nullopt;
  return number;
}

Option with_default(Option option, std::string value) {
  const std::size_t place = option.help.find("{}");
  if (place != std::string::npos && !value.empty()) option.help.replace(place, 2, value);
  option.default_value = std::move(value);
  return option;
}

Option as_operand(std::string label, Option option) {
  option.label = std::move(label);
  return option;
}

Option when_set(Option option, std::function<void()> after) {
  option.set = [set = std::move(option.set), after = std::move(after),
                is_flag = option.type == Option::Type::flag](std::string_view text) {
    if (!set(text)) return false;
    if (!is_flag || text == "yes") after();
    return true;
  };
  return option;
}

Option or_count(Option option, std::uint32_t least, std::uint32_t most,
                std::function<void(std::uint32_t)> set_count) {
  option.type = Option::Type::integer;
  option.range = {static_cast<double>(least), static_cast<double>(most)};
  option.value_name += fmt::format("{}{}..{}", option.choices.empty() ? "" : "|", least, most);
  option.set = [set_word = std::move(option.set), set_count = std::move(set_count), least,
                most](std::string_view text) {
    const std::optional<std::uint32_t> count = parse_count(text, least, most);
    if (count) set_count(*count);
    return count || (set_word && set_word(text));
  };
  return option;
}

Option file_operand(std::string name, std::string label, std::string help, Path& target) {
  return as_operand(std::move(label),
                    path_option(std::move(name), "FILE", std::move(help), target));
}

Option paths_option(std::string name, std::string value_name, std::string help,
                    std::vector<Path>& target) {
  return {.name = std::move(name),
          .type = Option::Type::path,
          .value_name = std::move(value_name),
          .help = std::move(help),
          .set = [&target](std::string_view text) { return !target.emplace_back(text).empty(); },
          .repeats = true};
}

Option flag(std::string name, std::string help, bool& target) {
  Option option = yes_or_no(std::move(name), std::move(help), target);
  option.type = Option::Type::flag;
  option.value_name.clear();
  option.choices.clear();
  return option;
}

Option count_option(std::string name, std::string help, std::uint32_t& target, std::uint32_t least,
                    std::uint32_t most) {
  return with_default(or_count({.name = std::move(name), .help = std::move(help)}, least, most,
                               [&target](std::uint32_t count) { target = count; }),
                      target >= least ? std::to_string(target) : "");
}

Option memory_option(std::string help, std::size_t& bytes) {
  return {"memory", Option::Type::size, "SIZE", std::move(help), [&bytes](std::string_view text) {
            bytes = parse_size(text).value_or(0);
            return bytes > 0;
          }};
}

Option number_option(std::string name, std::string value_name, std::string help, double& target,
                     Sign sign) {
  return with_default(
      signed_number_option(std::move(name), std::move(value_name), std::move(help), target, sign),
      std::isfinite(target) && has_sign(target, sign) ? fmt::format("{:g}", target) : "");
}

Option number_option(std::string name, std::string value_name, std::string help,
                     std::optional<double>& target, Sign sign) {
  return signed_number_option(std::move(name), std::move(value_name), std::move(help), target,
                              sign);
}

Result<void> set_options(std::span<const Option> options, std::span<const Argument> arguments) {
  for (const Argument& argument : arguments) {
    if (std::ranges::count(options, argument.name, &Option::name) == 0)
      return invalid_argument(fmt::format("there is no option '{}'", argument.name));
  }
  for (const Option& option : options) {
    bool is_given = false;
    for (const auto& [name, value] : arguments) {
      if (name != option.name) continue;
      is_given = true;
      // The system would cut a path short at a null character.
      if (value.find('\0') == std::string::npos && option.set(value)) continue;
      return invalid_argument(fmt::format("{}: takes {}, not '{}'", mention_option(name),
                                          option.value_name.empty() ? "yes|no" : option.value_name,
                                          printable(value)));
    }
    if (option.is_required() && !is_given)
      return invalid_argument(mention_option(option.name) + " is required");
  }
  return {};
}

}  // namespace trilace::pipeline
