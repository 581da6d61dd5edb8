// Meshes to pack, and brute-force answers that share no code with the library's.

#pragma once

#include <gtest/gtest.h>

#include <random>

#include "trilace/lace.h"
#include "trilace/pack.h"

namespace trilace::test {

template <class T>
T value_of(Result<T>&& result) {
  if (!result) throw std::runtime_error(result.error().message);
  if constexpr (!std::is_void_v<T>) return *std::move(result);
}

class Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {}

  std::uint32_t below(std::size_t count) { return static_cast<std::uint32_t>(random_() % count); }
  double between(double low, double high) {
    return low + ((high - low) * static_cast<double>(random_()) * 0x1p-32);
  }
  Vector vector(double reach) {
    return {between(-reach, reach), between(-reach, reach), between(-reach, reach)};
  }

 private:
  std::mt19937 random_;
};

/// A closed, lumpy ball of radius about 1, with 4 · rings² triangles or so. Its coordinates are
/// multiples of 2^-10.
Mesh lumpy_ball(std::uint32_t rings, const Position& centre = {});

/// The closed surface of a box of whole unit cubes, with a notch in one corner.
Mesh notched_block();

/// Few vertices and many triangles, so that every kind of defect is usual. It has attributes and
/// materials by chance.
Mesh tangle(Dice& dice);

/// Balls as turned, scaled and mirrored instances, over a plain floor.
Assembly yard(Dice& dice);

/// A file with its bytes.
Lace opened(Result<Packed>&& packed, OpenOptions options = {});

struct PlacedTriangle {
  TriangleId id;
  std::array<Position, 3> corners;
};

/// Of the unpacked mesh, which has no source ids.
std::vector<PlacedTriangle> unpacked_triangles(const Lace& lace);

struct PlainHit {
  TriangleId id;
  long double t;
  /// The least barycentric coordinate. Near 0, either answer is right.
  long double margin;
};

/// For the whole line, by t, with near misses.
std::vector<PlainHit> plain_hits(std::span<const PlacedTriangle> triangles, const Ray& ray);
long double plain_distance(const PlacedTriangle& triangle, const Position& point);
/// By clipping the triangle to the box.
bool plain_overlap(const PlacedTriangle& triangle, const Box& box);

/// Runs the body once for each instruction set that this processor and the build both have.
void on_each_instruction_set(const std::function<void()>& body);

}  // namespace trilace::test
