// Orders an engine's own index buffer for the vertex cache, then its vertices for fetching.

#include <trilace/triangle_order.h>
#include <trilace/vertex_cache.h>
#include <trilace/vertex_order.h>

#include <array>
#include <cstdio>
#include <vector>

int main() {
  constexpr std::uint32_t side = 64;
  constexpr std::size_t vertex_count = std::size_t{side} * side;
  std::vector<std::uint32_t> indices;
  for (std::uint32_t a = 0; a + side < vertex_count; ++a) {
    if (a % side == side - 1) continue;
    indices.insert(indices.end(), {a, a + 1, a + side + 1, a, a + side + 1, a + side});
  }
  const std::uint64_t before = *trilace::count_cache_misses(indices, vertex_count);

  if (const auto ordered = trilace::order_triangles(indices, vertex_count); !ordered) {
    std::fprintf(stderr, "%s\n", ordered.error().message.c_str());
    return 1;
  }
  // New vertex i is the old vertex old_ids[i].
  const auto old_ids = *trilace::order_vertices(std::array{std::span(indices)}, vertex_count);

  const std::uint64_t after = *trilace::count_cache_misses(indices, old_ids.size());
  std::printf("misses: %u before, %u after\n", static_cast<unsigned>(before),
              static_cast<unsigned>(after));
}
