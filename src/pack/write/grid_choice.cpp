#include "pack/write/grid_choice.h"

#include <cmath>
#include <limits>

#include "core/checks.h"
#include "core/vector_math.h"

namespace trilace::lace {
namespace {

constexpr int unset = std::numeric_limits<int>::max();
/// 2^this is the finest step within the format's limit.
constexpr int least_exponent = -166;
/// Further from the grid's origin, doubles no longer tell half steps apart.
constexpr double most_steps_from_origin = 0x1p51;

/// Of the largest power of two that is less than x, which is positive.
int exponent_under(double x) {
  return static_cast<int>((std::bit_cast<std::uint64_t>(x) - 1) >> 52) - 1023;
}

/// Of the largest power of two that divides x.
int exponent_dividing(double x) {
  const auto bits = std::bit_cast<std::uint64_t>(std::abs(x));
  return x == 0 ? unset
                : static_cast<int>(bits >> 52) - 1075 +
                      std::countr_zero(bits | (std::uint64_t{1} << 52));
}

double longest_side(const Box& box) { return std::ranges::max(difference(box.max, box.min)); }

/// For each part, the exponent of the largest step under an eighth of its triangles' median width.
Scratch<int> exponents_by_width(const Space& space, const Context& context) {
  Scratch<std::uint32_t> starts(space.parts.size() + 1, 0, context);
  for (std::size_t i = 0; i < space.parts.size(); ++i)
    starts[i + 1] = starts[i] + space.parts[i].triangles;
  Scratch<std::uint32_t> ends = starts;
  const TriangleList list = space.list();
  Scratch<std::int16_t> exponents(list.size(), context);
  for (std::uint32_t t = 0; t < list.size(); ++t) {
    const Vector u = difference(space.position(list[t][1]), space.position(list[t][0]));
    const Vector v = difference(space.position(list[t][2]), space.position(list[t][0]));
    const Vector w = difference(v, u);
    const Vector normal = cross(u, v);
    const double width_squared = dot(normal, normal) / std::max({dot(u, u), dot(v, v), dot(w, w)});
    if (width_squared > 0) {
      exponents[ends[space.part_of_triangle(t)]++] =
          static_cast<std::int16_t>((exponent_under(width_squared) >> 1) - 3);
    }
  }
  Scratch<int> medians(space.parts.size(), unset, context);
  for (std::size_t i = 0; i < medians.size(); ++i) {
    if (ends[i] == starts[i]) continue;
    const std::span own = std::span(exponents).subspan(starts[i], ends[i] - starts[i]);
    const auto middle = own.begin() + ((std::ssize(own) - 1) / 2);
    std::ranges::nth_element(own, middle);
    medians[i] = *middle;
  }
  return medians;
}

/// For each part, the exponent below which a step would only keep zeros, or the noise of floats.
Scratch<int> exponents_of_source(const Space& space, Precision precision, const Context& context) {
  Scratch<int> exact(space.parts.size(), unset, context);
  Scratch<Vector> reaches(space.parts.size(), Vector{}, context);
  for (std::uint32_t vertex = 0; vertex < space.part_of.size(); ++vertex) {
    const std::uint32_t part = space.part_of[vertex];
    if (part == no_id) continue;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const double x = space.position(vertex)[axis];
      exact[part] = std::min(exact[part], exponent_dividing(x));
      reaches[part][axis] = std::max(reaches[part][axis], std::abs(x));
    }
  }
  for (std::size_t part = 0; part < exact.size() && precision == Precision::float32; ++part) {
    int float_step = unset;
    for (const double reach : reaches[part]) {
      if (reach > 0) float_step = std::min(float_step, exponent_under(reach) - 23);
    }
    exact[part] = std::max(exact[part], float_step);
  }
  return exact;
}

void choose_steps_by_part(Space& space, double whole, Precision precision, const Context& context) {
  const Scratch<int> by_width = exponents_by_width(space, context);
  const Scratch<int> of_source = exponents_of_source(space, precision, context);
  Scratch<int> floors(space.parts.size(), least_exponent, context);
  for (std::size_t i = 0; i < space.parts.size(); ++i) {
    space.parts[i].exponent =
        std::max(std::min(by_width[i], exponent_under(whole) - 14), of_source[i]);
  }
  // No shape may need more than 30 bits, even once its grid's ends are rounded to its coarsest
  // step.
  for (const Space::Range& range : space.ranges) {
    if (range.first == range.end) continue;
    const int side = exponent_under(longest_side(range.bounds) * 1.02) + 1;
    const int finest = std::max({side - 30, exponent_under(reach_of(range.bounds)) - 49});
    for (std::uint32_t t = range.first; t < range.end; ++t) {
      const std::uint32_t part = space.part_of_triangle(t);
      floors[part] = std::max(floors[part], finest);
      space.parts[part].exponent = std::min(space.parts[part].exponent, side - 8);
    }
  }
  for (std::size_t i = 0; i < space.parts.size(); ++i)
    space.parts[i].exponent = std::max(space.parts[i].exponent, floors[i]);
}

/// To the nearest whole number, and halves away from zero, which keeps a mirror's symmetry.
std::int64_t rounded(double x) { return static_cast<std::int64_t>(x + std::copysign(0.5, x)); }

}  // namespace

Result<void> choose_grid(Space& space, const Surroundings& surroundings, const PackOptions& options,
                         const Context& context) {
  if (space.parts.empty()) return {};
  const double stretch = surroundings.stretch.value_or(1);
  const double whole = longest_side(surroundings.whole) / stretch;
  if (options.bits != 0) {
    space.unit = whole / ((1U << options.bits) - 1);
    space.offset = surroundings.stretch ? space.ranges[0].bounds.min : surroundings.whole.min;
  } else if (options.grid_step != 0) {
    // A whole fraction of the step keeps an instance that is only moved on the world's grid.
    space.unit = std::ldexp(options.grid_step, -exponent_under(stretch * (1 - 1e-6)) - 1);
  } else if (options.max_error != 0) {
    // Rounding on three axes moves a point by up to 0.866 steps.
    space.unit = std::ldexp(
        1, exponent_under(std::min(options.max_error / stretch, max_coordinate) / 0.867));
  } else {
    choose_steps_by_part(space, whole, surroundings.precision, context);
  }
  for (const Space::Range& range : space.ranges) {
    if (range.first == range.end || Quantizer(space, range).fits()) continue;
    return Error{ErrorKind::too_large,
                 "the grid is too fine: a mesh can have at most 2^30 steps along it, and lie 2^51 "
                 "steps from the origin"};
  }
  return {};
}

Quantizer::Quantizer(const Space& space, const Space::Range& range)
    : space_(space), finest_(unset) {
  int coarsest = -unset;
  const auto note = [&](const Space::Part& part) {
    finest_ = std::min(finest_, part.exponent);
    coarsest = std::max(coarsest, part.exponent);
  };
  if (space.ranges.size() == 1) {
    std::ranges::for_each(space.parts, note);
  } else {
    for (std::uint32_t t = range.first; t < range.end; ++t)
      note(space.parts[space.part_of_triangle(t)]);
  }
  grid_.step = std::ldexp(space.unit, finest_);
  grid_.offset = space.offset;
  const Box box{difference(range.bounds.min, space.offset),
                difference(range.bounds.max, space.offset)};
  const int spread = coarsest - finest_;
  fits_ = spread <= 30 && grid_.step * max_coordinate >= 0.5 &&
          reach_of(box) / grid_.step <= most_steps_from_origin;
  for (std::size_t axis = 0; axis < 3 && fits_; ++axis) {
    const double coarse_step = std::ldexp(grid_.step, spread);
    const double low = box.min[axis] / coarse_step;
    const double high = box.max[axis] / coarse_step;
    grid_.base[axis] = (spread == 0 ? rounded(low) : static_cast<std::int64_t>(std::floor(low)))
                       << spread;
    const std::int64_t top =
        (spread == 0 ? rounded(high) : static_cast<std::int64_t>(std::ceil(high))) << spread;
    fits_ = top - grid_.base[axis] <= last_coordinate;
  }
}

GridPoint Quantizer::point_of(std::uint32_t vertex) const {
  const unsigned coarseness = coarseness_of(vertex);
  const double step = grid_.step * (1U << coarseness);
  GridPoint point;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::int64_t steps = rounded((space_.position(vertex)[axis] - grid_.offset[axis]) / step);
    point[axis] = static_cast<std::int32_t>((steps << coarseness) - grid_.base[axis]);
  }
  return point;
}

}  // namespace trilace::lace
