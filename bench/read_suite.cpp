// Reading a file to memory, beside tinyobjloader and assimp. Each mesh is read as it was given and
// as we write it in each encoding of OBJ, PLY and STL.

#include <fmt/core.h>
#include <tiny_obj_loader.h>

#include <assimp/Importer.hpp>
#include <limits>

#include "suite.h"
#include "trilace/mesh_file.h"

namespace trilace::bench {
namespace {

namespace fs = std::filesystem;

struct Form {
  const char* name;
  /// Null for the file as it was given.
  const char* extension;
  Encoding encoding = Encoding::usual;
};

constexpr std::array forms{
    Form{"as given", nullptr},  Form{"OBJ", ".obj"},
    Form{"binary PLY", ".ply"}, Form{"ASCII PLY", ".ply", Encoding::ascii},
    Form{"binary STL", ".stl"}, Form{"ASCII STL", ".stl", Encoding::ascii},
};

// The faster peer's time, or infinity if neither reads the file.
double peer_seconds(const fs::path& path, std::string_view extension) {
  double best = std::numeric_limits<double>::infinity();
  const auto time = [&](auto read) {
    bool succeeded = false;
    const double seconds = best_seconds([&] { succeeded = read(); });
    if (succeeded) best = std::min(best, seconds);
  };
  time([&] { return Assimp::Importer().ReadFile(path.string(), 0) != nullptr; });
  if (extension == ".obj") {
    tinyobj::ObjReaderConfig config;
    config.triangulate = true;
    config.vertex_color = false;
    time([&] { return tinyobj::ObjReader().ParseFromFile(path.string(), config); });
  }
  return best;
}

// How many times faster we are; 0 if there is nothing to compare with.
double speed_ratio(const fs::path& path) {
  const std::string_view extension = must(format_of(path)).extension;
  if (extension != ".obj" && extension != ".ply" && extension != ".stl") return 0;
  const double ours = best_seconds([&] { must(read_mesh(path)); });
  const double peer = peer_seconds(path, extension);
  return peer == std::numeric_limits<double>::infinity() ? 0 : peer / ours;
}

}  // namespace

void run_read_suite(Benchmark& benchmark) {
  fmt::print(benchmark.log,
             "\nReading: times faster than the faster of tinyobjloader and assimp\n{:20}", "");
  for (const Form& form : forms) fmt::print(benchmark.log, " {:>11}", form.name);

  const ScratchFolder scratch;
  std::array<std::vector<double>, forms.size()> ratios;
  for (const fs::path& given : benchmark.meshes) {
    const Mesh mesh = must(read_mesh(given)).mesh;
    fmt::print(benchmark.log, "\n{:20}", given.filename().string());
    for (std::size_t i = 0; i < forms.size(); ++i) {
      fs::path path = given;
      if (forms[i].extension != nullptr) {
        path = (scratch.path() / "mesh").replace_extension(forms[i].extension);
        must(write_mesh(mesh, path, {.overwrite = true, .encoding = forms[i].encoding}));
      }
      const double ratio = speed_ratio(path);
      if (ratio != 0) ratios[i].push_back(ratio);
      fmt::print(benchmark.log, " {:>11}", ratio == 0 ? "-" : fmt::format("{:.1f}", ratio));
    }
  }
  fmt::print(benchmark.log, "\n");

  for (std::size_t i = 0; i < forms.size(); ++i) {
    if (ratios[i].empty()) continue;
    benchmark.rows.push_back({.name = fmt::format("read, {}: times faster", forms[i].name),
                              .value = geometric_mean(ratios[i]),
                              .must = 4,
                              .aim = 10,
                              .lower_is_better = false});
  }
}

}  // namespace trilace::bench
