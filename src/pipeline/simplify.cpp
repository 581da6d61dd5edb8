#include "core/try.h"
#include "pipeline/calls.h"
#include "pipeline/options.h"
#include "pipeline/rewrite.h"
#include "simplify/reduction.h"

namespace trilace::pipeline {
namespace {

Option ratio_option(std::optional<double>& target) {
  const auto set = [&target](std::string_view text) {
    target = parse_number(text);
    return target > 0 && target <= 1;
  };
  return {.name = "ratio",
          .type = Option::Type::number,
          .value_name = "0<R<=1",
          .help = "The fraction of the triangles to leave",
          .set = set,
          .range = Option::Range{0, 1}};
}

std::vector<Option> simplify_options(SimplifyRequest& request) {
  std::vector<Option> options = rewrite_options(request.files, options_of(request.options));
  // The one for quantizing gives way to the goal of the same name, which bounds both.
  options.erase(std::ranges::find(find_option(options, "quantize"), options.end(), "max_error",
                                  &Option::name));
  return options;
}

}  // namespace

std::vector<Option> options_of(SimplifyOptions& target) {
  return {ratio_option(target.goal.ratio),
          or_count(
              {.name = "triangles", .help = "The most triangles to leave, as the scene draws them"},
              1, UINT32_MAX, [&target](std::uint32_t count) { target.goal.triangles = count; }),
          number_option("max_error", "DISTANCE",
                        "No point of either surface is further than this from the other",
                        target.goal.max_error, Sign::positive),
          flag("keep_vertices", "Change only indices, so that levels of detail can share vertices",
               target.keep_vertices),
          flag("lock_borders", "Leave open edges as they are", target.lock_borders),
          effort_option(target.effort)};
}

Result<Report> simplify(const SimplifyRequest& request, const Environment& given) {
  TRILACE_TRY(const OpenEnvironment environment, open_environment(given));
  TRILACE_CHECK(simplifier::check_options(request.options));
  RewriteRequest files = request.files;
  files.simplification = request.options;
  const auto change = [&](std::vector<Mesh>& meshes, const Destination& destination,
                          const Context& context, Report& report) -> Result<void> {
    merge_unsupported_parts(meshes, destination.format, true);
    const OptimizeOptions options{
        .order = {.effort = std::min(request.options.effort, Effort::normal)},
        .goal = destination.is_compressed ? OrderGoal::bytes_and_misses : OrderGoal::misses};
    TRILACE_TRY(const OrderReport order,
                optimize_meshes(meshes, options, destination.limits, context));
    report.add("vertices", "vertices left", order.after.vertices);
    return {};
  };
  return run_rewrite(files, {"ordering", change}, environment);
}

Call simplify_call() { return make_call(simplify_options, simplify); }

}  // namespace trilace::pipeline
