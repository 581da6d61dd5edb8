// Checks of arguments that several modules share.

#pragma once

#include <string>

#include "core/adjacency.h"
#include "trilace/assembly.h"
#include "trilace/result.h"
#include "trilace/spans.h"

namespace trilace {

Error invalid_argument(std::string message);

Result<TriangleList> check_list(std::span<const std::uint32_t> indices, std::size_t vertex_count);
/// As `check_list`, for indices that come in any number.
Result<void> check_indices(std::span<const std::uint32_t> indices, std::size_t vertex_count);
/// The same, where restart markers are allowed.
Result<void> check_strips(std::span<const std::uint32_t> indices, std::size_t vertex_count);

/// For `count` elements of `size` bytes that lie `stride` bytes apart.
Result<void> check_strided(const void* first, std::size_t count, std::size_t size,
                           std::size_t stride);

template <class Scalar>
Result<void> check_positions(BasicPositionSpan<Scalar> positions) {
  return check_strided(positions.data(), positions.size(), 3 * sizeof(Scalar), positions.stride());
}

/// For an assembly whose geometry has so many parts.
Result<void> check_instance(const Assembly::Instance& instance, std::size_t part_count);

/// Fails if the job has been cancelled.
Result<void> check_not_cancelled(const Context& context);

}  // namespace trilace
