// Partitions a mesh by breadth-first level sets from a pseudo-peripheral vertex, as in the
// Cuthill-McKee ordering (George and Liu, "An Implementation of a Pseudoperipheral Node Finder",
// 1979). One sweep cuts the mesh into bands, and a second cuts each band along its length. That
// gives roughly square partitions in two passes, of which only the first is serial.

#include "order/partitions.h"

#include <algorithm>

#include "core/local_list.h"

namespace trilace {
namespace {

/// The vertices in breadth-first order, each connected component from its first vertex in `seeds`.
/// Calls `visit(triangle)` once for each triangle as it is reached.
template <class Visit>
Scratch<std::uint32_t> sweep(const TriangleList& list, const CornerLists& corners,
                             std::span<const std::uint32_t> seeds, const Context& context,
                             Visit&& visit) {
  Scratch<std::uint32_t> queue(list.vertex_count + 1, context);
  Scratch<std::uint16_t> is_queued(list.vertex_count, 0, context);
  Scratch<std::uint16_t> is_reached(list.size(), 0, context);
  std::size_t head = 0;
  std::size_t tail = 0;
  const auto enqueue = [&](std::uint32_t vertex) {
    queue[tail] = vertex;
    tail += 1U - is_queued[vertex];
    is_queued[vertex] = 1;
  };
  for (const std::uint32_t seed : seeds) {
    for (enqueue(seed); head < tail; ++head) {
      for (const Corner corner : corners[queue[head]]) {
        const std::uint32_t triangle = triangle_of(corner);
        if (is_reached[triangle] != 0) continue;
        is_reached[triangle] = 1;
        visit(triangle);
        enqueue(list[triangle][next_side(side_of(corner))]);
        enqueue(list[triangle][previous_side(side_of(corner))]);
      }
    }
  }
  queue.resize(tail);
  return queue;
}

/// Orders the triangles outward from a far end, which a first sweep finds.
void order_from_far_end(const TriangleList& list, std::span<std::uint32_t> ordered,
                        const Context& context) {
  const CornerLists corners(list, context);
  Scratch<std::uint32_t> seeds = sweep(list, corners, list.indices, context, [](std::uint32_t) {});
  std::ranges::reverse(seeds);
  std::uint32_t* out = ordered.data();
  sweep(list, corners, seeds, context,
        [&](std::uint32_t triangle) { out = std::copy_n(list[triangle], 3, out); });
}

std::size_t divide_up(std::size_t dividend, std::size_t divisor) {
  return (dividend + divisor - 1) / divisor;
}

}  // namespace

Partition slice_of(Partition whole, std::size_t slice, std::size_t count) {
  const std::uint64_t triangles = whole.size() / 3;
  const auto begin = static_cast<std::size_t>(triangles * slice / count);
  const auto end = static_cast<std::size_t>(triangles * (slice + 1) / count);
  return whole.subspan(3 * begin, 3 * (end - begin));
}

Scratch<Partition> cut_into_partitions(const TriangleList& list, std::span<std::uint32_t> ordered,
                                       const Context& context, std::size_t most_triangles) {
  order_from_far_end(list, ordered, context);

  // A search's memory grows with the vertices, and a triangle soup has six times the usual number.
  const std::size_t weight = std::max<std::size_t>(list.size(), list.vertex_count);
  const std::size_t least_partitions = divide_up(weight, most_triangles);
  std::size_t band_count = 1;
  while (band_count * band_count < least_partitions) ++band_count;
  const std::size_t partitions_per_band = divide_up(least_partitions, band_count);

  Scratch<Partition> bands(context);
  Scratch<Partition> partitions(context);
  for (std::size_t band = 0; band < band_count; ++band) {
    bands.push_back(slice_of(ordered, band, band_count));
    for (std::size_t partition = 0; partition < partitions_per_band; ++partition) {
      partitions.push_back(slice_of(bands.back(), partition, partitions_per_band));
    }
  }
  if (partitions_per_band > 1) {
    const auto sweep_band = [&](const TriangleList& band, std::span<std::uint32_t> out) {
      order_from_far_end(band, out, context);
    };
    reorder_partitions(bands, list.vertex_count, sweep_band, context);
  }
  return partitions;
}

void reorder_partitions(std::span<const Partition> partitions, std::size_t vertex_count,
                        const PartitionSearch& search, const Context& context) {
  context.for_each(partitions.size(), [&](std::size_t i) {
    if (!context.advance(0)) return;
    const LocalList local({partitions[i], vertex_count}, context);
    // A cancelled search writes nothing, and must still leave local indices behind.
    std::ranges::copy(local.list().indices, partitions[i].begin());
    search(local.list(), partitions[i]);
    local.to_global(partitions[i], partitions[i]);
  });
}

}  // namespace trilace
