#include "core/float_rounding.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "core/bounds.h"

namespace trilace {

FloatRounding float_rounding(const Mesh& mesh) {
  if (mesh.precision == Precision::float32) return {};
  // Finite, so that a position which overflows floats exceeds any share of it.
  FloatRounding rounding{.diagonal = std::fmin(bounds_in_use(mesh).diagonal(), DBL_MAX)};
  for (const Part& part : mesh.parts) {
    for_each_triangle(part, [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
      for (const std::uint32_t vertex : {a, b, c}) {
        for (const double x : mesh.positions[vertex]) {
          rounding.distance = std::max(rounding.distance, std::abs(round_to_float(x) - x));
        }
      }
    });
  }
  return rounding;
}

}  // namespace trilace
