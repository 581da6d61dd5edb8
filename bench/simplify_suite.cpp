// Simplification of positions alone, beside meshoptimizer's, at a half, a tenth and a fiftieth of
// the triangles. Where the peer stops above the goal, we are given its count.

#include <fmt/core.h>
#include <meshoptimizer.h>

#include "suite.h"
#include "surface_distance.h"
#include "trilace/simplify.h"

namespace trilace::bench {
namespace {

struct Setting {
  std::string_view name;
  SimplifyOptions options;
  /// `must` and `aim`, or 0.
  std::array<double, 2> error;
  std::array<double, 2> time;
};

constexpr std::array<Setting, 4> settings{{
    {"fast", {.effort = Effort::fast, .measures_error = false}, {0.68, 0.6}, {1, 0.5}},
    {"normal", {}, {0.5, 0.35}, {30, 10}},
    {"best", {.effort = Effort::best}, {}, {}},
    {"keep vertices", {.keep_vertices = true}, {0.9, 0.75}, {}},
}};

/// The first is over `meshopt_simplify`, the second over `meshopt_simplifyWithUpdate`, and the
/// third over the smaller of theirs. The last is our stated bound over the largest sampled
/// distance.
constexpr std::array<std::string_view, 5> error_headings{"RMS", "vs update", "largest", "time",
                                                         "bound"};

struct PeerResult {
  std::size_t triangles;
  double seconds;
  SampledSurface::Distance plain;
  SampledSurface::Distance updated;
};

PeerResult run_peer(const Sample& sample, const SampledSurface& surface, double ratio) {
  constexpr std::size_t stride = sizeof(sample.positions[0]);
  const std::size_t size = sample.indices.size();
  const std::size_t goal = 3 * static_cast<std::size_t>(ratio * sample.triangles());
  Sample plain = sample;
  std::size_t left = 0;
  const double seconds = best_seconds([&] {
    left = meshopt_simplify(plain.indices.data(), sample.indices.data(), size,
                            sample.positions[0].data(), sample.positions.size(), stride, goal, 1);
  });
  plain.indices.resize(left);
  Sample updated = sample;
  updated.indices.resize(meshopt_simplifyWithUpdate(
      updated.indices.data(), size, updated.positions[0].data(), updated.positions.size(), stride,
      nullptr, 0, nullptr, 0, nullptr, goal, 1));
  return {left / 3, seconds, surface.distance_to(SampledSurface(plain)),
          surface.distance_to(SampledSurface(updated))};
}

std::array<double, error_headings.size()> run_ours(const Sample& sample,
                                                   const SampledSurface& surface,
                                                   const PeerResult& peer,
                                                   SimplifyOptions options) {
  options.goal.triangles = peer.triangles;
  Simplified result;
  const double seconds =
      best_seconds([&] { result = must(simplify(sample.indices, sample.positions, options)); });
  if (result.triangles.size() > peer.triangles)
    throw std::runtime_error(sample.name + ": the goal was not reached");
  const auto own = surface.distance_to(SampledSurface(
      {"", result.indices, options.keep_vertices ? sample.positions : result.positions}));
  return {own.rms / peer.plain.rms, own.rms / peer.updated.rms,
          own.largest / std::min(peer.plain.largest, peer.updated.largest), seconds / peer.seconds,
          result.error ? std::max(result.error->max, own.largest / 1e3) / own.largest : 1};
}

void run_corpus(Benchmark& benchmark, std::string_view corpus,
                std::span<const std::filesystem::path> paths) {
  if (paths.empty()) return;
  std::array<std::vector<std::pair<std::string, std::array<double, error_headings.size()>>>,
             settings.size()>
      results;
  for (const Sample& sample : load_samples(paths)) {
    const SampledSurface surface(sample);
    for (const double ratio : {0.5, 0.1, 0.02}) {
      const PeerResult peer = run_peer(sample, surface, ratio);
      for (std::size_t i = 0; i < settings.size(); ++i) {
        results[i].emplace_back(fmt::format("{} {}", sample.name, ratio),
                                run_ours(sample, surface, peer, settings[i].options));
      }
    }
  }
  for (std::size_t i = 0; i < settings.size(); ++i) {
    const Setting& setting = settings[i];
    const std::string name = fmt::format("{}, {}", corpus, setting.name);
    Table table(benchmark, name, error_headings);
    for (const auto& [label, figures] : results[i]) table.add(label, figures);
    const std::vector<double> means = table.finish();
    const auto add_row = [&](std::string_view figure, double value, std::array<double, 2> levels) {
      if (levels[0] != 0)
        benchmark.rows.push_back(
            {fmt::format("{}: {}", name, figure), value, levels[0], levels[1], true});
    };
    add_row("error over meshopt_simplify", means[0], setting.error);
    if (!setting.options.keep_vertices && setting.error[0] != 0) {
      add_row("error over simplifyWithUpdate", means[1], {1, setting.error[1] / 0.69});
    }
    if (setting.name == "normal") add_row("largest distance", means[2], {0.7, 0.4});
    add_row("time", means[3], setting.time);
  }
}

}  // namespace

void run_simplify_suite(Benchmark& benchmark) {
  std::vector<std::filesystem::path> meshes;
  std::vector<std::filesystem::path> scenes;
  for (const std::filesystem::path& path : benchmark.meshes) {
    (path.extension() == ".glb" || path.extension() == ".gltf" ? scenes : meshes).push_back(path);
  }
  run_corpus(benchmark, "meshes", meshes);
  run_corpus(benchmark, "scenes", scenes);
  compare_simplified_pictures(benchmark, scenes);
}

}  // namespace trilace::bench
