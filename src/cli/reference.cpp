// docs/options.md, which a test holds to this.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cli/syntax.h"

namespace trilace::cli {
namespace {

/// Text that stays in one cell of a table, even within a code span.
std::string table_cell(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '|') escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string spelling(const Option& argument) {
  if (argument.is_operand()) return operand_label(argument);
  return fmt::format("{}{}{}", fmt::join(flags_of(argument.name), ", "),
                     argument.value_name.empty() ? "" : " ", argument.value_name);
}

std::string table_row(const Option& argument) {
  return fmt::format("| `{}` | {} |\n", table_cell(spelling(argument)), table_cell(argument.help));
}

constexpr std::string_view table_head = "| argument | effect |\n|---|---|\n";

std::string table_of(std::span<const Option> arguments) {
  std::string text(table_head);
  for (const Option& argument : arguments) text += table_row(argument);
  return text;
}

/// An option that an earlier verb has, word for word, is only named.
std::string verb_section(std::span<const Verb> earlier, const Verb& verb) {
  std::string usage = "trilace " + verb.name;
  std::string operands;
  std::string rows;
  std::vector<std::vector<std::string>> shared(earlier.size());
  for (const Option& argument : verb.call.options) {
    const std::string row = table_row(argument);
    if (argument.is_operand()) {
      usage += " " + operand_label(argument);
      operands += row;
      continue;
    }
    const auto first = std::ranges::find_if(earlier, [&](const Verb& other) {
      return std::ranges::count(other.call.options, row, table_row) != 0;
    });
    if (first == earlier.end()) {
      rows += row;
    } else {
      shared[static_cast<std::size_t>(first - earlier.begin())].push_back(
          flags_of(argument.name).back());
    }
  }
  std::string text = fmt::format("\n## {}\n`{}`: {}.\n\n{}{}", verb.name, usage, verb.help,
                                 table_head, operands + rows);
  for (std::size_t i = 0; i < earlier.size(); ++i) {
    if (shared[i].empty()) continue;
    text +=
        fmt::format("\nAs in [{0}](#{0}): `{1}`.\n", earlier[i].name, fmt::join(shared[i], "`, `"));
  }
  return text;
}

}  // namespace

std::string markdown_reference(const Syntax& syntax) {
  std::string page = fmt::format(
      "<!-- Written by `trilace --generate markdown`. -->\n# Verbs and options\n"
      "[The command](commands.md) explains what the verbs do. Python and JavaScript take the same\n"
      "options, with `--max-error` as `max_error` and as `maxError`, and `-f` as `overwrite`.\n\n"
      "## Every verb\n{}\n## In place of a verb\n{}",
      table_of(syntax.common), table_of(syntax.alone));
  for (std::size_t i = 0; i < syntax.verbs.size(); ++i) {
    page += verb_section(syntax.verbs.first(i), syntax.verbs[i]);
  }
  return page;
}

}  // namespace trilace::cli
