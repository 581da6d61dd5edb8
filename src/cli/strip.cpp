#include <fmt/core.h>

#include <memory>

#include "cli/rewrite.h"
#include "core/try.h"

namespace trilace::cli {
namespace {

struct StripArguments {
  RewriteArguments files;
  StripOptions strips;
  std::optional<StripJoin> join;
};

Argument cache_option(std::uint32_t& target) {
  const auto take = [&target](std::string_view text) {
    const auto size = parse_count(text, min_cache_size, max_cache_size);
    target = size.value_or(no_cache);
    return size || text == "none";
  };
  return {"--cache", "3..65536|none",
          "Entries in the FIFO cache (default 16); none asks for the fewest indices", take};
}

Result<StripJoin> choose_join(const StripArguments& arguments) {
  TRILACE_TRY(const FileFormat format, format_of(arguments.files.output));
  const bool lacks_restart = format.strips && !format.restart_markers;
  if (lacks_restart && arguments.join == StripJoin::restart) {
    return Error{ErrorKind::invalid_argument,
                 fmt::format("{}: {} has no restart markers; use --join degenerate or --join none",
                             arguments.files.output.string(), format.extension)};
  }
  return arguments.join.value_or(lacks_restart ? StripJoin::degenerate : StripJoin::restart);
}

Result<Report> run_strip(const StripArguments& arguments, const Environment& environment) {
  StripOptions options = arguments.strips;
  TRILACE_TRY(options.join, choose_join(arguments));
  const auto strip = [&](std::vector<Mesh>& meshes, const FileFormat&, const MeshLimits& limits,
                         Report& report) -> Result<void> {
    TRILACE_TRY(const OrderReport order,
                strip_meshes(meshes, options, limits, environment.context));
    add_order_report(order, report);
    report.add_if_any("list_triangles", "triangles in the list", order.after.list_triangles);
    report.add_if_any("degenerates_removed", "degenerates removed", order.degenerates_removed);
    report.add_if_any("duplicates_removed", "duplicates removed", order.duplicates_removed);
    return {};
  };
  return run_rewrite(arguments.files, {"stripping", strip}, environment);
}

}  // namespace

Verb strip_verb() {
  const auto arguments = std::make_shared<StripArguments>();
  std::vector own{
      cache_option(arguments->strips.cache_size),
      effort_option(arguments->strips.effort),
      count_option("--min-strip", "Strips of fewer triangles go to a list, drawn last (default 0)",
                   arguments->strips.min_strip, 0, max_triangles),
      choice_option<StripJoin>(
          "--join", "How strips follow each other (default restart, if the format has it)",
          arguments->join,
          {{"restart", StripJoin::restart},
           {"degenerate", StripJoin::degenerate},
           {"none", StripJoin::none}}),
      flag("--keep-duplicates", "Keep later copies of a triangle",
           arguments->strips.keep_duplicates),
  };
  return {
      "strip", "Weave a mesh into triangle strips",
      rewrite_arguments(arguments->files, std::move(own)),
      [arguments](const Environment& environment) { return run_strip(*arguments, environment); }};
}

}  // namespace trilace::cli
