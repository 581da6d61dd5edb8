#include "cli/syntax.h"

#include <algorithm>

namespace trilace::cli {

std::vector<std::string> flags_of(std::string_view option) {
  if (option == "overwrite") return {"-f", "--force"};
  if (option == "quiet") return {"-q", "--quiet"};
  if (option == "threads") return {"-j", "--threads"};
  if (option == "help") return {"-h", "--help"};
  std::string flag = "--" + std::string(option);
  std::ranges::replace(flag, '_', '-');
  return {flag};
}

std::string operand_label(const Option& operand) {
  const bool spells_itself_out = operand.value_name.find(' ') != std::string::npos;
  if (spells_itself_out) return operand.value_name;
  return operand.repeats ? operand.value_name + "..." : operand.label;
}

std::string spell_as_flag(std::string_view option, std::string_view value) {
  if (!pipeline::type_of_option(option)) return "";
  return flags_of(option).front().append(value.empty() ? "" : " ").append(value);
}

}  // namespace trilace::cli
