#include <fmt/core.h>

#include <algorithm>

#include "core/try.h"
#include "pipeline/calls.h"
#include "pipeline/options.h"
#include "pipeline/order_report.h"
#include "pipeline/ps1_report.h"
#include "pipeline/rewrite.h"
#include "pipeline/simplification.h"

namespace trilace::pipeline {
namespace {

Option cache_option(StripOptions& target) {
  using Kind = CacheTarget::Kind;
  Option option = choice_option<Kind>(
      "cache",
      "The cache to plan for: all models, one vendor's, or a FIFO; none asks for the fewest "
      "indices (default gpu for glTF, none for .hmd, else 16)",
      target.cache_kind,
      {{"gpu", Kind::gpu}, {"nvidia", Kind::nvidia}, {"amd", Kind::amd}, {"none", Kind::fifo}});
  option =
      or_count(std::move(option), min_cache_size, max_cache_size, [&target](std::uint32_t size) {
        target.cache_kind = Kind::fifo;
        target.cache_size = size;
      });
  option.set = [&target, set_cache = option.set](std::string_view text) {
    if (text == "none") target.cache_size = no_cache;
    return set_cache(text);
  };
  return with_default(std::move(option), "16");
}

Result<StripJoin> choose_join(const StripRequest& request, const FileFormat& format) {
  const bool lacks_restart = format.strips && !format.restart_markers;
  if (!lacks_restart || request.strips.join != StripJoin::restart) return request.strips.join;
  if (!request.requires_join) return StripJoin::degenerate;
  return Error{ErrorKind::invalid_argument,
               fmt::format("{} has no restart markers; use {} or {}", format.extension,
                           mention_option("join", "degenerate"), mention_option("join", "none"))};
}

bool has_default_cache(const StripRequest& request) {
  return !request.requires_cache && request.strips.cache_kind == CacheTarget::Kind::fifo &&
         request.strips.cache_size == StripOptions{}.cache_size;
}

MeshLimits limits_for(std::span<const Mesh> meshes, const Console& console, MeshLimits limits) {
  const auto has_colors = [](const Mesh& mesh) { return !mesh.colors.empty(); };
  if (console.colored_batch_vertices != 0 && limits.batch.vertices == console.batch.vertices &&
      std::ranges::any_of(meshes, has_colors)) {
    limits.batch.vertices = console.colored_batch_vertices;
  }
  return limits;
}

void add_console_remarks(const Console& console, const DrawStatistics& figures, Report& report) {
  if (console.note != nullptr) report.add("note", "note", std::string(console.note));
  if (console.frame_triangles == 0) return;
  if (figures.triangles > console.frame_triangles || figures.indices > console.frame_vertices) {
    // At worst each triangle is sent with three vertices.
    const std::uint32_t fitting = std::min(console.frame_triangles, console.frame_vertices / 3);
    report.warnings.push_back(fmt::format(
        "{}: {} triangles and {} vertices are sent, and a frame holds {} and {}; try {}",
        report.title, figures.triangles, figures.indices, console.frame_triangles,
        console.frame_vertices, mention_option("triangles", std::to_string(fitting))));
  }
}

/// The PlayStation has no vertex cache, and draws a swap or a stitch as any other triangle.
StripOptions options_for_hmd(const StripRequest& request) {
  StripOptions options = request.strips;
  options.cache_size = request.hmd_cache_size;
  options.cache_kind = CacheTarget::Kind::fifo;
  options.join = StripJoin::none;
  options.allows_swaps = false;
  // True duplicates are dropped beforehand. Triangles that share only their positions must stay.
  options.keep_duplicates = true;
  return options;
}

void add_removals(const OrderReport& order, Report& report) {
  report.add_if_any("degenerates_removed", "degenerates removed", order.degenerates_removed);
  report.add_if_any("duplicates_removed", "duplicates removed", order.duplicates_removed);
}

Result<void> prepare_for_hmd(std::vector<Mesh>& meshes, const StripRequest& request,
                             const Context& context, Report& report) {
  if (request.strips.join == StripJoin::degenerate || request.files.batch.vertices != 0) {
    report.warnings.push_back(report.title + ": HMD strips are neither stitched nor batched");
  }
  TRILACE_TRY(const OrderReport order,
              drop_redundant_triangles(meshes, request.strips.keep_duplicates, context));
  report.changes.push_back(
      {"triangles", "triangles", order.before.triangles, order.after.triangles});
  add_removals(order, report);
  return {};
}

std::vector<Option> strip_options(StripRequest& request) {
  std::vector<Option> own = options_of(request.strips);
  Option& cache = *find_option(own, "cache");
  cache = when_set(cache, [&request] {
    request.requires_cache = true;
    const bool is_fifo = request.strips.cache_kind == CacheTarget::Kind::fifo;
    request.hmd_cache_size = is_fifo ? request.strips.cache_size : no_cache;
  });
  Option& join = *find_option(own, "join");
  join = when_set(join, [&request] { request.requires_join = true; });
  // What leaving these out means depends on the format.
  cache.default_value = join.default_value = "";
  own.insert(find_option(own, "swaps"), when_set(batch_option(request.files), [&request] {
               request.console.colored_batch_vertices = 0;
             }));
  own.insert(
      own.begin(),
      when_set(choice_option<Console>(
                   "target", "Sets the other options for a console; any that are given override it",
                   request.console, consoles()),
               [&request] { request.set_console(request.console); }));
  own.push_back(triangles_option(request.files.simplification));
  return rewrite_options(request.files, std::move(own));
}

}  // namespace

std::vector<Option> options_of(StripOptions& target) {
  return {
      cache_option(target),
      effort_option(target.effort),
      count_option("min_strip", "Strips of fewer triangles go to a list, drawn last (default {})",
                   target.min_strip, 0, max_triangles),
      choice_option<StripJoin>(
          "join", "How strips follow each other (default {}, if the format has it)", target.join,
          {{"restart", StripJoin::restart},
           {"degenerate", StripJoin::degenerate},
           {"none", StripJoin::none}}),
      count_option("max_strip",
                   "The most vertices in one strip, repeats included (default {}: no limit)",
                   target.max_strip, 0, max_vertices),
      yes_or_no("swaps",
                "Whether a strip may turn by a degenerate triangle (default {}; never in .hmd)",
                target.allows_swaps),
      flag("keep_duplicates", "Keep later copies of a triangle", target.keep_duplicates),
  };
}

Result<Report> strip(const StripRequest& request, const Environment& given) {
  TRILACE_TRY(const OpenEnvironment environment, open_environment(given));
  const auto change = [&](std::vector<Mesh>& meshes, const Destination& destination,
                          const Context& context, Report& report) -> Result<void> {
    const FileFormat& format = destination.format;
    if (format.is_ps1 && format.strips) return prepare_for_hmd(meshes, request, context, report);
    const MeshLimits limits = limits_for(meshes, request.console, destination.limits);
    StripOptions options = request.strips;
    if (format.is_gltf && has_default_cache(request)) options.cache_kind = CacheTarget::Kind::gpu;
    TRILACE_TRY(options.join, choose_join(request, format));
    merge_unsupported_parts(meshes, format, false);
    TRILACE_TRY(const OrderReport order, strip_meshes(meshes, options, limits, context));
    add_order_report(order, limits, report);
    report.add_if_any("list_triangles", "triangles in the list", order.after.list_triangles);
    add_removals(order, report);
    if (order.after.strips > 0 && order.after.indices_per_triangle() > 3) {
      report.warnings.push_back(report.title +
                                ": few triangles share vertices, so a list is shorter than these "
                                "strips; try " +
                                mention_option("min_strip", "3"));
    }
    add_console_remarks(request.console, order.after, report);
    return {};
  };
  return run_rewrite(request.files, {"stripping", change, options_for_hmd(request)}, environment);
}

Call strip_call() { return make_call(strip_options, strip); }

}  // namespace trilace::pipeline
