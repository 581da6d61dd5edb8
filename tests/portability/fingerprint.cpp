// Prints a named hash of each order, strip and packed file, and of the answers to queries, for
// comparing platforms and builds.

#include <array>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#include "trilace/batches.h"
#include "trilace/compare_meshes.h"
#include "trilace/compression_order.h"
#include "trilace/flatten.h"
#include "trilace/inspect_mesh.h"
#include "trilace/lace.h"
#include "trilace/meshlets.h"
#include "trilace/order_meshes.h"
#include "trilace/pack.h"
#include "trilace/simplify_scene.h"

using namespace trilace;

namespace {

using Indices = std::vector<std::uint32_t>;
using Numbers = std::vector<double>;

template <class T>
T must(Result<T>&& result) {
  if (!result) {
    std::printf("%s\n", result.error().message.c_str());
    std::exit(1);
  }
  if constexpr (!std::is_void_v<T>) return *std::move(result);
}

template <class T>
void print_hash(const char* name, const std::vector<T>& values) {
  std::uint32_t hash = 0;
  for (const std::byte byte : std::as_bytes(std::span(values)))
    hash = (hash ^ static_cast<std::uint32_t>(byte)) * 16777619;
  std::printf("%08x %zu %s\n", hash, values.size(), name);
}

template <class... T>
void add(Numbers& numbers, T... more) {
  numbers.insert(numbers.end(), {static_cast<double>(more)...});
}

/// The standard's distributions differ from one library to the next.
struct Random {
  std::mt19937 bits;

  double operator()(double most) { return static_cast<double>(bits()) * 0x1p-32 * most; }
};

Indices irregular_grid(std::uint32_t side) {
  std::mt19937 random(1);
  Indices indices;
  for (std::uint32_t a = 0; a < side * (side - 1); ++a) {
    if (a % side == side - 1 || random() % 50 == 0) continue;
    const auto [b, c, d] = std::array{a + 1, a + side + 1, a + side};
    const auto cell =
        random() % 3 == 0 ? std::array{a, b, d, b, c, d} : std::array{a, b, c, a, c, d};
    indices.insert(indices.end(), cell.begin(), cell.end());
  }
  return indices;
}

Mesh hills(std::uint32_t side) {
  Random any{std::mt19937(2)};
  Mesh mesh;
  mesh.parts.emplace_back().list = irregular_grid(side);
  for (std::uint32_t i = 0; i < side * side; ++i) {
    const std::uint32_t row = i / side;
    mesh.positions.push_back({(i % side) + any(0.3), row + any(0.3), any(1)});
    mesh.normals.push_back({static_cast<float>(any(1)), 0.5F, 1});
    mesh.uvs.push_back({static_cast<float>(i % side) / 50, static_cast<float>(row) / 50});
  }
  return mesh;
}

/// Unwelded crates that stand on a sloping floor, each with a decal just over its lid.
Mesh level() {
  Random any{std::mt19937(3)};
  Mesh mesh;
  mesh.precision = Precision::float64;
  mesh.parts.emplace_back();
  const auto add_quad = [&](std::array<Position, 4> corners) {
    const auto first = static_cast<std::uint32_t>(mesh.positions.size());
    for (const auto& [x, y, z] : corners) mesh.positions.push_back({x, y, z + (0.1 * x)});
    for (const std::uint32_t k : {0U, 1U, 2U, 0U, 2U, 3U}) mesh.parts[0].list.push_back(first + k);
  };
  add_quad({{{0, 0, 0}, {70, 0, 0}, {70, 70, 0}, {0, 70, 0}}});
  for (int crate = 0; crate < 150; ++crate) {
    const auto [x, y, side, top] = std::array{any(65), any(65), 1 + any(4), 1 + any(4)};
    const std::array<std::array<double, 2>, 4> base{
        {{x, y}, {x + side, y}, {x + side, y + side}, {x, y + side}}};
    const auto at = [&](std::size_t k, double z) {
      return Position{base[k % 4][0], base[k % 4][1], z};
    };
    for (std::size_t k = 0; k < 4; ++k)
      add_quad({at(k, 0), at(k + 1, 0), at(k + 1, top), at(k, top)});
    for (const double z : {top, top + 1e-4}) add_quad({at(0, z), at(1, z), at(2, z), at(3, z)});
  }
  return mesh;
}

void print_meshlets() {
  for (const std::uint32_t side : {60U, 270U}) {
    std::vector<std::array<float, 3>> points;
    for (std::uint32_t i = 0; i < side * side; ++i) {
      const std::uint32_t row = i / side;
      points.push_back({static_cast<float>(i % side), static_cast<float>(row),
                        static_cast<float>(i * 7 % 5) / 9});
    }
    Indices indices = irregular_grid(side);
    // Holes make it jump from piece to piece.
    for (std::size_t i = 0; i + 9 < indices.size(); i += 9) std::fill_n(&indices[i], 3, indices[i]);
    const Meshlets all = must(
        build_meshlets(indices, points, {.effort = side == 60 ? Effort::normal : Effort::fast}));
    print_hash("meshlet vertices", all.vertices);
    print_hash("meshlet triangles", all.triangles);
    print_hash("meshlet bounds", must(bound_meshlets(all, points)));
  }
}

void print_orders() {
  for (const Effort effort : {Effort::fast, Effort::normal, Effort::best}) {
    const std::uint32_t side = effort == Effort::best ? 25 : 190;
    const Indices given = irregular_grid(side);
    const std::size_t vertex_count = std::size_t{side} * side;
    for (const CacheTarget cache :
         {CacheTarget::gpu(), CacheTarget::amd(), CacheTarget::fifo(24)}) {
      Indices indices = given;
      must(order_triangles(indices, vertex_count, {cache, effort}));
      print_hash("order", indices);
    }
    for (const bool weighs_misses : {false, true}) {
      std::vector<float> values(5 * vertex_count);
      for (std::size_t i = 0; i < values.size(); ++i)
        values[i] = static_cast<float>(std::uint64_t{i} * i % 251);
      Indices indices = given;
      must(order_for_compression(indices, values, 5, {weighs_misses, effort}));
      print_hash("compression order", indices);
    }
    for (const std::uint32_t cache_size : {16U, no_cache}) {
      print_hash("strips", must(make_strips(given, vertex_count, {cache_size, effort})).indices);
    }
  }
  for (const std::uint32_t vertices : {32U, 300U}) {
    Indices indices = irregular_grid(40);
    must(order_into_batches(indices, 1600, {.vertices = vertices}));
    print_hash("batches", indices);
  }
}

void print_job(const char* name, const std::vector<Mesh>& meshes, const OrderReport& report) {
  Numbers numbers;
  for (const Mesh& mesh : meshes) {
    for (const auto& [x, y, z] : mesh.positions) add(numbers, x, y, z);
    for (const Part& part : mesh.parts) {
      numbers.insert(numbers.end(), part.strips.begin(), part.strips.end());
      numbers.insert(numbers.end(), part.list.begin(), part.list.end());
    }
  }
  add(numbers, report.after.misses[0], report.after.indices, report.vertices_joined,
      report.overdraw_before.pixels_shaded, report.overdraw_after.pixels_shaded);
  print_hash(name, numbers);
}

/// Gives each vertex the same value.
template <class T, std::size_t n>
CustomAttribute uniform(const Mesh& mesh, Semantic semantic, ScalarType type,
                        const std::array<T, n>& value) {
  CustomAttribute attribute{"uniform", type, n, {}, semantic};
  for (std::size_t i = 0; i < mesh.positions.size(); ++i) {
    for (const std::byte byte : std::as_bytes(std::span(value))) attribute.bytes.push_back(byte);
  }
  return attribute;
}

/// A morphed mesh under a sheared parent: skinned, and as turned instances.
void print_flattening() {
  Mesh mesh = hills(8);
  for (Part& part : mesh.parts) part.primitive = 0;
  mesh.normals.assign(mesh.positions.size(), {0.6F, 0, 0.8F});
  mesh.custom_attributes = {
      uniform(mesh, Semantic::morph, ScalarType::uint32, std::array{0U}),
      uniform(mesh, Semantic::joints, ScalarType::uint8, std::array<std::uint8_t, 4>{0, 1}),
      uniform(mesh, Semantic::weights, ScalarType::float32, std::array<float, 4>{0.3F, 0.7F})};
  const CustomAttribute moved{"POSITION", ScalarType::float32, 3, {}, Semantic::position};
  mesh.custom_attributes[0].morph_targets =
      std::make_shared<MorphTargets>(MorphTargets{{{0, moved}}, {0, 1}, {{0, {0.1F, 0.2F, 0.3F}}}});
  const Transform sheared{.axes = {{{1.1, 0.3, 0}, {0, 0.9, 0.2}, {0.1, 0, -1.3}}}};
  const auto instances = std::make_shared<GpuInstances>(
      GpuInstances{.count = 2, .rotations = {{0.6, 0, 0, 0.8}, {0.1, 0.7, 0.1, 0.7}}});
  const Scene scene{.meshes = {mesh},
                    .primitives = {{}},
                    .prototypes = {{"hills", 0, 1, {0.37}}},
                    .nodes = {{.name = "parent", .transform = sheared, .children = {1, 2}},
                              {.name = "skinned", .prototype = 0, .skin = 0},
                              {.name = "instanced", .prototype = 0, .instances = instances}},
                    .roots = {{0}},
                    .skins = {{{{0, {}}, {2, sheared}}}}};
  const Mesh flat = must(flatten(scene));
  Numbers numbers;
  for (const auto& [x, y, z] : flat.positions) add(numbers, x, y, z);
  for (const auto& [x, y, z] : flat.normals) add(numbers, x, y, z);
  print_hash("flatten", numbers);
}

void print_simplifying() {
  for (const SimplifyOptions& options :
       {SimplifyOptions{{.ratio = 0.1}, Effort::fast}, SimplifyOptions{{.max_error = 0.8}},
        SimplifyOptions{.goal = {.ratio = 0.3}, .keep_vertices = true}}) {
    Scene scene{{level(), hills(24)}};
    const SurfaceError error = must(simplify_scene(scene, options)).error.value_or(SurfaceError{});
    Numbers numbers;
    add(numbers, error.max, error.rms);
    for (const Mesh& mesh : scene.meshes) {
      for (const auto& [x, y, z] : mesh.positions) add(numbers, x, y, z);
      for (const auto& [u, v] : mesh.uvs) add(numbers, u, v);
      numbers.insert(numbers.end(), mesh.parts[0].list.begin(), mesh.parts[0].list.end());
    }
    print_hash("simplify", numbers);
  }
}

void print_jobs() {
  print_flattening();
  const std::vector<Mesh> given{level(), hills(30)};
  std::vector<Mesh> meshes = given;
  print_job("optimize with overdraw", meshes, must(optimize_meshes(meshes, {.overdraw = 1.2})));

  const MeshSummary summary = must(inspect_mesh(meshes[0]));
  const Comparison comparison = must(compare_meshes(given[0], meshes[0], {.tolerance = 1e-3}));
  Numbers numbers;
  add(numbers, summary.overdraw, summary.overfetch, summary.defects.border_edges,
      comparison.differences.size(), comparison.distinct_triangles[1]);
  print_hash("inspect and compare", numbers);

  meshes = given;
  print_job("strip and split", meshes,
            must(strip_meshes(meshes, {.join = StripJoin::degenerate}, {.vertices = 500})));
  meshes = given;
  print_job("strip in batches", meshes,
            must(strip_meshes(meshes, {}, {.batch = {.vertices = 32}})));
}

void add_hit(Numbers& numbers, const Hit& hit) {
  add(numbers, hit.t, hit.point[0], hit.normal[1], hit.barycentrics[2], hit.mesh, hit.triangle);
}

void print_queries(const Lace& lace) {
  Random any{std::mt19937(4)};
  // A camera's rays, which are traced as packets, and then scattered ones.
  std::vector<Ray> rays;
  for (int y = 0; y < 32; ++y) {
    for (int x = 0; x < 32; ++x) rays.push_back({{30, 30, 40}, {x * 0.002, y * 0.002, -1}});
  }
  for (int i = 0; i < 1000; ++i)
    rays.push_back({{any(70), any(70) - 30, 20}, {any(1), any(1), -1}});

  Numbers single;
  Numbers regions;
  for (const Ray& ray : rays) {
    add_hit(single, must(lace.first_hit(ray)).value_or(Hit{}));
    for (const Hit& hit : must(lace.all_hits(ray))) add_hit(single, hit);
  }
  for (int i = 0; i < 300; ++i) {
    const Position at{any(70), any(70), any(6)};
    add(regions, must(lace.nearest(at))->distance);
    for (const auto& overlaps : {must(lace.overlapping(Sphere{at, 2})),
                                 must(lace.overlapping(Box{at, {at[0] + 2, at[1] + 2, 9}}))}) {
      for (const Overlap& overlap : overlaps) add(regions, overlap.triangle, overlap.corners[0][2]);
    }
  }
  Numbers capsules;
  for (const Ray& ray : std::span(rays).last(100)) {
    const Position at{ray.origin[0], ray.origin[1], any(6)};
    const Capsule capsule{at, {at[0] + any(1), at[1] + any(1), at[2] + 1}, 0.7};
    const SweepHit hit = must(lace.sweep({capsule, {any(9), any(9), -5}})).value_or(SweepHit{});
    const Penetration move = must(lace.penetration(capsule)).value_or(Penetration{});
    add(capsules, hit.triangle, hit.t, hit.point[0], hit.normal[1], move.depth, move.direction[2]);
  }
  Numbers windings;
  for (const Ray& ray : std::span(rays).last(100))
    add(windings, must(lace.winding_number({ray.origin[0], ray.origin[1], ray.origin[2] / 8})));
  print_hash("winding numbers", windings);
  print_hash("capsules", capsules);
  print_hash("single rays", single);
  print_hash("nearest points and overlaps", regions);

  std::vector<std::optional<Hit>> hits(rays.size());
  std::vector<std::uint8_t> blocked(rays.size());
  must(lace.first_hit(rays, hits));
  must(lace.any_hit(rays, blocked));
  Numbers batched(blocked.begin(), blocked.end());
  for (const std::optional<Hit>& hit : hits) add_hit(batched, hit.value_or(Hit{}));
  print_hash("batched rays", batched);
}

void print_packing(const char* name, const Packed& packed) {
  print_hash(name, packed.bytes);
  const Lace lace = must(Lace::open(packed.bytes));
  const Mesh mesh = must(lace.unpack());
  print_hash("unpacked positions", mesh.positions);
  print_hash("unpacked normals", mesh.normals);
  print_queries(lace);
}

}  // namespace

int main() {
  print_orders();
  print_meshlets();
  print_jobs();
  print_simplifying();
  const Transform turned = Transform::of_parts({9, 0, 5}, {0.1, 0.2, 0.3, 1}, {1, -1, 2});
  const Assembly instances{hills(70), {{"", 0, 1}, {"", 0, 1, turned}}};
  print_packing("packed instances", must(pack(instances, {.source_ids = true})));
  print_packing("packed level with contacts", must(pack(level())));
}
