#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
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

/// A reference to an image file. The image itself is neither read nor copied.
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
