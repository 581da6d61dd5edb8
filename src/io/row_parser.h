#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/row_fields.h"
#include "io/source.h"
#include "trilace/number_rows.h"

namespace trilace::io {

/// Turns the lines of one list into rows of numbers. Its errors name no file or place.
///
/// Lines must outlive it, and lie in a text that is followed by `file_padding` zeros.
class RowParser {
 public:
  RowParser(const RowShape& shape, bool allows_header);

  /// Appends the line's row to `values`. False for a line that is no row.
  Result<bool> parse(std::string_view line, std::vector<double>& values);

  /// After the last line: a number such as "1,234" whose comma nothing else in the list explains.
  std::string_view doubtful_number() const { return comma_is_decimal_ ? "" : first_with_comma_; }

 private:
  std::string column_name(std::size_t column) const;
  Result<void> read_header();
  Result<void> settle_separator();
  Result<void> check_count() const;
  std::optional<double> read_decimal_comma(std::string_view field);
  Result<double> read_number(std::size_t column);

  const RowShape& shape_;
  std::size_t width_;
  bool allows_header_;
  bool has_header_ = false;
  char declared_separator_ = 0;
  /// `width_`, unless a header names fewer.
  std::size_t most_columns_;
  RowFields row_;
  std::string_view first_with_point_;
  std::string_view first_with_comma_;
  bool comma_is_decimal_ = false;
  std::string respelled_;
};

}  // namespace trilace::io
