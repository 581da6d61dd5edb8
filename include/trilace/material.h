#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace trilace {

enum class TextureRole : std::uint8_t {
  base_color,
  opacity,
  emissive,
  normal,
  bump,
  roughness,
  metallic,
  other,
};

/// The bytes of an image file that lay inside its asset. Copies share them.
struct EmbeddedImage {
  std::string_view bytes;
  /// Keeps `bytes` alive.
  std::shared_ptr<const void> owner;
};

/// An image file, by its path or embedded. Images are never decoded.
struct TextureMap {
  TextureRole role = TextureRole::base_color;
  /// The MTL keyword as it was spelled, such as "map_Kd". If empty, the role's usual one is used.
  std::string keyword = {};
  /// MTL options as they were written, such as "-s 2 2 -clamp on".
  std::string options = {};
  /// As it was written.
  std::string path = {};
  /// The absolute folder that a relative `path` starts from. If empty, writers keep `path` as it
  /// is.
  std::string folder = {};
  /// The absolute folder of the mesh's file, if that is not `folder`. An image from outside it is
  /// copied only with `WriteOptions::outside_files`.
  std::string asset_folder = {};
  /// In place of `path`.
  EmbeddedImage image = {};

  bool is_embedded() const { return !image.bytes.empty(); }
};

using Rgb = std::array<float, 3>;

/// A field is empty where the source did not give it.
struct Material {
  std::string name;
  std::optional<Rgb> base_color = {};
  /// From 0, invisible, to 1.
  std::optional<float> opacity = {};
  std::optional<Rgb> emissive = {};
  std::vector<TextureMap> textures = {};
  /// The MTL statements that no field above holds, a line each, such as "Ns 250".
  std::vector<std::string> other_statements = {};
};

}  // namespace trilace
