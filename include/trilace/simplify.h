#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "trilace/context.h"
#include "trilace/effort.h"
#include "trilace/result.h"
#include "trilace/spans.h"

namespace trilace {

/// Simplifying stops at whichever of these it reaches first. At least one must be set.
struct SimplifyGoal {
  /// At most this many triangles are left, 1 or more.
  std::optional<std::uint64_t> triangles = {};
  /// The same as a fraction of those given, above 0 and up to 1.
  std::optional<double> ratio = {};
  /// In the mesh's units, above 0. The result's `max_error` never exceeds it.
  std::optional<double> max_error = {};
};

struct SimplifyOptions {
  SimplifyGoal goal = {};
  /// `fast` only collapses edges. The others then fit the result to the given surface.
  Effort effort = Effort::normal;
  /// Only indices change, so that all levels can share one vertex buffer.
  bool keep_vertices = false;
  /// Edges of only one triangle stay as they are.
  bool lock_borders = false;
  /// Measuring takes several times as long as `fast` does. A `max_error` goal measures anyway.
  bool measures_error = true;
};

/// Floats for each vertex, whose errors count beside those of its position.
struct VertexAttribute {
  enum class Kind : std::uint8_t {
    normal,  ///< 3 floats.
    uv,      ///< 2 floats.
    color,   ///< 3 floats, from 0 to 1.
    offset,  ///< 3 floats in the mesh's units, such as a morph target's.
  };

  Kind kind = Kind::normal;
  const float* first = nullptr;
  /// In bytes; 0 if the values are packed.
  std::size_t stride = 0;
  /// A factor on its errors, 0 or more.
  float weight = 1;
};

/// What is known of a mesh beyond its positions. All of it is optional.
struct SimplifyHints {
  /// At most 16.
  std::span<const VertexAttribute> attributes = {};
  /// A number for each triangle. Where it changes, the border between them is kept in place.
  std::span<const std::uint32_t> materials = {};
  /// For each vertex: if not 0, it neither moves nor goes.
  std::span<const std::uint8_t> locked = {};
};

/// The place on the given mesh that a new vertex stands for. Blend these vertices' attributes to
/// get its own: they are of one triangle, so no seam is crossed. If the hints have no attributes,
/// it is just the nearest vertex.
struct VertexSource {
  /// The heaviest first.
  std::array<std::uint32_t, 3> vertices = {};
  std::array<float, 3> weights = {1, 0, 0};
};

/// Distances between two surfaces, taken from each to the other, in the mesh's units.
struct SurfaceError {
  /// No point of either is further than this from the other. It is seldom 5% over the true figure.
  double max = 0;
  /// The root of the mean square, from samples spread by area.
  double rms = 0;
};

struct Simplified {
  /// A list over the new vertices, or with `keep_vertices` over the given ones.
  std::vector<std::uint32_t> indices;
  /// For each new vertex. Empty with `keep_vertices`.
  std::vector<std::array<float, 3>> positions;
  std::vector<VertexSource> sources;
  /// For each triangle, the given one whose place and material it takes. They rise.
  std::vector<std::uint32_t> triangles;
  /// None if it was not measured.
  std::optional<SurfaceError> error;
};

/// Makes a triangle list of fewer triangles that lies close to the given one.
///
/// Vertices at one position move together, so seams stay closed. No triangle is turned over, and a
/// closed surface stays closed. Parts too small to see go whole. Locked vertices, and the few
/// triangles that a surface needs, can keep the result above the goal. A mesh that already meets it
/// comes back as it is.
///
/// The same input gives the same result on every machine and with any executor. Time and memory
/// are near linear in the triangles and vertices.
///
/// Fails if the list's size is no multiple of 3, an index or an option is out of range, a position
/// in use is not finite, a hint has the wrong length, or the job is cancelled.
///
///     auto lod = simplify(indices, positions, {.goal = {.ratio = 0.1}});
Result<Simplified> simplify(ConstIndexSpan indices, PositionSpan positions,
                            const SimplifyOptions& options, const SimplifyHints& hints = {},
                            const Context& context = {});

/// A chain of levels of detail: one for each goal, in place of `options.goal`. Each is made from
/// the given mesh and measured against it, so errors do not pile up. Progress adds up to the
/// triangles times the goals.
Result<std::vector<Simplified>> simplify_levels(ConstIndexSpan indices, PositionSpan positions,
                                                std::span<const SimplifyGoal> goals,
                                                const SimplifyOptions& options = {},
                                                const SimplifyHints& hints = {},
                                                const Context& context = {});

}  // namespace trilace
