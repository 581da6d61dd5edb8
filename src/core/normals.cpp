#include "core/normals.h"

#include <algorithm>

#include "core/vector_math.h"

namespace trilace {

std::vector<Normal> completed_normals(const Mesh& mesh) {
  std::vector<Normal> normals = mesh.normals;
  normals.resize(mesh.positions.size());
  if (std::ranges::find(normals, Normal{}) == normals.end()) return normals;

  std::vector<Vector> sums(mesh.positions.size());
  for (const Part& part : mesh.parts) {
    for_each_triangle(part, [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
      const Vector face =
          normalized(area_normal(mesh.positions[a], mesh.positions[b], mesh.positions[c]));
      for (const std::uint32_t vertex : {a, b, c}) sums[vertex] = sum(sums[vertex], face);
    });
  }
  for (std::size_t i = 0; i < normals.size(); ++i) {
    if (normals[i] == Normal{}) normals[i] = to_floats(normalized(sums[i], {0, 0, 1}));
  }
  return normals;
}

}  // namespace trilace
