#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace trilace {

/// Ends one strip and starts the next. It is never a vertex.
inline constexpr std::uint32_t restart_index = 0xFFFFFFFF;

/// The most triangles, and the most vertices, in one mesh.
inline constexpr std::size_t max_triangles = 1'000'000'000;
inline constexpr std::size_t max_vertices = 2'000'000'000;

/// How the strips of one draw follow each other.
enum class StripJoin : std::uint8_t {
  restart,     ///< One draw, with `restart_index` between strips.
  degenerate,  ///< One draw, stitched with triangles that repeat a vertex.
  none,        ///< A draw per strip. In memory, `restart_index` still separates them.
};

/// Calls `visit(strip)` for each non-empty run between restart markers.
template <class Visit>
void for_each_strip(std::span<const std::uint32_t> strips, Visit&& visit) {
  std::size_t start = 0;
  for (std::size_t end = 0; end <= strips.size(); ++end) {
    if (end < strips.size() && strips[end] != restart_index) continue;
    if (end > start) visit(strips.subspan(start, end - start));
    start = end + 1;
  }
}

/// Calls `visit(a, b, c)` for each triangle that a GPU assembles from strips, in order and with its
/// winding. Those that repeat an index are among them.
template <class Visit>
void for_each_assembled_triangle(std::span<const std::uint32_t> strips, Visit&& visit) {
  for_each_strip(strips, [&](std::span<const std::uint32_t> strip) {
    for (std::size_t i = 0; i + 2 < strip.size(); ++i) {
      visit(strip[i + (i % 2)], strip[i + 1 - (i % 2)], strip[i + 2]);
    }
  });
}

/// The same for the triangles that draw something: the others are swaps and stitches.
template <class Visit>
void for_each_strip_triangle(std::span<const std::uint32_t> strips, Visit&& visit) {
  for_each_assembled_triangle(strips, [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    if (a != b && b != c && c != a) visit(a, b, c);
  });
}

}  // namespace trilace
