#include "trilace/lace_file.h"

#include <fmt/format.h>

#include "core/try.h"
#include "formats/common/link_finder.h"
#include "formats/common/linked_files.h"
#include "formats/formats.h"
#include "formats/lace/instance_list.h"
#include "formats/lace/pack_input.h"
#include "formats/out_of_core/budget.h"
#include "formats/out_of_core/large_pack.h"
#include "formats/out_of_core/page_dropper.h"
#include "formats/output/point_line_output.h"
#include "pack/write/packer.h"

namespace trilace {
namespace {

namespace fs = std::filesystem;
using io::with_path;

std::span<const std::byte> bytes_of(std::string_view text) {
  return std::as_bytes(std::span(text));
}

Result<void> check_name(const fs::path& output) {
  if (io::has_extension(output, ".lace")) return {};
  return Error{ErrorKind::invalid_argument,
               output.string() + ": the output's name must end in .lace"};
}

WriteOptions write_options_of(const PackFilesOptions& options) {
  return {.overwrite = options.overwrite,
          .outside_files = options.read.outside_files,
          .files = options.read.files};
}

/// Gathers inputs as .lace data, and joins them.
class Collector {
 public:
  Collector(const fs::path& output, const PackFilesOptions& options, const Context& context)
      : output_(output),
        options_(options),
        context_(context),
        outputs_(write_options_of(options)) {}

  Result<void> add(const fs::path& path) {
    TRILACE_TRY(const FileFormat format, format_of(path, options_.read.files));
    return format.is_packed && !options_.simplification ? add_packed(path) : add_meshes(path);
  }

  Result<PackedFiles> finish(std::size_t input_count) {
    TRILACE_CHECK(pack_waiting());
    Packed joined;
    if (!loaded_.empty()) {
      TRILACE_TRY(joined, io::if_intact(loaded_, join_packed(pieces_)));
    }
    const std::span<const std::byte> bytes = loaded_.empty() ? packed_[0].bytes : joined.bytes;
    TRILACE_TRY(const Lace lace, Lace::open(bytes));
    TRILACE_TRY(result_.contents, lace.contents());
    if (result_.contents.triangles + result_.dropped == 0 && !left_out_.empty()) {
      return io::nothing_to_write(output_, left_out_);
    }
    for (const std::string& kind : left_out_) outputs_.lose(kind);
    for (Material& material : result_.contents.materials) {
      for (TextureMap& texture : material.textures) texture.image = {};
    }
    if (!loaded_.empty() && input_count > 1) warn_if_steps_differ(result_.contents.grid_steps);
    if (packed_.empty() && options_.pack != PackOptions()) {
      result_.warnings.push_back(
          output_.string() +
          ": .lace files are joined as they are, so the options for packing had no effect");
    }

    TRILACE_CHECK(
        outputs_.add_bytes(output_, {reinterpret_cast<const char*>(bytes.data()), bytes.size()}));
    TRILACE_TRY(result_.written, outputs_.commit());
    return std::move(result_);
  }

 private:
  Result<void> add_meshes(const fs::path& path) {
    TRILACE_TRY(LoadedAssembly loaded, read_assembly(path, options_.read));
    result_.input_bytes += loaded.bytes;
    result_.warnings.insert(result_.warnings.end(), loaded.warnings.begin(), loaded.warnings.end());
    left_out_.insert(left_out_.end(), loaded.left_out.begin(), loaded.left_out.end());
    io::prepare_to_pack(loaded.assembly.geometry, output_, options_.pack, outputs_);
    first_waiting_ = first_waiting_.value_or(path);
    if (const Result<void> appended = append(waiting_, std::move(loaded.assembly)); !appended)
      return with_path(path, appended.error());
    if (options_.memory != 0)
      return io::out_of_core::check_fits_in_memory(waiting_, path, options_);
    return {};
  }

  Result<void> add_packed(const fs::path& path) {
    TRILACE_CHECK(pack_waiting());
    TRILACE_TRY(const FileContents file, outputs_.files().map(path));
    result_.input_bytes += file.bytes.size();
    loaded_.push_back(file);
    pieces_.push_back({bytes_of(file.bytes), path.string(),
                       [this, folder = io::folder_of(outputs_.files(), path)](TextureMap& texture) {
                         io::LinkFinder().link(outputs_.files(), folder, folder, texture);
                         io::rebase_texture_path(outputs_.files(), output_,
                                                 options_.read.outside_files, texture);
                       }});
    return {};
  }

  Result<void> pack_waiting() {
    if (!first_waiting_) return {};
    // Together, the inputs may have more than each had alone.
    for (const std::string& loss : io::unpackable_attributes(waiting_.geometry))
      outputs_.lose(loss);
    PackOptions own = options_.pack;
    if (const Result<void> simplified = simplify_waiting(own); !simplified)
      return with_path(*first_waiting_, simplified.error());
    if (options_.on_read) options_.on_read(count_triangles(waiting_.geometry));
    Result<Packed> packed = pack(std::exchange(waiting_, {}), own, context_);
    if (!packed) return with_path(*first_waiting_, packed.error());
    first_waiting_.reset();
    result_.collapsed += packed->collapsed;
    result_.dropped += packed->dropped;
    pieces_.push_back({packed_.emplace_back(*std::move(packed)).bytes});
    return {};
  }

  /// Leaves to the grid what simplifying has not used of a limit on the error.
  Result<void> simplify_waiting(PackOptions& grid) {
    if (!options_.simplification) return {};
    constexpr double simplifying_share = 0.875;
    SimplifyOptions options = *options_.simplification;
    const double limit = grid.max_error;
    if (limit != 0)
      options.goal.max_error =
          std::min(options.goal.max_error.value_or(limit), limit * simplifying_share);
    if (options_.on_simplifying) options_.on_simplifying(count_triangles(waiting_.geometry));
    TRILACE_TRY(result_.simplified, simplify_assembly(waiting_, options, context_));
    if (limit != 0) grid.max_error = (limit - result_.simplified->error->max) * (1 - 1e-12);
    return {};
  }

  void warn_if_steps_differ(std::span<const double> steps) {
    if (steps.size() < 2) return;
    result_.warnings.push_back(
        fmt::format("{}: the meshes' grid steps differ, from {} to {}; tiles meet without cracks "
                    "only if all are packed with one step",
                    output_.string(), steps.front(), steps.back()));
  }

  const fs::path& output_;
  const PackFilesOptions& options_;
  const Context& context_;
  io::OutputSet outputs_;
  PackedFiles result_;
  std::vector<std::string> left_out_;
  Assembly waiting_;
  std::optional<fs::path> first_waiting_;
  /// These two hold the bytes of `pieces_`.
  std::vector<Packed> packed_;
  std::vector<FileContents> loaded_;
  std::vector<JoinInput> pieces_;
};

}  // namespace

Result<Scene> io::read_lace(Source& source) {
  TRILACE_TRY(const Lace lace,
              Lace::open(bytes_of(source.bytes()),
                         {.name = source.path().string(), .owner = source.share({}).owner}));
  TRILACE_TRY(const LaceContents contents, lace.contents());
  const Context context{.executor = source.options().executor};
  Scene scene;
  if (io::has_instances(contents)) {
    TRILACE_TRY(Assembly assembly, lace.unpack_instances(context));
    scene = io::instance_list_of(std::move(assembly));
  } else {
    TRILACE_TRY(scene.meshes.emplace_back(), lace.unpack(context));
  }
  for (Material& material : scene.meshes[0].materials.edit()) {
    for (TextureMap& texture : material.textures) source.link(texture);
  }
  return scene;
}

Result<Lace> open_lace(const fs::path& path, OpenOptions options, Files& files) {
  TRILACE_TRY(const FileContents file, files.map(path));
  options.name = path.string();
  options.owner = file.owner;
  options.check_bytes = [file] { return io::check_intact(file); };
  if (options.memory_budget != 0) {
    const auto dropper = std::make_shared<io::out_of_core::PageDropper>(file, *options.memory,
                                                                        options.memory_budget);
    options.memory = dropper.get();
    options.owner = dropper;
    options.memory_budget -= options.memory_budget / 4;
  }
  return Lace::open(bytes_of(file.bytes), std::move(options));
}

Result<QueryableFile> open_for_queries(const fs::path& path, const OpenOptions& options,
                                       const ReadOptions& reading, const Context& context) {
  TRILACE_TRY(const FileFormat format, format_of(path, reading.files));
  if (format.is_packed) {
    TRILACE_TRY(Lace lace, open_lace(path, options, reading.files));
    return QueryableFile{std::move(lace), {}};
  }
  TRILACE_TRY(LoadedAssembly loaded, read_assembly(path, reading));
  for (const std::string& kind : loaded.left_out) {
    loaded.warnings.push_back(fmt::format("{}: queries pass over its {}", path.string(), kind));
  }
  if (options.memory_budget != 0) {
    loaded.warnings.push_back(fmt::format(
        "{}: the memory limit holds only for a .lace file; pack it first", path.string()));
  }
  Result<Lace> lace = Lace::of_meshes(std::move(loaded.assembly), options, context);
  if (!lace) return with_path(path, lace.error());
  return QueryableFile{*std::move(lace), std::move(loaded.warnings)};
}

Result<PackedMesh> pack_mesh(const Mesh& mesh, const fs::path& output,
                             const PackFilesOptions& options, const Context& context) {
  if (!output.empty()) {
    TRILACE_CHECK(check_name(output));
    TRILACE_CHECK(io::check_destination(options.read.files, output, options.overwrite));
  }
  io::OutputSet outputs(write_options_of(options));
  const FileFormat format = io::packed_format(options.pack);
  TRILACE_TRY(std::vector<Mesh> copies,
              io::only_triangles({&mesh, 1}, output.empty() ? "packed.lace" : output, outputs));
  // A mesh without materials needs no fitting, and so no copy.
  if (copies.empty() && !mesh.materials.empty()) copies.push_back(mesh);
  for (Mesh& copy : copies) io::fit_for_packing(copy, output, options.pack, outputs);
  if (!format.custom_attributes && !mesh.custom_attributes.empty()) {
    outputs.lose("custom attributes");
  } else {
    for (const std::string& loss : io::unpackable_attributes(mesh)) outputs.lose(loss);
  }
  TRILACE_TRY(Packed packed, pack(copies.empty() ? mesh : copies[0], options.pack, context));
  const std::string_view bytes(reinterpret_cast<const char*>(packed.bytes.data()),
                               packed.bytes.size());
  std::vector<std::string> not_kept(outputs.losses().begin(), outputs.losses().end());
  if (!output.empty()) {
    TRILACE_CHECK(outputs.add_bytes(output, bytes));
    TRILACE_CHECK(outputs.commit());
  }
  return PackedMesh{std::move(packed), std::move(not_kept)};
}

Result<PackedFiles> pack_files(std::span<const fs::path> inputs, const fs::path& output,
                               const PackFilesOptions& options, const Context& context) {
  TRILACE_CHECK(check_name(output));
  if (inputs.empty())
    return Error{ErrorKind::invalid_argument, output.string() + ": no input given"};
  TRILACE_CHECK(lace::check_options(options.pack));
  for (const fs::path& input : inputs) TRILACE_CHECK(format_of(input, options.read.files));
  TRILACE_CHECK(io::check_destination(options.read.files, output, options.overwrite));
  if (options.memory != 0 && options.simplification) {
    return Error{
        ErrorKind::invalid_argument,
        "simplifying needs all triangles in memory: leave out " + mention_option("memory")};
  }
  if (options.memory != 0) {
    TRILACE_TRY(const bool is_large, io::out_of_core::needs_buckets(inputs, options));
    if (is_large) return io::out_of_core::pack_in_buckets(inputs[0], output, options, context);
  }
  Collector collector(output, options, context);
  for (const fs::path& input : inputs) TRILACE_CHECK(collector.add(input));
  return collector.finish(inputs.size());
}

}  // namespace trilace
