// Prints a hash of each order and strip search's result, for comparing platforms.

#include <array>
#include <cstdio>
#include <random>
#include <vector>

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

void print_hash(const Indices& indices) {
  std::uint32_t hash = 0;
  for (const std::uint32_t index : indices) hash = (hash ^ index) * 16777619;
  std::printf("%08x\n", hash);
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
}
