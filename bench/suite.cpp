#include "suite.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <random>

namespace trilace::bench {

double geometric_mean(std::span<const double> values) {
  double sum = 0;
  for (const double value : values) sum += std::log(value);
  return std::exp(sum / static_cast<double>(values.size()));
}

Table::Table(const Benchmark& benchmark, std::string_view title,
             std::span<const std::string_view> headings)
    : log_(benchmark.log), columns_(headings.size()) {
  fmt::print(log_, "\n{}\n  {:16} {:>10}\n", title, "", fmt::join(headings, " "));
}

void Table::add(std::string_view mesh, std::span<const double> figures) {
  for (std::size_t i = 0; i < figures.size(); ++i) columns_[i].push_back(figures[i]);
  log_row(mesh, figures);
}

std::vector<double> Table::finish() const {
  std::vector<double> means(columns_.size());
  std::ranges::transform(columns_, means.begin(), geometric_mean);
  log_row("geometric mean", means);
  return means;
}

void Table::log_row(std::string_view name, std::span<const double> figures) const {
  fmt::print(log_, "  {:16} {:10.4f}\n", name, fmt::join(figures, " "));
  std::fflush(log_);
}

ScratchFolder::ScratchFolder() {
  do {
    path_ = std::filesystem::temp_directory_path() /
            fmt::format("trilace_bench_{}", std::random_device()());
  } while (!std::filesystem::create_directory(path_));
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace trilace::bench
