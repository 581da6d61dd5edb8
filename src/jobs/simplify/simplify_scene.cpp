#include "trilace/simplify_scene.h"

#include "core/checks.h"
#include "core/try.h"
#include "jobs/flattener.h"
#include "jobs/simplify/new_vertices.h"
#include "jobs/simplify/scene_judge.h"

namespace trilace {
namespace simplifier {
namespace {

std::uint64_t count_drawn(std::span<const Mesh> meshes, const Layout& layout) {
  std::uint64_t triangles = 0;
  for (const Piece& piece : layout.pieces) {
    for (const std::uint32_t part : piece.parts)
      triangles += layout.copies_of(piece) * count_triangles(meshes[piece.mesh].parts[part]);
  }
  return triangles;
}

Result<void> check_size(std::span<const Mesh> meshes) {
  // The meshes become one list, in which each corner may have a vertex of its own.
  std::uint64_t triangles = 0;
  for (const Mesh& mesh : meshes) triangles += count_triangles(mesh);
  if (triangles <= max_vertices / 3) return {};
  return Error{ErrorKind::too_large,
               "more than " + std::to_string(max_vertices / 3) + " triangles to simplify"};
}

Result<SimplifyReport> simplify_layout(std::span<Mesh> meshes, const Layout& layout,
                                       const SimplifyOptions& options, const Context& context) {
  TRILACE_CHECK(check_options(options));
  TRILACE_CHECK(check_size(meshes));
  SimplifyReport report{.triangles_before = count_drawn(meshes, layout)};
  if (options.goal.triangles || options.goal.ratio)
    report.triangles_wanted = triangles_wanted(options.goal, report.triangles_before);

  SceneSurface scene(meshes, layout, options.keep_vertices, context);
  if (!scene.is_finite)
    return invalid_argument("a transform puts a vertex at a place that is not finite");
  add_channels(scene);
  keep_contacts(scene, context);
  std::optional<SceneJudge> judge;
  const auto measure = [&](const Reduced& reduced, double limit) {
    return (judge ? *judge : judge.emplace(scene, context))(reduced, limit);
  };
  TRILACE_TRY(const Reduction reduction, reduce(scene.surface, scene.frame, report.triangles_before,
                                                options, measure, context));
  judge.reset();
  if (reduction.reduced)
    replace_meshes(scene, *reduction.reduced, meshes, options.keep_vertices, context);
  for (Mesh& mesh : meshes) mesh.keeps_vertices = mesh.keeps_vertices || options.keep_vertices;
  report.triangles_after = count_drawn(meshes, layout);
  report.error = reduction.error;
  return report;
}

}  // namespace
}  // namespace simplifier

Result<SimplifyReport> simplify_scene(Scene& scene, const SimplifyOptions& options,
                                      const Context& context) {
  TRILACE_CHECK(check_geometry_is_known(scene));
  TRILACE_TRY(const simplifier::Layout layout, simplifier::layout_of(scene));
  return simplifier::simplify_layout(scene.meshes, layout, options, context);
}

Result<SimplifyReport> simplify_assembly(Assembly& assembly, const SimplifyOptions& options,
                                         const Context& context) {
  TRILACE_CHECK(check_mesh(assembly.geometry));
  for (const Assembly::Instance& instance : assembly.instances)
    TRILACE_CHECK(check_instance(instance, assembly.geometry.parts.size()));
  return simplifier::simplify_layout({&assembly.geometry, 1}, simplifier::layout_of(assembly),
                                     options, context);
}

}  // namespace trilace
