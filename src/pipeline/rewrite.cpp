#include "pipeline/rewrite.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>

#include "core/try.h"
#include "formats/c_header/c_uvs.h"
#include "formats/common/fitting.h"
#include "formats/common/writing.h"
#include "formats/formats.h"
#include "formats/gltf/document.h"
#include "formats/gltf/quantize/quantize.h"
#include "formats/gltf/write/finishing.h"
#include "formats/output/output_plan.h"
#include "formats/scene_source.h"
#include "os/paths.h"
#include "pipeline/folder.h"
#include "pipeline/ps1_report.h"
#include "pipeline/simplification.h"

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
  // With simplifying, a limit on the error is for any format.
  const bool rounds =
      request.quantization && (!request.simplification || request.quantization->max_error == 0);
  if ((request.compression || rounds) && !format.is_gltf) {
    return Error{ErrorKind::invalid_argument,
                 fmt::format("{}: {} is only for .gltf, .glb", output.string(),
                             mention_option(rounds ? "quantize" : "compress"))};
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

/// One input's way to its output.
class FileRewrite {
 public:
  FileRewrite(const RewriteRequest& request, const Rewrite& rewrite,
              const OpenEnvironment& environment, bool is_in_folder)
      : request_(request),
        rewrite_(rewrite),
        environment_(environment),
        is_in_folder_(is_in_folder),
        cancel_only_(environment.context),
        context_(environment.context) {
    if (is_in_folder && context_.progress != nullptr) context_.progress = &cancel_only_;
  }

  Result<Report> run(const fs::path& input, const fs::path& output, OutputPlan& plan) {
    TRILACE_TRY(format_, format_of(output, environment_.files));
    TRILACE_TRY(options_, options_for(output, format_, request_, environment_));
    options_.plan = &plan;
    // Checked first, so that a refusal to overwrite comes before the slow part.
    TRILACE_CHECK(check_output(output, options_));
    report_.title = fmt::format("{} -> {}", input.string(), output.string());
    report_.add("input", "", input.string());

    Stopwatch stopwatch;
    TRILACE_CHECK(read(input));
    const double read_seconds = stopwatch.lap();
    TRILACE_CHECK(simplify(input));
    TRILACE_CHECK(fit_meshes(scene_, format_, output, options_, report_));
    TRILACE_CHECK(change());
    if (environment_.on_scene) TRILACE_CHECK(environment_.on_scene(scene_));
    const double work_seconds = stopwatch.lap();
    TRILACE_CHECK(write(output));
    add_times(read_seconds, work_seconds + work_in_writing_, stopwatch.lap() - work_in_writing_);
    return std::move(report_);
  }

 private:
  Result<void> read(const fs::path& input) {
    TRILACE_TRY(Scene given, read_scene(input, io::reading_for(format_, environment_.reading())));
    // With a compression named, Draco's data is decoded for good, so its triangles may change.
    GltfOptions gltf = options_.gltf;
    if (request_.simplification) gltf.compression = Compression::none;
    TRILACE_TRY(scene_, scene_for(std::move(given), format_, gltf));
    report_.warnings = std::move(scene_.warnings);
    options_.ps1.keeps_units = format_of(input, environment_.files)->is_ps1;
    return {};
  }

  void start_stage(std::string_view name) const {
    if (is_in_folder_) return;
    std::uint64_t triangles = 0;
    for (const Mesh& mesh : scene_.meshes) triangles += count_triangles(mesh);
    environment_.start_stage(name, triangles);
  }

  Result<void> simplify(const fs::path& input) {
    if (!request_.simplification) return {};
    start_stage("simplifying");
    const Result<SimplifyReport> simplified =
        simplify_for(scene_, *request_.simplification, format_, options_, context_);
    if (!simplified) return io::with_path(input, simplified.error());
    simplified_ = *simplified;
    return {};
  }

  /// If the output is quantized, this waits until it has been.
  Result<void> change() {
    start_stage(rewrite_.activity);
    // A PlayStation model is always split, and within its one file.
    MeshLimits limits{request_.split && !format_.is_ps1 ? most_16_bit_vertices : max_vertices,
                      format_.computes_normals, request_.batch};
    limits.batch.counts_repeats = !request_.header.indexed;
    const Destination destination{format_, limits, is_compressed(scene_, format_, options_.gltf)};
    const auto apply = [this, destination](std::vector<Mesh>& meshes) {
      Stopwatch own;
      const auto from_reading = std::ssize(report_.warnings);
      Result<void> result = rewrite_.change(meshes, destination, context_, report_);
      report_.advice.assign(report_.warnings.begin() + from_reading, report_.warnings.end());
      if (options_.gltf.quantization) work_in_writing_ += own.lap();
      return result;
    };
    options_.gltf.never_grows = rewrite_.may_keep_source && !request_.simplification &&
                                std::ranges::all_of(scene_.meshes, [&](const Mesh& mesh) {
                                  return mesh.positions.size() <= limits.vertices;
                                });
    options_.gltf.context = {context_.executor, context_.memory};
    if (!options_.gltf.quantization) return apply(scene_.meshes);
    options_.gltf.on_quantized = apply;
    return {};
  }

  Result<void> write(const fs::path& output) {
    const bool makes_strips = rewrite_.hmd_strips && format_.is_ps1 && format_.strips;
    if (makes_strips)
      options_.ps1.stripifier = timed_stripifier(*rewrite_.hmd_strips, context_, work_in_writing_);
    TRILACE_TRY(const WrittenFiles written, write_scene(scene_, output, options_));
    if (written.quantization_error) add_quantization_report(*written.quantization_error, report_);
    if (written.growth_avoided != 0) {
      report_no_change(report_);
      scene_.kept_in_order = {
          fmt::format("everything (the new order would add {} bytes)", written.growth_avoided)};
    }
    if (makes_strips) add_strips_report(*written.ps1, report_);
    if (written.ps1) add_placement_report(*written.ps1, report_);
    if (simplified_) {
      const bool has_limit = request_.simplification->goal.max_error ||
                             (request_.quantization && request_.quantization->max_error != 0);
      add_simplify_report(*simplified_, rounding_error_of(scene_, format_, options_, written),
                          has_limit, report_);
    }
    report_.add("kept_in_order", scene_.kept_in_order.empty() ? "" : "kept in order",
                scene_.kept_in_order);
    report_.changes.push_back(
        {"bytes", "bytes", std::uint64_t{scene_.bytes}, std::uint64_t{written.bytes}});
    add_written_files(written, report_);
    return {};
  }

  void add_times(double read_seconds, double work_seconds, double write_seconds) {
    report_.add("read_seconds", "", Figure{read_seconds});
    report_.add("work_seconds", "", Figure{work_seconds});
    report_.add("write_seconds", "", Figure{write_seconds});
    report_.add("", "time",
                fmt::format("{:.3f} s, and {:.3f} s to read and {:.3f} s to write", work_seconds,
                            read_seconds, write_seconds));
  }

  const RewriteRequest& request_;
  const Rewrite& rewrite_;
  const OpenEnvironment& environment_;
  const bool is_in_folder_;
  CancelOnly cancel_only_;
  Context context_;
  FileFormat format_;
  WriteOptions options_;
  Scene scene_;
  std::optional<SimplifyReport> simplified_;
  Report report_;
  /// Work that writing calls for is timed as work.
  double work_in_writing_ = 0;
};

}  // namespace

Result<Report> run_rewrite(const RewriteRequest& request, const Rewrite& rewrite,
                           const OpenEnvironment& environment) {
  if (io::is_folder(environment.files, request.input)) {
    const auto rewrite_one = [&](const fs::path& input, const fs::path& output, OutputPlan& plan) {
      return FileRewrite(request, rewrite, environment, true).run(input, output, plan);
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
  return FileRewrite(request, rewrite, environment, false).run(request.input, request.output, plan);
}

void add_written_files(const WrittenFiles& written, Report& report) {
  const std::vector<std::string> paths = io::texts_of(written.paths);
  const std::vector<std::string> stale = io::texts_of(written.stale);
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
