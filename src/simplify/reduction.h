#pragma once

#include <functional>

#include "simplify/surface.h"

namespace trilace::simplifier {

Result<void> check_goal(const SimplifyGoal& goal);
Result<void> check_options(const SimplifyOptions& options);
/// The most triangles that a goal leaves of so many.
std::uint64_t triangles_wanted(const SimplifyGoal& goal, std::uint64_t triangles);

struct MeasuredError {
  SurfaceError error;
  /// Given vertices of the triangles that may pass the limit.
  std::vector<std::uint32_t> far_vertices = {};
};

/// Measures a result as it will be stored, against a limit in the mesh's units.
using MeasureError = std::function<MeasuredError(const Reduced&, double limit)>;

struct Reduction {
  /// None if the surface is to stay as it is.
  std::optional<Reduced> reduced;
  std::optional<SurfaceError> error;
};

/// `triangles` are those that count toward the goal. Progress adds up to the surface's.
Result<Reduction> reduce(const Surface& surface, const Frame& frame, std::uint64_t triangles,
                         const SimplifyOptions& options, const MeasureError& meter,
                         const Context& context);

}  // namespace trilace::simplifier
