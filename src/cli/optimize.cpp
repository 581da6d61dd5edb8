#include <memory>

#include "cli/order_report.h"
#include "cli/rewrite.h"
#include "core/try.h"

namespace trilace::cli {
namespace {

struct OptimizeArguments {
  RewriteArguments files;
  OptimizeOptions options;
};

Argument cache_option(CacheTarget& target) {
  Argument option = choice_option<CacheTarget>(
      "--cache", "The cache to order for: all three models (default), one vendor's, or a FIFO",
      target,
      {{"gpu", CacheTarget::gpu()},
       {"nvidia", CacheTarget::nvidia()},
       {"amd", CacheTarget::amd()}});
  option.value_name += "|3..65536";
  option.take = [&target, take_word = option.take](std::string_view text) {
    const auto size = parse_count(text, min_cache_size, max_cache_size);
    if (size) target = CacheTarget::fifo(*size);
    return size || take_word(text);
  };
  return option;
}

Argument overdraw_option(std::optional<double>& target) {
  const auto take = [&target](std::string_view text) { return (target = parse_number(text)) >= 1; };
  return {"--overdraw", "FACTOR>=1",
          "Also cut overdraw, for at most this factor on the ACMR, such as 1.05", take};
}

Result<Report> run_optimize(const OptimizeArguments& arguments, const Environment& environment) {
  const auto optimize = [&](std::vector<Mesh>& meshes, const FileFormat& format,
                            const MeshLimits& limits, const Context& context,
                            Report& report) -> Result<void> {
    forget_what_is_not_held(meshes, format, true);
    TRILACE_TRY(const OrderReport order,
                optimize_meshes(meshes, arguments.options, limits, context));
    add_order_report(order, limits, report);
    return {};
  };
  return run_rewrite(arguments.files, {"ordering", optimize}, environment);
}

}  // namespace

Verb optimize_verb() {
  const auto arguments = std::make_shared<OptimizeArguments>();
  return {"optimize", "Order a mesh's triangles for the vertex cache",
          rewrite_arguments(arguments->files, {cache_option(arguments->options.order.cache),
                                               effort_option(arguments->options.order.effort),
                                               overdraw_option(arguments->options.overdraw),
                                               batch_option(arguments->files)}),
          [arguments](const Environment& environment) {
            return run_optimize(*arguments, environment);
          }};
}

}  // namespace trilace::cli
