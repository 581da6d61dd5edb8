#include "formats/csv/row_header.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "formats/common/text_cursor.h"
#include "formats/csv/row_fields.h"

namespace trilace::io {
namespace row_header {
namespace {

struct Synonyms {
  std::string_view name;
  std::string_view others;
};

/// '*' stands for x, y or z.
constexpr std::array<Synonyms, 7> synonyms{{
    {"o*", " origin* org* start* from* position* pos* p* * "},
    {"d*", " direction* dir* "},
    {"tmax", " maxt t tfar far max limit range length distance maxdistance maxdist maxlength "},
    {"*", " position* pos* point* p* center* centre* c* "},
    {"*0", " min* *min "},
    {"*1", " max* *max "},
    {"radius", " r "},
}};

/// Titles that are surely not of a number which a query needs.
constexpr std::string_view labels = " id index no number ray rayid name label tag note notes ";

/// "originx" of "Origin_X (mm)".
std::string plain_title(std::string_view title) {
  std::string plain = lower_case(std::string(title.substr(0, title.find_first_of("(["))));
  std::erase_if(plain, [](char c) { return !is_digit(c) && (c < 'a' || c > 'z'); });
  return plain;
}

bool is_listed(std::string_view word, std::string_view list) {
  return has(list, std::string(" ").append(word).append(" "));
}

bool is_synonym(std::string_view title, std::string_view name) {
  for (const char axis : {'x', 'y', 'z'}) {
    const auto on_axis = [axis](std::string_view pattern) {
      std::string words(pattern);
      std::ranges::replace(words, '*', axis);
      return words;
    };
    for (const auto& [own, others] : synonyms) {
      if (on_axis(own) == name) return is_listed(title, on_axis(others));
    }
  }
  return false;
}

/// The fields whose title is the name; if there are none, those that start with it as a word, as
/// "x east" does; and else those with a synonym.
std::vector<std::size_t> fields_named(std::span<const std::string_view> titles,
                                      std::string_view column) {
  const std::string name = plain_title(column);
  std::array<std::vector<std::size_t>, 3> found;
  for (std::size_t i = 0; i < titles.size(); ++i) {
    const std::string title = plain_title(titles[i]);
    if (title == name) found[0].push_back(i);
    if (plain_title(titles[i].substr(0, titles[i].find(' '))) == name) found[1].push_back(i);
    if (is_synonym(title, name)) found[2].push_back(i);
  }
  if (!found[0].empty()) return found[0];
  return found[found[1].empty() ? 2 : 1];
}

}  // namespace
}  // namespace row_header

RowLayout plain_layout(const RowShape& shape) {
  const std::size_t width = shape.required + shape.optional_defaults.size();
  RowLayout layout{std::vector<std::size_t>(width), width};
  std::iota(layout.fields.begin(), layout.fields.end(), 0);
  return layout;
}

std::optional<RowLayout> layout_by_name(std::span<const std::string_view> titles,
                                        const RowShape& shape) {
  if (shape.names.empty()) return std::nullopt;
  RowLayout layout{{}, titles.size()};
  const auto is_taken = [&](std::size_t field) {
    return std::ranges::count(layout.fields, field) > 0;
  };
  for (const std::string_view name : shape.names) {
    const std::vector<std::size_t> named = row_header::fields_named(titles, name);
    const bool is_optional = layout.fields.size() >= shape.required;
    if (named.empty() ? !is_optional : named.size() > 1 || is_taken(named[0])) return std::nullopt;
    layout.fields.push_back(named.empty() ? RowLayout::absent : named[0]);
  }
  for (std::size_t field = 0; field < titles.size(); ++field) layout.has_others |= !is_taken(field);
  const std::size_t next = shape.required;
  if (next < std::min(titles.size(), layout.fields.size()) &&
      layout.fields[next] == RowLayout::absent && !is_taken(next) &&
      !row_header::is_listed(row_header::plain_title(titles[next]), row_header::labels)) {
    layout.doubtful_title = titles[next];
    layout.doubtful_field = next;
  }
  return layout;
}

Result<RowLayout> layout_by_place(std::span<const std::string_view> titles, const RowShape& shape) {
  RowLayout layout = plain_layout(shape);
  // Titles that hold blanks or span columns do not line up with the fields, so only their order is
  // checked.
  const bool has_title_a_column =
      titles.size() >= shape.required && titles.size() <= layout.most_fields;
  if (has_title_a_column) layout.most_fields = titles.size();
  std::size_t earliest = 0;
  for (std::size_t column = 0; column < shape.names.size(); ++column) {
    const std::vector<std::size_t> named = row_header::fields_named(titles, shape.names[column]);
    if (named.empty() || (has_title_a_column && std::ranges::count(named, column) > 0)) continue;
    if (has_title_a_column || named.back() < earliest) {
      return Error{ErrorKind::bad_input,
                   fmt::format("the header has {} in column {}; it must name each of {} once, or "
                               "keep that order",
                               excerpt(titles[named[0]]), named[0] + 1,
                               fmt::join(std::span(shape.names).first(shape.required), ", "))};
    }
    earliest = named[0];
  }
  return layout;
}

}  // namespace trilace::io
