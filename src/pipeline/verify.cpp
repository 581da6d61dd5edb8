#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "core/try.h"
#include "formats/formats.h"
#include "formats/lace/instance_list.h"
#include "formats/ps1/texture_pictures.h"
#include "pipeline/calls.h"
#include "pipeline/format_allowance.h"
#include "pipeline/options.h"
#include "pipeline/rewrite.h"
#include "ps1/write/placement.h"
#include "trilace/compare_meshes.h"
#include "trilace/lace_file.h"

namespace trilace::pipeline {
namespace {

CompareOptions compare_options(const VerifyRequest& request) {
  CompareOptions options{.tolerance = request.tolerance.value_or(0),
                         .names = {request.a.string(), request.b.string()}};
  if (request.positions_only) options.attributes = {false, false, false, false, false};
  return options;
}

Result<ComparedFile> describe_compared(const Path& path, Files& files) {
  TRILACE_TRY(FileFormat format, format_of(path, files));
  if (!format.is_packed) return ComparedFile{format};
  TRILACE_TRY(const Lace lace, open_lace(path, {}, files));
  TRILACE_TRY(LaceContents contents, lace.contents());
  format.custom_attributes = !contents.custom_attributes.empty();
  return ComparedFile{format, std::move(contents)};
}

/// Compares the files as they are, but for what their formats round or cannot hold.
Result<Comparison> compare_files(const VerifyRequest& request, std::array<ComparedFile, 2> compared,
                                 std::size_t first, const OpenEnvironment& environment,
                                 Report& report) {
  FormatAllowance allowance(compared, first, environment.files);
  SceneCompareOptions options{.meshes = compare_options(request),
                              .prepare = std::bind_front(&FormatAllowance::prepare, &allowance)};
  std::array<Scene, 2> scenes;
  report.warnings.clear();
  for (std::size_t side = 0; side < 2; ++side) {
    ComparedFile& own = compared[side];
    TRILACE_TRY(scenes[side], read_scene(side == 0 ? request.a : request.b, environment.reading()));
    if (own.format.is_ps1 && compared[1 - side].format.is_gltf) {
      own.format = compared[1 - side].format;
      TRILACE_TRY(scenes[side], scene_for(std::move(scenes[side]), own.format));
    }
    TRILACE_CHECK(io::release_files(scenes[side]));
    append(report.warnings, std::move(scenes[side].warnings));
    if (const Result<void> prepared = allowance.prepare_scene(scenes[side], side); !prepared) {
      return io::with_path(side == 0 ? request.a : request.b, prepared.error());
    }
    if (own.packed && !request.tolerance) options.meshes.tolerance += own.packed->max_error;
    options.only_as_flattened |= own.format.is_packed;
    options.flattening.expands_morph_targets |= io::holds_morph_deltas(own.format);
  }
  // Two files that state one error were rounded together, if they are the same at all.
  if (scenes[0].quantization_error != scenes[1].quantization_error) {
    options.meshes.rounding = scenes[0].quantization_error.value_or(QuantizationError{}) +
                              scenes[1].quantization_error.value_or(QuantizationError{});
    if (!request.tolerance) options.meshes.tolerance += options.meshes.rounding->position;
  }
  TRILACE_TRY(Comparison comparison, compare_scenes(std::move(scenes[0]), std::move(scenes[1]),
                                                    options, environment.context));
  append(comparison.not_compared, allowance.not_compared());
  return comparison;
}

/// Compares a .tmd or .hmd with the other mesh as writing that format would round it.
Result<Comparison> compare_as_written(const VerifyRequest& request,
                                      const std::array<FileFormat, 2>& formats, std::size_t written,
                                      const OpenEnvironment& environment, Report& report) {
  const ps1::Format format = io::find_ps1_format(written == 0 ? request.a : request.b)->format;
  Ps1Options writing = request.ps1;
  writing.keeps_units = formats[1 - written].is_ps1;
  CompareOptions options = compare_options(request);
  options.blend_order = false;
  const auto pictures =
      io::texture_pictures(environment.files, environment.outside_files, [](std::string_view) {});
  const auto prepare = [&](const Mesh& given, std::size_t side) -> Result<Mesh> {
    TRILACE_TRY(Mesh mesh, ps1::surfaces_as_encoded(given, format, pictures,
                                                    side == written ? Ps1Options{} : writing));
    if (side == written) return mesh;
    TRILACE_TRY(const ps1::Placement placement, ps1::place_mesh(mesh, format, writing));
    for (Position& position : mesh.positions) position = placement.placed(position);
    options.tolerance *= placement.scale;
    report.add("scale", "", Length{placement.scale});
    report.add("", "compared as written", fmt::format("at a scale of {}", placement.scale));
    return mesh;
  };
  std::array<Mesh, 2> prepared;
  for (std::size_t side = 0; side < 2; ++side) {
    // Read again, since the exact comparison has rounded the meshes' attributes.
    TRILACE_TRY(const LoadedMesh loaded,
                read_mesh(side == 0 ? request.a : request.b, environment.reading()));
    Result<Mesh> mesh = prepare(loaded.mesh, side);
    if (!mesh) return io::with_path(options.names[side], mesh.error());
    prepared[side] = *std::move(mesh);
  }
  return compare_meshes(prepared[0], prepared[1], options, environment.context);
}

/// Which of the two could have been written from the other, as a .tmd or .hmd.
std::optional<std::size_t> find_ps1_output(const std::array<FileFormat, 2>& formats) {
  for (const std::size_t side : {1U, 0U}) {
    if (formats[side].is_ps1 && formats[side].is_writable) return side;
  }
  return std::nullopt;
}

/// Sets `skips_directions` on a .lace file with instances, if the other format has none.
bool skip_turned_directions(std::array<ComparedFile, 2>& compared) {
  for (const std::size_t side : {0U, 1U}) {
    ComparedFile& own = compared[side];
    own.skips_directions = own.packed && io::has_instances(*own.packed) &&
                           own.packed->normal_bits != 0 && !compared[1 - side].format.is_gltf;
  }
  return compared[0].skips_directions || compared[1].skips_directions;
}

std::vector<Option> verify_options(VerifyRequest& request) {
  std::vector as_written{scale_option("multiplies positions", request.ps1.scale)};
  append(as_written, surface_options(request.ps1));
  for (Option& option : as_written) option.help.insert(0, "As B, a .tmd or .hmd, was written: ");
  std::vector options{
      file_operand("a", "A", "One mesh", request.a), file_operand("b", "B", "The other", request.b),
      number_option(
          "tolerance", "DISTANCE",
          "How far a vertex may have moved (default: 0, or what a .lace or quantized file states)",
          request.tolerance, Sign::not_negative),
      flag("positions_only", "Compare no attributes or materials", request.positions_only)};
  append(options, std::move(as_written));
  return options;
}

}  // namespace

Result<Report> verify(const VerifyRequest& request, const Environment& given) {
  TRILACE_TRY(OpenEnvironment environment, open_environment(given));
  TRILACE_TRY(ComparedFile a, describe_compared(request.a, environment.files));
  TRILACE_TRY(ComparedFile b, describe_compared(request.b, environment.files));
  const std::array formats{a.format, b.format};
  if (a.format.is_ps1) environment.pose = io::reading_for(b.format, environment.reading()).pose;
  std::array compared{std::move(a), std::move(b)};
  const std::optional<std::size_t> written = find_ps1_output(formats);
  if (!written && (request.ps1.scale || request.ps1.is_lit || request.ps1.is_single_sided)) {
    return Error{ErrorKind::invalid_argument,
                 fmt::format("{}, {} and {} are only for a .tmd or .hmd", mention_option("scale"),
                             mention_option("lit"), mention_option("single_sided"))};
  }
  Report report;
  TRILACE_TRY(Comparison comparison, compare_files(request, compared, 1, environment, report));
  if (written && (!comparison.differences.empty() || request.ps1.scale)) {
    std::vector<std::string> not_compared = std::move(comparison.not_compared);
    not_compared.emplace_back("names of materials");
    TRILACE_TRY(comparison, compare_as_written(request, formats, *written, environment, report));
    comparison.not_compared = std::move(not_compared);
  } else if (!comparison.differences.empty() && differ_in_format(compared)) {
    // Formats round, so it matters which came first. A may have been written from B.
    TRILACE_TRY(Comparison reversed, compare_files(request, compared, 0, environment, report));
    if (!reversed.differences.empty() && skip_turned_directions(compared)) {
      TRILACE_TRY(reversed, compare_files(request, compared, 1, environment, report));
    }
    if (reversed.differences.empty()) comparison = std::move(reversed);
  }
  const bool is_same = comparison.differences.empty();
  const std::vector<std::string>& not_compared = comparison.not_compared;
  report.title = fmt::format("{} and {} {}", request.a.string(), request.b.string(),
                             is_same ? "draw the same triangles" : "differ");
  report.errors = comparison.differences;
  report.add("same", "", is_same);
  report.add("triangles_a", "distinct triangles in A", comparison.distinct_triangles[0]);
  report.add("triangles_b", "distinct triangles in B", comparison.distinct_triangles[1]);
  report.add_if_any("redundant_a", "copies and degenerates in A",
                    comparison.redundant_triangles[0]);
  report.add_if_any("redundant_b", "copies and degenerates in B",
                    comparison.redundant_triangles[1]);
  report.add("not_compared", not_compared.empty() ? "" : "not compared", not_compared);
  return report;
}

Call verify_call() { return make_call(verify_options, verify); }

}  // namespace trilace::pipeline
