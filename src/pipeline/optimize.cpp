#include "core/try.h"
#include "pipeline/calls.h"
#include "pipeline/options.h"
#include "pipeline/order_report.h"
#include "pipeline/rewrite.h"

namespace trilace::pipeline {
namespace {

Option cache_option(OptimizeOptions& target) {
  CacheTarget& cache = target.order.cache;
  Option option = choice_option<CacheTarget>(
      "cache",
      "The cache to order for: all three models (default), one vendor's, or a FIFO; none asks for "
      "the fewest compressed bytes",
      cache,
      {{"gpu", CacheTarget::gpu()},
       {"nvidia", CacheTarget::nvidia()},
       {"amd", CacheTarget::amd()},
       {"none", CacheTarget::gpu()}});
  option = or_count(std::move(option), min_cache_size, max_cache_size,
                    [&cache](std::uint32_t size) { cache = CacheTarget::fifo(size); });
  option.set = [&target, set_cache = option.set](std::string_view text) {
    target.goal = text == "none" ? OrderGoal::bytes : OrderGoal::misses;
    return set_cache(text);
  };
  return with_default(std::move(option), "gpu");
}

Option overdraw_option(std::optional<double>& target) {
  const auto set = [&target](std::string_view text) {
    target = parse_number(text);
    return target >= 1;
  };
  return {.name = "overdraw",
          .type = Option::Type::number,
          .value_name = "FACTOR>=1",
          .help = "Also cut overdraw, for at most this factor on the ACMR, such as 1.05",
          .set = set,
          .range = Option::Range{1, std::numeric_limits<double>::max()}};
}

Option meshlets_option(std::optional<MeshletOptions>& target) {
  const auto set = [&target](std::string_view text) {
    const std::size_t comma = text.find(',');
    if (comma == std::string_view::npos) return false;
    const auto vertices = parse_count(text.substr(0, comma), 3, max_meshlet_vertices);
    const auto triangles = parse_count(text.substr(comma + 1), 1, max_meshlet_triangles);
    if (vertices && triangles) target = MeshletOptions{*vertices, *triangles};
    return vertices && triangles;
  };
  return {"meshlets", Option::Type::text, "V,T",
          "Make meshlets of at most V vertices (3 to 256) and T triangles (1 to 512), such as "
          "64,126; .h gets their tables and bounds",
          set};
}

std::vector<Option> optimize_options(OptimizeRequest& request) {
  std::vector<Option> own = options_of(request.options);
  own.push_back(meshlets_option(request.options.meshlets));
  own.push_back(batch_option(request.files));
  return rewrite_options(request.files, std::move(own));
}

}  // namespace

std::vector<Option> options_of(OptimizeOptions& target) {
  return {cache_option(target), effort_option(target.order.effort),
          overdraw_option(target.overdraw)};
}

Result<Report> optimize(const OptimizeRequest& request, const Environment& given) {
  TRILACE_TRY(const OpenEnvironment environment, open_environment(given));
  if (request.options.meshlets && !request.files.header.indexed) {
    return Error{
        ErrorKind::invalid_argument,
        mention_option("meshlets") + " needs indices: leave out " + mention_option("indexed")};
  }
  const bool has_usual_goal = !request.options.overdraw && !request.options.meshlets &&
                              request.files.batch.vertices == 0 &&
                              request.options.order.cache.kind == CacheTarget::Kind::gpu;
  const auto change = [&](std::vector<Mesh>& meshes, const Destination& destination,
                          const Context& context, Report& report) -> Result<void> {
    const MeshLimits& limits = destination.limits;
    merge_unsupported_parts(meshes, destination.format, true);
    OptimizeOptions options = request.options;
    if (destination.is_compressed && has_usual_goal && options.goal == OrderGoal::misses) {
      options.goal = OrderGoal::bytes_and_misses;
    }
    TRILACE_TRY(const OrderReport order, optimize_meshes(meshes, options, limits, context));
    add_order_report(order, limits, report);
    return {};
  };
  return run_rewrite(request.files, {"ordering", change, {}, has_usual_goal}, environment);
}

Call optimize_call() { return make_call(optimize_options, optimize); }

}  // namespace trilace::pipeline
