// Vertex shader invocations on the device at hand, beside what each cache model predicts.

#include <fmt/core.h>

#include <functional>

#include "gpu/invocation_counter.h"
#include "samples.h"
#include "suite.h"
#include "trilace/draw_figures.h"
#include "trilace/strips.h"
#include "trilace/triangle_order.h"
#include "trilace/vertex_order.h"

namespace trilace::bench {
namespace {

constexpr std::array models{fifo16_model, nvidia_model, amd_model, nvidia_measured_model,
                            amd_measured_model};
/// The models see strips as the list of the triangles that they draw. "As sent" is NVIDIA's model
/// again, with the degenerate triangles too.
constexpr std::array<std::string_view, 8> headings{"FIFO 16", "NV-like", "AMD-like", "NVIDIA",
                                                   "AMD GCN", "as sent", "counted",  "indices"};
constexpr std::size_t gcn_column = 4;
constexpr std::size_t sent_column = 5;
constexpr std::size_t counted_column = 6;
constexpr std::size_t index_column = 7;

using Means = std::vector<double>;

class GpuSuite {
 public:
  explicit GpuSuite(Benchmark& benchmark)
      : benchmark_(benchmark), samples_(load_samples(benchmark.meshes)) {}

  void run() {
    using Kind = CacheTarget::Kind;
    fmt::print(benchmark_.log, "Counted on {}\n", counter_.renderer());
    const Means peer = tabulate("meshoptimizer, list", Topology::list, peer_order);
    list("gpu, fast", {.effort = Effort::fast});
    const Means usual = list("gpu", {});
    list("nvidia", {CacheTarget::nvidia()});
    list("nvidia, best", {CacheTarget::nvidia(), Effort::best});
    const Means amd = list("amd", {CacheTarget::amd()});
    list("16", {CacheTarget::fifo(16)});
    strips("16", {});
    const Means stripped = strips("gpu", {.cache_kind = Kind::gpu});
    strips("gpu, stitched", {.join = StripJoin::degenerate, .cache_kind = Kind::gpu});

    for (std::size_t i = 0; i < models.size(); ++i) {
      add_row(fmt::format("strips, cache gpu: ACMR over the peer's list, {}", headings[i]),
              stripped[i] / peer[i], 1, 0.97);
    }
    add_row("strips, cache gpu: indices per triangle", stripped[index_column], 1.7, 1.7);
    add_row("list, cache amd: ACMR over cache gpu, AMD GCN", amd[gcn_column] / usual[gcn_column], 1,
            0.96);
    fmt::print(benchmark_.log, "\nNVIDIA's model gave the device's count for {} of {} draws.\n",
               exact_draws_, draws_);
  }

 private:
  void add_row(std::string name, double value, double must, double aim) {
    benchmark_.rows.push_back({std::move(name), value, must, aim, true});
  }

  Means list(std::string_view cache, const OrderOptions& options) {
    return tabulate(fmt::format("list, cache {}", cache), Topology::list,
                    [&](const Sample& sample) {
                      Indices indices = sample.indices;
                      must(order_triangles(indices, sample.positions.size(), options));
                      return indices;
                    });
  }

  Means strips(std::string_view cache, const StripOptions& options) {
    return tabulate(
        fmt::format("strips, cache {}", cache), Topology::strips, [&](const Sample& sample) {
          return must(make_strips(sample.indices, sample.positions.size(), options)).indices;
        });
  }

  Means tabulate(const std::string& title, Topology topology,
                 const std::function<Indices(const Sample&)>& make_order) {
    Table table(benchmark_, title, headings);
    for (const Sample& sample : samples_) {
      table.add(sample.name, measure(sample, make_order(sample), topology));
    }
    return table.finish();
  }

  std::array<double, headings.size()> measure(const Sample& sample, Indices indices,
                                              Topology topology) {
    const std::size_t vertex_count = sample.positions.size();
    // As every user of either library does. It matters past 65,536 vertices.
    must(order_vertices(indices, vertex_count));
    const bool is_list = topology == Topology::list;
    const Indices drawn = is_list ? indices : unstrip(indices);
    std::array<double, headings.size()> figures{};
    for (std::size_t i = 0; i < models.size(); ++i) {
      figures[i] = acmr(drawn, vertex_count, models[i]);
    }

    Mesh mesh;
    mesh.positions.resize(vertex_count);
    (is_list ? mesh.parts.emplace_back().list : mesh.parts.emplace_back().strips) = indices;
    const std::uint64_t predicted =
        must(measure_draws({&mesh, 1}, std::array{nvidia_measured_model})).misses[0];
    const std::uint64_t counted = counter_.count(indices, topology, vertex_count);
    ++draws_;
    exact_draws_ += predicted == counted ? 1 : 0;
    const double triangles = static_cast<double>(drawn.size()) / 3;
    figures[sent_column] = static_cast<double>(predicted) / triangles;
    figures[counted_column] = static_cast<double>(counted) / triangles;
    figures[index_column] = static_cast<double>(indices.size()) / triangles;
    return figures;
  }

  Benchmark& benchmark_;
  const std::vector<Sample> samples_;
  const InvocationCounter counter_;
  int draws_ = 0;
  int exact_draws_ = 0;
};

void run_gpu_suite(Benchmark& benchmark) { GpuSuite(benchmark).run(); }

}  // namespace
}  // namespace trilace::bench

int main(int argc, char** argv) {
  using namespace trilace::bench;
  return run_suites(std::array{Suite{"gpu", run_gpu_suite}}, {argv + 1, argv + argc});
}
