// A table as CSV or JSON.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "trilace/report.h"

namespace trilace::pipeline {
namespace {

/// The fewest digits that read back the same.
template <class Number>
std::string_view digits_of(Number value, std::array<char, 32>& buffer) {
  return {buffer.data(), std::to_chars(buffer.data(), buffer.data() + buffer.size(), value).ptr};
}

/// Appends rows to a text, as CSV or as JSON objects.
class TextRowWriter final : public RowWriter {
 public:
  TextRowWriter(std::span<const std::string> columns, bool is_json, std::string& text)
      : columns_(columns), is_json_(is_json), text_(text) {}

  void count(std::uint64_t value) override {
    std::array<char, 32> buffer;
    field(digits_of(value, buffer));
  }

  void number(double value) override {
    std::array<char, 32> buffer;
    field(is_json_ && !std::isfinite(value) ? "null" : digits_of(value + 0.0, buffer));
  }

  void nothing() override { field(is_json_ ? "null" : ""); }

  void end_row() override {
    while (column_ < columns_.size()) nothing();
    text_ += is_json_ ? '}' : '\n';
    column_ = 0;
  }

 private:
  void field(std::string_view value) {
    if (is_json_) {
      text_.append(column_ == 0 ? ",\n    {\"" : ", \"").append(columns_[column_]).append("\": ");
    } else if (column_ > 0) {
      text_ += ',';
    }
    text_ += value;
    ++column_;
  }

  std::span<const std::string> columns_;
  bool is_json_;
  std::string& text_;
  std::size_t column_ = 0;
};

}  // namespace

bool TableWriter::write(const Table& table) {
  bool is_good =
      std::exchange(has_started_, true) ||
      print_(is_json_ ? "{\n  \"rows\": [" : fmt::format("{}\n", fmt::join(table.columns, ",")));
  std::array<std::string, 32> texts;
  // A table of few queries may still have very many rows.
  const std::size_t queries_a_text =
      std::clamp<std::size_t>(table.queries / (8 * texts.size()), 1, 1024);
  for (std::size_t first = 0; first < table.queries && is_good;
       first += texts.size() * queries_a_text) {
    context_.for_each(texts.size(), [&](std::size_t i) {
      texts[i].clear();
      TextRowWriter writer(table.columns, is_json_, texts[i]);
      const std::size_t start = first + (i * queries_a_text);
      for (std::size_t query = start; query < std::min(start + queries_a_text, table.queries);
           ++query)
        table.write_rows(query, writer);
    });
    for (const std::string_view text : texts) {
      if (text.empty()) continue;
      // Each row of JSON starts with a comma.
      const bool is_first = !std::exchange(has_rows_, true);
      is_good = is_good && print_(text.substr(is_json_ && is_first ? 1 : 0));
    }
  }
  return is_good;
}

}  // namespace trilace::pipeline
