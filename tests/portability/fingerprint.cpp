// Prints a hash of each order, strip and packed file, and of the answers to queries, for comparing
// platforms.

#include <array>
#include <cstdio>
#include <random>
#include <vector>

#include "trilace/lace.h"
#include "trilace/pack.h"
#include "trilace/strips.h"
#include "trilace/triangle_order.h"

namespace {

using Indices = std::vector<std::uint32_t>;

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

template <class T>
void print_hash(const std::vector<T>& values) {
  std::uint32_t hash = 0;
  for (const std::byte byte : std::as_bytes(std::span(values)))
    hash = (hash ^ static_cast<std::uint32_t>(byte)) * 16777619;
  std::printf("%08x\n", hash);
}

bool print_packing_and_queries() {
  constexpr std::uint32_t side = 70;
  std::mt19937 random(2);
  const auto any = [&](double most) { return static_cast<double>(random()) * 0x1p-32 * most; };
  trilace::Assembly hills{
      {},
      {{"", 0, 1},
       {"", 0, 1, trilace::Transform::of_parts({9, 0, 5}, {0.1, 0.2, 0.3, 1}, {1, -1, 2})}}};
  trilace::Mesh& stock = hills.stock;
  stock.parts.emplace_back().list = irregular_grid(side);
  for (std::uint32_t i = 0; i < side * side; ++i) {
    const std::uint32_t row = i / side;
    stock.positions.push_back({(i % side) + any(0.3), row + any(0.3), any(1)});
    stock.normals.push_back({static_cast<float>(any(1)), 0.5F, 1});
    stock.uvs.push_back({static_cast<float>(i % side) / 50, static_cast<float>(row) / 50});
  }
  const auto packed = trilace::pack(hills, {.source_ids = true});
  if (!packed) return false;
  print_hash(packed->bytes);
  const auto lace = trilace::Lace::open(packed->bytes);
  const auto mesh = lace->unpack();
  if (!mesh) return false;
  print_hash(mesh->positions);
  print_hash(mesh->normals);

  std::vector<double> answers;
  for (int i = 0; i < 2000; ++i) {
    const trilace::Ray ray{{any(side), any(side) - 30, 20}, {any(1), any(1), -1}};
    const trilace::Hit hit = lace->first_hit(ray)->value_or(trilace::Hit{});
    answers.insert(answers.end(), {hit.t, hit.point[0], hit.normal[1], 1.0 * hit.triangle,
                                   (*lace->nearest(ray.origin))->distance});
  }
  print_hash(answers);
  return true;
}

}  // namespace

int main() {
  using trilace::CacheTarget;
  using trilace::Effort;
  for (const Effort effort : {Effort::fast, Effort::normal, Effort::best}) {
    const std::uint32_t side = effort == Effort::best ? 25 : 190;
    const Indices given = irregular_grid(side);
    const std::size_t vertex_count = std::size_t{side} * side;
    for (const CacheTarget cache :
         {CacheTarget::gpu(), CacheTarget::amd(), CacheTarget::fifo(24)}) {
      Indices indices = given;
      if (!trilace::order_triangles(indices, vertex_count, {cache, effort})) return 1;
      print_hash(indices);
    }
    for (const std::uint32_t cache_size : {16U, trilace::no_cache}) {
      const auto strips = trilace::make_strips(given, vertex_count, {cache_size, effort});
      if (!strips) return 1;
      print_hash(strips->indices);
    }
  }
  return print_packing_and_queries() ? 0 : 1;
}
