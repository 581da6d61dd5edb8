#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "trilace/result.h"

namespace trilace::bench {

/// One headline figure, with the level that it must reach and the one that we aim for.
struct Row {
  std::string name;
  double value;
  double must;
  double aim;
  bool lower_is_better;
};

struct Benchmark {
  std::vector<std::filesystem::path> meshes;
  /// Whether to add the figures on generated cities, which take a minute or two.
  bool with_city = true;
  /// For tables of per-mesh figures.
  std::FILE* log = stdout;
  std::vector<Row> rows;
};

struct Suite {
  std::string_view name;
  void (*run)(Benchmark&);
  /// Runs when no suite is named.
  bool is_by_default = true;
};

/// Runs what `[--json] [--no-city] [SUITE] MESH...` asks for, and returns the exit status.
int run_suites(std::span<const Suite> suites, std::span<char*> arguments);

void run_order_suite(Benchmark& benchmark);
void run_overdraw_suite(Benchmark& benchmark);
void run_batches_suite(Benchmark& benchmark);
void run_compress_suite(Benchmark& benchmark);
void run_meshlets_suite(Benchmark& benchmark);
void run_simplify_suite(Benchmark& benchmark);
/// The last part of that suite.
void compare_simplified_pictures(Benchmark& benchmark,
                                 std::span<const std::filesystem::path> scenes);
void run_read_suite(Benchmark& benchmark);
void run_pack_suite(Benchmark& benchmark);
void run_rays_suite(Benchmark& benchmark);
void run_queries_suite(Benchmark& benchmark);
void run_scan_suite(Benchmark& benchmark);
void run_worlds_suite(Benchmark& benchmark);
void run_sweeps_suite(Benchmark& benchmark);

double geometric_mean(std::span<const double> values);

/// Logs a row of figures for each mesh.
class Table {
 public:
  Table(const Benchmark& benchmark, std::string_view title,
        std::span<const std::string_view> headings);

  void add(std::string_view mesh, std::span<const double> figures);
  /// Logs and returns each column's geometric mean.
  std::vector<double> finish() const;

 private:
  void log_row(std::string_view name, std::span<const double> figures) const;

  std::FILE* log_;
  std::vector<std::vector<double>> columns_;
};

/// A new temporary folder, which is removed with all that it holds.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

/// The value, or an exception with the error's message.
template <class T>
T must(Result<T>&& result) {
  if (!result) throw std::runtime_error(result.error().message);
  if constexpr (!std::is_void_v<T>) return *std::move(result);
}

/// The shortest wall-clock time of `work`, over as many runs as fit in `budget` seconds, and at
/// least one. `prepare` runs before each, untimed.
template <class Work, class Prepare = void (*)()>
double best_seconds(Work&& work, double budget = 0.1, Prepare&& prepare = [] {}) {
  double best = 1e30;
  for (double spent = 0; spent < budget;) {
    prepare();
    const auto start = std::chrono::steady_clock::now();
    work();
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
    best = std::min(best, took.count());
    spent += std::max(took.count(), budget / 1000);
  }
  return best;
}

}  // namespace trilace::bench
