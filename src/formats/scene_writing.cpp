// The writing half of mesh_file.h.

#include "trilace/mesh_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <span>
#include <string>

#include "core/float_rounding.h"
#include "core/points_and_lines.h"
#include "core/try.h"
#include "formats/common/fitting.h"
#include "formats/common/linked_files.h"
#include "formats/common/writing.h"
#include "formats/format_table.h"
#include "formats/formats.h"
#include "formats/lace/instance_list.h"
#include "formats/output/output_set.h"
#include "formats/output/point_line_output.h"
#include "formats/scene_source.h"
#include "trilace/flatten.h"

namespace trilace {
namespace {

namespace fs = std::filesystem;

Result<void> check_mesh_for(const Mesh& mesh, const fs::path& path) {
  const Result<void> valid = check_mesh(mesh);
  if (valid) return {};
  return io::with_path(path, valid.error());
}

void note_needed_images(const Mesh& mesh, io::OutputSet& output) {
  for (const Material& material : mesh.materials) {
    for (const TextureMap& texture : material.textures) {
      if (texture.is_embedded() || texture.folder.empty()) continue;
      output.plan().add_needed_image(io::linked_path(output.files(), texture.folder, texture.path));
    }
  }
}

/// The one that keeps the most, if the options leave that open.
Encoding encoding_in_place(std::span<const Mesh> meshes, const FileFormat& format,
                           const WriteOptions& options) {
  const auto needs_text = [](const Mesh& mesh) {
    return !mesh.groups.empty() || float_rounding(mesh).distance != 0;
  };
  if (format.extension == ".stl" && options.encoding == Encoding::usual && !options.allow_loss &&
      !options.is_encoding_chosen && std::ranges::any_of(meshes, needs_text)) {
    return Encoding::ascii;
  }
  return options.encoding;
}

/// Fails if the reader has `passed_over` something of `path`, or the set does not hold it all.
Result<void> check_nothing_is_lost(const std::filesystem::path& path,
                                   std::span<const std::string> passed_over,
                                   const io::OutputSet& output) {
  std::vector<std::string> causes(passed_over.begin(), passed_over.end());
  if (!output.losses().empty()) {
    causes.push_back(fmt::format("not kept: {}", fmt::join(output.losses(), ", ")));
  }
  if (causes.empty() || output.options().allow_loss) return {};
  return Error{ErrorKind::bad_input,
               fmt::format("{}: rewriting it in place would lose data ({}); write to another "
                           "file, or use {}",
                           path.string(), fmt::join(causes, "; "), mention_option("allow_loss"))};
}

/// `scene` tells where the meshes came from and, if it is not flat, where glTF is to place them.
Result<WrittenFiles> write_meshes(std::span<const Mesh> meshes, const Scene& scene,
                                  const fs::path& path, const WriteOptions& options) {
  TRILACE_TRY(const io::FormatRow* row, io::row_to_write(path, options));
  if (meshes.empty()) return Error{ErrorKind::invalid_argument, path.string() + ": no mesh given"};
  for (const Mesh& mesh : meshes) TRILACE_CHECK(check_mesh_for(mesh, path));
  const SceneSource no_source;
  const SceneSource& source = scene.source ? *scene.source : no_source;
  io::OutputSet output(options, {source.path, path});
  output.set_preamble(source.preamble);
  std::vector<Mesh> triangles;
  if (!row->holds.points_and_lines) {
    TRILACE_TRY(triangles, io::only_triangles(meshes, path, output));
    if (!triangles.empty()) meshes = triangles;
  }
  const std::vector<Mesh> fitted = io::fitted_copies(meshes, row->holds, output);
  for (const Mesh& mesh : meshes) note_needed_images(mesh, output);
  if (!fitted.empty()) meshes = fitted;
  std::vector paths{path};
  if (row->write_many == nullptr) {
    TRILACE_TRY(paths, output.name_parts(meshes.size()));
  }
  TRILACE_CHECK(io::check_destination(options.files, paths[0], options.overwrite));
  const bool is_in_place = paths.size() == 1 && output.plan().is_in_place(path);
  if (is_in_place) output.set_encoding(encoding_in_place(meshes, row->holds, options));
  for (std::size_t i = 0; i < meshes.size(); ++i) {
    io::note_losses(meshes[i], row->holds, output);
    if (row->write != nullptr) TRILACE_CHECK(row->write(meshes[i], paths[i], output));
  }
  if (!scene.is_flat()) {
    TRILACE_CHECK(io::write_gltf_instances(meshes, scene, path, output));
  } else if (row->write_many != nullptr) {
    TRILACE_CHECK(row->write_many(meshes, path, output));
  }
  if (is_in_place) TRILACE_CHECK(check_nothing_is_lost(path, scene.passed_over, output));
  return output.commit();
}

Result<WrittenFiles> patch_document(const Scene& scene, const fs::path& path,
                                    const WriteOptions& options) {
  TRILACE_CHECK(io::check_destination(options.files, path, options.overwrite));
  if (const Result<void> valid = check_scene(scene); !valid) {
    return io::with_path(path, valid.error());
  }
  io::OutputSet output(options, {scene.source->path, path});
  TRILACE_CHECK(io::write_gltf_scene(scene, path, output));
  if (output.plan().is_in_place(path)) {
    TRILACE_CHECK(check_nothing_is_lost(path, scene.passed_over, output));
  }
  return output.commit();
}

}  // namespace

double round_as_stored(Mesh& mesh, const FileFormat& format) {
  if (!check_mesh(mesh)) return 0;
  io::fit_to_format(mesh, format);
  return format.is_gltf ? io::gltf_position_tolerance(mesh) : 0;
}

Result<void> check_output(const fs::path& path, const WriteOptions& options) {
  TRILACE_CHECK(io::row_to_write(path, options));
  return io::check_destination(options.files, path, options.overwrite);
}

Result<WrittenFiles> write_mesh(const Mesh& mesh, const fs::path& path,
                                const WriteOptions& options) {
  return write_meshes({&mesh, 1}, {}, path, options);
}

Result<WrittenFiles> write_scene(const Scene& scene, const fs::path& path,
                                 const WriteOptions& options) {
  TRILACE_TRY(const io::FormatRow* row, io::row_to_write(path, options));
  if (row->holds.is_gltf && scene.source && scene.source->document) {
    return patch_document(scene, path, options);
  }
  if ((scene.is_flat() && scene.uninterpreted.empty()) ||
      (row->holds.is_gltf && io::is_instance_list(scene))) {
    return write_meshes(scene.meshes, scene, path, options);
  }
  TRILACE_TRY(const Scene flat, io::flatten_scene(scene, row->holds));
  TRILACE_TRY(WrittenFiles written, write_meshes(flat.meshes, flat, path, options));
  for (Omission& omission : flattening_omissions(scene)) {
    written.not_kept.push_back(std::move(omission.kind));
  }
  return written;
}

}  // namespace trilace
