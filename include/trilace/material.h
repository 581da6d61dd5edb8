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

/// An image file, by its path or embedded.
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
  /// Texels are sharp squares.
  bool is_nearest = false;

  bool is_embedded() const { return !image.bytes.empty(); }
};

using Rgb = std::array<float, 3>;

/// What the base colour's alpha does.
enum class AlphaMode : std::uint8_t {
  usual,  ///< It blends if `opacity` is under 1, or there is a texture for opacity.
  mask,   ///< Under a half nothing is drawn, and above it all.
  blend,
};

/// A PlayStation's words for a texture's page, depth and blend, its palette and its window.
struct Ps1Texturing {
  std::uint16_t tsb = 0;
  std::uint16_t cba = 0;
  std::uint32_t window = 0;

  bool operator==(const Ps1Texturing&) const = default;
};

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
  AlphaMode alpha_mode = AlphaMode::usual;
  bool is_double_sided = false;
  bool is_unlit = false;
  /// For a textured PlayStation surface, whether or not its image was found.
  std::optional<Ps1Texturing> ps1 = {};
};

}  // namespace trilace
