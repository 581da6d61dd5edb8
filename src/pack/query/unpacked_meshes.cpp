#include "pack/query/unpacked_meshes.h"

#include <memory>

#include "core/checks.h"
#include "core/try.h"
#include "pack/write/packer.h"

namespace trilace::lace {
namespace {

std::span<const Part> parts_of(const Assembly& assembly, const Assembly::Instance& instance) {
  return std::span(assembly.geometry.parts).subspan(instance.first_part, instance.part_count);
}

std::optional<Box> bounds_of_parts(std::span<const Part> parts,
                                   std::span<const Position> positions) {
  std::optional<Box> box;
  for (const Part& part : parts) {
    if (!box && !part.list.empty()) box = {positions[part.list[0]], positions[part.list[0]]};
    for (const std::uint32_t vertex : part.list) box->add({positions[vertex], positions[vertex]});
  }
  return box;
}

}  // namespace

Result<CheckedMeshes> check_meshes(Assembly assembly) {
  Mesh& geometry = assembly.geometry;
  geometry.normals = {};
  geometry.uvs = {};
  geometry.colors = {};
  geometry.custom_attributes = {};
  geometry.precision = Precision::float64;
  TRILACE_CHECK(check_mesh(geometry));
  for (Part& part : geometry.parts) unroll_strips(part);

  std::map<std::pair<std::uint32_t, std::uint32_t>, std::optional<Box>> runs;
  std::size_t parts_in_use = 0;
  std::optional<Box> whole;
  for (const Assembly::Instance& instance : assembly.instances) {
    TRILACE_CHECK(check_instance(instance, geometry.parts.size()));
    const auto [run, is_new] = runs.try_emplace({instance.first_part, instance.part_count});
    if (is_new) {
      parts_in_use += instance.part_count;
      if (parts_in_use > geometry.parts.size())
        return invalid_argument("the instances' runs of parts overlap");
      run->second = bounds_of_parts(parts_of(assembly, instance), geometry.positions);
    }
    if (!run->second) continue;
    TRILACE_TRY(const Box box, checked_world_bounds(*run->second, instance.transform));
    if (!whole) whole = box;
    whole->add(box);
  }
  return CheckedMeshes{std::make_shared<const Assembly>(std::move(assembly)),
                       whole.value_or(Box{})};
}

LaceContents contents_of(const Assembly& assembly, const Box& bounds) {
  LaceContents contents;
  contents.materials = assembly.geometry.materials;
  contents.bounds = bounds;
  contents.has_source_ids = true;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> runs;
  for (const Assembly::Instance& instance : assembly.instances) {
    const auto [run, is_new] = runs.try_emplace({instance.first_part, instance.part_count}, 0);
    if (is_new) {
      for (const Part& part : parts_of(assembly, instance))
        run->second += static_cast<std::uint32_t>(part.list.size() / 3);
      contents.stored_triangles += run->second;
    }
    contents.meshes.push_back({instance.name, run->second});
    contents.triangles += run->second;
  }
  return contents;
}

}  // namespace trilace::lace
