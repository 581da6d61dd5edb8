// trilace_bench [--json] [--no-city] [SUITE] MESH...

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "suite.h"

namespace trilace::bench {
namespace {

struct Suite {
  std::string_view name;
  void (*run)(Benchmark&);
};

constexpr std::array suites{
    Suite{"order", run_order_suite},       Suite{"overdraw", run_overdraw_suite},
    Suite{"batches", run_batches_suite},   Suite{"read", run_read_suite},
    Suite{"pack", run_pack_suite},         Suite{"rays", run_rays_suite},
    Suite{"scan", run_scan_suite},         Suite{"worlds", run_worlds_suite},
    Suite{"sweeps", run_sweeps_suite},     Suite{"queries", run_queries_suite},
    Suite{"compress", run_compress_suite}, Suite{"meshlets", run_meshlets_suite}};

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

int run(std::span<char*> arguments) {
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
  for (const auto& [name, run_suite] : suites) {
    // These are for levels, which the other suites do not take.
    const bool takes_levels = name == "sweeps" || name == "queries";
    if (suite.empty() ? !takes_levels : suite == name) run_suite(benchmark);
  }
  json ? print_json(benchmark.rows) : print_rows(benchmark.rows);
  return 0;
}

}  // namespace
}  // namespace trilace::bench

int main(int argc, char** argv) {
  try {
    return trilace::bench::run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bench: %s\n", error.what());
    return 1;
  }
}
