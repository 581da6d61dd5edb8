// The reading half of mesh_file.h. Every reader gives a scene, and the rest is made of that.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "core/points_and_lines.h"
#include "core/try.h"
#include "formats/common/linked_files.h"
#include "formats/common/text_cursor.h"
#include "formats/format_table.h"
#include "formats/gltf/document.h"
#include "formats/gltf/read/draco.h"
#include "formats/lace/instance_list.h"
#include "formats/ps1/rsd.h"
#include "formats/scene_source.h"
#include "trilace/flatten.h"
#include "trilace/mesh_file.h"

namespace trilace {
namespace {

namespace fs = std::filesystem;

// What failed downloads and misnamed files usually are. Asked only after a reader has refused, so
// that no mesh is turned away for how it starts.
std::string_view recognize_other_file(std::string_view bytes) {
  constexpr std::array<std::array<std::string_view, 2>, 7> signatures{{
      {"version https://git-lfs", "a Git LFS pointer, not a mesh; fetch it with git lfs pull"},
      {"<!doctype html", "an HTML page, not a mesh; the download may have failed"},
      {"<html", "an HTML page, not a mesh; the download may have failed"},
      {"<?xml", "XML, not a mesh of this format"},
      {"\x1F\x8B\x08", "gzip data; unpack it first"},
      {"pk\x03\x04", "a ZIP archive; unpack it first"},
      {"gltf\x02", "binary glTF under another extension"},
  }};
  if (io::is_rsd_ply(bytes)) return "the PLY of a PlayStation RSD, not Stanford's; give the .rsd";
  bytes.remove_prefix(std::min(bytes.size(), bytes.find_first_not_of(" \t\r\n\xEF\xBB\xBF")));
  for (const auto& [start, what] : signatures) {
    if (io::is_keyword(bytes.substr(0, start.size()), start)) return what;
  }
  return {};
}

bool draws_anything(const Part& part) {
  if (!part.list.empty()) return true;
  // Counting every triangle of long strips would take as long as reading them.
  bool found = false;
  const std::span<const std::uint32_t> strips = part.strips;
  for_each_strip_triangle(strips.first(std::min<std::size_t>(strips.size(), 64)),
                          [&](auto...) { found = true; });
  return found || count_triangles(part) != 0;
}

Result<io::Source> open_source(const fs::path& path, const FileFormat& format,
                               const ReadOptions& options) {
  TRILACE_TRY(io::Source source, io::Source::open_as(format, path, options));
  if (source.bytes().empty()) return source.error_at(source.bytes().data(), "the file is empty");
  return source;
}

Error explain_failure(const Error& error, const io::Source& source, const FileFormat& format) {
  const std::string_view other = recognize_other_file(source.bytes());
  if (const Result<void> intact = source.checked(); !intact) return intact.error();
  if (other.empty() || (format.is_gltf && source.bytes().starts_with("glTF"))) return error;
  return {ErrorKind::bad_input,
          fmt::format("{}: line 1: this is {}", source.path().string(), other)};
}

void warn_if_empty(std::span<const Mesh> meshes, io::Source& source) {
  const auto draws = [](const Mesh& mesh) {
    return std::ranges::any_of(mesh.parts, draws_anything);
  };
  if (std::ranges::none_of(meshes, draws)) source.warn("there are no triangles");
}

Result<Scene> run_reader(const io::FormatRow& row, io::Source& source) {
  if (row.read_scene != nullptr) return row.read_scene(source);
  TRILACE_TRY(Mesh mesh, row.read(source));
  Scene scene;
  scene.meshes.push_back(std::move(mesh));
  return scene;
}

void copy_mapped_images(Scene& scene) {
  MaterialList given;
  MaterialList copied;
  for (Mesh& mesh : scene.meshes) {
    if (mesh.materials.empty()) continue;
    if (mesh.materials.data() != given.data()) {
      given = copied = mesh.materials;
      io::copy_mapped_images(copied.edit());
    }
    mesh.materials = copied;
  }
}

/// A scene with no geometry: what `scene` says of its file, and a warning for each thing that
/// flattening it leaves out.
Scene flattened_metadata(const Scene& scene) {
  Scene metadata;
  if (scene.source) {
    metadata.source = std::make_shared<SceneSource>(
        SceneSource{scene.source->name, scene.source->path, scene.source->preamble});
  }
  metadata.bytes = scene.bytes;
  metadata.warnings = scene.warnings;
  metadata.passed_over = scene.passed_over;
  const std::string name = scene.source ? scene.source->name.string() : "scene";
  for (const auto& [kind, count] : flattening_omissions(scene)) {
    metadata.passed_over.push_back(fmt::format("passed over {}: {}", kind, count));
    metadata.warnings.push_back(fmt::format("{}: {}", name, metadata.passed_over.back()));
  }
  return metadata;
}

/// Runs `flatten` or `assemble`, and names the file if that fails.
template <class Job>
auto run_flattening(Scene scene, const Job& job) -> decltype(job(scene)) {
  if (scene.unknown_geometry) return *scene.unknown_geometry;
  const fs::path name = scene.source ? scene.source->name : fs::path();
  TRILACE_CHECK(io::release_files(scene));
  auto result = job(std::move(scene));
  if (result || name.empty()) return result;
  return io::with_path(name, result.error());
}

Result<Scene> flatten_with(Scene scene, const FlattenOptions& options) {
  if (!scene.is_flat()) TRILACE_CHECK(check_scene(scene));
  Scene flat = flattened_metadata(scene);
  if (scene.is_flat() && !scene.meshes.empty()) {
    flat.meshes = std::move(scene.meshes);
    return flat;
  }
  const auto job = [&](Scene given) { return flatten(std::move(given), options); };
  TRILACE_TRY(Mesh mesh, run_flattening(std::move(scene), job));
  flat.meshes.push_back(std::move(mesh));
  return flat;
}

}  // namespace

Result<Scene> read_scene(const fs::path& path, const ReadOptions& options) {
  TRILACE_TRY(const io::FormatRow* row, io::row_to_read(path, options));
  TRILACE_TRY(io::Source source, open_source(path, row->holds, options));
  Result<Scene> scene = run_reader(*row, source);
  if (!scene) return explain_failure(scene.error(), source, row->holds);
  SceneSource own = scene->source ? *scene->source : SceneSource{};
  // A document keeps its files, and has them checked when it is used.
  if (!own.document) copy_mapped_images(*scene);
  warn_if_empty(scene->meshes, source);
  own.name = path;
  own.path = source.folder() / path.filename();
  own.preamble = source.preamble();
  scene->source = std::make_shared<SceneSource>(std::move(own));
  scene->bytes = source.size_with_companions();
  scene->warnings = source.warnings();
  scene->passed_over = source.losses();
  return source.checked(std::move(scene));
}

Result<void> io::release_files(Scene& scene) {
  const std::shared_ptr<const SceneSource> source = std::exchange(scene.source, nullptr);
  if (!source || !source->document) return {};
  trilace::copy_mapped_images(scene);
  return if_intact(source->document->files, Result<void>());
}

Result<io::LoadedInstances> io::read_instances(const fs::path& path, const ReadOptions& options) {
  TRILACE_TRY(Scene scene, read_scene(path, options));
  Scene metadata = flattened_metadata(scene);
  TRILACE_TRY(auto meshes, run_flattening(std::move(scene), flatten_small_parts));
  return LoadedInstances{std::move(meshes), metadata.bytes, std::move(metadata.warnings)};
}

ReadOptions io::reading_for(const FileFormat& destination, ReadOptions options) {
  if (destination.is_ps1 && options.pose == Ps1Pose{}) options.pose.kind = Ps1Pose::Kind::rest;
  return options;
}

Result<Scene> io::flatten_scene(Scene scene, const FileFormat& destination) {
  return flatten_with(std::move(scene), {.expands_morph_targets = holds_morph_deltas(destination)});
}

Result<Scene> scene_for(Scene scene, const FileFormat& destination, const GltfOptions& gltf) {
  if (!destination.is_gltf || !scene.source)
    return io::flatten_scene(std::move(scene), destination);
  if (scene.source->document) {
    if (!gltf.compression) io::gltf::keep_draco_in_order(scene.source->document->asset, scene);
    return scene;
  }
  if (!scene.source->as_gltf) {
    if (io::is_instance_list(scene)) return scene;
    return io::flatten_scene(std::move(scene), destination);
  }
  TRILACE_TRY(Scene built, scene.source->as_gltf());
  const SceneSource& source = *scene.source;
  built.source = std::make_shared<SceneSource>(
      SceneSource{source.name, source.path, source.preamble, built.source->document});
  built.bytes = scene.bytes;
  built.warnings = std::move(scene.warnings);
  built.passed_over = std::move(scene.passed_over);
  return built;
}

Result<Scene> read_scene(const fs::path& path, const FileFormat& destination,
                         const ReadOptions& options) {
  TRILACE_TRY(Scene scene, read_scene(path, io::reading_for(destination, options)));
  return scene_for(std::move(scene), destination);
}

Result<LoadedMesh> read_mesh(const fs::path& path, const ReadOptions& options) {
  TRILACE_TRY(Scene scene, read_scene(path, options));
  TRILACE_TRY(Scene flat, flatten_with(std::move(scene), {.expands_morph_targets = true}));
  return LoadedMesh{std::move(flat.meshes[0]), flat.bytes, std::move(flat.warnings)};
}

Result<LoadedAssembly> read_assembly(const fs::path& path, const ReadOptions& options) {
  TRILACE_TRY(Scene scene, read_scene(path, options));
  Scene metadata = flattened_metadata(scene);
  std::set<std::string, std::greater<>> left_out;
  for (const Mesh& mesh : scene.meshes) {
    for (std::string& kind : point_line_kinds(mesh)) left_out.insert(std::move(kind));
  }
  const bool is_one_mesh = scene.is_flat() && !scene.meshes.empty();
  TRILACE_TRY(Assembly assembly, run_flattening(std::move(scene), assemble));
  if (is_one_mesh) assembly.instances[0].name = path.stem().string();
  return LoadedAssembly{std::move(assembly),
                        metadata.bytes,
                        std::move(metadata.warnings),
                        {left_out.begin(), left_out.end()}};
}

}  // namespace trilace
