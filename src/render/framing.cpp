#include "render/framing.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/points_and_lines.h"

namespace trilace::render {
namespace {

bool is_parked(const Position& position) {
  return std::ranges::any_of(position, [](double x) {
    const auto is_near = [x](double end) { return std::abs(std::abs(x) - end) <= end / 16; };
    return is_near(0x1p15) || is_near(0x1p31);
  });
}

}  // namespace

bool frame_points_and_lines(PlacedMeshes& all) {
  for (PlacedMesh& placed : all.meshes) {
    const auto triangle_vertices = std::ssize(placed.used);
    for_each_point_line_vertex(placed.mesh, [&](std::uint32_t vertex) {
      placed.used.push_back(vertex);
      const Position& position = placed.mesh.positions[vertex];
      placed.box =
          including(placed.used.size() == 1 ? Bounds{position, position} : placed.box, position);
    });
    if (std::ssize(placed.used) == triangle_vertices) continue;
    std::ranges::sort(placed.used);
    placed.used.erase(std::unique(placed.used.begin(), placed.used.end()), placed.used.end());
  }
  return all.measure();
}

bool leave_out_parked_parts(PlacedMeshes& all) {
  if (!is_parked(all.bounds.min) && !is_parked(all.bounds.max)) return false;
  std::optional<Bounds> rest;
  std::int64_t staying_less_parked = 0;
  for (const PlacedMesh& placed : all.meshes) {
    for (const Transform& instance : placed.instances) {
      placed.for_each_hull_point(instance, [&](const Position& point) {
        const bool stays = placed.instances.size() > 1 || !is_parked(point);
        if (stays) rest = including(rest.value_or(Bounds{point, point}), point);
        staying_less_parked += stays ? 1 : -1;
      });
    }
  }
  if (!rest || staying_less_parked < 0 || 4 * rest->diagonal() > all.bounds.diagonal())
    return false;
  for (PlacedMesh& placed : all.meshes) {
    if (placed.instances.size() > 1) continue;
    std::erase_if(placed.used, [&](std::uint32_t vertex) {
      return is_parked(placed.instances[0].point(placed.mesh.positions[vertex]));
    });
  }
  all.measure();
  return true;
}

}  // namespace trilace::render
