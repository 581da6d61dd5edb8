#include "trilace/report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "trilace/result.h"

namespace trilace::pipeline {
namespace {

struct ToText {
  std::string operator()(std::monostate) const { return "none"; }
  std::string operator()(bool value) const { return value ? "yes" : "no"; }
  std::string operator()(Figure figure) const { return fmt::format("{:.3f}", figure.value); }
  std::string operator()(Length length) const { return fmt::format("{:.4g}", length.value); }
  std::string operator()(const std::string& text) const { return printable(text); }

  std::string operator()(std::uint64_t count) const {
    std::string digits = std::to_string(count);
    for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
    return digits;
  }

  std::string operator()(const std::vector<std::string>& names) const {
    constexpr std::size_t most_shown = 12;
    if (names.empty()) return "none";
    const auto end =
        names.begin() + static_cast<std::ptrdiff_t>(std::min(names.size(), most_shown));
    std::string text = printable(fmt::format("{}", fmt::join(names.begin(), end, ", ")));
    if (end != names.end()) text += fmt::format(" and {} more", names.end() - end);
    return text;
  }

  template <class Number>
  std::string operator()(const std::vector<Number>& numbers) const {
    return fmt::format("{}", fmt::join(numbers, " "));
  }
};

void add_lost_content(const Report& report, std::vector<std::string>& lines) {
  const auto not_kept = report.get<std::vector<std::string>>("not_kept");
  if (not_kept && !not_kept->empty())
    lines.push_back(fmt::format("{}: not kept: {}", report.title, fmt::join(*not_kept, ", ")));
  for (const Report::Fact& fact : report.facts) {
    // A count has a label only if it is not 0.
    if ((fact.key == "collapsed" || fact.key == "dropped") && !fact.label.empty()) {
      lines.push_back(fmt::format("{}: {}{}: {}", report.title,
                                  fact.label.starts_with("triangles") ? "" : "triangles ",
                                  fact.label, to_text(fact.value)));
    }
  }
  for (const Report& item : report.items) add_lost_content(item, lines);
}

}  // namespace

std::vector<Report::Fact> Report::data() const {
  std::vector<Fact> keyed = facts;
  std::erase_if(keyed, [](const Fact& fact) { return fact.key.empty(); });
  for (const Change& change : changes) {
    keyed.push_back({change.key + "_before", "", change.before});
    keyed.push_back({change.key + "_after", "", change.after});
  }
  return keyed;
}

void spell_messages(
    Report& report,
    const std::function<std::string(std::string_view name, std::string_view value)>& spell) {
  for (auto* const messages : {&report.warnings, &report.errors, &report.advice}) {
    for (std::string& message : *messages) message = spell_options(message, spell);
  }
  for (Report& item : report.items) spell_messages(item, spell);
}

std::vector<std::string> losses(const Report& report) {
  const std::set<std::string_view> advice(report.advice.begin(), report.advice.end());
  std::vector<std::string> lines = report.warnings;
  std::erase_if(lines, [&](const std::string& warning) {
    return advice.contains(warning) || warning.ends_with(": there are no triangles");
  });
  add_lost_content(report, lines);
  return lines;
}

std::string printable(std::string_view text) {
  std::string shown;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    shown += byte < 0x20 || byte == 0x7F ? fmt::format("\\x{:02x}", byte) : std::string(1, c);
  }
  return shown;
}

std::string to_text(const Report::Value& value) { return std::visit(ToText{}, value); }

std::string to_text(const Report& report) {
  std::size_t width = 0;
  for (const auto& change : report.changes) width = std::max(width, change.label.size());
  for (const auto& fact : report.facts) width = std::max(width, fact.label.size());

  std::string text;
  for (std::size_t i = 0; report.listing && i < report.listing->size; ++i) {
    text += report.listing->text(i);
  }
  for (const Report& item : report.items) text += to_text(item);
  if (!report.title.empty()) text += printable(report.title) + "\n";
  const auto add_row = [&](std::string_view label, std::string_view before,
                           std::string_view after) {
    text += fmt::format("  {:{}}  {:>13}  {:>13}\n", label, width, before, after);
  };
  if (!report.changes.empty()) add_row("", "before", "after");
  for (const auto& change : report.changes) {
    add_row(change.label, to_text(change.before), to_text(change.after));
  }
  for (const auto& fact : report.facts) {
    if (fact.label.empty()) continue;
    text += fmt::format("  {:{}}  {}\n", fact.label, width, to_text(fact.value));
  }
  return text;
}

}  // namespace trilace::pipeline
