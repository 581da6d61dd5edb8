#pragma once

#include <functional>

#include "core/adjacency.h"

namespace trilace {

using Partition = std::span<std::uint32_t>;

/// Smaller partitions would be searched no faster, and each cut costs some misses and strips.
inline constexpr std::size_t most_partition_triangles = 65536;

/// Slice number `slice` of `count` equal ones.
Partition slice_of(Partition whole, std::size_t slice, std::size_t count);

/// Writes a list to `ordered` as compact partitions, which can be searched side by side in bounded
/// memory. Within a partition, triangles spread outward from one end. The cuts depend on the mesh
/// alone.
Scratch<Partition> cut_into_partitions(const TriangleList& list, std::span<std::uint32_t> ordered,
                                       const Context& context,
                                       std::size_t most_triangles = most_partition_triangles);

/// Reads a partition whose vertices are numbered by first use, and writes its triangles in a new
/// order.
using PartitionSearch = std::function<void(const TriangleList&, std::span<std::uint32_t> ordered)>;

void reorder_partitions(std::span<const Partition> partitions, std::size_t vertex_count,
                        const PartitionSearch& search, const Context& context);

}  // namespace trilace
