#pragma once

#include <limits>

#include "simplify/distance/triangle_bvh.h"

namespace trilace::simplifier {

/// Triangles as they are drawn, in the units of the error.
struct Shape {
  explicit Shape(const Context& context) : positions(context), indices(context) {}

  Scratch<Position> positions;
  Scratch<std::uint32_t> indices;

  TriangleList list() const { return {indices, positions.size()}; }
  /// `offset` is added to each index, and may wrap. Those with two corners at one place draw
  /// nothing, and are left out.
  void add_triangles(std::span<const std::uint32_t> list, std::uint32_t offset);
};

struct Measurement {
  SurfaceError error;
  /// The corners of the triangles that may pass the limit: the given shape's, then the other's.
  std::array<std::vector<std::uint32_t>, 2> far_vertices;
};

/// Measures simplified forms of one shape against it.
class DistanceMeter {
 public:
  /// It keeps the reference.
  DistanceMeter(const Shape& given, const Context& context);

  /// `error` is within `limit`, and means nothing if there are far vertices. If nothing is left,
  /// all vertices are far.
  Measurement measure(const Shape& simplified, double limit) const;

  double area() const;

  /// A shape, ready to be measured to.
  struct Target {
    Target(const Shape& own, const Frame& frame, const Context& context);

    const Shape& shape;
    Scratch<Float4> positions;
    TriangleBvh bvh;
  };

 private:
  /// For each triangle of the given shape, then of the other: whether both have it.
  std::array<Scratch<std::uint8_t>, 2> find_shared_triangles(const Shape& simplified) const;

  const Context& context_;
  const Bounds bounds_;
  const Frame frame_;
  const Target given_;
  /// The given triangles by their corners, and for each the first that has the same.
  FirstSeen triangles_;
  Scratch<std::uint32_t> firsts_;
};

}  // namespace trilace::simplifier
