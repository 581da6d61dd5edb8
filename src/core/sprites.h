// Sprites are points with two custom attributes, so that they pass through any format that keeps
// those, and pictures can draw them.

#pragma once

#include <array>
#include <string_view>

namespace trilace {

struct SpriteShape {
  /// Left, top, right and bottom on the screen, from the point, with y downwards.
  std::array<float, 4> rectangle = {};
  /// How far the UVs reach rightwards and downwards from the point's own.
  std::array<float, 2> uv_size = {};

  auto operator<=>(const SpriteShape&) const = default;
};

inline constexpr std::string_view sprite_rectangle_name = "_SPRITE_RECTANGLE";
inline constexpr std::string_view sprite_uv_size_name = "_SPRITE_UV_SIZE";

}  // namespace trilace
