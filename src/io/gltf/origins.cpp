#include "io/gltf/origins.h"

#include <algorithm>
#include <cmath>

#include "core/bounds.h"
#include "core/float_rounding.h"
#include "io/gltf/primitives.h"

namespace trilace::io::gltf {
namespace {

/// A move of this share of an edge does not show.
constexpr double unseen_share = 0x1p-14;

void add_edge_lengths(const Mesh& mesh, const Part& part, std::vector<double>& lengths) {
  for_each_triangle(part, [&](std::uint32_t a, std::uint32_t b, std::uint32_t) {
    const double length = Bounds{mesh.positions[a], mesh.positions[b]}.diagonal();
    if (length > 0) lengths.push_back(length);
  });
}

double median_edge(const Mesh& mesh, std::span<const Part> parts) {
  std::vector<double> lengths;
  for (const Part& part : parts) add_edge_lengths(mesh, part, lengths);
  if (lengths.empty()) return 0;
  const auto middle = lengths.begin() + (std::ssize(lengths) / 2);
  std::ranges::nth_element(lengths, middle);
  return *middle;
}

/// Half a unit of the last decimal that the coordinates were given with, taken to be the third at
/// least; 0 if they have over nine.
double half_last_digit(const Mesh& mesh) {
  double scale = 1e3;
  for (const Position& position : mesh.positions) {
    for (const double x : position) {
      while (std::isfinite(x) && std::round(x * scale) / scale != x) {
        scale *= 10;
        if (scale > 1e9) return 0;
      }
    }
  }
  return 0.5 / scale;
}

/// Near the centre, and a round binary number, so that subtracting it is exact.
Position origin_in(const Bounds& bounds) {
  const double diagonal = bounds.diagonal();
  if (!std::isnormal(diagonal)) return bounds.min;
  const double step = std::ldexp(1.0, std::ilogb(diagonal) - 4);
  Position origin;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double centre = (bounds.min[axis] / 2) + (bounds.max[axis] / 2);
    origin[axis] = centre - std::remainder(centre, step);
  }
  return origin;
}

Bounds bounds_of(const Mesh& mesh, const Part& part) {
  Bounds bounds{{HUGE_VAL, HUGE_VAL, HUGE_VAL}, {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}};
  for_each_index(part, [&](std::uint32_t id) { bounds = including(bounds, mesh.positions[id]); });
  return bounds;
}

/// Cuts the part across the middle of its longest side. Either half may be empty.
std::array<Part, 2> halves_of(const Mesh& mesh, const Part& part, const Bounds& bounds) {
  std::size_t axis = 0;
  for (std::size_t i = 1; i < 3; ++i) {
    if (bounds.max[i] - bounds.min[i] > bounds.max[axis] - bounds.min[axis]) axis = i;
  }
  const double middle = (bounds.min[axis] / 2) + (bounds.max[axis] / 2);
  std::array<Part, 2> halves{Part{part.material, part.group}, Part{part.material, part.group}};
  for_each_triangle(part, [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    std::vector<std::uint32_t>& list = halves[mesh.positions[a][axis] < middle ? 0 : 1].list;
    list.insert(list.end(), {a, b, c});
  });
  return halves;
}

}  // namespace

double rounding_from(const Position& origin, const Mesh& mesh, const Part& part) {
  double most = 0;
  for_each_index(part, [&](std::uint32_t id) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const double x = mesh.positions[id][axis] - origin[axis];
      most = std::max(most, std::isfinite(x) ? std::abs(round_to_float(x) - x) : HUGE_VAL);
    }
  });
  return most;
}

Origins::Origins(const Mesh& mesh) : mesh_(mesh) {
  const FloatRounding plain = float_rounding(mesh);
  if (plain.distance == 0) return;
  allowed_ = std::max(half_last_digit(mesh), median_edge(mesh, mesh.parts) * unseen_share);
  const bool compares_as_float = !plain.exceeds(1e-6);
  if (compares_as_float && plain.distance <= allowed_) return;

  shared_ = origin_in(bounds_in_use(mesh));
  needs_cells_ = std::ranges::any_of(
      mesh.parts, [&](const Part& part) { return rounding_from(shared_, mesh, part) > allowed_; });
  // Twice covers three axes. A second rounding, to float, may go the other way than the first.
  tolerance_ = (2 * std::min(allowed_, plain.diagonal * 0x1p-24)) +
               (compares_as_float ? 4 * plain.distance : 0);
}

std::vector<PlacedPart> Origins::place(Part part) const {
  std::vector<PlacedPart> placed;
  std::vector<Part> waiting;
  waiting.push_back(std::move(part));
  while (!waiting.empty()) {
    Part cell = std::move(waiting.back());
    waiting.pop_back();
    Position origin = shared_;
    if (needs_cells_) {
      const Bounds bounds = bounds_of(mesh_, cell);
      origin = origin_in(bounds);
      if (rounding_from(origin, mesh_, cell) > allowed_) {
        auto [low, high] = halves_of(mesh_, cell, bounds);
        // What cannot be cut has triangles of about its own size, beside which no rounding shows.
        if (!low.list.empty() && !high.list.empty()) {
          waiting.push_back(std::move(high));
          waiting.push_back(std::move(low));
          continue;
        }
      }
    }
    placed.push_back({std::move(cell), origin});
  }
  return placed;
}

}  // namespace trilace::io::gltf
