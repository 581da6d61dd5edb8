#include <algorithm>
#include <memory>

#include "cli/rewrite.h"
#include "core/try.h"

namespace trilace::cli {
namespace {

Result<Report> run_convert(const RewriteArguments& arguments, const Environment& environment) {
  const auto convert = [&](std::vector<Mesh>& meshes, const FileFormat& format,
                           const MeshLimits& limits, const Context& context,
                           Report& report) -> Result<void> {
    TRILACE_CHECK(split_meshes(meshes, limits, context));
    std::uint64_t triangles = 0;
    std::uint64_t vertices = 0;
    for (Mesh& mesh : meshes) {
      // Few programs read a PLY file's strips.
      if (!format.prefers_strips) std::ranges::for_each(mesh.parts, unroll_strips);
      triangles += count_triangles(mesh);
      vertices += mesh.positions.size();
    }
    report.add("triangles", "triangles", triangles);
    report.add("vertices", "vertices", vertices);
    return {};
  };
  return run_rewrite(arguments, {"converting", convert}, environment);
}

}  // namespace

Verb convert_verb() {
  const auto arguments = std::make_shared<RewriteArguments>();
  return {
      "convert", "Write a mesh in another format", rewrite_arguments(*arguments, {}),
      [arguments](const Environment& environment) { return run_convert(*arguments, environment); }};
}

}  // namespace trilace::cli
