#include <memory>

#include "cli/rewrite.h"
#include "core/try.h"

namespace trilace::cli {
namespace {

struct OptimizeArguments {
  RewriteArguments files;
  OrderOptions order;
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

Result<Report> run_optimize(const OptimizeArguments& arguments, const Environment& environment) {
  const auto optimize = [&](std::vector<Mesh>& meshes, const FileFormat&, const MeshLimits& limits,
                            Report& report) -> Result<void> {
    TRILACE_TRY(const OrderReport order,
                optimize_meshes(meshes, arguments.order, limits, environment.context));
    add_order_report(order, report);
    return {};
  };
  return run_rewrite(arguments.files, {"ordering", optimize}, environment);
}

}  // namespace

Verb optimize_verb() {
  const auto arguments = std::make_shared<OptimizeArguments>();
  return {"optimize", "Order a mesh's triangles for the vertex cache",
          rewrite_arguments(arguments->files, {cache_option(arguments->order.cache),
                                               effort_option(arguments->order.effort)}),
          [arguments](const Environment& environment) {
            return run_optimize(*arguments, environment);
          }};
}

}  // namespace trilace::cli
