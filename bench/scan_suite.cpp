// Scanning files that the system has cached, on one thread, by processor time. Beside it is the
// least that any scanner does: read the file, and look for one signature with memchr.

#include <fmt/core.h>

#include <cstdlib>
#include <cstring>
#include <ctime>
#include <fstream>
#include <random>
#include <set>

#include "suite.h"
#include "trilace/files.h"
#include "trilace/pipeline.h"
#include "trilace/scan.h"

namespace trilace::bench {
namespace scanning {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

constexpr std::size_t data_size = 400'000'000;

std::vector<fs::path> files_under(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(
           folder, fs::directory_options::skip_permission_denied, error)) {
    if (entry.is_regular_file(error) && !entry.is_symlink(error)) files.push_back(entry);
  }
  std::ranges::sort(files);
  return files;
}

/// The machine's own, which are full of the small numbers that the formats open with.
std::string programs_and_libraries() {
  constexpr std::size_t most_of_one = data_size / 20;
  std::string data;
  for (const char* const folder : {"/usr/bin", "/usr/lib"}) {
    for (const fs::path& path : files_under(folder)) {
      const Result<FileContents> file = system_files().load(path);
      if (!file || !file->bytes.starts_with("\177ELF")) continue;
      data += file->bytes.substr(0, std::min(most_of_one, data_size - data.size()));
      if (data.size() == data_size) return data;
    }
  }
  if (data.empty()) throw std::runtime_error("there are no programs in /usr to scan");
  return data;
}

std::string random_bytes() {
  std::string data(data_size, '\0');
  std::mt19937_64 random(1);
  for (std::size_t at = 0; at < data.size(); at += 8) {
    const std::uint64_t word = random();
    std::memcpy(&data[at], &word, 8);
  }
  return data;
}

/// Mode 2, form 1, with no error correction.
std::string in_raw_sectors(std::string_view data) {
  std::string image;
  for (std::size_t at = 0; at < data.size(); at += 2048) {
    const std::size_t end = image.size() + 2352;
    image += "\0\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\0\0\0\0\2\0\0\x08\0\0\0\x08\0"sv;
    image.append(data.substr(at, 2048)).resize(end);
  }
  return image;
}

struct Planting {
  std::string data;
  std::set<std::uint64_t> offsets;
};

/// Each sound sample between runs of `filler`, over and over.
Planting plant_samples(std::string_view filler) {
  const char* const samples = std::getenv("TRILACE_SAMPLES");
  if (samples == nullptr) return {};
  std::vector<FileContents> files;
  for (const fs::path& path : files_under(fs::path(samples) / "ps1/real")) {
    const auto is_named = [&](const char* end) { return path.string().ends_with(end); };
    if (is_named(".tsv") || is_named(".md") || path.parent_path().filename() == "refused") continue;
    files.push_back(must(system_files().load(path)));
  }
  Planting planting;
  std::mt19937 random(1);
  while (!files.empty() && planting.data.size() < data_size / 4) {
    for (const FileContents& file : files) {
      const std::size_t start = random() % filler.size();
      planting.data += filler.substr(start, 1 + (random() % 4096));
      planting.offsets.insert(planting.data.size());
      planting.data += file.bytes;
    }
  }
  return planting;
}

std::size_t count_tmd_signatures(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string block(std::size_t{256} << 10, '\0');
  std::size_t count = 0;
  while (file.read(block.data(), std::ssize(block)).gcount() > 0) {
    const std::string_view bytes(block.data(), static_cast<std::size_t>(file.gcount()));
    for (std::size_t at = 0; (at = bytes.find("A\0\0\0"sv, at)) != bytes.npos; ++at) ++count;
  }
  return count;
}

template <class Work>
double best_megabytes_a_second(std::size_t size, Work work) {
  double best = 0;
  for (int run = 0; run < 3; ++run) {
    const std::clock_t start = std::clock();
    work();
    const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    best = std::max(best, static_cast<double>(size) / 1e6 / seconds);
  }
  return best;
}

/// Adds a row for the speed, and returns the hits.
std::vector<ScanHit> measure(Benchmark& benchmark, std::string_view name, std::string_view data) {
  const ScratchFolder scratch;
  const fs::path path = scratch.path() / "data.bin";
  if (!std::ofstream(path, std::ios::binary).write(data.data(), std::ssize(data)).flush()) {
    throw std::runtime_error("cannot write " + path.string());
  }
  ScanResult result;
  const double ours =
      best_megabytes_a_second(data.size(), [&] { result = must(scan_files({&path, 1})); });
  if (!result.errors.empty()) throw std::runtime_error(result.errors[0]);
  std::size_t signatures = 0;
  const double bare =
      best_megabytes_a_second(data.size(), [&] { signatures = count_tmd_signatures(path); });
  fmt::print(benchmark.log, "  {:32} {:6} {:10.0f} {:7} {:10.0f} {:10}\n", name,
             data.size() / 1'000'000, ours, result.hits.size(), bare, signatures);
  benchmark.rows.push_back({fmt::format("scan, {}: MB/s", name), ours, 2000, 3500, false});
  return std::move(result.hits);
}

void measure_samples(Benchmark& benchmark, std::string_view filler) {
  Planting planting = plant_samples(filler);
  if (planting.offsets.empty()) {
    fmt::print(benchmark.log, "  There are no real samples in TRILACE_SAMPLES to plant.\n");
    return;
  }
  for (const ScanHit& hit : measure(benchmark, "planted samples", planting.data)) {
    planting.offsets.erase(hit.offset);
  }
  benchmark.rows.push_back(
      {"scan: planted samples missed", static_cast<double>(planting.offsets.size()), 0, 0, true});
}

/// With its `.glb`, its thumbnail and its card in the gallery.
void measure_extraction(Benchmark& benchmark) {
  constexpr std::size_t models = 500;
  Mesh mesh;
  mesh.positions = {{0, 0, 0}, {100, 0, 0}, {0, 100, 0}, {0, 0, 100}};
  mesh.parts = {{.list = {0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3}}};
  const ScratchFolder scratch;
  const fs::path path = scratch.path() / "models.tmd";
  must(write_mesh(mesh, path));
  const std::string model(must(system_files().load(path)).bytes);
  std::ofstream file(path, std::ios::binary);
  for (std::size_t i = 0; i < models; ++i) file << model;
  file.close();
  const double seconds = best_seconds([&] {
    const auto report = must(pipeline::scan({{path}, scratch.path() / "out"}, {.overwrite = true}));
    if (report.listing->size != models) throw std::runtime_error("a model was not found");
  });
  benchmark.rows.push_back(
      {"scan --extract: ms for each tiny model", 1000 * seconds / models, 4, 1, true});
}

}  // namespace
}  // namespace scanning

void run_scan_suite(Benchmark& benchmark) {
  using namespace scanning;
  fmt::print(benchmark.log, "\nScanning\n  {:32} {:>6} {:>10} {:>7} {:>10} {:>10}\n", "", "MB",
             "MB/s", "finds", "bare MB/s", "signatures");
  const std::string programs = programs_and_libraries();
  std::size_t false_finds = measure(benchmark, "programs and libraries", programs).size();
  measure(benchmark, "programs in raw sectors", in_raw_sectors(programs));
  false_finds += measure(benchmark, "random bytes", random_bytes()).size();
  measure_samples(benchmark, programs);
  measure_extraction(benchmark);
  benchmark.rows.push_back({fmt::format("scan: false finds in {} MB of other data",
                                        (programs.size() + data_size) / 1'000'000),
                            static_cast<double>(false_finds), 0, 0, true});
}

}  // namespace trilace::bench
