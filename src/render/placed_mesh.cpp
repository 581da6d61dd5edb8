#include "render/placed_mesh.h"

#include <algorithm>
#include <optional>

#include "core/checks.h"
#include "core/try.h"
#include "core/vector_math.h"

namespace trilace::render {
namespace {

Result<PlacedMeshes> measured(PlacedMeshes all) {
  for (const PlacedMesh& placed : all.meshes) {
    all.drawn_triangles += std::uint64_t{placed.instances.size()} * count_triangles(placed.mesh);
  }
  if (!all.measure()) return invalid_argument("an instance has a position that is not finite");
  return all;
}

}  // namespace

PlacedMesh::PlacedMesh(const Mesh& given, std::span<const Transform> transforms)
    : mesh(given), instances(transforms), box(bounds_in_use(given)) {
  std::vector<bool> is_used(mesh.positions.size());
  for (const Part& part : mesh.parts) {
    for_each_triangle(part,
                      [&](auto a, auto b, auto c) { is_used[a] = is_used[b] = is_used[c] = true; });
  }
  for (std::uint32_t vertex = 0; vertex < is_used.size(); ++vertex) {
    if (is_used[vertex]) used.push_back(vertex);
  }
}

Result<PlacedMeshes> PlacedMeshes::of(const Mesh& mesh) {
  static constexpr std::array in_place{Transform{}};
  TRILACE_CHECK(check_mesh(mesh));
  PlacedMeshes all{.materials = mesh.materials};
  all.meshes.emplace_back(mesh, in_place);
  return measured(std::move(all));
}

Result<PlacedMeshes> PlacedMeshes::of(std::span<const InstancedMesh> given) {
  if (given.empty()) return invalid_argument("there is no mesh");
  PlacedMeshes all{.materials = given[0].mesh.materials};
  for (const auto& [mesh, instances] : given) {
    TRILACE_CHECK(check_mesh(mesh));
    if (mesh.materials != all.materials) return invalid_argument("the meshes differ in materials");
    if (!instances.empty()) all.meshes.emplace_back(mesh, instances);
  }
  return measured(std::move(all));
}

bool PlacedMeshes::measure() {
  std::optional<Bounds> found;
  bool are_finite = true;
  for_each_hull_point([&](const Position& point) {
    are_finite = are_finite && is_finite(point);
    found = including(found.value_or(Bounds{point, point}), point);
  });
  bounds = found.value_or(Bounds{});
  return are_finite;
}

}  // namespace trilace::render
