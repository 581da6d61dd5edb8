#include "pipeline/rewrite.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "core/try.h"
#include "formats/c_header/c_uvs.h"
#include "formats/common/fitting.h"
#include "formats/common/writing.h"
#include "formats/gltf/document.h"
#include "formats/gltf/quantize/quantize.h"
#include "formats/gltf/write/finishing.h"
#include "formats/output/output_plan.h"
#include "formats/scene_source.h"
#include "os/paths.h"
#include "pipeline/folder.h"
#include "pipeline/ps1_report.h"

namespace trilace::pipeline {
namespace {

namespace fs = std::filesystem;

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

Result<WriteOptions> options_for(const fs::path& output, const FileFormat& format,
                                 const RewriteRequest& request,
                                 const OpenEnvironment& environment) {
  if ((request.compression || request.quantization) && !format.is_gltf) {
    return Error{ErrorKind::invalid_argument,
                 fmt::format("{}: {} is only for .gltf, .glb", output.string(),
                             mention_option(request.quantization ? "quantize" : "compress"))};
  }
  for (const auto& [option, extensions] : request.restricted_options) {
    if (std::ranges::count(extensions, format.extension) != 0) continue;
    return Error{ErrorKind::invalid_argument,
                 fmt::format("{}: {} is only for {}", output.string(), mention_option(option),
                             fmt::join(extensions, ", "))};
  }
  WriteOptions options{environment.overwrite, request.encoding.value_or(Encoding::usual),
                       environment.outside_files, request.header, request.ps1};
  options.header.scale = request.ps1.scale.value_or(request.header.scale);
  options.files = environment.files;
  options.allow_loss = request.allow_loss;
  options.is_encoding_chosen = request.encoding.has_value();
  if (request.quantization) TRILACE_CHECK(io::gltf::check_options(*request.quantization));
  options.gltf = {request.compression, request.quantization};
  return options;
}

bool is_compressed(const Scene& scene, const FileFormat& format, const GltfOptions& options) {
  const auto* const document = scene.source ? scene.source->document.get() : nullptr;
  const auto* const source = document != nullptr ? &document->asset : nullptr;
  return format.is_gltf && io::gltf::compression_for(source, options) != Compression::none;
}

void add_quantization_report(const QuantizationError& error, Report& report) {
  for (const auto& [name, value] : quantization_error_kinds) {
    const bool is_angle = name == "normal" || name == "tangent" || name == "rotation";
    std::string label = fmt::format("{} error{}", name, is_angle ? ", degrees" : "");
    std::ranges::replace(label, '_', ' ');
    report.add(fmt::format("{}_error", name), error.*value == 0 ? "" : label, Length{error.*value});
  }
}

void report_no_change(Report& report) {
  for (Report::Change& change : report.changes) change.after = change.before;
  for (Report::Fact& fact : report.facts) {
    if (std::holds_alternative<std::uint64_t>(fact.value)) fact = {fact.key, "", std::uint64_t{0}};
  }
}

/// Fits meshes to what the format can hold, before a job forgets the materials that it cannot.
Result<void> fit_meshes(Scene& scene, const FileFormat& format, const fs::path& output,
                        const WriteOptions& options, Report& report) {
  // A glTF document has said itself what must keep its order.
  if (scene.source && scene.source->document) return {};
  std::size_t blended = 0;
  for (Mesh& mesh : scene.meshes) {
    io::fit_vertices(mesh, format);
    if (format.extension == ".h") {
      const Result<std::size_t> added = io::fit_to_header(mesh, options);
      if (!added) return io::with_path(output, added.error());
      report.add_if_any("triangles_added", "triangles added for UVs", *added);
    }
    blended += keep_blended_in_order(mesh);
  }
  if (blended != 0) scene.kept_in_order = {fmt::format("{} triangles (alpha blending)", blended)};
  return {};
}

/// Adds the time that it takes to `seconds`.
Stripifier timed_stripifier(const StripOptions& options, const Context& context, double& seconds) {
  return [&](std::span<const std::uint32_t> list,
             std::size_t vertex_count) -> Result<std::vector<std::uint32_t>> {
    Stopwatch stopwatch;
    TRILACE_TRY(Strips strips, make_strips(list, vertex_count, options, context));
    seconds += stopwatch.lap();
    return std::move(strips.indices);
  };
}

/// Passes on a request to cancel, but no progress, which for a folder counts files.
class CancelOnly final : public Progress {
 public:
  explicit CancelOnly(const Context& context) : context_(context) {}
  bool advance(std::size_t /*triangles*/) override { return context_.advance(0); }

 private:
  const Context& context_;
};

Result<Report> rewrite_file(const fs::path& input, const fs::path& output,
                            const RewriteRequest& request, const Rewrite& rewrite,
                            const OpenEnvironment& environment, OutputPlan& plan,
                            bool is_in_folder) {
  TRILACE_TRY(const FileFormat format, format_of(output, environment.files));
  TRILACE_TRY(WriteOptions write_options, options_for(output, format, request, environment));
  write_options.plan = &plan;
  // Checked first, so that a refusal to overwrite comes before the slow part.
  TRILACE_CHECK(check_output(output, write_options));

  Stopwatch stopwatch;
  TRILACE_TRY(Scene given, read_scene(input, environment.reading()));
  TRILACE_TRY(Scene loaded, scene_for(std::move(given), format, write_options.gltf));
  const double read_seconds = stopwatch.lap();
  Report report;
  report.title = fmt::format("{} -> {}", input.string(), output.string());
  report.add("input", "", input.string());
  report.warnings = std::move(loaded.warnings);

  std::vector<Mesh>& meshes = loaded.meshes;
  TRILACE_CHECK(fit_meshes(loaded, format, output, write_options, report));
  if (!is_in_folder) {
    std::uint64_t triangles = 0;
    for (const Mesh& mesh : meshes) triangles += count_triangles(mesh);
    environment.start_stage(rewrite.activity, triangles);
  }
  // A PlayStation model is always split, and within its one file.
  MeshLimits limits{request.split && !format.is_ps1 ? most_16_bit_vertices : max_vertices,
                    format.computes_normals, request.batch};
  limits.batch.counts_repeats = !request.header.indexed;
  CancelOnly cancel_only(environment.context);
  Context context = environment.context;
  if (is_in_folder && context.progress != nullptr) context.progress = &cancel_only;
  const Destination destination{format, limits, is_compressed(loaded, format, write_options.gltf)};
  // Work that writing calls for is timed as work.
  double work_in_writing = 0;
  const auto change = [&](std::vector<Mesh>& changed) {
    Stopwatch own;
    const auto from_reading = std::ssize(report.warnings);
    Result<void> result = rewrite.change(changed, destination, context, report);
    report.advice.assign(report.warnings.begin() + from_reading, report.warnings.end());
    if (request.quantization) work_in_writing += own.lap();
    return result;
  };
  write_options.gltf.never_grows =
      rewrite.may_keep_source && std::ranges::all_of(meshes, [&](const Mesh& mesh) {
        return mesh.positions.size() <= limits.vertices;
      });
  write_options.gltf.context = {context.executor, context.memory};
  if (request.quantization) {
    write_options.gltf.on_quantized = change;
  } else {
    TRILACE_CHECK(change(meshes));
  }
  double work_seconds = stopwatch.lap();

  const bool makes_strips = rewrite.hmd_strips && format.is_ps1 && format.strips;
  if (makes_strips)
    write_options.ps1.stripifier = timed_stripifier(*rewrite.hmd_strips, context, work_in_writing);
  write_options.ps1.keeps_units = format_of(input, environment.files)->is_ps1;
  TRILACE_TRY(const WrittenFiles written, write_scene(loaded, output, write_options));
  const double write_seconds = stopwatch.lap() - work_in_writing;
  work_seconds += work_in_writing;
  if (written.quantization_error) add_quantization_report(*written.quantization_error, report);
  if (written.growth_avoided != 0) {
    report_no_change(report);
    loaded.kept_in_order = {
        fmt::format("everything (the new order would add {} bytes)", written.growth_avoided)};
  }
  if (makes_strips) add_strips_report(*written.ps1, report);
  if (written.ps1) add_placement_report(*written.ps1, report);
  report.add("kept_in_order", loaded.kept_in_order.empty() ? "" : "kept in order",
             loaded.kept_in_order);
  report.changes.push_back(
      {"bytes", "bytes", std::uint64_t{loaded.bytes}, std::uint64_t{written.bytes}});
  add_written_files(written, report);
  report.add("read_seconds", "", Figure{read_seconds});
  report.add("work_seconds", "", Figure{work_seconds});
  report.add("write_seconds", "", Figure{write_seconds});
  report.add("", "time",
             fmt::format("{:.3f} s, and {:.3f} s to read and {:.3f} s to write", work_seconds,
                         read_seconds, write_seconds));
  return report;
}

}  // namespace

Result<Report> run_rewrite(const RewriteRequest& request, const Rewrite& rewrite,
                           const OpenEnvironment& environment) {
  if (io::is_folder(environment.files, request.input)) {
    const auto rewrite_one = [&](const fs::path& input, const fs::path& output, OutputPlan& plan) {
      return rewrite_file(input, output, request, rewrite, environment, plan, true);
    };
    return rewrite_folder(request.input, request.output, request.extension, rewrite_one,
                          environment);
  }
  if (!environment.exists(request.input) && !request.input.has_extension()) {
    return Error{ErrorKind::file_system, request.input.string() + ": there is no such folder"};
  }
  if (!request.extension.empty()) {
    return Error{
        ErrorKind::invalid_argument,
        mention_option("to") + " is only for a folder; OUT's extension sets a file's format"};
  }
  OutputPlan plan({{request.input, request.output}}, environment.files,
                  environment.companions.get());
  return rewrite_file(request.input, request.output, request, rewrite, environment, plan, false);
}

void add_written_files(const WrittenFiles& written, Report& report) {
  const std::vector<std::string> paths(written.paths.begin(), written.paths.end());
  const std::vector<std::string> stale(written.stale.begin(), written.stale.end());
  report.add("files", paths.size() > 1 ? "files" : "", paths);
  report.add("not_kept", written.not_kept.empty() ? "" : "not kept", written.not_kept);
  report.add("stale", stale.empty() ? "" : "stale", stale);
  report.warnings.insert(report.warnings.end(), written.warnings.begin(), written.warnings.end());
  if (stale.empty()) return;
  report.warnings.push_back(
      fmt::format("{}: not replaced, and stale if an earlier run wrote them: {}", report.title,
                  to_text(stale)));
}

void merge_unsupported_parts(std::vector<Mesh>& meshes, const FileFormat& format,
                             bool materials_too) {
  for (Mesh& mesh : meshes) {
    for (Part& part : mesh.parts) {
      if (!format.groups) part.group = no_id;
      if (!format.materials && materials_too) part.material = no_id;
    }
  }
}

}  // namespace trilace::pipeline
