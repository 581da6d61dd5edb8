#include "trilace/simplify_scene.h"

#include "core/checks.h"
#include "core/try.h"
#include "jobs/flattener.h"
#include "jobs/simplify/new_vertices.h"
#include "jobs/simplify/scene_meter.h"

namespace trilace {
namespace simplifier {
namespace {

std::uint64_t count_in(std::span<const Mesh> meshes, const Piece& piece) {
  std::uint64_t triangles = 0;
  for (const std::uint32_t part : piece.parts)
    triangles += count_triangles(meshes[piece.mesh].parts[part]);
  return triangles;
}

std::uint64_t count_drawn(std::span<const Mesh> meshes, const Layout& layout) {
  std::uint64_t triangles = 0;
  for (const Piece& piece : layout.pieces)
    triangles += layout.copies_of(piece) * count_in(meshes, piece);
  return triangles;
}

Result<void> check_size(std::span<const Mesh> meshes, const Layout& layout) {
  // The meshes become one list, in which each corner may have a vertex of its own.
  constexpr std::uint64_t most_triangles = max_vertices / 3;
  // Each pose is laid out to be measured.
  constexpr std::uint64_t most_posed_copies = 50'000'000;
  std::uint64_t triangles = 0;
  std::uint64_t posed_copies = 0;
  for (const Piece& piece : layout.pieces) {
    const std::uint64_t own = count_in(meshes, piece);
    triangles += own;
    if (deforms(meshes[piece.mesh]))
      posed_copies += own * (layout.instances_of(piece).instances.size() - 1);
  }
  if (triangles > most_triangles) {
    return Error{ErrorKind::too_large,
                 "more than " + std::to_string(most_triangles) + " triangles to simplify"};
  }
  if (posed_copies <= most_posed_copies) return {};
  return Error{ErrorKind::too_large, "instances of skinned and morphed meshes add more than " +
                                         std::to_string(most_posed_copies) +
                                         " triangles to simplify"};
}

/// Marks those that had triangles, and now have nothing to draw.
std::uint64_t mark_removed_primitives(const Layout& layout, Scene& scene) {
  std::vector<bool> is_emptied(scene.primitives.size());
  for (const Piece& piece : layout.pieces) {
    for (const std::uint32_t part : piece.parts) {
      const std::uint32_t primitive = scene.meshes[piece.mesh].parts[part].primitive;
      if (primitive < is_emptied.size()) is_emptied[primitive] = true;
    }
  }
  for (const Mesh& mesh : scene.meshes) {
    for (const Part& part : mesh.parts) {
      if (part.primitive < is_emptied.size() && count_triangles(part) != 0)
        is_emptied[part.primitive] = false;
    }
  }
  for (std::size_t i = 0; i < is_emptied.size(); ++i)
    scene.primitives[i].is_removed = scene.primitives[i].is_removed || is_emptied[i];
  return static_cast<std::uint64_t>(std::ranges::count(is_emptied, true));
}

Result<SimplifyReport> simplify_layout(std::span<Mesh> meshes, const Layout& layout,
                                       const SimplifyOptions& options, const Context& context) {
  TRILACE_CHECK(check_options(options));
  TRILACE_CHECK(check_size(meshes, layout));
  SimplifyReport report{.triangles_before = count_drawn(meshes, layout)};
  if (options.goal.triangles || options.goal.ratio)
    report.triangles_wanted = triangles_wanted(options.goal, report.triangles_before);

  SceneSurface scene(meshes, layout, options.keep_vertices, context);
  if (!scene.is_finite)
    return invalid_argument("a transform puts a vertex at a place that is not finite");
  add_channels(scene);
  keep_growing_triangles(scene, context);
  keep_contacts(scene, context);
  std::optional<SceneMeter> meter;
  const auto measure = [&](const Reduced& reduced, double limit) {
    return (meter ? *meter : meter.emplace(scene, context))(reduced, limit);
  };
  TRILACE_TRY(const Reduction reduction, reduce(scene.surface, scene.frame, report.triangles_before,
                                                options, measure, context));
  meter.reset();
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
  TRILACE_TRY(SimplifyReport report,
              simplifier::simplify_layout(scene.meshes, layout, options, context));
  report.primitives_removed = simplifier::mark_removed_primitives(layout, scene);
  return report;
}

Result<SimplifyReport> simplify_assembly(Assembly& assembly, const SimplifyOptions& options,
                                         const Context& context) {
  TRILACE_CHECK(check_mesh(assembly.geometry));
  TRILACE_TRY(const simplifier::Layout layout, simplifier::layout_of(assembly));
  return simplifier::simplify_layout({&assembly.geometry, 1}, layout, options, context);
}

}  // namespace trilace
