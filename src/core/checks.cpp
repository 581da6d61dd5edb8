#include "core/checks.h"

#include <algorithm>

#include "core/try.h"
#include "trilace/indices.h"

namespace trilace {
namespace {

/// Adding a `shift` of 1 wraps restart markers to 0, where they pass.
Result<void> check_range(std::span<const std::uint32_t> indices, std::size_t vertex_count,
                         std::uint32_t shift) {
  if (vertex_count > max_vertices) {
    return Error{ErrorKind::too_large, "more than " + std::to_string(max_vertices) + " vertices"};
  }
  const auto is_past_end = [limit = static_cast<std::uint32_t>(vertex_count) + shift,
                            shift](std::uint32_t index) { return index + shift >= limit; };
  // With no early exit, this loop becomes vector code.
  std::uint32_t any_past_end = 0;
  for (const std::uint32_t index : indices) any_past_end |= is_past_end(index) ? 1U : 0U;
  if (any_past_end == 0) return {};

  const auto wrong = std::ranges::find_if(indices, is_past_end);
  return invalid_argument("index " + std::to_string(*wrong) + " at position " +
                          std::to_string(wrong - indices.begin()) + " is out of range for " +
                          std::to_string(vertex_count) + " vertices");
}

}  // namespace

Error invalid_argument(std::string message) {
  return {ErrorKind::invalid_argument, std::move(message)};
}

Result<TriangleList> check_list(std::span<const std::uint32_t> indices, std::size_t vertex_count) {
  if (indices.size() % 3 != 0) {
    return invalid_argument(std::to_string(indices.size()) + " indices are no multiple of 3");
  }
  if (indices.size() / 3 > max_triangles) {
    return Error{ErrorKind::too_large, "more than " + std::to_string(max_triangles) + " triangles"};
  }
  TRILACE_CHECK(check_range(indices, vertex_count, 0));
  return TriangleList{indices, vertex_count};
}

Result<void> check_indices(std::span<const std::uint32_t> indices, std::size_t vertex_count) {
  return check_range(indices, vertex_count, 0);
}

Result<void> check_strips(std::span<const std::uint32_t> indices, std::size_t vertex_count) {
  return check_range(indices, vertex_count, 1);
}

Result<void> check_strided(const void* first, std::size_t count, std::size_t size,
                           std::size_t stride) {
  if (first == nullptr && count > 0) return invalid_argument("a vertex buffer is null");
  if (stride < size) {
    return invalid_argument("a stride of " + std::to_string(stride) + " is under " +
                            std::to_string(size) + " bytes");
  }
  return check_range({}, count, 0);
}

Result<void> check_instance(const Assembly::Instance& instance, std::size_t part_count) {
  if (instance.first_part > part_count || instance.part_count > part_count - instance.first_part)
    return invalid_argument("an instance has parts that the geometry does not");
  if (instance.transform && !instance.transform->is_well_conditioned())
    return invalid_argument("an instance's transform is not well conditioned");
  return {};
}

Result<void> check_not_cancelled(const Context& context) {
  if (!context.advance(0)) return Error{ErrorKind::cancelled, "cancelled"};
  return {};
}

}  // namespace trilace
