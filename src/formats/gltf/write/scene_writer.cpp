// Writes a scene back as the document that it was read from.

#include <fmt/core.h>

#include "formats/common/linked_files.h"
#include "formats/formats.h"
#include "formats/gltf/container.h"
#include "formats/gltf/extensions.h"
#include "formats/gltf/images.h"
#include "formats/gltf/read/draco.h"
#include "formats/gltf/write/finishing.h"
#include "formats/gltf/write/patcher.h"
#include "formats/scene_source.h"

namespace trilace::io {

Result<void> write_gltf_scene(const Scene& scene, const std::filesystem::path& path,
                              OutputSet& output) {
  const gltf::Document& document = *scene.source->document;
  const gltf::Asset& asset = document.asset;
  const Result<void> written = catch_errors(asset.path, asset.model.root, [&] {
    const bool is_as_given = !output.options().gltf.compression;
    gltf::Model model = gltf::patched(document, scene, is_as_given);
    std::vector<std::string_view> decompressed = asset.decompressed;
    if (asset.with_draco && !gltf::is_used(model.root, gltf::draco_extension)) {
      decompressed.push_back(gltf::draco_extension);
    }
    for (const std::string_view name : decompressed) {
      if (is_as_given)
        output.lose_harmlessly(fmt::format("{} (the data is written uncompressed)", name));
    }
    gltf::finish_model(model, &asset, output);
    if (model.root["extensions"]) {
      const auto way = relative_path(output.files(), asset.folder, folder_of(output.files(), path));
      if (way != ".")
        gltf::rebase_uris(model.root.edit("extensions"), way.empty() ? asset.folder : way);
    }
    gltf::bring_images(asset, model, path, output);
    gltf::write_container(model, path, output);
  });
  return if_intact(document.files, written);
}

}  // namespace trilace::io
