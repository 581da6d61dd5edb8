#include "pipeline/simplification.h"

#include <fmt/core.h>

#include <numbers>

#include "core/bounds.h"
#include "core/try.h"
#include "formats/c_header/c_numbers.h"
#include "formats/c_header/c_uvs.h"
#include "pipeline/options.h"

namespace trilace::pipeline {
namespace {

/// Of a limit on the error, what quantizing may use.
constexpr double quantization_share = 1.0 / 16;

/// A step that is fitted to the bounds may double once vertices have moved.
constexpr double refit_factor = 2;

double largest_coordinate(const Bounds& bounds) {
  return std::max(-std::ranges::min(bounds.min), std::ranges::max(bounds.max));
}

/// The coarsest step of the floats that doubles will be stored as, or 0.
double float_step_of(const Scene& scene, const FileFormat& format) {
  const bool is_strip = format.extension == ".strip";
  if (!format.is_gltf && !is_strip && format.extension != ".stl" && format.extension != ".h")
    return 0;
  double step = 0;
  for (const Mesh& mesh : scene.meshes) {
    if (mesh.precision != Precision::float64) continue;
    const Bounds bounds = drawn_bounds(mesh);
    const double own = largest_coordinate(bounds) * 0x1p-23;
    // The others move their origin, or write text, before a vertex is off by a millionth of the
    // diagonal.
    step =
        std::max(step, refit_factor * (is_strip ? own : std::min(own, 2e-6 * bounds.diagonal())));
  }
  return step;
}

/// The step to which a format will round positions, or 0.
Result<double> grid_step_of(const Scene& scene, const FileFormat& format,
                            const WriteOptions& options) {
  if (format.is_ps1) {
    if (options.ps1.scale.value_or(fitted_scale) != fitted_scale) return 1 / *options.ps1.scale;
    double largest = 0;
    for (const Mesh& mesh : scene.meshes)
      largest = std::max(largest, largest_coordinate(drawn_bounds(mesh)));
    const double fitted = refit_factor * 2 * largest / 32767;
    return options.ps1.keeps_units ? std::max(fitted, 1.0) : fitted;
  }
  if (format.extension != ".h") return float_step_of(scene, format);
  TRILACE_TRY(const io::NumberFormat numbers, io::position_format(scene.meshes, options.header));
  if (!numbers.fixed) return float_step_of(scene, format);
  const double step =
      std::ldexp(1 / numbers.scale, -static_cast<int>(numbers.fixed->fraction_bits));
  return options.header.scale == fitted_scale ? refit_factor * step : step;
}

Result<void> share_limit(const Scene& scene, const FileFormat& format, SimplifyGoal& goal,
                         WriteOptions& output) {
  std::optional<QuantizeOptions>& quantization = output.gltf.quantization;
  if (quantization && quantization->max_error != 0) {
    goal.max_error =
        std::min(goal.max_error.value_or(quantization->max_error), quantization->max_error);
  }
  if (!goal.max_error) return {};
  if (!format.is_gltf) quantization.reset();
  if (quantization) {
    if (quantization->position_bits != 0) {
      return Error{ErrorKind::invalid_argument,
                   fmt::format("give only one of {} and {}", mention_option("position_bits"),
                               mention_option("max_error"))};
    }
    quantization->max_error = *goal.max_error * quantization_share;
  }
  TRILACE_TRY(const double step, grid_step_of(scene, format, output));
  const double rounding = quantization ? quantization->max_error : step * std::numbers::sqrt3 / 2;
  if (rounding >= *goal.max_error) {
    return Error{
        ErrorKind::invalid_argument,
        fmt::format("rounding for {} may move a vertex by {:.3g}, so {} must be more than that",
                    format.extension, rounding, mention_option("max_error"))};
  }
  // The sum of the two must not round past the limit.
  if (rounding != 0) goal.max_error = (*goal.max_error - rounding) * (1 - 1e-12);
  return {};
}

/// A header's UVs may need edges to be split, and those triangles count too.
Result<SimplifyReport> simplify_for_header(Scene& scene, SimplifyOptions options,
                                           const WriteOptions& output, const Context& context) {
  constexpr int most_tries = 6;
  const Scene given = scene;
  TRILACE_TRY(SimplifyReport report, simplify_scene(scene, options, context));
  const std::optional<std::uint64_t> wanted = report.triangles_wanted;
  for (int tries = 1; wanted; ++tries) {
    std::uint64_t added = 0;
    for (Mesh mesh : scene.meshes) {
      const Result<std::size_t> own = io::fit_to_header(mesh, output);
      added += own ? *own : 0;
    }
    const std::uint64_t left = report.triangles_after;
    report.triangles_after += added;
    if (left + added <= *wanted || added == 0 || added >= *wanted || tries == most_tries) break;
    scene = given;
    options.goal = {
        std::min(left - 1, *wanted - added) * (64 - static_cast<std::uint64_t>(tries)) / 64 + 1,
        {},
        options.goal.max_error};
    CancelOnly cancel_only(context);
    TRILACE_TRY(report,
                simplify_scene(scene, options, {context.executor, context.memory, &cancel_only}));
    report.triangles_wanted = wanted;
  }
  return report;
}

}  // namespace

Option triangles_option(std::optional<SimplifyOptions>& target) {
  return or_count({.name = "triangles", .help = "Simplify first, to at most this many triangles"},
                  1, UINT32_MAX,
                  [&target](std::uint32_t count) { target = SimplifyOptions{.goal = {count}}; });
}

Result<SimplifyReport> simplify_for(Scene& scene, SimplifyOptions options, const FileFormat& format,
                                    WriteOptions& output, const Context& context) {
  TRILACE_CHECK(share_limit(scene, format, options.goal, output));
  if (format.extension == ".h") return simplify_for_header(scene, options, output, context);
  return simplify_scene(scene, options, context);
}

double rounding_error_of(const Scene& scene, const FileFormat& format, const WriteOptions& options,
                         const WrittenFiles& written) {
  if (written.quantization_error) return written.quantization_error->position;
  if (written.ps1) return written.ps1->max_error;
  if (format.extension != ".h")
    return float_step_of(scene, format) / refit_factor * std::numbers::sqrt3 / 2;
  const Result<io::NumberFormat> numbers = io::position_format(scene.meshes, options.header);
  return numbers ? numbers->error * std::numbers::sqrt3 : 0;
}

void add_simplify_report(const SimplifyReport& simplified, double rounding_error, bool has_limit,
                         Report& report) {
  std::erase_if(report.changes,
                [](const Report::Change& change) { return change.key == "triangles"; });
  std::erase_if(report.facts, [](const Report::Fact& fact) {
    return fact.key == "max_error" || fact.label == "largest error";
  });
  report.changes.insert(
      report.changes.begin(),
      {"triangles", "triangles", simplified.triangles_before, simplified.triangles_after});
  if (simplified.error) {
    report.facts.insert(
        report.facts.begin(),
        {{"max_error", "largest error", Length{simplified.error->max + rounding_error}},
         {"rms_error", "RMS error", Length{simplified.error->rms}}});
  }
  report.add_if_any("primitives_removed", "primitives removed", simplified.primitives_removed);
  if (has_limit || simplified.triangles_after <= simplified.triangles_wanted.value_or(UINT64_MAX))
    return;
  report.warnings.push_back(
      fmt::format("{}: {} triangles are left, not {}: the rest are locked, hold meshes together, "
                  "or cannot go without damage",
                  report.title, simplified.triangles_after, *simplified.triangles_wanted));
  report.advice.push_back(report.warnings.back());
}

}  // namespace trilace::pipeline
