#include "io/row_parser.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/try.h"
#include "io/text_cursor.h"

namespace trilace::io {
namespace {

Error bad_row(std::string cause) { return {ErrorKind::bad_input, std::move(cause)}; }

bool is_letter(char c) { return static_cast<unsigned char>((c | 0x20) - 'a') < 26; }

std::optional<double> parse_whole(std::string_view text) {
  const char* const end = text.data() + text.size();
  Decimal number;
  if (parse_decimal(text.data(), end, number) != end) return std::nullopt;
  return number.value;
}

/// Not a number, nor a mistyped or failed one.
bool is_title(std::string_view field) {
  const std::string_view before_letters(field.begin(), std::ranges::find_if(field, is_letter));
  return field.empty() || (std::ranges::none_of(before_letters, is_digit) &&
                           !field.starts_with('#') && !parse_whole(field));
}

/// "X" of "X (mm)".
std::string_view first_word(std::string_view title) {
  const auto is_of_word = [](char c) { return is_letter(c) || is_digit(c) || c == '_'; };
  const auto* const start = std::ranges::find_if(title, is_of_word);
  return {start, std::find_if_not(start, title.end(), is_of_word)};
}

/// The separator that Excel's line "sep=;" names, or 0.
char separator_named_by(std::string_view line) {
  if (line.starts_with('"')) line.remove_prefix(1);
  return line.size() > 4 && is_keyword(line.substr(0, 4), "sep=") ? line[4] : '\0';
}

/// A word of a line such as "1,5 2,5" or "1,234.5, 2", in which a comma may be part of a number.
std::string_view find_number_with_comma(std::string_view content) {
  while (!content.empty()) {
    std::string_view word = content.substr(0, content.find_first_of(" \t"));
    content.remove_prefix(std::min(word.size() + 1, content.size()));
    if (word.ends_with(',')) word.remove_suffix(1);
    if (has_decimal_comma(word) || has_thousands(word, ',')) return word;
  }
  return {};
}

/// "1,050" of "1,050,2,3": no number is written with such a zero in front.
std::string_view find_cut_thousands(std::span<const std::string_view> fields, char separator) {
  for (std::size_t i = 1; i < fields.size(); ++i) {
    const std::string_view both(fields[i - 1].begin(), fields[i].end());
    if (fields[i].starts_with('0') && has_thousands(both, separator)) return both;
  }
  return {};
}

Error thousands_error(std::string_view number) {
  return bad_row(
      fmt::format("{} has a thousands separator; save the list without", excerpt(number)));
}

Error not_a_number(std::string_view field, std::string_view column, char separator) {
  if (std::ranges::any_of(std::string_view(",. '"),
                          [&](char mark) { return has_thousands(field, mark); })) {
    return thousands_error(field);
  }
  const bool is_mixed = separator == ',' && has(field, ' ') && is_digit(field.back());
  return bad_row(fmt::format("expected a number for {} but found {}{}", column, excerpt(field),
                             is_mixed ? "; separate with commas or with blanks, not both" : ""));
}

}  // namespace

RowParser::RowParser(const RowShape& shape, bool allows_header)
    : shape_(shape),
      width_(shape.required + shape.optional_defaults.size()),
      allows_header_(allows_header),
      most_columns_(width_) {}

std::string RowParser::column_name(std::size_t column) const {
  if (shape_.names.empty()) return fmt::format("column {}", column + 1);
  return std::string(shape_.names[column]);
}

Result<void> RowParser::read_header() {
  has_header_ = true;
  // Titles that hold blanks, or span columns, say nothing by their place but still by their order.
  const std::size_t count = row_.fields.size();
  const bool has_title_a_column = count >= shape_.required && count <= width_;
  if (has_title_a_column) most_columns_ = count;
  std::size_t earliest = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const std::string_view word = first_word(row_.fields[i]);
    const auto name =
        std::ranges::find_if(shape_.names, [&](auto each) { return is_keyword(word, each); });
    if (name == shape_.names.end()) continue;
    const auto column = static_cast<std::size_t>(name - shape_.names.begin());
    if (column < earliest || (has_title_a_column && column != i)) {
      return bad_row(fmt::format("the header has {} in column {}; the columns must be {}",
                                 excerpt(word), i + 1, fmt::join(shape_.names, ", ")));
    }
    earliest = column;
  }
  return {};
}

Result<void> RowParser::settle_separator() {
  if (row_.separator == '\t' && has(row_.content, ' ')) {
    // In "1 2 3<tab>4 5 6" a tab is one more blank.
    const auto has_space = [](std::string_view field) { return has(field, ' '); };
    const auto is_grouped = [](std::string_view field) { return has_thousands(field, ' '); };
    if (std::ranges::any_of(row_.fields, has_space) &&
        std::ranges::none_of(row_.fields, is_grouped)) {
      row_.split_at(' ');
    }
  }
  const std::string_view text = trimmed(row_.content);
  const bool may_cut_numbers = row_.separator == ',' || row_.separator == ' ';
  if (may_cut_numbers && has(text, ',') && (has(text, ' ') || has(text, '\t'))) {
    const std::string_view number = find_number_with_comma(row_.content);
    if (!number.empty()) {
      return bad_row(
          fmt::format("{} may be one number or more; write decimal points and no "
                      "thousands separators, or separate with semicolons",
                      excerpt(number)));
    }
  }
  if (row_.fields.size() > shape_.required && may_cut_numbers) {
    const std::string_view number = find_cut_thousands(row_.fields, row_.separator);
    if (!number.empty()) return thousands_error(number);
  }
  return {};
}

Result<void> RowParser::check_count() const {
  const std::size_t count = row_.fields.size();
  if (count < shape_.required) {
    return bad_row(fmt::format("expected {} numbers but found {}: {} is missing", shape_.required,
                               count, column_name(count)));
  }
  if (count <= most_columns_) return {};
  return bad_row(fmt::format("expected {}{} numbers{} but found {}",
                             most_columns_ == shape_.required ? "" : "at most ", most_columns_,
                             most_columns_ == width_ ? "" : ", as in the header,", count));
}

std::optional<double> RowParser::read_decimal_comma(std::string_view field) {
  if (!has_decimal_comma(field)) return std::nullopt;
  if (first_with_comma_.empty()) first_with_comma_ = field;
  // Spreadsheets separate with semicolons because the comma is their decimal mark.
  if (row_.separator == ';' || !has_thousands(field, ',')) comma_is_decimal_ = true;
  respelled_.assign(field).append(file_padding, '\0');
  respelled_[field.find(',')] = '.';
  return parse_whole({respelled_.data(), field.size()});
}

Result<double> RowParser::read_number(std::size_t column) {
  const std::string_view field = column < row_.fields.size() ? row_.fields[column] : "";
  const bool is_required = column < shape_.required;
  if (field.empty()) {
    if (is_required) return bad_row(fmt::format("{} is empty", column_name(column)));
    return shape_.optional_defaults[column - shape_.required];
  }
  std::optional<double> value = parse_whole(field);
  if (value && first_with_point_.empty() && has(field, '.')) first_with_point_ = field;
  if (!value) value = read_decimal_comma(field);
  if (!value && has_header_ && std::ranges::all_of(row_.fields, is_title)) {
    return bad_row(fmt::format("expected numbers but found {}; a list has one header line at most",
                               excerpt(row_.content)));
  }
  if (!value) return not_a_number(field, column_name(column), row_.separator);
  if (std::isnan(*value) || (is_required && std::isinf(*value))) {
    return bad_row(
        fmt::format("{} is {}, which is not a finite number", column_name(column), excerpt(field)));
  }
  return *value;
}

Result<bool> RowParser::parse(std::string_view line, std::vector<double>& values) {
  if (allows_header_ && declared_separator_ == 0) {
    declared_separator_ = separator_named_by(line);
    if (declared_separator_ != 0) return false;
  }
  row_.split(line, declared_separator_);
  if (row_.fields.empty()) return false;
  if (std::exchange(allows_header_, false) && std::ranges::all_of(row_.fields, is_title)) {
    TRILACE_CHECK(read_header());
    return false;
  }
  TRILACE_CHECK(settle_separator());
  // A field that is no number often explains a wrong count, so it is reported first.
  const std::size_t columns = row_.fields.size() < shape_.required ? row_.fields.size() : width_;
  for (std::size_t column = 0; column < columns; ++column) {
    TRILACE_TRY(const double value, read_number(column));
    values.push_back(value);
  }
  TRILACE_CHECK(check_count());
  if (!first_with_point_.empty() && !first_with_comma_.empty()) {
    return bad_row(fmt::format(
        "the list has both {} and {}; write one decimal mark and no thousands separators",
        excerpt(first_with_point_), excerpt(first_with_comma_)));
  }
  return true;
}

}  // namespace trilace::io
