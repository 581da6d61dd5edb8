// Size and packing speed, beside Draco, meshoptimizer and OpenCTM.

#include <fmt/core.h>

#include <cmath>

#include "city.h"
#include "codecs.h"
#include "suite.h"
#include "trilace/lace.h"
#include "trilace/mesh_file.h"
#include "trilace/pack.h"
#include "trilace/thread_pool.h"

namespace trilace::bench {
namespace {

Packed pack_sample(const Sample& sample, const Context& context = {}) {
  return must(pack(sample.indices, sample.positions, {.bits = compared_bits}, context));
}

double bits_each(std::size_t bytes, double triangles) {
  return 8 * static_cast<double>(bytes) / triangles;
}

void compare_positions(Benchmark& benchmark, std::span<const Sample> samples) {
  constexpr std::array<std::string_view, 8> headings{"trilace", "Draco", "meshopt",  "OpenCTM",
                                                     "size",    "ns",    "Draco ns", "speed"};
  Table table(benchmark, "Bits a triangle for positions at 14 bits, and the time to pack one",
              headings);
  for (const Sample& sample : samples) {
    const DracoMesh draco(sample);
    std::size_t our_bytes = 0;
    std::size_t draco_bytes = 0;
    const double seconds = best_seconds([&] { our_bytes = pack_sample(sample).bytes.size(); });
    const double draco_seconds = best_seconds([&] { draco_bytes = draco.encode(7).size(); });
    const double ours = bits_each(our_bytes, sample.triangles());
    const double theirs =
        bits_each(std::min(draco_bytes, draco.encode(10).size()), sample.triangles());
    table.add(sample.name,
              std::array{ours, theirs, bits_each(meshoptimizer_bytes(sample), sample.triangles()),
                         bits_each(openctm_bytes(sample), sample.triangles()), ours / theirs,
                         1e9 * seconds / sample.triangles(),
                         1e9 * draco_seconds / sample.triangles(), draco_seconds / seconds});
  }
  const std::vector<double> means = table.finish();
  benchmark.rows.push_back({"pack: bits a triangle, over Draco's best", means[4], 1, 0.9, true});
  benchmark.rows.push_back({"pack: speed, over Draco's at level 7", means[7], 1, 3, false});
}

void compare_on_city(Benchmark& benchmark) {
  constexpr std::array<std::string_view, 7> headings{"millions", "trilace", "Draco 7",  "ns",
                                                     "Draco ns", "speed",   "2 threads"};
  Table table(benchmark, "The same for a generated city, and the gain from a second thread",
              headings);
  const Sample city = make_city(10'500'000);
  const DracoMesh draco(city);
  ThreadPool pool(2);
  std::size_t our_bytes = 0;
  std::size_t draco_bytes = 0;
  const double seconds = best_seconds([&] { our_bytes = pack_sample(city).bytes.size(); });
  const double draco_seconds = best_seconds([&] { draco_bytes = draco.encode(7).size(); });
  const double threaded_seconds = best_seconds([&] { pack_sample(city, {.executor = &pool}); });
  const double triangles = city.triangles();
  table.add(city.name, std::array{triangles / 1e6, bits_each(our_bytes, triangles),
                                  bits_each(draco_bytes, triangles), 1e9 * seconds / triangles,
                                  1e9 * draco_seconds / triangles, draco_seconds / seconds,
                                  seconds / threaded_seconds});
  benchmark.rows.push_back(
      {"pack: speed on the city, over Draco's at level 7", draco_seconds / seconds, 1, 3, false});
}

/// Draco spreads its bits over the range of the UVs, so it gets as many as give our step or a
/// coarser one.
int draco_uv_bits(const Mesh& mesh, std::uint32_t our_bits) {
  float range = 0x1p-8F;
  for (std::size_t i = 0; i < 2 && !mesh.uvs.empty(); ++i) {
    const auto [low, high] = std::ranges::minmax(mesh.uvs, {}, [i](const Uv& uv) { return uv[i]; });
    range = std::max(range, high[i] - low[i]);
  }
  return std::min(static_cast<int>(our_bits + std::lround(std::log2(range))), 24);
}

/// The files as they were published lie in `original`, beside the folder of the welded ones.
std::vector<std::filesystem::path> files_with_attributes(
    std::span<const std::filesystem::path> meshes) {
  std::vector<std::filesystem::path> files(meshes.begin(), meshes.end());
  for (std::filesystem::path& file : files) {
    const std::filesystem::path stem = file.parent_path() / "../original" / file.stem();
    for (const char* const ending : {".obj", ".m", ".glb", "/scene.gltf"}) {
      if (file.parent_path().filename() == "welded" &&
          std::filesystem::exists(stem.string() + ending)) {
        file = stem.string() + ending;
      }
    }
  }
  return files;
}

void compare_attributes(const Benchmark& benchmark) {
  constexpr std::array<std::string_view, 4> headings{"trilace", "of that attr.", "Draco", "size"};
  Table table(benchmark,
              "Bits a triangle with normals, UVs, colours and materials, less names and images",
              headings);
  const std::vector<std::filesystem::path> files = files_with_attributes(benchmark.meshes);
  bool has_rows = false;
  for (std::size_t i = 0; i < files.size(); ++i) {
    Mesh mesh = must(read_mesh(files[i])).mesh;
    if (mesh.normals.empty() && mesh.uvs.empty() && mesh.colors.empty()) continue;
    for (Part& part : mesh.parts) part.group = no_id;
    const PackOptions options{.bits = compared_bits};
    const Packed packed = must(pack(mesh, options));
    const LaceContents::Bytes bytes = must(must(Lace::open(packed.bytes)).contents()).bytes;
    const DracoMesh draco(mesh);
    const auto draco_bytes = [&](int level) {
      return draco
          .encode(level, static_cast<int>(options.normal_bits),
                  draco_uv_bits(mesh, options.uv_bits))
          .size();
    };
    const auto triangles = static_cast<double>(packed.triangles);
    const double ours = bits_each(packed.bytes.size() - bytes.catalog, triangles);
    const double theirs = bits_each(std::min(draco_bytes(7), draco_bytes(10)), triangles);
    table.add(benchmark.meshes[i].stem().string(),
              std::array{ours, bits_each(bytes.attributes + bytes.labels, triangles), theirs,
                         ours / theirs});
    has_rows = true;
  }
  if (has_rows) table.finish();
}

/// All of a joined file but the shapes themselves.
void measure_join(Benchmark& benchmark, std::span<const Sample> samples) {
  std::vector<Packed> files;
  std::array<JoinInput, 8> inputs;
  for (std::size_t i = 0; i < inputs.size(); ++i)
    inputs[i].bytes = files.emplace_back(pack_sample(samples[i % samples.size()])).bytes;
  const Packed joined = must(join_packed(inputs));
  const LaceContents::Bytes bytes = must(must(Lace::open(joined.bytes)).contents()).bytes;
  benchmark.rows.push_back(
      {"pack: joining eight meshes, kB",
       static_cast<double>(bytes.instances + bytes.catalog + bytes.other) / 1000, 2, 1, true});
}

}  // namespace

void run_pack_suite(Benchmark& benchmark) {
  const std::vector<Sample> samples = load_samples(benchmark.meshes);
  compare_positions(benchmark, samples);
  compare_attributes(benchmark);
  if (benchmark.with_city) compare_on_city(benchmark);
  measure_join(benchmark, samples);
}

}  // namespace trilace::bench
