#include "cli/rewrite.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <iterator>

#include "core/try.h"

namespace trilace::cli {
namespace {

/// Index 65,535 is left free, since it restarts strips on many devices.
constexpr std::size_t most_16_bit_vertices = 65535;

class Stopwatch {
 public:
  /// The seconds since the last call.
  double lap() {
    const auto start = std::exchange(start_, std::chrono::steady_clock::now());
    return std::chrono::duration<double>(start_ - start).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

void add_output(const WrittenFiles& written, std::uint64_t bytes_read, Report& report) {
  std::vector<std::string> paths;
  paths.reserve(written.paths.size());
  for (const auto& path : written.paths) paths.push_back(path.string());
  report.changes.push_back({"bytes", "bytes", bytes_read, std::uint64_t{written.bytes}});
  report.add("files", paths.size() > 1 ? "files" : "", paths);
  report.add("not_kept", written.not_kept.empty() ? "" : "not kept", written.not_kept);
}

}  // namespace

std::vector<Argument> rewrite_arguments(RewriteArguments& target, std::vector<Argument> own) {
  std::vector arguments{
      file_operand("IN", "Mesh to read", target.input),
      file_operand("OUT", "Mesh to write; its extension sets the format", target.output)};
  std::ranges::move(own, std::back_inserter(arguments));
  arguments.push_back(
      flag("--split", "Cut a mesh of over 65,535 vertices into numbered files", target.split));
  arguments.push_back(choice_option<Encoding>("--encoding", "For PLY and STL (default binary)",
                                              target.encoding,
                                              {{"binary", Encoding::usual},
                                               {"ascii", Encoding::ascii},
                                               {"big-endian", Encoding::big_endian}}));
  return arguments;
}

Argument effort_option(Effort& target) {
  return choice_option<Effort>(
      "--effort", "Time for quality (default normal)", target,
      {{"fast", Effort::fast}, {"normal", Effort::normal}, {"best", Effort::best}});
}

Result<Report> run_rewrite(const RewriteArguments& arguments, const Rewrite& rewrite,
                           const Environment& environment) {
  const WriteOptions write_options{environment.overwrite, arguments.encoding,
                                   environment.outside_files};
  TRILACE_TRY(const FileFormat format, format_of(arguments.output));
  // Checked first, so that a refusal to overwrite comes before the slow part.
  TRILACE_CHECK(check_output(arguments.output, write_options));

  Stopwatch stopwatch;
  TRILACE_TRY(Scene loaded, read_scene(arguments.input, format, {environment.outside_files}));
  const double read_seconds = stopwatch.lap();
  Report report;
  report.title = fmt::format("{} -> {}", arguments.input.string(), arguments.output.string());
  report.warnings = std::move(loaded.warnings);

  std::vector<Mesh>& meshes = loaded.meshes;
  std::uint64_t triangles = 0;
  for (const Mesh& mesh : meshes) triangles += count_triangles(mesh);
  environment.progress.start(rewrite.activity, triangles);
  const MeshLimits limits{arguments.split ? most_16_bit_vertices : max_vertices,
                          format.computes_normals};
  TRILACE_CHECK(rewrite.change(meshes, format, limits, report));
  const double work_seconds = stopwatch.lap();

  TRILACE_TRY(const WrittenFiles written, write_scene(loaded, arguments.output, write_options));
  const double write_seconds = stopwatch.lap();
  report.add("kept_in_order", loaded.kept_in_order.empty() ? "" : "kept in order",
             loaded.kept_in_order);
  add_output(written, loaded.bytes, report);
  report.add("read_seconds", "", Figure{read_seconds});
  report.add("work_seconds", "", Figure{work_seconds});
  report.add("write_seconds", "", Figure{write_seconds});
  report.add("", "time",
             fmt::format("{:.3f} s, and {:.3f} s to read and {:.3f} s to write", work_seconds,
                         read_seconds, write_seconds));
  return report;
}

std::string model_name(const CacheModel& model) {
  if (model == nvidia_model) return "NVIDIA-like";
  if (model == amd_model) return "AMD-like";
  return fmt::format("FIFO {}", model.size);
}

std::string model_key(const CacheModel& model) {
  if (model == nvidia_model) return "nvidia";
  return model == amd_model ? "amd" : "fifo";
}

void add_order_report(const OrderReport& order, Report& report) {
  const auto add_change = [&](std::string key, std::string label, auto figure_of) {
    report.changes.push_back({std::move(key), std::move(label),
                              std::invoke(figure_of, order.before),
                              std::invoke(figure_of, order.after)});
  };
  const auto mean_of = [&](double (DrawFigures::*by_model)(std::size_t) const) {
    return [by_model](const DrawFigures& figures) {
      double sum = 0;
      for (std::size_t i = 0; i < figures.misses.size(); ++i) sum += (figures.*by_model)(i);
      return Figure{sum / static_cast<double>(figures.misses.size())};
    };
  };
  const bool is_mean = order.models.size() > 1;
  add_change("acmr", "ACMR, " + (is_mean ? "mean" : model_name(order.models[0])),
             mean_of(&DrawFigures::acmr));
  for (std::size_t i = 0; i < order.models.size() && is_mean; ++i) {
    add_change("acmr_" + model_key(order.models[i]), "  " + model_name(order.models[i]),
               [i](const DrawFigures& figures) { return Figure{figures.acmr(i)}; });
  }
  add_change("misses_per_vertex", "misses per vertex", mean_of(&DrawFigures::misses_per_vertex));
  add_change("indices_per_triangle", "indices per triangle",
             [](const DrawFigures& figures) { return Figure{figures.indices_per_triangle()}; });
  add_change("strips", "strips", &DrawFigures::strips);
  add_change("triangles", "triangles", &DrawFigures::triangles);
  add_change("vertices", "vertices in use", &DrawFigures::vertices);
  report.add_if_any("vertices_joined", "vertices joined", order.vertices_joined);
}

}  // namespace trilace::cli
