// Simplifying, as the first step of a verb.

#pragma once

#include "pipeline/rewrite.h"
#include "trilace/simplify_scene.h"

namespace trilace::pipeline {

/// `triangles`, for a verb whose main job is another.
Option triangles_option(std::optional<SimplifyOptions>& target);

/// Simplifies a scene for a format. A limit on the error is shared with the format's rounding, for
/// which `output` may be changed.
Result<SimplifyReport> simplify_for(Scene& scene, SimplifyOptions options, const FileFormat& format,
                                    WriteOptions& output, const Context& context);

/// The furthest that writing has moved a vertex.
double rounding_error_of(const Scene& scene, const FileFormat& format, const WriteOptions& options,
                         const WrittenFiles& written);

/// Its `max_error` takes in the rounding, and replaces any that the report has.
void add_simplify_report(const SimplifyReport& simplified, double rounding_error, bool has_limit,
                         Report& report);

}  // namespace trilace::pipeline
