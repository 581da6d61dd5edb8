#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "trilace/files.h"
#include "trilace/material.h"

namespace trilace::render {

/// A texture that is drawn. It borrows from its material.
struct ShownMap {
  const TextureMap* map = nullptr;
  /// In `MaterialImages::images`.
  std::size_t image = 0;
};

/// The textures of a base colour, an emission and an opacity.
using ShownMaps = std::array<std::optional<ShownMap>, 3>;

struct MaterialImages {
  /// For each material.
  std::vector<ShownMaps> maps = {};
  /// Each file once. Embedded ones are borrowed from the materials.
  std::vector<FileContents> images = {};
  /// Of the textures that are left out.
  std::vector<std::string> warnings = {};
};

/// Whether the bytes start as an image that a browser shows.
bool is_image(std::string_view bytes);

/// Fails if a linked texture cannot be read, or may not be. `name` starts each message.
Result<MaterialImages> gather_images(std::span<const Material> materials, const std::string& name,
                                     Files& files, bool outside_files);

}  // namespace trilace::render
