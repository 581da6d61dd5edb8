#pragma once

#include <deque>

#include "jobs/simplify/scene_surface.h"
#include "simplify/distance/distance_meter.h"
#include "simplify/reduction.h"

namespace trilace::simplifier {

/// Measures a reduced scene against the given one, both as they are drawn at rest.
class SceneMeter {
 public:
  SceneMeter(const SceneSurface& scene, const Context& context);

  MeasuredError operator()(const Reduced& reduced, double limit) const;

 private:
  /// A shape, with the surface's vertex that each of its own stands for.
  struct Drawing {
    explicit Drawing(const Context& context) : shape(context), vertices(context) {}

    Shape shape;
    Scratch<std::uint32_t> vertices;
  };

  /// Pieces that are measured together: the world, or a space that is alone.
  struct Group {
    explicit Group(const Context& context) : given(context) {}

    std::vector<std::uint32_t> pieces;
    /// How much longer a distance can be at another instance, and how many there are.
    double stretch = 1;
    double copies = 1;
    Drawing given;
    std::optional<DistanceMeter> meter;
  };

  /// `indices` count from `first_vertex`, and `vertices` are the surface's.
  void draw(std::uint32_t piece, const Mesh& mesh, std::span<const std::uint32_t> indices,
            std::uint32_t first_vertex, std::span<const std::uint32_t> vertices,
            Drawing& drawing) const;
  void prepare(Group& group) const;

  const SceneSurface& scene_;
  const Context& context_;
  std::deque<Group> groups_;
};

}  // namespace trilace::simplifier
