#pragma once

#include <cstdint>
#include <optional>

#include "trilace/assembly.h"
#include "trilace/scene.h"
#include "trilace/simplify.h"

// These jobs simplify all meshes together, as `simplify` does one, so that the triangles go where
// they save the most error. Triangles are counted as the default scene draws them, and errors are
// in the world's units, at rest. Meshes that are not drawn are held to the same error.
//
// Meshes that meet still meet. Attributes, joint weights and morph targets are blended anew for a
// vertex that moves, and flat shading stays flat. Triangles keep their part and their order.
// Points, lines and vertices that a mesh keeps stay; so does all of a mesh that also has a part
// which keeps its order.
//
// They fail, and change nothing, if the input fails its check, an option is out of range, or they
// are cancelled. Progress adds up to the triangles that the meshes hold.

namespace trilace {

struct SimplifyReport {
  std::uint64_t triangles_before = 0;
  std::uint64_t triangles_after = 0;
  /// The most that the goal's `triangles` and `ratio` allow, if it has either.
  std::optional<std::uint64_t> triangles_wanted = {};
  /// None if it was not measured.
  std::optional<SurfaceError> error = {};
  /// Those that nothing is left of.
  std::uint64_t primitives_removed = 0;
};

Result<SimplifyReport> simplify_scene(Scene& scene, const SimplifyOptions& options,
                                      const Context& context = {});

Result<SimplifyReport> simplify_assembly(Assembly& assembly, const SimplifyOptions& options,
                                         const Context& context = {});

}  // namespace trilace
