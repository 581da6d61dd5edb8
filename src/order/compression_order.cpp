#include "trilace/compression_order.h"

#include <algorithm>
#include <cmath>

#include "core/try.h"
#include "core/wide_indices.h"
#include "order/arguments.h"
#include "order/codec/codec_beam.h"
#include "order/codec/repeated_parts.h"
#include "order/partitions.h"
#include "order/plans.h"
#include "order/redundant_triangles.h"

namespace trilace {
namespace {

constexpr std::size_t most_components = 16;
/// A cut costs more here than for a cache, since it parts a vertex from its neighbors in space.
constexpr std::size_t most_codec_triangles = 2 * most_partition_triangles;

Result<void> check_values(const TriangleList& list, std::span<const float> values,
                          std::size_t components) {
  // Differences of differences must stay finite.
  const auto is_in_range = [](float value) { return std::abs(value) <= 1e30F; };
  for (const std::uint32_t vertex : list.indices) {
    if (!std::ranges::all_of(values.subspan(vertex * components, components), is_in_range)) {
      return invalid_argument("vertex " + std::to_string(vertex) +
                              " has a value over 1e30, or NaN");
    }
  }
  return {};
}

/// Puts each redundant triangle where the last of its vertices has just come in, since it then
/// most likely takes one byte. Any with a vertex of their own go last.
void merge_redundant(const TriangleList& ordered, const TriangleList& given,
                     std::span<const std::uint32_t> redundant, std::span<std::uint32_t> merged,
                     const Context& context) {
  Scratch<std::uint32_t> first_use(given.vertex_count, ordered.size(), context);
  for (std::size_t i = ordered.indices.size(); i-- > 0;) {
    first_use[ordered.indices[i]] = static_cast<std::uint32_t>(i / 3);
  }
  Scratch<std::pair<std::uint32_t, std::uint32_t>> places(context);
  for (const std::uint32_t t : redundant) {
    places.emplace_back(
        std::max({first_use[given[t][0]], first_use[given[t][1]], first_use[given[t][2]]}), t);
  }
  std::ranges::sort(places);
  std::uint32_t* out = merged.data();
  std::uint32_t copied = 0;
  for (const auto& [after, t] : places) {
    const std::uint32_t end = std::min(after + 1, ordered.size());
    out = std::copy(ordered[std::exchange(copied, end)], ordered[end], out);
    out = std::copy_n(given[t], 3, out);
  }
  std::copy(ordered[copied], ordered[ordered.size()], out);
}

}  // namespace

Result<void> order_for_compression(IndexSpan indices, std::span<const float> values,
                                   std::size_t components, const CompressionOrderOptions& options,
                                   const Context& context) {
  if (components < 3 || components > most_components || values.size() % components != 0) {
    return invalid_argument("each vertex must have 3 to 16 values");
  }
  WideIndices wide(indices, context);
  TRILACE_TRY(const TriangleList global, check_list(wide.span(), values.size() / components));
  TRILACE_CHECK(check_options(OrderOptions{.effort = options.effort}));
  TRILACE_CHECK(check_values(global, values, components));

  const LocalList local(global, context);
  const TriangleList given = local.list();
  const Scratch<std::uint32_t> degenerates = find_degenerates(given, context);
  Scratch<std::uint32_t> storage(context);
  const TriangleList proper = without(given, degenerates, storage);
  Scratch<std::uint32_t> ordered(proper.indices.begin(), proper.indices.end(), context);
  Scratch<Partition> partitions(ordered.empty() ? 0 : 1, Partition(ordered), context);
  if (proper.size() > most_codec_triangles) {
    partitions = cut_into_partitions(proper, ordered, context, most_codec_triangles);
  }
  context.for_each(partitions.size(), [&](std::size_t i) {
    if (!context.advance(0)) return;
    const LocalList own({partitions[i], given.vertex_count}, context);
    const VertexValues own_values(own.list().vertex_count, components, context, [&](std::uint32_t id) {
      return &values[local.global_id(own.global_id(id)) * components];
    });
    const bool repeats = !options.weighs_misses && has_many_repeated_parts(own.list(), context);
    // A cancelled search writes nothing, and must still leave local indices behind.
    std::ranges::copy(own.list().indices, partitions[i].begin());
    search_codec_beam(own.list(), own_values, codec_plan(options, repeats), partitions[i], context);
    own.to_global(partitions[i], partitions[i]);
  });
  context.advance(degenerates.size());
  TRILACE_CHECK(check_not_cancelled(context));

  merge_redundant({ordered, given.vertex_count}, given, degenerates, wide.span(), context);
  local.to_global(wide.span(), wide.span());
  wide.write_back();
  return {};
}

}  // namespace trilace
