// Triangle order and strips, beside meshoptimizer. Its analyser and its strip decoder measure our
// output too, and every time is a multiple of its `optimizeVertexCache` on the same mesh.

#include <fmt/core.h>
#include <meshoptimizer.h>

#include <functional>

#include "heap_meter.h"
#include "samples.h"
#include "suite.h"
#include "trilace/strips.h"
#include "trilace/thread_pool.h"
#include "trilace/triangle_order.h"

namespace trilace::bench {
namespace {

constexpr std::array models{fifo16_model, nvidia_model, amd_model, nvidia_measured_model,
                            amd_measured_model};
constexpr std::array effort_names{"fast", "normal", "best"};

/// `must` and `aim`; both 0 where there is no target.
struct Levels {
  double must = 0;
  double aim = 0;
};

struct ListCase {
  const char* cache_name;
  OrderOptions options;
  /// ACMR for a FIFO, else the gain over meshoptimizer in percent.
  Levels quality;
  Levels time;
};

struct StripCase {
  StripOptions options;
  Levels indices;
  Levels acmr;
  Levels time;
};

constexpr std::array<ListCase, 8> list_cases{{
    {"16", {CacheTarget::fifo(16), Effort::fast}, {0.628, 0.615}, {0.5, 0.2}},
    {"16", {CacheTarget::fifo(16), Effort::normal}, {0.610, 0.600}, {20, 6}},
    {"16", {CacheTarget::fifo(16), Effort::best}, {0.582, 0.570}, {400, 400}},
    {"gpu", {CacheTarget::gpu(), Effort::fast}, {0, 2}, {0.5, 0.5}},
    {"gpu", {CacheTarget::gpu(), Effort::normal}, {2.5, 4}, {16, 4}},
    {"gpu", {CacheTarget::gpu(), Effort::best}, {4.5, 7}, {150, 150}},
    {"nvidia", {CacheTarget::nvidia(), Effort::best}, {5, 8}, {}},
    {"amd", {CacheTarget::amd(), Effort::best}, {10, 12}, {}},
}};

constexpr std::array<StripCase, 5> strip_cases{{
    {{16, Effort::fast}, {1.50, 1.45}, {0.628, 0.620}, {0.6, 0.4}},
    {{16, Effort::normal}, {1.36, 1.34}, {0.620, 0.610}, {35, 10}},
    {{16, Effort::best}, {1.315, 1.28}, {0.600, 0.590}, {450, 450}},
    {{no_cache, Effort::normal}, {1.18, 1.165}, {}, {8, 5}},
    {{no_cache, Effort::best}, {1.165, 1.15}, {}, {80, 80}},
}};

/// ACMR on each model, indices per triangle, and time.
using Figures = std::array<double, 7>;
using Means = std::vector<double>;
constexpr std::array<std::string_view, 7> order_headings{"FIFO 16", "NV-like", "AMD-like", "NVIDIA",
                                                         "AMD GCN", "indices", "time"};
constexpr std::size_t index_column = 5;
constexpr std::size_t time_column = 6;

/// Replaces a copy of the sample's indices with the result.
using Method = std::function<void(const Sample&, Indices&)>;

class OrderSuite {
 public:
  explicit OrderSuite(Benchmark& benchmark)
      : benchmark_(benchmark), samples_(load_samples(benchmark.meshes)) {}

  void run() {
    const Means peer =
        tabulate("meshoptimizer, list", false,
                 [](const Sample& sample, Indices& out) { out = peer_order(sample); });
    for (const ListCase& list_case : list_cases) run_list_case(list_case, peer);
    tabulate("meshoptimizer, strips", true, [](const Sample& sample, Indices& out) {
      out = peer_strips(sample, peer_order(sample));
    });
    for (const StripCase& strip_case : strip_cases) run_strip_case(strip_case);
    measure_memory();
    measure_threads();
  }

 private:
  static const char* name_of(Effort effort) {
    return effort_names[static_cast<std::size_t>(effort)];
  }

  void add_row(const std::string& name, double value, Levels levels, bool lower_is_better = true) {
    if (levels.aim != 0) {
      benchmark_.rows.push_back({name, value, levels.must, levels.aim, lower_is_better});
    }
  }

  static Figures measure(const Sample& sample, bool makes_strips, const Method& method) {
    // The peer runs on both sides of us, in case the machine's speed drifts.
    const auto time_peer = [&] { return best_seconds([&] { peer_order(sample); }, 0.02); };
    const double peer_before = time_peer();
    Indices result;
    const double seconds =
        best_seconds([&] { method(sample, result); }, 0.05, [&] { result = sample.indices; });
    Figures figures;
    figures[time_column] = seconds / std::min(peer_before, time_peer());
    figures[index_column] = static_cast<double>(result.size()) / sample.triangles();
    if (makes_strips) result = unstrip(result);
    for (std::size_t i = 0; i < models.size(); ++i) {
      figures[i] = acmr(result, sample.positions.size(), models[i]);
    }
    return figures;
  }

  /// Logs the figures of each mesh, and returns their geometric means.
  Means tabulate(const std::string& title, bool makes_strips, const Method& method) const {
    Table table(benchmark_, title, order_headings);
    for (const Sample& sample : samples_) {
      table.add(sample.name, measure(sample, makes_strips, method));
    }
    return table.finish();
  }

  void run_list_case(const ListCase& list_case, const Means& peer) {
    const std::string name =
        fmt::format("list, cache {}, {}", list_case.cache_name, name_of(list_case.options.effort));
    const Means ours = tabulate(name, false, [&](const Sample& sample, Indices& indices) {
      must(order_triangles(indices, sample.positions.size(), list_case.options));
    });
    const auto gain = [&](std::size_t model) { return 100 * (1 - (ours[model] / peer[model])); };
    const CacheTarget::Kind kind = list_case.options.cache.kind;
    if (kind == CacheTarget::Kind::fifo) {
      add_row(name + ": ACMR", ours[0], list_case.quality);
    } else if (kind == CacheTarget::Kind::gpu) {
      add_row(name + ": least gain, %", std::min({gain(0), gain(1), gain(2)}), list_case.quality,
              false);
    } else {
      add_row(name + ": gain, %", gain(kind == CacheTarget::Kind::nvidia ? 3 : 4),
              list_case.quality, false);
    }
    add_row(name + ": time", ours[time_column], list_case.time);
  }

  void run_strip_case(const StripCase& strip_case) {
    const std::string name = fmt::format("strips, cache {}, {}",
                                         strip_case.options.cache_size == no_cache ? "none" : "16",
                                         name_of(strip_case.options.effort));
    const Means ours = tabulate(name, true, [&](const Sample& sample, Indices& out) {
      out = must(make_strips(sample.indices, sample.positions.size(), strip_case.options)).indices;
    });
    add_row(name + ": indices per triangle", ours[index_column], strip_case.indices);
    add_row(name + ": ACMR", ours[0], strip_case.acmr);
    add_row(name + ": time", ours[time_column], strip_case.time);
  }

  void measure_memory() {
    std::vector<double> bytes_per_triangle;
    for (const Sample& sample : samples_) {
      Indices indices = sample.indices;
      const std::size_t count = sample.positions.size();
      const std::size_t peak = peak_heap_bytes([&] {
        must(make_strips(indices, count, {.effort = Effort::fast}));
        must(order_triangles(indices, count, {.effort = Effort::fast}));
      });
      bytes_per_triangle.push_back(static_cast<double>(peak) / sample.triangles());
    }
    add_row("memory at fast: bytes per triangle", geometric_mean(bytes_per_triangle), {64, 64});
  }

  void measure_threads() {
    const Sample terrain = make_terrain(1'000'000);
    for (const Effort effort : {Effort::normal, Effort::best}) {
      const auto seconds_on = [&](unsigned threads) {
        ThreadPool pool(threads);
        Indices indices;
        return best_seconds(
            [&] {
              must(order_triangles(indices, terrain.positions.size(), {.effort = effort},
                                   {.executor = &pool}));
            },
            3, [&] { indices = terrain.indices; });
      };
      add_row(fmt::format("two threads against one, {}", name_of(effort)),
              seconds_on(1) / seconds_on(2), {1.7, 1.7}, false);
    }
  }

  Benchmark& benchmark_;
  std::vector<Sample> samples_;
};

}  // namespace

void run_order_suite(Benchmark& benchmark) { OrderSuite(benchmark).run(); }

}  // namespace trilace::bench
