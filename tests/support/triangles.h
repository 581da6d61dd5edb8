#pragma once

// Oracles and generators for index buffers. The oracles share no code with src/.

#include <rapidcheck.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <deque>
#include <random>
#include <span>
#include <vector>

#include "trilace/vertex_cache.h"

namespace trilace::test {

using Indices = std::vector<std::uint32_t>;
using Triangle = std::array<std::uint32_t, 3>;

inline constexpr std::uint32_t marker = 0xFFFFFFFF;

inline bool is_degenerate(const Triangle& t) {
  return t[0] == t[1] || t[1] == t[2] || t[0] == t[2];
}

inline std::vector<Triangle> triangles_of(std::span<const std::uint32_t> list) {
  std::vector<Triangle> triangles;
  for (std::size_t i = 0; i < list.size(); i += 3) {
    triangles.push_back({list[i], list[i + 1], list[i + 2]});
  }
  return triangles;
}

inline std::vector<Triangle> sorted(std::vector<Triangle> triangles) {
  std::sort(triangles.begin(), triangles.end());
  return triangles;
}

/// Each rotated to its least form, then all sorted.
inline std::vector<Triangle> canonical(std::vector<Triangle> triangles) {
  for (Triangle& t : triangles) {
    t = std::min({t, Triangle{t[1], t[2], t[0]}, Triangle{t[2], t[0], t[1]}});
  }
  return sorted(std::move(triangles));
}

/// As OpenGL draws them, less the degenerate ones.
inline std::vector<Triangle> decode_strips(std::span<const std::uint32_t> strips) {
  std::vector<Triangle> triangles;
  Triangle window = {};
  std::size_t length = 0;
  for (const std::uint32_t index : strips) {
    length = index == marker ? 0 : length + 1;
    window = {window[1], window[2], index};
    if (length < 3 || is_degenerate(window)) continue;
    triangles.push_back(length % 2 == 1 ? window : Triangle{window[1], window[0], window[2]});
  }
  return triangles;
}

/// With a real queue. A limit of 0 is none.
inline std::uint64_t misses_of(const std::vector<Triangle>& triangles, std::size_t size,
                               std::size_t most_loads = 0, std::size_t most_triangles = 0) {
  std::deque<std::uint32_t> cache;
  const auto is_absent = [&](std::uint32_t v) {
    return std::find(cache.begin(), cache.end(), v) == cache.end();
  };
  std::uint64_t misses = 0;
  std::size_t loads = 0;
  std::size_t drawn = 0;
  for (const Triangle& triangle : triangles) {
    const auto absent =
        static_cast<std::size_t>(std::count_if(triangle.begin(), triangle.end(), is_absent));
    if ((most_triangles != 0 && drawn == most_triangles) ||
        (most_loads != 0 && loads + absent > most_loads)) {
      cache.clear();
      loads = drawn = 0;
    }
    ++drawn;
    for (const std::uint32_t vertex : triangle) {
      if (!is_absent(vertex)) continue;
      cache.push_back(vertex);
      if (cache.size() > size) cache.pop_front();
      ++loads;
      ++misses;
    }
  }
  return misses;
}

/// For the models in which a hit counts as a use. `recent` has the batch's indices, latest first.
inline std::uint64_t misses_of(const std::vector<Triangle>& triangles, const CacheModel& model) {
  std::deque<std::uint32_t> recent;
  const auto draw = [&](const Triangle& triangle) {
    std::size_t misses = 0;
    for (const std::uint32_t vertex : triangle) {
      if (model.compares_16_bits && !recent.empty() && recent[0] / 65536 != vertex / 65536)
        recent.clear();
      const auto found = std::find(recent.begin(), recent.end(), vertex);
      misses += found == recent.end() ? 1U : 0U;
      if (model.replacement == Replacement::lru && found != recent.end()) recent.erase(found);
      recent.push_front(vertex);
      if (recent.size() > model.size) recent.pop_back();
    }
    return misses;
  };
  std::uint64_t total = 0;
  std::size_t loads = 0;
  std::size_t drawn = 0;
  for (const Triangle& triangle : triangles) {
    std::size_t misses = draw(triangle);
    if ((model.batch_triangles != 0 && drawn == model.batch_triangles) ||
        (model.batch_vertices != 0 && loads + misses > model.batch_vertices)) {
      recent.clear();
      loads = drawn = 0;
      misses = draw(triangle);
    }
    ++drawn;
    loads += misses;
    total += misses;
  }
  return total;
}

struct IndexedMesh {
  Indices indices;
  std::uint32_t vertex_count = 0;
};

inline IndexedMesh grid(std::uint32_t columns, std::uint32_t rows) {
  IndexedMesh mesh{{}, (columns + 1) * (rows + 1)};
  for (std::uint32_t y = 0; y < rows; ++y) {
    for (std::uint32_t x = 0; x < columns; ++x) {
      const std::uint32_t a = (y * (columns + 1)) + x;
      const std::uint32_t above = a + columns + 1;
      mesh.indices.insert(mesh.indices.end(), {a, a + 1, above + 1, a, above + 1, above});
    }
  }
  return mesh;
}

/// From `low` to `high`, both included. Plain `inRange` starts with the lowest values only.
inline std::uint32_t any_between(std::uint32_t low, std::uint32_t high) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high + 1));
}

/// A grid with holes and with flipped, repeated and back-to-back triangles, then a fan that may
/// be huge, then random triangles, which are non-manifold or degenerate. Some vertices are unused.
inline IndexedMesh any_mesh() {
  std::mt19937 random(any_between(0, 1'000'000));
  const auto below = [&](std::size_t count) {
    return static_cast<std::uint32_t>(random() % count);
  };
  IndexedMesh mesh = grid(below(12), below(12));
  const std::uint32_t rarity = 4 + below(60);
  std::vector<Triangle> triangles;
  for (const auto& [a, b, c] : triangles_of(mesh.indices)) {
    const std::uint32_t fate = below(rarity);
    if (fate >= 2) triangles.push_back({a, b, c});
    if (fate == 1 || fate == 2) triangles.push_back({b, a, c});
    if (fate == 3) triangles.push_back({b, c, a});
  }
  const std::uint32_t rim = below(3) == 0 ? 1 + below(80) : 0;
  for (std::uint32_t i = 0; i < rim; ++i) {
    triangles.push_back({0, mesh.vertex_count + i, mesh.vertex_count + ((i + 1) % rim)});
  }
  mesh.vertex_count += rim;
  const std::uint32_t tangled = 1 + below(mesh.vertex_count);
  for (std::uint32_t i = below(2) * below(60); i > 0; --i) {
    triangles.push_back({below(tangled), below(tangled), below(tangled)});
  }
  if (below(2) == 0) std::shuffle(triangles.begin(), triangles.end(), random);

  const std::uint32_t spread = below(4) == 0 ? 50 : 1;
  mesh.vertex_count *= spread;
  mesh.indices.clear();
  for (const Triangle& triangle : triangles) {
    for (const std::uint32_t vertex : triangle) mesh.indices.push_back(vertex * spread);
  }
  return mesh;
}

}  // namespace trilace::test
