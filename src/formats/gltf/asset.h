#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <vector>

#include "formats/gltf/model.h"
#include "formats/gltf/primitives.h"
#include "trilace/scene.h"

namespace trilace::io::gltf {

/// A glTF file, decompressed and with its structure checked.
struct Asset {
  Asset() = default;
  /// `primitives` point into `model`.
  Asset(const Asset&) = delete;
  Asset& operator=(const Asset&) = delete;

  std::filesystem::path path;
  /// Absolute.
  std::filesystem::path folder;
  /// Set if it was read from a glTF file.
  std::shared_ptr<LinkFinder> links;
  Model model;
  /// The memory that it may still expand to.
  Budget budget;
  std::vector<Primitive> primitives;
  /// For each accessor, the first with the same data.
  std::vector<std::size_t> first_aliases;
  /// The name of a required extension that may change the geometry, or null.
  const Json* unknown_requirement = nullptr;
  /// If it has Draco primitives: the model as it was before they were decoded. That only adds
  /// accessors and views, so both number theirs alike.
  std::optional<Model> with_draco;
  /// The meshopt extensions that were passed over for their fallback data.
  std::vector<std::string_view> decompressed;

  const Json& accessor(std::size_t id) const { return model.root["accessors"].items()[id]; }
};

/// Fills an empty asset. The caller owns it, since a `ParseError` points into its JSON.
using AssetLoader = std::function<void(Source& source, Asset& asset)>;
void load_asset(Source& source, Asset& asset);

/// A loader's last step: checks the model's structure, and fills the lists that follow from it.
void index_asset(Asset& asset);

Result<Scene> read_document(Source& source, const AssetLoader& loader);

}  // namespace trilace::io::gltf
