#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "suite.h"

namespace trilace::bench {
namespace {

bool reaches(const Row& row, double level) {
  return row.lower_is_better ? row.value <= level : row.value >= level;
}

void print_rows(std::span<const Row> rows) {
  fmt::print("\n{:62} {:>9} {:>9} {:>9}\n", "", "value", "must", "aim");
  for (const Row& row : rows) {
    const char* const verdict = !reaches(row, row.must) ? "SHORT"
                                : reaches(row, row.aim) ? "aim"
                                                        : "must";
    fmt::print("{:62} {:9.4g} {:9.4g} {:9.4g}  {}\n", row.name, row.value, row.must, row.aim,
               verdict);
  }
}

void print_json(std::span<const Row> rows) {
  auto list = nlohmann::ordered_json::array();
  for (const Row& row : rows) {
    list.push_back({{"name", row.name},
                    {"value", row.value},
                    {"must", row.must},
                    {"aim", row.aim},
                    {"lower_is_better", row.lower_is_better}});
  }
  fmt::print("{}\n", nlohmann::ordered_json{{"rows", list}}.dump(2));
}

void run(std::span<const Suite> suites, std::span<char*> arguments) {
  Benchmark benchmark;
  std::string suite;
  bool json = false;
  for (const std::string_view argument : arguments) {
    if (argument == "--json") {
      json = true;
    } else if (argument == "--no-city") {
      benchmark.with_city = false;
    } else if (std::ranges::count(suites, argument, &Suite::name) > 0) {
      suite = argument;
    } else {
      benchmark.meshes.emplace_back(argument);
    }
  }
  if (benchmark.meshes.empty() && suite != "scan") {
    throw std::runtime_error("name at least one mesh");
  }
  benchmark.log = json ? stderr : stdout;
  for (const auto& [name, run_suite, is_by_default] : suites) {
    if (suite.empty() ? is_by_default : suite == name) run_suite(benchmark);
  }
  json ? print_json(benchmark.rows) : print_rows(benchmark.rows);
}

}  // namespace

int run_suites(std::span<const Suite> suites, std::span<char*> arguments) {
  try {
    run(suites, arguments);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bench: %s\n", error.what());
    return 1;
  }
}

}  // namespace trilace::bench
