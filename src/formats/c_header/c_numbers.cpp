#include "formats/c_header/c_numbers.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/bounds.h"
#include "core/float_rounding.h"
#include "formats/common/vertex_fitting.h"

namespace trilace::io {
namespace {

/// The range is kept symmetric at 32 bits, where C has no literal for the lowest value.
bool fits(double stored, const FixedPoint& fixed) {
  const std::uint32_t bits = fixed.integer_bits + fixed.fraction_bits;
  const double limit = std::ldexp(1.0, static_cast<int>(bits) - 1);
  return stored < limit && (bits == 32 ? stored > -limit : stored >= -limit);
}

Bounds bounds_of(std::span<const Mesh> meshes) {
  Bounds whole = bounds_in_use(meshes.front());
  for (const Mesh& mesh : meshes.subspan(1)) {
    const Bounds bounds = bounds_in_use(mesh);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      whole.min[axis] = std::min(whole.min[axis], bounds.min[axis]);
      whole.max[axis] = std::max(whole.max[axis], bounds.max[axis]);
    }
  }
  return whole;
}

/// The coordinate of the box that does not fit, if there is one.
std::optional<double> overflow_of(const NumberFormat& format, const Bounds& bounds) {
  for (const Position& corner : {bounds.min, bounds.max}) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const double stored = format.stored(corner[axis], axis);
      if (format.fixed ? !fits(stored, *format.fixed) : !std::isfinite(stored)) return corner[axis];
    }
  }
  return std::nullopt;
}

Position whole_center(const Bounds& bounds) {
  Position center;
  const double step = std::exp2(std::floor(std::log2(bounds.diagonal() / 16)));
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double middle = (bounds.min[axis] / 2) + (bounds.max[axis] / 2);
    center[axis] = std::isnormal(step) ? std::round(middle / step) * step : middle;
  }
  return center;
}

void fit(NumberFormat& format, const Bounds& bounds) {
  const Position center = whole_center(bounds);
  if (std::hypot(center[0], center[1], center[2]) > 2 * bounds.diagonal()) format.offset = center;
  format.scale =
      std::isnormal(bounds.diagonal()) ? std::exp2(34 - std::ilogb(bounds.diagonal())) : 1;
  while (std::isnormal(format.scale) && overflow_of(format, bounds)) format.scale /= 2;
}

/// The binary exponent of a typical edge's length: their geometric mean, rounded down.
int edge_exponent(std::span<const Mesh> meshes) {
  double sum = 0;
  double edges = 0;
  for (const Mesh& mesh : meshes) {
    const auto add = [&](std::uint32_t from, std::uint32_t to) {
      double span = 0;
      for (std::size_t axis = 0; axis < 3; ++axis) {
        span = std::max(span, std::abs(mesh.positions[from][axis] - mesh.positions[to][axis]));
      }
      if (!std::isnormal(span)) return;
      sum += std::ilogb(span);
      ++edges;
    };
    for (const Part& part : mesh.parts) {
      for_each_triangle(part, [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
        add(a, b);
        add(b, c);
        add(c, a);
      });
    }
  }
  return static_cast<int>(std::floor(sum / std::max(edges, 1.0)));
}

/// A matrix undoes the scale, so each bit that the positions gain is lost to its rotation. That
/// keeps 8, unless the mesh needs more for 4 steps along an edge, or for 64 across the whole.
double largest_scale_for_matrices(std::span<const Mesh> meshes, const Bounds& bounds,
                                  const FixedPoint& fixed, std::uint32_t matrix_fraction_bits) {
  const auto matrix_bits = static_cast<int>(matrix_fraction_bits);
  const auto own_bits = static_cast<int>(fixed.fraction_bits);
  const int for_edges = std::min(2 - edge_exponent(meshes) - own_bits, matrix_bits);
  const int for_whole =
      std::isnormal(bounds.diagonal()) ? 6 - std::ilogb(bounds.diagonal()) - own_bits : 0;
  return std::ldexp(1.0, std::max({matrix_bits - 8, for_edges, for_whole}));
}

double largest_error(const NumberFormat& format, std::span<const Mesh> meshes) {
  const double unit =
      std::ldexp(format.scale, format.fixed ? static_cast<int>(format.fixed->fraction_bits) : 0);
  double error = 0;
  for (const Mesh& mesh : meshes) {
    for (const Part& part : mesh.parts) {
      for_each_triangle(part, [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
        for (const Position& position : {mesh.positions[a], mesh.positions[b], mesh.positions[c]}) {
          for (std::size_t axis = 0; axis < 3; ++axis) {
            const double restored =
                (format.stored(position[axis], axis) / unit) + format.offset[axis];
            error = std::max(error, std::abs(restored - position[axis]));
          }
        }
      });
    }
  }
  return error;
}

}  // namespace

const char* NumberFormat::c_type() const {
  if (!has_integers()) return "float";
  const std::uint32_t bits = fixed->integer_bits + fixed->fraction_bits;
  if (bits == 8) return "signed char";
  return bits == 16 ? "short" : "int";
}

float NumberFormat::in_whole_units(double value, std::size_t axis) const {
  const int fraction_bits = fixed ? static_cast<int>(fixed->fraction_bits) : 0;
  return static_cast<float>(std::ldexp(stored(value, axis), -fraction_bits));
}

double NumberFormat::stored(double value, std::size_t axis) const {
  const double scaled = (value - offset[axis]) * scale;
  if (!fixed) return round_to_float(scaled);
  return std::round(std::ldexp(scaled, static_cast<int>(fixed->fraction_bits)));
}

Result<NumberFormat> position_format(std::span<const Mesh> meshes, const HeaderOptions& options) {
  const std::optional<FixedPoint> fixed =
      options.fixed ? options.fixed : options.sdk.float_positions;
  if ((fixed && !fixed->is_valid()) || !std::isfinite(options.scale) || options.scale < 0 ||
      options.sdk.matrix_fraction_bits > 32) {
    return Error{ErrorKind::invalid_argument,
                 "fixed point has 8, 16 or 32 bits, and a scale is above 0"};
  }
  const Bounds bounds = bounds_of(meshes);
  const bool is_fitted = options.scale == fitted_scale;
  NumberFormat format{
      .fixed = fixed, .scale = is_fitted ? 1 : options.scale, .is_in_floats = !options.fixed};
  if (fixed && is_fitted) fit(format, bounds);
  if (fixed && is_fitted && options.sdk.matrix_fraction_bits != 0) {
    format.scale = std::min(
        format.scale,
        largest_scale_for_matrices(meshes, bounds, *fixed, options.sdk.matrix_fraction_bits));
  }
  const bool needs_doubles = meshes.front().precision == Precision::float64;
  if (!fixed && needs_doubles && !float_resolves(bounds)) format.offset = whole_center(bounds);

  const std::string name =
      fixed ? fmt::format("{}fixed point {}.{}", options.fixed ? "" : "the SDK's ",
                          fixed->integer_bits, fixed->fraction_bits)
            : "float";
  if (const std::optional<double> overflow = overflow_of(format, bounds)) {
    return Error{ErrorKind::too_large,
                 fmt::format("the coordinate {} overflows {} at a scale of {}; try {}", *overflow,
                             name, format.scale, mention_option("scale", "fit"))};
  }
  if (fixed || needs_doubles) format.error = largest_error(format, meshes);
  if (format.error > bounds.diagonal() / 64) {
    return Error{ErrorKind::too_large,
                 fmt::format("{} at a scale of {} would move vertices by {:.2g} in a mesh {:.2g} "
                             "across; try {}",
                             name, format.scale, format.error, bounds.diagonal(),
                             mention_option("scale", "fit"))};
  }
  return format;
}

Result<NumberFormat> uv_format(std::span<const Mesh> meshes, const HeaderOptions& options) {
  Bounds bounds;
  bool are_finite = true;
  for (const Mesh& mesh : meshes) {
    if (mesh.uvs.empty()) continue;
    for_each_part_index(mesh, [&](std::uint32_t, std::uint32_t vertex) {
      const auto [u, v] = from_top_left(mesh.uvs[vertex]);
      are_finite = are_finite && std::isfinite(u) && std::isfinite(v);
      bounds = including(bounds, {u, v, 0});
    });
  }
  if (!are_finite) return Error{ErrorKind::bad_input, "a UV is not finite"};
  if (!options.fixed) return NumberFormat{};
  NumberFormat format{FixedPoint{2, 14}};
  while (format.fixed->fraction_bits > 0 && overflow_of(format, bounds)) {
    format.fixed = {format.fixed->integer_bits + 1, format.fixed->fraction_bits - 1};
  }
  return format;
}

}  // namespace trilace::io
