#pragma once

#include <cstdint>
#include <cstdio>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "trilace/context.h"

namespace trilace::cli {

/// Appends rows to a text, as CSV or as JSON objects.
class RowWriter {
 public:
  RowWriter(std::span<const std::string> columns, bool is_json, std::string& text)
      : columns_(columns), is_json_(is_json), text_(text) {}

  void count(std::uint64_t value);
  void number(double value);
  void numbers(std::span<const double> values);
  void nothing();
  /// Leaves the rest of the row empty.
  void end_row();

 private:
  void field(std::string_view value);

  std::span<const std::string> columns_;
  bool is_json_;
  std::string& text_;
  std::size_t column_ = 0;
};

/// The answers to queries, which may be too many to hold as text.
struct Table {
  std::vector<std::string> columns;
  std::size_t queries = 0;
  /// Writes the rows of one query. It is called from several threads.
  std::function<void(std::size_t, RowWriter&)> write_rows;
};

/// As JSON it is an object's member `rows`. False if writing fails.
bool print_table(const Table& table, bool is_json, std::FILE* out, const Context& context);

}  // namespace trilace::cli
