#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "trilace/result.h"

namespace trilace {

/// Makes strips of some or all of a triangle list, with `restart_index` between them, as
/// `make_strips` does. What it leaves out is written as plain triangles.
using Stripifier = std::function<Result<std::vector<std::uint32_t>>(
    std::span<const std::uint32_t> list, std::size_t vertex_count)>;

/// The pose that a PlayStation model is read in. It is that of glTF's default scene, and of the
/// formats that have no animation.
struct Ps1Pose {
  enum class Kind : std::uint8_t {
    usual,  ///< As `first` if only a clip places the parts, or one is chosen below. Else as `rest`.
    first,  ///< The first frame of the clip that shows anything.
    rest,   ///< As the model is stored.
  };

  Kind kind = Kind::usual;
  /// If empty, the model's first.
  std::string clip = {};
  /// Counts from 0.
  std::optional<std::uint32_t> frame = {};

  bool operator==(const Ps1Pose&) const = default;
};

/// How a `.tmd` or `.hmd` file is written.
struct Ps1Options {
  /// Multiplies the positions; 0 is the largest power of two that fits 16 bits. With none, whole
  /// numbers that fit stay as they are, and other meshes are fitted.
  std::optional<double> scale = {};
  /// The mesh is in the console's units already, so with no `scale` it is rounded if it fits.
  bool keeps_units = false;
  /// With none, a triangle is lit if it has normals, or has neither colours nor a texture.
  std::optional<bool> is_lit = {};
  /// Draws the front alone, whatever the material says.
  bool is_single_sided = false;
  /// For `.hmd`. It is given triangles that are joined by position alone, since an HMD strip can
  /// cross any seam. With none, the strips that the mesh has are written.
  Stripifier stripifier = {};
};

/// Where a texture lies in VRAM. Addresses count halfwords, and sizes count texels.
struct Ps1Texture {
  /// The first material that uses it.
  std::string material;
  std::uint32_t bits = 0;
  std::array<std::uint32_t, 2> size = {};
  std::array<std::uint32_t, 2> place = {};
  /// Not for 16 bits.
  std::array<std::uint32_t, 2> clut_place = {};
};

/// Statistics of writing a `.tmd` or `.hmd` file.
struct Ps1Statistics {
  /// A position in the file, over `scale`, plus `offset`, is the mesh's within `max_error`.
  double scale = 1;
  std::array<double, 3> offset = {};
  double max_error = 0;
  /// That error is over 1/64 of the mesh's diagonal, which takes a scale that was given.
  bool is_coarse = false;
  /// Triangles that lost their area to the rounding. They are still written.
  std::uint64_t collapsed = 0;
  /// Lit triangles that had no normals, and were given their face's.
  std::uint64_t given_normals = 0;
  /// A TMD's objects, or an HMD's blocks of polygons.
  std::uint64_t objects = 0;
  std::uint64_t strips = 0;
  std::uint64_t strip_triangles = 0;
  std::uint64_t plain_triangles = 0;
  /// Plain triangles for which Sony's library has no kind of strip, each under its first reason.
  std::uint64_t blended_or_tiled = 0;
  std::uint64_t double_sided = 0;
  std::uint64_t lit_and_colored = 0;
  /// The model's file, and what it would be with no strips.
  std::uint64_t bytes = 0;
  std::uint64_t plain_bytes = 0;
  /// One for each TIM file, in order.
  std::vector<Ps1Texture> textures = {};
};

}  // namespace trilace
