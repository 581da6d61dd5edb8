#pragma once

// How a C header stores positions and UVs.

#include <span>
#include <string>

#include "trilace/header_options.h"
#include "trilace/mesh.h"

namespace trilace::io {

/// A stored value is (value - offset) * scale * 2^fraction_bits, or with no `fixed` a float.
struct NumberFormat {
  std::optional<FixedPoint> fixed;
  double scale = 1;
  Position offset = {};
  /// The furthest that storing moves a position along an axis, in the mesh's units.
  double error = 0;
  /// Floats are written, of the values that `fixed` holds.
  bool is_in_floats = false;

  bool has_integers() const { return fixed && !is_in_floats; }
  const char* c_type() const;
  double stored(double value, std::size_t axis) const;
  /// The stored value over 2^fraction_bits, which is what is written if that is a float.
  float in_whole_units(double value, std::size_t axis) const;
};

/// Fails if a position would overflow, or move so far as to change the mesh's shape.
Result<NumberFormat> position_format(std::span<const Mesh> meshes, const HeaderOptions& options);

/// Beside fixed-point positions, 16 bits with as many in the fraction as the UVs allow. They have
/// been through `fit_uvs`.
Result<NumberFormat> uv_format(std::span<const Mesh> meshes, const HeaderOptions& options);

/// Headers have the UV origin at the image's top left, where its first pixel is.
inline Uv from_top_left(const Uv& uv) { return {uv[0], 1 - uv[1]}; }

}  // namespace trilace::io
