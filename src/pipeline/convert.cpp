#include <fmt/core.h>

#include <algorithm>

#include "core/try.h"
#include "formats/common/linked_files.h"
#include "formats/formats.h"
#include "formats/output/output_plan.h"
#include "os/paths.h"
#include "pipeline/calls.h"
#include "pipeline/folder.h"
#include "pipeline/options.h"
#include "pipeline/rewrite.h"
#include "trilace/ps1_files.h"

namespace trilace::pipeline {
namespace {

namespace fs = std::filesystem;

Result<Report> convert_images(const fs::path& input, const fs::path& output,
                              const WriteOptions& options, std::optional<std::uint32_t> palette) {
  TRILACE_TRY(const std::vector<ps1::Tim> images, read_ps1_images(input, options.files));
  TRILACE_TRY(const WrittenFiles written, write_ps1_images(images, output, options, palette));
  Report report;
  report.title = input.string() + " -> " + output.string();
  report.add("input", "", input.string());
  report.add("images", "images", std::uint64_t{images.size()});
  add_written_files(written, report);
  if (!written.not_kept.empty()) {
    report.warnings.push_back(fmt::format("{}: {} writes every palette", input.string(),
                                          mention_option("palette", "all")));
    report.advice = report.warnings;
  }
  return report;
}

Result<Report> convert_meshes(const RewriteRequest& request, const OpenEnvironment& environment) {
  const auto change = [&](std::vector<Mesh>& meshes, const Destination& destination,
                          const Context& context, Report& report) -> Result<void> {
    if (request.quantization) TRILACE_CHECK(join_equal_vertices(meshes, context));
    TRILACE_CHECK(split_meshes(meshes, destination.limits, context));
    std::uint64_t triangles = 0;
    std::uint64_t vertices = 0;
    for (Mesh& mesh : meshes) {
      // Few programs read a PLY file's strips.
      if (!destination.format.prefers_strips) std::ranges::for_each(mesh.parts, unroll_strips);
      triangles += count_triangles(mesh);
      vertices += mesh.positions.size();
    }
    report.add("triangles", "triangles", triangles);
    report.add("vertices", "vertices", vertices);
    return {};
  };
  return run_rewrite(request, {"converting", change}, environment);
}

std::vector<Option> convert_options(RewriteRequest& request) {
  std::vector<Option> options = rewrite_options(request, {});
  // Only this verb writes images.
  auto& set_format = find_option(options, "to")->set;
  set_format = [&request, set_mesh_format = set_format](std::string_view text) {
    if (set_mesh_format(text)) return true;
    const bool is_png = io::has_extension("image" + request.extension, png_extension);
    request.extension = png_extension;
    return is_png;
  };
  options.push_back(or_count(
      choice_option<std::uint32_t>("palette", "For a TIM: the CLUT to draw it through (default 0)",
                                   request.palette, {{"all", every_palette}}),
      0, UINT16_MAX, [&request](std::uint32_t number) { request.palette = number; }));
  return options;
}

}  // namespace

Result<Report> convert(const RewriteRequest& request, const Environment& given) {
  TRILACE_TRY(const OpenEnvironment environment, open_environment(given));
  const auto to_png = [&](const fs::path& input, const fs::path& output, OutputPlan& plan) {
    return convert_images(
        input, output,
        {.overwrite = environment.overwrite, .plan = &plan, .files = environment.files},
        request.palette);
  };
  if (io::is_folder(environment.files, request.input)) {
    if (request.extension != png_extension) return convert_meshes(request, environment);
    return rewrite_folder(request.input, request.output, request.extension, to_png, environment);
  }
  const bool is_image =
      io::is_ps1_image(request.input) || (io::has_extension(request.input, ".hmd") &&
                                          io::has_extension(request.output, png_extension));
  // With a PNG as output, an input that cannot be read is the fault to name.
  if (!is_image && io::has_extension(request.output, png_extension)) {
    TRILACE_CHECK(format_of(request.input, environment.files));
  }
  if (!is_image) return convert_meshes(request, environment);
  OutputPlan plan({{request.input, request.output}}, environment.files);
  return to_png(request.input, request.output, plan);
}

Call convert_call() { return make_call(convert_options, convert); }

}  // namespace trilace::pipeline
