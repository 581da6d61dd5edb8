#pragma once

#include "order/meshlets/nearest_triangles.h"
#include "trilace/meshlets.h"

namespace trilace {

/// One meshlet as it grows over the triangles that earlier ones have left. Until it is committed,
/// it can be taken back.
class MeshletDraft {
 public:
  /// A triangle, as seen from one of its vertices.
  struct Wedge {
    std::uint32_t triangle;
    std::array<std::uint32_t, 2> others;
  };

  /// The points lie within about 1 of the origin, with 0 in their last lane.
  MeshletDraft(const TriangleList& list, std::span<const Float4> points,
               const MeshletOptions& options, const Context& context);

  /// From empty, starting with a free triangle. A higher price keeps it rounder.
  void grow(std::uint32_t seed, float distance_price);
  /// From empty, to what it once was.
  void restore(std::span<const std::uint32_t> vertices, std::span<const std::uint32_t> triangles);
  void clear() { take_back(0, 0); }
  /// Appends it to `meshlets`, and leaves it empty.
  void commit(Meshlets& meshlets);

  std::span<const std::uint32_t> vertices() const { return vertices_; }
  std::span<const std::uint32_t> triangles() const { return triangles_; }
  Float4 center() const { return sum_ / static_cast<float>(vertices_.size()); }
  /// The number of a vertex's triangles that are free, and of the committed meshlets that have it.
  std::uint32_t live(std::uint32_t vertex) const { return states_[vertex].live; }
  std::uint32_t uses(std::uint32_t vertex) const { return states_[vertex].uses; }
  /// Some of those of its triangles that are not committed: all, unless they are very many.
  std::span<const Wedge> wedges_of(std::uint32_t vertex);
  /// There must be a free triangle.
  std::uint32_t nearest_free(Float4 point) { return nearest_.find(point, HUGE_VALF); }

 private:
  static constexpr std::uint16_t no_slot = 0xFFFF;
  /// These two bound the work of a step, at vertices of any valence.
  static constexpr std::uint32_t most_wedges = 48;
  static constexpr std::uint32_t most_candidates = 256;

  struct VertexState {
    /// Its range in `wedges_`.
    std::uint32_t first = 0;
    std::uint32_t end = 0;
    std::uint32_t live = 0;
    std::uint32_t uses = 0;
    /// Its place in the meshlet, and among the candidates.
    std::uint16_t slot = no_slot;
    std::uint16_t candidate = no_slot;
  };

  /// The vertices that would complete a triangle, in arrays for SIMD.
  struct Candidates {
    template <class T>
    using Array = std::array<T, most_candidates>;

    alignas(16) std::array<Array<float>, 3> axes = {};
    /// Minus infinity past `count`.
    alignas(16) Array<float> worth = {};
    Array<std::uint32_t> vertex = {};
    /// How many triangles it would complete, and one of them.
    Array<std::uint32_t> gain = {};
    Array<std::uint32_t> triangle = {};
    std::uint32_t count = 0;
  };

  std::uint32_t best_candidate(float squared_price) const;
  void raise_candidate(std::uint32_t vertex, std::uint32_t triangle);
  void drop_candidate(std::uint32_t place);
  void add_triangle(std::uint32_t triangle);
  void add_vertex(std::uint32_t vertex);
  void load(std::uint32_t vertex);
  void take(std::uint32_t triangle);
  void take_back(std::size_t vertex_count, std::size_t triangle_count);

  TriangleList list_;
  std::span<const Float4> points_;
  MeshletOptions options_;
  Scratch<VertexState> states_;
  Scratch<Wedge> wedges_;
  Scratch<TriangleState> triangle_states_;
  NearestTriangles nearest_;
  Candidates candidates_;
  Scratch<std::uint32_t> vertices_;
  Scratch<std::uint32_t> triangles_;
  /// Of its points, and of their squared distances from the first.
  Float4 sum_ = {};
  float squares_ = 0;
};

}  // namespace trilace
