// trilace_interfaces_bench FOLDER: times each job from C++ and from C, and its peer. It prints a
// line of JSON for each, for suite.py, which has prepared the folder.

#include <assimp/postprocess.h>
#include <fmt/core.h>
#include <meshoptimizer.h>
#include <tiny_obj_loader.h>

#include <assimp/Exporter.hpp>
#include <assimp/Importer.hpp>
#include <bit>
#include <fstream>
#include <memory>
#include <nlohmann/json.hpp>

#include "codecs.h"
#include "embree_scene.h"
#include "suite.h"
#include "trilace/lace_c.h"
#include "trilace/trilace.hpp"

namespace trilace::bench {
namespace {

template <class Work>
void report(std::string_view interface, std::string_view job, Work&& work,
            std::string_view peer = "") {
  work();  // The first run may build what later ones find ready.
  nlohmann::json line{{"interface", interface}, {"job", job}, {"seconds", best_seconds(work)}};
  if (!peer.empty()) line["peer"] = peer;
  fmt::print("{}\n", line.dump());
}

void check(trilace_status status) {
  if (status != TRILACE_OK) throw std::runtime_error("a call from C failed");
}

void check_peer(bool succeeded) {
  if (!succeeded) throw std::runtime_error("a peer failed");
}

void time_files(const std::filesystem::path& path) {
  report("C++", "read OBJ", [&] { must(read_mesh(path)); });
  const auto read_with_peer = [&] {
    check_peer(tinyobj::ObjReader().ParseFromFile(path.string()));
  };
  report("C++", "read OBJ", read_with_peer, "tinyobjloader");

  const ScratchFolder scratch;
  const Mesh mesh = must(read_mesh(path)).mesh;
  Assimp::Importer importer;
  const aiScene* const scene = importer.ReadFile(path.string(), aiProcess_JoinIdenticalVertices);
  check_peer(scene != nullptr);
  for (const auto& [job, extension, id] :
       {std::array{"write OBJ", "obj", "obj"}, std::array{"write GLB", "glb", "glb2"}}) {
    const auto out = (scratch.path() / "out").replace_extension(extension);
    const auto theirs = (scratch.path() / "theirs").replace_extension(extension).string();
    report("C++", job, [&] { must(write_mesh(mesh, out, {.overwrite = true})); });
    report(
        "C++", job, [&] { check_peer(Assimp::Exporter().Export(scene, id, theirs) == AI_SUCCESS); },
        "assimp");
  }
}

void time_orders(const Sample& sample) {
  const std::size_t vertices = sample.positions.size();
  const float* const positions = sample.positions[0].data();
  Indices out;
  Indices strips(trilace_strip_bound(sample.indices.size()));
  const auto strip_with_peer = [&] { peer_strips(sample, peer_order(sample)); };
  for (const bool is_fast : {true, false}) {
    const Effort effort = is_fast ? Effort::fast : Effort::normal;
    const int c_effort = is_fast ? TRILACE_EFFORT_FAST : TRILACE_EFFORT_NORMAL;
    const char* job = is_fast ? "order, fast" : "order";
    report("C++", job,
           [&] { must(order_triangles(out = sample.indices, vertices, {.effort = effort})); });
    report("C++", job, [&] { peer_order(sample); }, "meshoptimizer");
    report("C", job, [&] {
      const trilace_order_options options{TRILACE_CACHE_DEFAULT, c_effort};
      out = sample.indices;
      check(trilace_order_triangles32(out.data(), out.size(), vertices, &options, nullptr));
    });

    job = is_fast ? "strip, fast" : "strip";
    report("C++", job, [&] { must(make_strips(sample.indices, vertices, {.effort = effort})); });
    report("C++", job, strip_with_peer, "meshoptimizer");
    report("C", job, [&] {
      trilace_strip_options options{};
      options.effort = c_effort;
      trilace_strip_counts counts;
      check(trilace_make_strips32(strips.data(), strips.size(), &counts, sample.indices.data(),
                                  sample.indices.size(), vertices, &options, nullptr));
    });
  }

  Indices ordered = sample.indices;
  must(order_triangles(ordered, vertices));
  report("C++", "overdraw", [&] { must(order_for_overdraw(out = ordered, sample.positions)); });
  const auto draw_with_peer = [&] {
    meshopt_optimizeOverdraw(out.data(), ordered.data(), ordered.size(), positions, vertices, 12,
                             1.05F);
  };
  report("C++", "overdraw", draw_with_peer, "meshoptimizer");
  report("C", "overdraw", [&] {
    out = ordered;
    check(trilace_order_for_overdraw32(out.data(), out.size(), positions, vertices, 12,
                                       TRILACE_CACHE_DEFAULT, 1.05, nullptr));
  });
}

void time_meshlets_and_simplifying(const Sample& sample) {
  const Indices& indices = sample.indices;
  report("C++", "meshlets", [&] { must(build_meshlets(sample.indices, sample.positions)); });
  const std::size_t most = meshopt_buildMeshletsBound(indices.size(), 64, 126);
  std::vector<meshopt_Meshlet> meshlets(most);
  Indices out(indices.size());
  std::vector<std::uint8_t> triangles(indices.size() + (4 * most));
  const auto cut_with_peer = [&] {
    meshopt_buildMeshlets(meshlets.data(), out.data(), triangles.data(), sample.indices.data(),
                          out.size(), sample.positions[0].data(), sample.positions.size(), 12, 64,
                          126, 0);
  };
  report("C++", "meshlets", cut_with_peer, "meshoptimizer");

  const auto simplify_with_peer = [&] {
    meshopt_simplify(out.data(), sample.indices.data(), out.size(), sample.positions[0].data(),
                     sample.positions.size(), 12, out.size() / 30 * 3, 1, 0, nullptr);
  };
  const SimplifyOptions usual{.goal = {.ratio = 0.1}};
  const SimplifyOptions fast{.goal = usual.goal, .effort = Effort::fast, .measures_error = false};
  for (const bool is_fast : {true, false}) {
    const char* const job = is_fast ? "simplify, fast" : "simplify";
    report("C++", job,
           [&] { must(simplify(sample.indices, sample.positions, is_fast ? fast : usual)); });
    report("C++", job, simplify_with_peer, "meshoptimizer");
  }
}

void time_packing(const Sample& sample, std::span<const std::byte> file) {
  const auto pack_from_c = [&](std::uint32_t bits) {
    trilace_pack_options options{};
    options.bits = bits;
    trilace_packed packed;
    check(trilace_pack_floats(&packed, sample.indices.data(), sample.indices.size(),
                              sample.positions[0].data(), sample.positions.size(), 12, &options,
                              nullptr));
    trilace_free(packed.bytes);
  };
  const DracoMesh draco(sample);
  std::vector<char> theirs;
  report("C++", "pack, 14 bits",
         [&] { must(pack(sample.indices, sample.positions, {.bits = compared_bits})); });
  report("C++", "pack, 14 bits", [&] { theirs = draco.encode(7); }, "Draco");
  report("C", "pack, 14 bits", [&] { pack_from_c(compared_bits); });
  report("C++", "pack", [&] { must(pack(sample.indices, sample.positions)); });
  report("C++", "pack", [&] { draco.encode(7); }, "Draco");
  report("C", "pack", [&] { pack_from_c(0); });
  const Packed coarse = must(pack(sample.indices, sample.positions, {.bits = compared_bits}));
  report("C++", "unpack", [&] { must(must(Lace::open(coarse.bytes)).unpack()); });
  report("C++", "unpack", [&] { decode_draco(theirs); }, "Draco");
  report("C++", "preload", [&] { must(must(Lace::open(file)).preload()); });
  report(
      "C++", "preload", [&] { EmbreeScene(sample, {.quality = RTC_BUILD_QUALITY_HIGH}); },
      "Embree");
}

struct Queries {
  std::vector<Ray> rays;
  std::vector<Position> points;
  std::vector<Sweep> sweeps;
};

template <class Row>
std::vector<Row> read_rows(const std::filesystem::path& path) {
  std::vector<Row> rows(std::filesystem::file_size(path) / sizeof(Row));
  std::ifstream(path, std::ios::binary)
      .read(reinterpret_cast<char*>(rows.data()),
            static_cast<std::streamsize>(std::span(rows).size_bytes()));
  return rows;
}

void time_queries(const Sample& sample, const Lace& lace, const Queries& queries) {
  const EmbreeScene embree(sample, {.quality = RTC_BUILD_QUALITY_HIGH});
  const auto cast_with_peer = [&] {
    for (const Ray& ray : queries.rays) embree.first_hit(ray);
  };
  std::vector<std::optional<Hit>> hits(queries.rays.size());
  report("C++", "one ray a call", [&] {
    for (const Ray& ray : queries.rays) must(lace.first_hit(ray));
  });
  report("C++", "one ray a call", cast_with_peer, "Embree");
  report("C++", "rays", [&] { must(lace.first_hit(queries.rays, hits)); });
  report("C++", "rays", cast_with_peer, "Embree");

  std::vector<std::optional<NearestPoint>> nearest(queries.points.size());
  std::vector<std::optional<SweepHit>> contacts(queries.sweeps.size());
  report("C++", "nearest", [&] { must(lace.nearest(queries.points, nearest)); });
  report("C++", "signed distance", [&] { must(lace.signed_nearest(queries.points, nearest)); });
  report("C++", "sweeps", [&] { must(lace.sweep(queries.sweeps, contacts)); });
}

template <class To, class From>
std::vector<To> as_c_structs(const std::vector<From>& rows) {
  std::vector<To> converted(rows.size());
  std::ranges::transform(rows, converted.begin(),
                         [](const From& row) { return std::bit_cast<To>(row); });
  return converted;
}

void time_queries_from_c(std::span<const std::byte> file, const Queries& queries) {
  const auto open = [&] {
    trilace_lace* lace = nullptr;
    check(trilace_open_memory(&lace, file.data(), file.size(), 0, nullptr));
    return std::unique_ptr<trilace_lace, void (*)(trilace_lace*)>(lace, trilace_close);
  };
  report("C", "unpack to draw", [&] {
    const trilace_order_options options{TRILACE_CACHE_DEFAULT, TRILACE_EFFORT_FAST};
    trilace_unpacked unpacked;
    check(trilace_unpack(open().get(), &unpacked, &options, nullptr));
    trilace_free(unpacked.block);
  });
  auto held = open();
  report("C", "preload", [&] {
    held = open();
    check(trilace_preload(held.get(), nullptr, nullptr, nullptr));
  });

  const trilace_lace* const lace = held.get();
  const auto rays = as_c_structs<trilace_ray>(queries.rays);
  const auto sweeps = as_c_structs<trilace_sweep>(queries.sweeps);
  const double* const points = queries.points[0].data();
  const std::size_t count = queries.points.size();
  std::vector<trilace_hit> hits(rays.size());
  std::vector<trilace_sweep_hit> contacts(count);
  report("C", "one ray a call", [&] {
    for (const trilace_ray& ray : rays) check(trilace_first_hit(lace, &ray, hits.data(), nullptr));
  });
  report("C", "rays",
         [&] { check(trilace_first_hits(lace, rays.data(), rays.size(), hits.data(), nullptr)); });
  report("C", "nearest", [&] {
    check(trilace_nearest_points(lace, points, count, HUGE_VAL, hits.data(), nullptr));
  });
  report("C", "signed distance", [&] {
    check(trilace_signed_nearest_points(lace, points, count, HUGE_VAL, hits.data(), nullptr));
  });
  report("C", "sweeps",
         [&] { check(trilace_sweeps(lace, sweeps.data(), count, contacts.data(), nullptr)); });
}

void time_all(const std::filesystem::path& folder) {
  time_files(folder / "in.obj");
  const Sample sample{"", read_rows<std::uint32_t>(folder / "indices"),
                      read_rows<FloatPosition>(folder / "positions")};
  time_orders(sample);
  time_meshlets_and_simplifying(sample);
  const Packed packed = must(pack(sample.indices, sample.positions));
  time_packing(sample, packed.bytes);
  const Lace lace = must(Lace::open(packed.bytes));
  must(lace.preload());
  const Queries queries{read_rows<Ray>(folder / "rays"), read_rows<Position>(folder / "points"),
                        read_rows<Sweep>(folder / "sweeps")};
  time_queries(sample, lace, queries);
  time_queries_from_c(packed.bytes, queries);
}

}  // namespace
}  // namespace trilace::bench

int main(int argc, char** argv) {
  try {
    if (argc != 2) throw std::runtime_error("name one folder");
    trilace::bench::time_all(argv[1]);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bench: %s\n", error.what());
    return 1;
  }
}
