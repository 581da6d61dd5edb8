#include <map>

#include "core/try.h"
#include "formats/common/linked_files.h"
#include "formats/formats.h"
#include "render/material_images.h"
#include "render/page/cut_paths.h"
#include "render/page/held_files.h"
#include "render/page/page_size.h"

namespace trilace::render {
namespace {

/// A scene looks for its linked images in the `Files` that it is written to.
Result<void> copy_images(std::span<const Material> materials, const ViewOptions& options,
                         MemoryFiles& to) {
  std::map<std::filesystem::path, FileContents> images;
  std::uint64_t bytes = 0;
  for (const Material& material : materials) {
    for (const TextureMap& map : material.textures) {
      const auto file = io::find_texture_file(options.files, map, options.outside_files);
      if (!file) return io::with_path(options.title, file.error());
      if (!*file) continue;
      TRILACE_TRY(const FileContents image, options.files.get().load(**file));
      const std::filesystem::path path = io::linked_path(options.files, map.folder, map.path);
      if (is_image(image.bytes) && images.emplace(path, image).second) bytes += image.bytes.size();
      TRILACE_CHECK(check_page_limit(bytes, max_view_bytes, "bytes", options.title));
    }
  }
  for (const auto& [path, image] : images) to.put(path, std::string(image.bytes));
  return {};
}

Result<HeldFiles> write_copy(Scene scene, const char* extension, const ViewOptions& options,
                             MemoryFiles& memory) {
  HeldFiles held{.input = options.source.empty() ? "mesh" : options.source.stem()};
  held.input += extension;
  // Beside the source, so that no link changes, and under a name that is not the source's.
  const std::filesystem::path folder =
      io::folder_of(options.files, options.source.empty() ? held.input : options.source);
  const std::filesystem::path path = folder / ("copy of " + held.input.string());
  io::make_folders(memory, folder);
  TRILACE_TRY(scene, scene_for(std::move(scene), *io::find_format(path)));
  TRILACE_TRY(WrittenFiles written,
              write_scene(scene, path, {.outside_files = true, .files = memory}));
  TRILACE_TRY(const FileContents file, memory.load(path));
  TRILACE_TRY(const std::optional<std::string> cut, cut_paths_in_file(file, path));
  held.files[held.input] = cut ? padded_contents(*cut) : file;
  held.not_kept = std::move(written.not_kept);
  return held;
}

}  // namespace

Result<HeldFiles> hold_copy(Scene scene, const ViewOptions& options) {
  MemoryFiles memory;
  if (!scene.meshes.empty()) TRILACE_CHECK(copy_images(scene.meshes[0].materials, options, memory));
  const bool needs_ply = scene.is_flat() && scene.meshes.size() == 1 &&
                         scene.meshes[0].materials.empty() &&
                         scene.meshes[0].precision == Precision::float64;
  return write_copy(std::move(scene), needs_ply ? ".ply" : ".glb", options, memory);
}

}  // namespace trilace::render
