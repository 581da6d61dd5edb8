// Makes a scene of a document, which it keeps for writing.

#include <fmt/core.h>

#include <algorithm>

#include "formats/formats.h"
#include "formats/gltf/extensions.h"
#include "formats/gltf/images.h"
#include "formats/gltf/read/clips.h"
#include "formats/gltf/read/material_reader.h"
#include "formats/gltf/read/nodes.h"
#include "formats/gltf/read/vertex_sets.h"
#include "formats/gltf/stated_error.h"
#include "formats/scene_source.h"

namespace trilace::io {
namespace gltf {
namespace {

void read_clips(const Asset& asset, Budget& budget, Scene& scene) {
  ClipReader reader(asset, budget);
  std::size_t damaged = 0;
  for (const Json& json : asset.model.root["animations"].items()) {
    if (std::optional<Clip> clip = reader.read(json)) {
      scene.clips.push_back(*std::move(clip));
    } else {
      ++damaged;
    }
  }
  if (damaged != 0) scene.uninterpreted.push_back({"damaged animations", damaged});
}

void note_uninterpreted(const Asset& asset, Scene& scene) {
  // The kinds quote the file, which must not be able to make the list long.
  constexpr std::size_t most_extensions = 12;
  const auto note = [&](std::string kind, std::size_t count) {
    if (count != 0) scene.uninterpreted.push_back({std::move(kind), count});
  };
  const auto lacks_positions = [](const Primitive& each) { return !each.find("POSITION"); };
  note("primitives without positions",
       static_cast<std::size_t>(std::ranges::count_if(asset.primitives, lacks_positions)));
  note("cameras", asset.model.root["cameras"].size());
  const auto extensions = asset.model.root["extensions"].members();
  const std::size_t named = std::min(extensions.size(), most_extensions);
  for (std::size_t i = 0; i < named; ++i) {
    note(fmt::format("extension {}", excerpt(extensions[i].first)), 1);
  }
  note("other extensions", extensions.size() - named);
}

}  // namespace

Result<Scene> read_document(Source& source, const AssetLoader& loader) {
  const auto document = std::make_shared<Document>();
  const Asset& asset = document->asset;
  return catch_errors(source.path(), asset.model.root, [&] {
    loader(source, document->asset);
    document->files = source.loaded_files();
    warn_of_missing_images(asset, source);
    Scene scene;
    Budget budget = asset.budget;
    read_nodes(asset, budget, scene);
    read_vertex_sets(*document, read_materials(asset, source), budget, scene);
    read_clips(asset, budget, scene);
    scene.quantization_error = quantization_error_of(asset, scene);
    std::ranges::for_each(document->files, drop_pages);
    note_uninterpreted(asset, scene);
    if (const Json* const name = asset.unknown_requirement) {
      scene.unknown_geometry =
          explain(unknown_extension_error(*name), source.path(), asset.model.root);
    }
    scene.source = std::make_shared<SceneSource>(SceneSource{.document = document});
    return scene;
  });
}

}  // namespace gltf

Result<Scene> read_gltf(Source& source) { return gltf::read_document(source, gltf::load_asset); }

}  // namespace trilace::io
