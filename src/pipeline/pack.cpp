#include <fmt/core.h>

#include "core/checks.h"
#include "core/try.h"
#include "pipeline/calls.h"
#include "pipeline/lace_report.h"
#include "pipeline/options.h"
#include "pipeline/queries/querying.h"
#include "pipeline/simplification.h"
#include "trilace/lace_file.h"

namespace trilace::pipeline {
namespace {

struct PackArguments {
  /// The last is the output.
  std::vector<Path> paths;
  QueryList neighbors = box_list("neighbor", "neighbors");
  PackRequest request;
};

std::vector<Option> pack_options(PackArguments& arguments) {
  PackRequest& request = arguments.request;
  std::vector options{as_operand(
      "FILES",
      paths_option("files", "IN... OUT", "Meshes or .lace files, and last the .lace file to write",
                   arguments.paths))};
  append(options, options_of(request.options));
  options.insert(
      find_option(options, "finest_step"),
      {triangles_option(request.simplification),
       memory_option(
           "The most memory to use, such as 4G; a larger binary PLY or STL is sorted on disk",
           request.memory),
       path_option("temp_dir", "FOLDER", "Where --memory sorts (default: beside the output)",
                   request.temporary_folder)});
  append(options, arguments.neighbors.options(
                      "X0,Y0,Z0,X1,Y1,Z1",
                      "For a tile of a world: the bounds of another that it must meet"));
  return options;
}

Result<Report> run_pack(const PackArguments& arguments, const Environment& environment) {
  if (arguments.paths.size() < 2)
    return invalid_argument("name at least one input, and then the .lace file to write");
  PackRequest request = arguments.request;
  request.inputs.assign(arguments.paths.begin(), arguments.paths.end() - 1);
  request.output = arguments.paths.back();
  if (arguments.neighbors.is_given()) {
    TRILACE_TRY(QueryReader reader, QueryReader::open(arguments.neighbors, environment.files));
    TRILACE_CHECK(reader.read(SIZE_MAX, query_of_row<Box>, request.options.neighbors));
  }
  return pack(request, environment);
}

}  // namespace

std::vector<Option> options_of(PackOptions& target) {
  return {
      number_option("max_error", "DISTANCE", "No vertex moves further, in the mesh's units",
                    target.max_error, Sign::positive),
      number_option("grid_step", "DISTANCE",
                    "The grid's step; tiles with one step meet without cracks", target.grid_step,
                    Sign::positive),
      count_option("bits", "2^N grid points over the longest side", target.bits, 8, 30),
      number_option("cell_size", "DISTANCE",
                    "Cut on an octree; larger cells give a smaller file and a slower first query",
                    target.cell_size, Sign::positive),
      flag("source_ids", "Keep the triangles' numbers and order", target.source_ids),
      flag("positions_only", "Drop every vertex attribute, and materials and groups",
           target.positions_only),
      flag("drop_custom_attributes",
           "Drop only tangents, further UV and colour sets, and applications' own attributes",
           target.drop_custom_attributes),
      count_option("normal_bits", "Bits for each of a normal's two numbers (default {})",
                   target.normal_bits, 6, 16),
      count_option("uv_bits", "Bits of a UV's fraction (default {})", target.uv_bits, 6, 23),
      number_option("finest_step", "DISTANCE",
                    "For a tile of a world: the power of two that all its tiles round contacts to",
                    target.finest_step, Sign::positive)};
}

Result<Report> pack(const PackRequest& request, const Environment& given) {
  TRILACE_TRY(const OpenEnvironment environment, open_environment(given));
  const std::vector<Path>& inputs = request.inputs;
  const Path& output = request.output;
  const auto on_read = [&](std::uint64_t triangles) {
    environment.start_stage("packing", triangles);
  };
  const auto on_simplifying = [&](std::uint64_t triangles) {
    environment.start_stage("simplifying", triangles);
  };
  TRILACE_TRY(
      PackedFiles packed,
      pack_files(inputs, output,
                 {request.options, environment.reading(), environment.overwrite, on_read,
                  request.memory, request.temporary_folder, request.simplification, on_simplifying},
                 environment.context));

  Report report;
  report.title = fmt::format(
      "{} -> {}", inputs.size() == 1 ? inputs[0].string() : fmt::format("{} files", inputs.size()),
      output.string());
  report.warnings = std::move(packed.warnings);
  report.add("triangles", "triangles", packed.contents.triangles);
  report.add_if_any("collapsed", "collapsed by the grid", packed.collapsed);
  report.add_if_any("dropped", "dropped, with a repeated vertex", packed.dropped);
  report.add("input_bytes", "bytes before", std::uint64_t{packed.input_bytes});
  report.add("bytes", "bytes after", std::uint64_t{packed.written.bytes});
  add_lace_facts(packed.contents, report);
  if (packed.simplified) {
    add_simplify_report(*packed.simplified, packed.contents.max_error,
                        request.options.max_error != 0, report);
  }
  report.add("not_kept", packed.written.not_kept.empty() ? "" : "not kept",
             packed.written.not_kept);
  return report;
}

Call pack_call() { return make_call(pack_options, run_pack); }

}  // namespace trilace::pipeline
