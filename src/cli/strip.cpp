#include <fmt/core.h>

#include <memory>

#include "cli/consoles.h"
#include "cli/order_report.h"
#include "cli/rewrite.h"
#include "core/try.h"

namespace trilace::cli {
namespace {

struct StripArguments {
  RewriteArguments files;
  StripOptions strips;
  std::optional<StripJoin> join;
  Console console;
  bool has_cache = false;
};

Argument cache_option(StripArguments& arguments) {
  const auto take = [&arguments](std::string_view text) {
    const auto size = parse_count(text, min_cache_size, max_cache_size);
    arguments.strips.cache_size = size.value_or(no_cache);
    arguments.has_cache = true;
    return size || text == "none";
  };
  return {
      "--cache", "3..65536|none",
      "Entries in the FIFO cache (default 16, and none for .hmd); none asks for the fewest indices",
      take};
}

Argument target_option(StripArguments& arguments) {
  Argument option = choice_option<Console>(
      "--target", "Sets the other options for a console; any that are given override it",
      arguments.console, consoles());
  option.take = [&arguments, take_console = option.take](std::string_view text) {
    if (!take_console(text)) return false;
    const Console& console = arguments.console;
    arguments.strips = console.strips;
    arguments.join = console.strips.join;
    arguments.files.batch = console.batch;
    arguments.files.header = console.header;
    arguments.files.split = console.needs_16_bit_indices;
    return true;
  };
  return option;
}

Result<StripJoin> choose_join(std::optional<StripJoin> wanted, const FileFormat& format) {
  const bool lacks_restart = format.strips && !format.restart_markers;
  if (lacks_restart && wanted == StripJoin::restart) {
    return Error{ErrorKind::invalid_argument,
                 fmt::format("{} has no restart markers; use --join degenerate or --join none",
                             format.extension)};
  }
  return wanted.value_or(lacks_restart ? StripJoin::degenerate : StripJoin::restart);
}

void add_console_remarks(const Console& console, const DrawFigures& figures, Report& report) {
  if (console.note != nullptr) report.add("note", "note", std::string(console.note));
  if (console.frame_triangles == 0) return;
  if (figures.triangles > console.frame_triangles || figures.indices > console.frame_vertices) {
    report.warnings.push_back(fmt::format(
        "{}: {} triangles and {} vertices are sent, and a frame holds {} and {}", report.title,
        figures.triangles, figures.indices, console.frame_triangles, console.frame_vertices));
  }
}

/// The PlayStation has no vertex cache, and draws a swap or a stitch as any other triangle.
StripOptions options_for_hmd(const StripArguments& arguments) {
  StripOptions options = arguments.strips;
  if (!arguments.has_cache) options.cache_size = no_cache;
  options.join = StripJoin::none;
  options.allows_swaps = false;
  // Copies are gone by then, and triangles that only share their positions must stay.
  options.keep_duplicates = true;
  return options;
}

void add_removals(const OrderReport& order, Report& report) {
  report.add_if_any("degenerates_removed", "degenerates removed", order.degenerates_removed);
  report.add_if_any("duplicates_removed", "duplicates removed", order.duplicates_removed);
}

Result<void> prepare_for_hmd(std::vector<Mesh>& meshes, const StripArguments& arguments,
                             const Context& context, Report& report) {
  if (arguments.join == StripJoin::degenerate || arguments.files.batch.vertices != 0) {
    report.warnings.push_back(report.title + ": HMD strips are neither stitched nor batched");
  }
  TRILACE_TRY(const OrderReport order,
              drop_redundant_triangles(meshes, arguments.strips.keep_duplicates, context));
  report.changes.push_back(
      {"triangles", "triangles", order.before.triangles, order.after.triangles});
  add_removals(order, report);
  return {};
}

Result<Report> run_strip(const StripArguments& arguments, const Environment& environment) {
  const auto strip = [&](std::vector<Mesh>& meshes, const FileFormat& format,
                         const MeshLimits& limits, const Context& context,
                         Report& report) -> Result<void> {
    if (format.is_ps1 && format.strips) return prepare_for_hmd(meshes, arguments, context, report);
    StripOptions options = arguments.strips;
    TRILACE_TRY(options.join, choose_join(arguments.join, format));
    forget_what_is_not_held(meshes, format, false);
    TRILACE_TRY(const OrderReport order, strip_meshes(meshes, options, limits, context));
    add_order_report(order, limits, report);
    report.add_if_any("list_triangles", "triangles in the list", order.after.list_triangles);
    add_removals(order, report);
    if (order.after.strips > 0 && order.after.indices_per_triangle() > 3) {
      report.warnings.push_back(report.title +
                                ": few triangles share vertices, so a list is shorter than these "
                                "strips; try --min-strip 3");
    }
    add_console_remarks(arguments.console, order.after, report);
    return {};
  };
  return run_rewrite(arguments.files, {"stripping", strip, options_for_hmd(arguments)},
                     environment);
}

}  // namespace

Verb strip_verb() {
  const auto arguments = std::make_shared<StripArguments>();
  std::vector own{
      target_option(*arguments),
      cache_option(*arguments),
      effort_option(arguments->strips.effort),
      count_option("--min-strip", "Strips of fewer triangles go to a list, drawn last (default 0)",
                   arguments->strips.min_strip, 0, max_triangles),
      choice_option<StripJoin>(
          "--join", "How strips follow each other (default restart, if the format has it)",
          arguments->join,
          {{"restart", StripJoin::restart},
           {"degenerate", StripJoin::degenerate},
           {"none", StripJoin::none}}),
      count_option("--max-strip",
                   "The most vertices in one strip, repeats included (default 0: no limit)",
                   arguments->strips.max_strip, 0, max_vertices),
      batch_option(arguments->files),
      yes_or_no("--swaps",
                "Whether a strip may turn by a degenerate triangle (default yes; never in .hmd)",
                arguments->strips.allows_swaps),
      flag("--keep-duplicates", "Keep later copies of a triangle",
           arguments->strips.keep_duplicates),
  };
  return {
      "strip", "Weave a mesh into triangle strips",
      rewrite_arguments(arguments->files, std::move(own)),
      [arguments](const Environment& environment) { return run_strip(*arguments, environment); }};
}

}  // namespace trilace::cli
