#include "formats/c_header/c_meshlets.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/checks.h"
#include "core/float_rounding.h"
#include "core/local_list.h"
#include "core/try.h"

namespace trilace::io {
namespace {

Result<void> add_meshlets(const CLayout& layout, const CLayout::Batch& batch, Meshlets& all) {
  const Part& part = *batch.part;
  const auto triangles =
      std::accumulate(part.meshlet_sizes.begin(), part.meshlet_sizes.end(), std::uint64_t{0});
  if (layout.indices.empty() || triangles != count_triangles(part)) {
    return invalid_argument("meshlets need indices, and must cover all triangles");
  }
  std::vector<std::uint32_t> list;
  const auto add_triangle = [&](auto... corners) { list.insert(list.end(), {corners...}); };
  for (const CLayout::Draw& draw :
       std::span(layout.draws).subspan(batch.first_draw, batch.draw_count)) {
    const auto indices = std::span(layout.indices).subspan(draw.first, draw.count);
    if (draw.is_strip) {
      for_each_strip_triangle(indices, add_triangle);
    } else {
      list.insert(list.end(), indices.begin(), indices.end());
    }
  }
  std::span<const std::uint32_t> rest = list;
  for (const std::uint32_t size : part.meshlet_sizes) {
    const LocalList local({rest.first(3 * std::size_t{size}), batch.vertex_count}, {});
    const TriangleList own = local.list();
    rest = rest.subspan(own.indices.size());
    all.meshlets.push_back({static_cast<std::uint32_t>(all.vertices.size()),
                            static_cast<std::uint32_t>(all.triangles.size()),
                            static_cast<std::uint32_t>(own.vertex_count), size});
    for (std::uint32_t id = 0; id < own.vertex_count; ++id) {
      all.vertices.push_back(static_cast<std::uint32_t>(batch.first_vertex) + local.global_id(id));
    }
    for (const std::uint32_t id : own.indices)
      all.triangles.push_back(static_cast<std::uint8_t>(id));
    all.triangles.resize((all.triangles.size() + 3) / 4 * 4);
  }
  return {};
}

/// Bounds are fitted to floats, which cannot hold every integer of 32 bits.
bool is_exact_as_float(const CLayout::Vertex& vertex, const NumberFormat& format) {
  return !format.has_integers() || std::ranges::all_of(std::array{0U, 1U, 2U}, [&](unsigned axis) {
    const double stored = format.stored(vertex.mesh->positions[vertex.id][axis], axis);
    return stored == round_to_float(stored);
  });
}

}  // namespace

Result<CMeshlets> gather_meshlets(const CLayout& layout, const NumberFormat& format) {
  CMeshlets result;
  const auto has_none = [](const CLayout::Batch& batch) {
    return batch.part->meshlet_sizes.empty();
  };
  if (std::ranges::all_of(layout.batches, has_none)) return result;
  for (const CLayout::Batch& batch : layout.batches) {
    result.ranges.push_back({result.all.meshlets.size(), batch.part->meshlet_sizes.size()});
    TRILACE_CHECK(add_meshlets(layout, batch, result.all));
  }
  std::vector<std::array<float, 3>> positions;
  for (const auto& [mesh, id] : layout.vertices) {
    auto& position = positions.emplace_back();
    for (std::size_t k = 0; k < 3; ++k)
      position[k] = format.in_whole_units(mesh->positions[id][k], k);
  }
  TRILACE_TRY(result.bounds, bound_meshlets(result.all, positions));
  for (std::size_t i = 0; i < layout.batches.size(); ++i) {
    const CLayout::Batch& batch = layout.batches[i];
    const bool shows_back = batch.mesh->materials.of(batch.part->material).is_double_sided;
    const auto [first, count] = result.ranges[i];
    for (std::size_t k = first; k < first + count; ++k) {
      MeshletBounds& own = result.bounds[k];
      const Meshlet& meshlet = result.all.meshlets[k];
      const bool is_exact = std::ranges::all_of(
          std::span(result.all.vertices).subspan(meshlet.vertex_offset, meshlet.vertex_count),
          [&](std::uint32_t id) { return is_exact_as_float(layout.vertices[id], format); });
      if (!is_exact) {
        const auto [x, y, z] = own.center;
        own.radius += (std::abs(x) + std::abs(y) + std::abs(z) + own.radius) * 0x1p-22F;
      }
      if (shows_back || !is_exact) own = {own.center, own.radius, own.center};
      if (!std::isfinite(own.radius)) {
        return Error{ErrorKind::too_large, "a meshlet's radius is too large for a float"};
      }
    }
  }
  return result;
}

}  // namespace trilace::io
