#include "pack/query/query_order.h"

#include <numeric>

#include "core/morton.h"

namespace trilace::lace {
namespace {

constexpr unsigned position_bits = 8;
constexpr unsigned direction_bits = 3;
constexpr unsigned curve_bits = 3 * (position_bits + direction_bits);
constexpr unsigned query_number_bits = width_of(most_ordered_queries - 1);

/// Of a point in the unit cube, or else the nearest one. NaN counts as 0.
std::uint64_t morton_code(const Vector& point, unsigned bits) {
  const double side = 1U << bits;
  std::uint64_t code = 0;
  for (const double x : point) {
    const double step = std::min(std::max(0.0, x * side), side - 1);
    code = (2 * code) + morton_spread[static_cast<std::uint32_t>(step)];
  }
  return code;
}

std::uint64_t curve_key(const QueryLocation& query, const Frame& frame) {
  const Vector point = scaled(difference(query.point, frame.origin), frame.stretch / frame.extent);
  const double length =
      magnitude_of({query.direction, query.direction}) + std::numeric_limits<double>::min();
  const Vector direction = sum(scaled(query.direction, 0.5 / length), {0.5, 0.5, 0.5});
  return (morton_code(point, position_bits) << (3 * direction_bits)) |
         morton_code(direction, direction_bits);
}

/// Judges by a sample whether most queries lie near the one before and go its way.
bool are_coherent(const Frame& frame, std::size_t count,
                  const std::function<QueryLocation(std::size_t)>& location) {
  constexpr std::size_t samples = 64;
  std::size_t near = 0;
  for (std::size_t i = 0; i < samples; ++i) {
    // Quadratic spacing keeps the samples from aliasing with an image's rows and tiles.
    const std::size_t first = (count - 1) * i * i / (samples * samples);
    near += curve_key(location(first), frame) == curve_key(location(first + 1), frame) ? 1U : 0U;
  }
  return 3 * near > samples;
}

void sort_by_curve(Scratch<std::uint64_t>& entries) {
  constexpr unsigned digit_bits = curve_bits / 3;
  Scratch<std::uint64_t> sorted(entries.size(), entries.get_allocator());
  for (unsigned shift = query_number_bits; shift < query_number_bits + curve_bits;
       shift += digit_bits) {
    std::array<std::uint32_t, std::size_t{1} << digit_bits> starts = {};
    for (const std::uint64_t entry : entries) ++starts[(entry >> shift) % starts.size()];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
    for (const std::uint64_t entry : entries)
      sorted[starts[(entry >> shift) % starts.size()]++] = entry;
    entries.swap(sorted);
  }
}

}  // namespace

QueryLocation location_of(const Ray& ray, const World& world) {
  const Box& bounds = world.bounds;
  double t = ray.t_min;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (ray.direction[axis] == 0) continue;
    const double side = ray.direction[axis] > 0 ? bounds.min[axis] : bounds.max[axis];
    t = std::max(t, (side - ray.origin[axis]) / ray.direction[axis]);
  }
  return {sum(ray.origin, scaled(ray.direction, t)), ray.direction};
}

Scratch<std::uint32_t> order_queries(const World& world, std::size_t count,
                                     const std::function<QueryLocation(std::size_t)>& location,
                                     const Context& context) {
  // With no budget, sorting only helps the processor's cache, which takes many queries of a large
  // world.
  const bool pays = world.cache.has_budget() && world.fast.whole() == nullptr
                        ? count >= 64
                        : count >= 20'000 && world.is_large();
  if (!pays || are_coherent(world.frame, count, location)) return Scratch<std::uint32_t>(context);
  Scratch<std::uint64_t> entries(count, context);
  for (std::size_t i = 0; i < count; ++i)
    entries[i] = (curve_key(location(i), world.frame) << query_number_bits) | i;
  sort_by_curve(entries);
  Scratch<std::uint32_t> numbers(count, context);
  for (std::size_t i = 0; i < count; ++i)
    numbers[i] = static_cast<std::uint32_t>(entries[i] % most_ordered_queries);
  return numbers;
}

}  // namespace trilace::lace
